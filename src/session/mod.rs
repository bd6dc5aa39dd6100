//! A whole run: from a request to a report.

mod activation;
mod agenda;
mod anchor;
mod branch;
mod branch_notes;
pub mod config;
pub mod fix;
mod judge;
mod old_findings;
mod overview;
pub mod parallel;
mod policy;
mod recent;
mod request;
mod run;
mod run_logs;
mod staged;
mod targets;
mod waivers;
mod witnesses;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use policy::Policies;
pub use request::{ConfigChoice, Options, Request, Scope};

use crate::engine::evaluate::Surroundings;
use crate::engine::rules::{RuleSet, TeamFile};
use crate::evidence;
use crate::facts::Facts;
use crate::finding::{PlanReport, Report};
use crate::formats::Location;
use crate::source::{Overlay, Tree, lock};

/// How many different sets of team rules are kept. Editing a rule makes a new one with each change.
const RULE_SETS_KEPT: usize = 16;

/// Each with the team's files that it was made from, so that a changed file is never served stale. They outlive
/// the sessions, since freeing them would be a twentieth of a short run.
static RULE_SETS: Mutex<Vec<(Vec<TeamFile>, Arc<RuleSet>)>> = Mutex::new(Vec::new());

/// Keeps unsaved text from one check to the next. An error is a usage error.
#[derive(Default)]
pub struct Session {
    tree: Overlay,
}

impl Session {
    pub fn tree(&self) -> &dyn Tree {
        &self.tree
    }

    /// Gives a file unsaved contents or, with `None`, goes back to the saved ones.
    pub fn set_unsaved(&mut self, path: PathBuf, contents: Option<Vec<u8>>) {
        self.tree.set(path, contents);
    }

    pub fn check(&self, request: &Request) -> Result<Report> {
        run::with_agenda(self, request, run::report)
    }

    /// Checks only the plans in these folders, and puts their new results into a report on the same request.
    pub fn check_again(
        &self,
        request: &Request,
        folders: &HashSet<&Path>,
        report: &mut Report,
    ) -> Result<()> {
        let is_wanted = |folder: &PathBuf| folders.contains(folder.as_path());
        let partial = run::with_agenda(self, request, |judge, mut agenda| {
            agenda
                .jobs
                .retain(|job| is_wanted(&job.change.location().folder));
            run::report(judge, agenda)
        })?;
        let by_folder = partial
            .plans
            .into_iter()
            .map(|plan| (plan.folder.clone(), plan));
        let mut renewed: HashMap<PathBuf, PlanReport> = by_folder.collect();
        // With `--base`, a plan that is mended back to what it was is no longer checked.
        report
            .plans
            .retain(|plan| !is_wanted(&plan.folder) || renewed.contains_key(&plan.folder));
        for plan in report
            .plans
            .iter_mut()
            .filter(|plan| is_wanted(&plan.folder))
        {
            if let Some(new) = renewed.remove(&plan.folder) {
                *plan = new;
            }
        }
        Ok(())
    }

    /// The facts of the one plan that a request names.
    pub fn facts(&self, request: &Request) -> Result<Facts> {
        self.inspect(request, |facts, _, _| Ok(facts))
    }

    /// Reads the one plan that a request names, and hands it over with the rules that it falls under.
    pub fn inspect<T>(
        &self,
        request: &Request,
        inspect: impl FnOnce(Facts, &RuleSet, Surroundings<'_>) -> Result<T>,
    ) -> Result<T> {
        run::with_agenda(self, request, |judge, agenda| {
            if let Some((_, reason)) = agenda.search.unresolved.first() {
                bail!("{reason}");
            }
            if let [job] = &agenda.jobs[..] {
                return inspect(
                    judge.read_facts(job, &job.regime).0,
                    &job.regime.policy.rules,
                    branch::surroundings(judge.tree, job.change.location()),
                );
            }
            match agenda.problems.first() {
                Some(problem) => bail!("{}", problem.detail),
                None => bail!("name one plan; this finds {}", agenda.jobs.len()),
            }
        })
    }

    /// The rules that a request's folder falls under.
    pub fn rules(&self, request: &Request) -> Result<Arc<RuleSet>> {
        let policy = Policies::new(self, request, None).for_root(&request.directory)?;
        Ok(policy.rules.clone())
    }

    /// The plan's own configuration excludes it.
    pub fn excludes(&self, request: &Request, plan: &Location) -> Result<bool> {
        Ok(Policies::new(self, request, None)
            .for_root(&plan.root)?
            .excludes(plan))
    }

    fn rule_set(files: Vec<TeamFile>) -> Result<Arc<RuleSet>> {
        let mut rule_sets = lock(&RULE_SETS);
        if let Some((_, rules)) = rule_sets.iter().find(|(known, _)| *known == files) {
            return Ok(rules.clone());
        }
        let rules = Arc::new(RuleSet::load(evidence::catalog(), &files)?);
        rule_sets.insert(0, (files, rules.clone()));
        rule_sets.truncate(RULE_SETS_KEPT);
        Ok(rules)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Verdict;

    fn example() -> (Request, PathBuf) {
        let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
        let readme = project.join(".dwp/plans/PLAN_add_export/README.md");
        (
            Request::new(
                project,
                Options {
                    plan: vec!["PLAN_add_export".to_owned()],
                    ..Options::default()
                },
            ),
            readme,
        )
    }

    #[test]
    fn checks_unsaved_text_and_then_the_saved_file_again() {
        let (request, readme) = example();
        let mut session = Session::default();
        session.set_unsaved(readme.clone(), Some(b"# Nothing\n".to_vec()));
        assert_ne!(
            session.check(&request).unwrap().verdict(),
            Verdict::Conformant
        );
        session.set_unsaved(readme, None);
        assert_eq!(
            session.check(&request).unwrap().verdict(),
            Verdict::Conformant
        );
    }

    #[test]
    fn loads_its_rules_again_only_when_a_file_of_them_changes() {
        let folder = tempfile::tempdir().unwrap();
        let (mut request, _) = example();
        request.options.rules.push(folder.path().to_owned());
        let rule = |summary: &str| {
            let keys =
                "applies = 'dwp'\nlevel = 'error'\nwhen = 'false'\nmessage = 'm'\nhelp = 'h'";
            Some(format!("version = 2\nsummary = '{summary}'\n{keys}").into_bytes())
        };
        let mut session = Session::default();
        session.set_unsaved(folder.path().join("own.toml"), rule("One"));
        let first = session.rules(&request).unwrap();
        assert!(Arc::ptr_eq(&first, &session.rules(&request).unwrap()));

        session.set_unsaved(folder.path().join("own.toml"), rule("Two"));
        assert_eq!(
            session
                .rules(&request)
                .unwrap()
                .find("own")
                .unwrap()
                .info()
                .summary,
            "Two"
        );
    }
}

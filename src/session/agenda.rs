//! Decides which plans are checked, and under which policy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::policy::{Policies, Policy};
use super::targets::Targets;
use super::{Request, config};
use crate::evidence::changes::{Change, Changes, Comparison};
use crate::facts::Problem;
use crate::formats::{Location, Search};
use crate::source::{Span, Tree};
use crate::text::listed;

const PATHS_NAMED: usize = 5;

/// A plan to check.
pub struct Job {
    pub change: Change,
    pub policy: Arc<Policy>,
    /// It is the first plan that still exists.
    pub is_first: bool,
}

pub struct Agenda<'a> {
    request: &'a Request,
    pub search: Search<'a>,
    pub policies: Policies<'a>,
    /// The folder that the run as a whole belongs to.
    pub home: PathBuf,
    pub jobs: Vec<Job>,
    /// What got in the way of the run as a whole.
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
}

impl<'a> Agenda<'a> {
    pub fn new(
        request: &'a Request,
        targets: Targets<'a>,
        home: PathBuf,
        mut policies: Policies<'a>,
        comparison: Option<&Comparison<'_>>,
    ) -> Result<Self> {
        // A broken configuration is an error even where there is no plan.
        policies.for_root(&home)?;
        let changes = changes(request, &targets.search, comparison);
        let mut agenda = Self {
            request,
            search: targets.search,
            policies,
            home,
            jobs: Vec::new(),
            problems: targets.problems,
            notes: Vec::new(),
        };
        let found_plans = !changes.changed.is_empty();
        for change in changes.changed {
            agenda.add(change)?;
        }
        agenda.note_ignored(changes.ignored)?;
        if agenda.jobs.is_empty() {
            agenda.explain_no_jobs(found_plans, comparison);
        }
        if let Some(comparison) = comparison {
            agenda.note_changed_gate(comparison);
        }
        agenda.check_candidate()?;
        Ok(agenda)
    }

    fn add(&mut self, change: Change) -> Result<()> {
        let is_named = self.search.named.contains(change.location());
        // A plan stays under the policy that it had at the base, so that moving it does not take it out of the gate.
        let governed = change.before().unwrap_or(change.location());
        if let Some(policy) = self.policy_unless_excluded(governed, is_named)? {
            let is_first = change.now().is_some() && !self.jobs.iter().any(|job| job.is_first);
            self.jobs.push(Job {
                change,
                policy,
                is_first,
            });
        }
        Ok(())
    }

    fn policy_unless_excluded(
        &mut self,
        plan: &Location,
        is_named: bool,
    ) -> Result<Option<Arc<Policy>>> {
        let may_exclude = !is_named || self.request.options.force_exclude;
        if may_exclude && self.policies.for_root(&self.home)?.excludes(plan) {
            return Ok(None);
        }
        let policy = self.policies.for_root(&plan.root)?;
        if may_exclude && policy.excludes(plan) {
            return Ok(None);
        }
        Ok(Some(policy))
    }

    fn note_ignored(&mut self, plans: Vec<Location>) -> Result<()> {
        let mut folders = Vec::new();
        for plan in plans {
            let is_named = self.search.named.contains(&plan);
            if self.policy_unless_excluded(&plan, is_named)?.is_some() {
                folders.push(plan.folder);
            }
        }
        if let Some(first) = folders.first() {
            let problem = Problem::new("ignored-plans", self.listed(&folders));
            self.problems.push(Problem {
                span: Some(Span::of_path(first.clone())),
                ..problem
            });
        }
        Ok(())
    }

    /// With no job, `found_plans` means that the configuration excludes them all.
    fn explain_no_jobs(&mut self, found_plans: bool, comparison: Option<&Comparison<'_>>) {
        if found_plans && !self.search.named.is_empty() {
            self.notes
                .push("The configuration excludes the plans that were named.".to_owned());
            return;
        }
        if !self.problems.is_empty() || !self.search.unresolved.is_empty() {
            return;
        }
        if let (Some(comparison), Some(base)) = (comparison, &self.request.options.base) {
            let subject = if found_plans {
                "The configuration excludes every plan that"
            } else if self.search.searched.contains(&comparison.top) {
                "No plan"
            } else {
                "No plan of those asked for"
            };
            self.notes.push(format!(
                "{subject} has changed since the merge base with {base}."
            ));
        } else if !self.request.repository {
            let places = self.listed(self.request.targets());
            let mut detail = format!("there is no plan in `{places}`");
            if found_plans {
                detail += " that the configuration does not exclude";
            }
            self.problems.push(Problem::new("no-plans", detail));
        }
    }

    fn note_changed_gate(&mut self, comparison: &Comparison<'_>) {
        let mut changed = comparison.changed_files_named(config::FILE_NAME);
        let mut added = BTreeSet::new();
        for policy in &self.policies.loaded {
            for path in policy.file.iter().chain(&policy.rule_folders) {
                if !comparison.differs(path) {
                    continue;
                }
                if comparison.base.exists(path) {
                    changed.insert(path);
                } else {
                    added.insert(path);
                }
            }
        }
        if !changed.is_empty() {
            let names = self.listed(changed);
            self.notes.push(format!(
                "This branch changes the gate's configuration or rules ({names}). The check used those of the base."
            ));
        }
        if !added.is_empty() {
            let names = self.listed(added);
            self.notes.push(format!(
                "This branch adds rules ({names}). The check used them as the branch has them."
            ));
        }
    }

    fn check_candidate(&self) -> Result<()> {
        let Some(candidate) = &self.request.options.candidate else {
            return Ok(());
        };
        let candidate = self.request.absolute(candidate);
        if !self.search.tree.exists(&candidate) {
            bail!(
                "the candidate {} does not exist",
                self.request.shown(&candidate)
            );
        }
        let fits = match &self.jobs[..] {
            [job] => job
                .change
                .now()
                .is_some_and(|plan| plan.format.takes_candidate()),
            _ => false,
        };
        if !fits && self.search.unresolved.is_empty() {
            bail!("--candidate needs exactly one Deep Work Plan to check; name it with --plan");
        }
        Ok(())
    }

    fn listed(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
        listed(
            paths
                .into_iter()
                .map(|path| self.request.shown(path.as_ref())),
            PATHS_NAMED,
        )
    }
}

fn changes(request: &Request, search: &Search<'_>, comparison: Option<&Comparison<'_>>) -> Changes {
    match comparison {
        Some(comparison) => comparison.changes(search),
        // The base could not be opened, which the run reports.
        None if request.options.base.is_some() => Changes::default(),
        None => {
            let plans = search.named.union(&search.plans).cloned();
            Changes {
                changed: plans.map(Change::Added).collect(),
                ignored: Vec::new(),
            }
        }
    }
}

//! A whole run: from a request to a report.

mod judge;
mod options;
pub mod parallel;
mod policy;
mod targets;
mod waivers;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use jiff::Timestamp;
use judge::Judge;
pub use options::{Options, Request, Scope};
use policy::{Policies, Policy};
use targets::Targets;

use crate::discover::Location;
use crate::discover::changed::{Change, Comparison};
use crate::facts::{Facts, Problem, Span};
use crate::git::{self, Repositories};
use crate::read::GitMode;
use crate::report::Report;
use crate::rules::RuleSet;
use crate::text::listed;
use crate::{config, paths};

/// A plan to check, and the policy that it falls under.
struct Job {
    change: Change,
    location: Location,
    policy: Arc<Policy>,
}

/// An error is a usage error. `preloaded` spares a caller with many requests from loading its rules for each.
pub fn run(request: &Request, preloaded: Option<&Arc<RuleSet>>) -> Result<Report> {
    prepare(request, preloaded, |mut run| {
        let (judge, options) = (&run.judge, &request.options);
        let mut report = Report {
            notes: run.notes,
            top: git::top_level(&run.home).unwrap_or(&request.directory).to_owned(),
            ..Report::default()
        };
        if request.repository {
            let root = request.repository_root();
            report.repository = Some(judge.repository(&root, &*run.policies.of(&root)?));
        }
        report.plans = parallel::map(&run.jobs, options.jobs, request.progress, |job| {
            judge.plan(&job.change, &job.location, &job.policy)
        });

        let (policy, home) = (run.policies.of(&run.home)?, Location::of_project(&run.home));
        for (selector, reason) in run.targets.unresolved {
            report.plans.push(judge.problems(selector, &home, vec![Problem::new("no-such-plan", reason)], &policy));
        }
        if !run.targets.problems.is_empty() {
            report.run.push(judge.problems(String::new(), &home, run.targets.problems, &policy));
        }
        for (_, policy) in run.policies.loaded.iter().filter(|(path, _)| path.is_some()) {
            let saw_every_plan = options.base.is_none()
                && run.targets.trees.iter().any(|tree| policy.waivers.folder().starts_with(tree));
            let problems = policy.waivers.problems(&policy.active, saw_every_plan, request.repository, judge.now);
            report.run.push(judge.problems(String::new(), &home, problems, policy));
        }
        Ok(report)
    })
}

/// The facts of the one plan that a request names.
pub fn facts(request: &Request, preloaded: Option<&Arc<RuleSet>>) -> Result<Facts> {
    prepare(request, preloaded, |run| {
        match (&run.jobs[..], run.targets.unresolved.first(), run.targets.problems.first()) {
            (_, Some((_, reason)), _) => bail!("{reason}"),
            ([job], ..) => Ok(run.judge.facts(&job.change, &job.location, &job.policy)),
            (_, _, Some(problem)) => bail!("{}", problem.detail),
            (jobs, ..) => bail!("name one plan; this finds {}", jobs.len()),
        }
    })
}

/// The rules that a request's first path falls under.
pub fn rules(request: &Request) -> Result<Arc<RuleSet>> {
    Ok(Policies::new(request, None, None).of(&request.directory)?.rules.clone())
}

struct Prepared<'a> {
    judge: Judge<'a>,
    policies: Policies<'a>,
    targets: Targets,
    jobs: Vec<Job>,
    notes: Vec<String>,
    /// The folder that the run as a whole belongs to.
    home: std::path::PathBuf,
}

fn prepare<T>(
    request: &Request,
    preloaded: Option<&Arc<RuleSet>>,
    then: impl FnOnce(Prepared<'_>) -> Result<T>,
) -> Result<T> {
    let (options, repositories) = (&request.options, Repositories::default());
    let mut targets = targets::find(request)?;
    let first_path = request.targets().into_iter().next().filter(|path| path.is_dir());
    let home =
        targets.named.first().map(|plan| plan.root.clone()).or(first_path).unwrap_or_else(|| request.directory.clone());
    let comparison = options.base.as_deref().map(|revision| compare(&repositories, &home, revision, options.git));
    let (comparison, no_base) = comparison
        .map_or((None, None), |opened| opened.map_or_else(|reason| (None, Some(reason)), |it| (Some(it), None)));

    let mut policies = Policies::new(request, comparison.as_ref(), preloaded);
    let outer = policies.of(&home)?;
    let mut plans: Vec<Location> = targets.named.iter().cloned().collect();
    for plan in &targets.searched {
        plans.extend((!outer.excludes(plan) && !policies.of(&plan.root)?.excludes(plan)).then(|| plan.clone()));
    }
    plans.sort();
    let mut notes = Vec::new();
    let changes = match (&comparison, no_base) {
        (Some(comparison), _) => changed_plans(comparison, plans, &outer, &mut targets),
        (None, Some(reason)) => {
            targets.problems.push(Problem::new("no-base", reason));
            Vec::new()
        }
        (None, None) => {
            note_if_empty(request, &plans, &mut targets);
            plans.into_iter().map(|plan| Change { now: Some(plan), before: None }).collect()
        }
    };
    let mut jobs = Vec::with_capacity(changes.len());
    for change in changes {
        let Some(location) = change.location().cloned() else { continue };
        jobs.push(Job { policy: policies.of(&location.root)?, location, change });
    }
    if let Some(comparison) = &comparison {
        let nothing_to_report = jobs.is_empty() && targets.problems.is_empty() && targets.unresolved.is_empty();
        notes.extend(nothing_to_report.then(|| {
            format!("No plan has changed since the merge base with {}.", options.base.as_deref().unwrap_or_default())
        }));
        notes.extend(gate_change(comparison, &policies));
    }
    let candidate = options.candidate.as_ref().map(|file| request.absolute(file));
    match &candidate {
        Some(file) if !file.exists() => bail!("the candidate {} does not exist", paths::shown(file)),
        Some(_) if jobs.len() > 1 => {
            bail!("--candidate needs one plan, and there are {}; name it with --plan", jobs.len())
        }
        _ => {}
    }
    let now = options.now.unwrap_or_else(Timestamp::now);
    let judge = Judge {
        request,
        comparison: comparison.as_ref(),
        repositories: &repositories,
        candidate: candidate.as_deref(),
        now,
    };
    then(Prepared { judge, policies, targets, jobs, notes, home })
}

fn compare(repositories: &Repositories, folder: &Path, revision: &str, git: GitMode) -> Result<Comparison, String> {
    let repository =
        repositories.holding(folder).ok_or_else(|| format!("{} is in no git repository", paths::shown(folder)))?;
    if git == GitMode::No { Err("git is turned off".to_owned()) } else { Comparison::open(&repository, revision) }
}

fn changed_plans(comparison: &Comparison, plans: Vec<Location>, policy: &Policy, targets: &mut Targets) -> Vec<Change> {
    let in_scope =
        |plan: &Location| targets.trees.iter().any(|tree| plan.folder.starts_with(tree)) && !policy.excludes(plan);
    let (changes, hidden) = comparison.changes(plans, in_scope);
    if let Some(first) = hidden.first() {
        let problem = Problem::new("ignored-plans", listed(hidden.iter().map(|plan| paths::shown(&plan.folder)), 5));
        targets.problems.push(Problem { span: Some(Span::of_path(first.folder.clone())), ..problem });
    }
    changes
}

/// Finding no plan is not a pass, unless the repository is what was asked about.
fn note_if_empty(request: &Request, plans: &[Location], targets: &mut Targets) {
    if plans.is_empty() && !request.repository && targets.unresolved.is_empty() && targets.problems.is_empty() {
        let places = listed(request.targets().iter().map(|path| paths::shown(path)), 5);
        let excluded = if targets.searched.is_empty() { "" } else { " that the configuration does not exclude" };
        targets.problems.push(Problem::new("no-plans", format!("there is no plan in `{places}`{excluded}")));
    }
}

fn gate_change(comparison: &Comparison, policies: &Policies<'_>) -> Option<String> {
    let own =
        policies.loaded.iter().flat_map(|(path, policy)| path.iter().chain(&policy.rule_folders)).map(AsRef::as_ref);
    let mut changed = comparison.changed_files_named(config::FILE_NAME);
    changed.extend(own.filter(|path: &&Path| comparison.differs(path)));
    let names = listed(changed.iter().map(|path| paths::shown(path)), 5);
    (!changed.is_empty()).then(|| {
        format!("This branch changes the gate's configuration or rules ({names}). The check used those of the base.")
    })
}

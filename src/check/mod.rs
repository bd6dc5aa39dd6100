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

use crate::discover::changed::{Change, Comparison};
use crate::discover::{Layout, Location};
use crate::facts::{Facts, Format, Generation, Problem};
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
            top: git::top_level(&run.home)
                .unwrap_or(&request.directory)
                .to_owned(),
            ..Report::default()
        };
        if request.repository {
            let root = request.repository_root();
            report.repository = Some(judge.repository(&root, &*run.policies.of(&root)?));
        }
        if let ([job], None, None) = (&run.jobs[..], preloaded, options.jobs) {
            compile_ahead(job);
        }
        report.plans = parallel::map(&run.jobs, options.jobs, request.progress, |job| {
            judge.plan(&job.change, &job.location, &job.policy)
        });

        let (policy, home) = (run.policies.of(&run.home)?, Location::of_project(&run.home));
        for (selector, reason) in run.targets.unresolved {
            report.plans.push(judge.problems(
                selector,
                &home,
                vec![Problem::new("no-such-plan", reason)],
                &policy,
            ));
        }
        if !run.targets.problems.is_empty() {
            report
                .run
                .push(judge.problems(String::new(), &home, run.targets.problems, &policy));
        }
        for (_, policy) in run
            .policies
            .loaded
            .iter()
            .filter(|(path, _)| path.is_some())
        {
            let saw_every_plan = options.base.is_none()
                && !run.targets.pwf_narrowed
                && run
                    .targets
                    .trees
                    .iter()
                    .any(|tree| policy.waivers.folder().starts_with(tree));
            let problems = policy.waivers.problems(
                &policy.active,
                saw_every_plan,
                request.repository,
                judge.now,
            );
            report
                .run
                .push(judge.problems(String::new(), &home, problems, policy));
        }
        Ok(report)
    })
}

/// The facts of the one plan that a request names.
pub fn facts(request: &Request, preloaded: Option<&Arc<RuleSet>>) -> Result<Facts> {
    prepare(request, preloaded, |run| {
        match (
            &run.jobs[..],
            run.targets.unresolved.first(),
            run.targets.problems.first(),
        ) {
            (_, Some((_, reason)), _) => bail!("{reason}"),
            ([job], ..) => Ok(run.judge.facts(&job.change, &job.location, &job.policy)),
            (_, _, Some(problem)) => bail!("{}", problem.detail),
            (jobs, ..) => bail!("name one plan; this finds {}", jobs.len()),
        }
    })
}

/// The rules that a request's first path falls under.
pub fn rules(request: &Request) -> Result<Arc<RuleSet>> {
    Ok(Policies::new(request, None, None)
        .of(&request.directory)?
        .rules
        .clone())
}

/// How long a plan of this project may be silent.
pub fn stale_after(request: &Request, root: &Path) -> Result<jiff::SignedDuration> {
    Ok(Policies::new(request, None, None).of(root)?.stale_after)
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
    let first_path = request
        .targets()
        .into_iter()
        .next()
        .filter(|path| path.is_dir());
    let home = targets
        .named
        .first()
        .map(|plan| plan.root.clone())
        .or(first_path)
        .unwrap_or_else(|| request.directory.clone());
    let comparison = options
        .base
        .as_deref()
        .map(|revision| compare(&repositories, &home, revision, options.git));
    let (comparison, no_base) = comparison.map_or((None, None), |opened| {
        opened.map_or_else(|reason| (None, Some(reason)), |it| (Some(it), None))
    });

    let mut policies = Policies::new(request, comparison.as_ref(), preloaded);
    let outer = policies.of(&home)?;
    let mut plans: Vec<Location> = targets
        .named
        .iter()
        .chain(&targets.searched)
        .cloned()
        .collect();
    plans.sort();
    let (changes, hidden) = match (&comparison, no_base) {
        (Some(comparison), _) => comparison.changes(plans, |plan| targets.would_have_found(plan)),
        (None, Some(reason)) => {
            targets.problems.push(Problem::new("no-base", reason));
            Default::default()
        }
        (None, None) => (
            plans
                .into_iter()
                .map(|plan| Change {
                    now: Some(plan),
                    before: None,
                })
                .collect(),
            Vec::new(),
        ),
    };
    // A plan stays under the policy that it had at the base, so that moving it does not take it out of the gate.
    let mut policy_of = |plan: &Location, is_named: bool| -> Result<Option<Arc<Policy>>> {
        let may_exclude = !is_named || options.force_exclude;
        let policy = (!may_exclude || !outer.excludes(plan))
            .then(|| policies.of(&plan.root))
            .transpose()?;
        Ok(policy.filter(|policy| !may_exclude || !policy.excludes(plan)))
    };
    let (mut jobs, mut unseen, mut notes) =
        (Vec::with_capacity(changes.len()), Vec::new(), Vec::new());
    for change in changes {
        let Some(location) = change.location().cloned() else {
            continue;
        };
        let policy = policy_of(
            change.before.as_ref().unwrap_or(&location),
            targets.named.contains(&location),
        )?;
        jobs.extend(policy.map(|policy| Job {
            policy,
            location,
            change,
        }));
    }
    for plan in hidden {
        unseen.extend(policy_of(&plan, targets.named.contains(&plan))?.map(|_| plan));
    }
    targets.note_ignored(&unseen);
    if jobs.is_empty() && options.force_exclude && !targets.named.is_empty() {
        notes.push("The configuration excludes the plans that were named.".to_owned());
    } else if jobs.is_empty() && options.base.is_none() && !request.repository {
        targets.note_none_found(request);
    }
    if let Some(comparison) = &comparison {
        let nothing_to_report =
            jobs.is_empty() && targets.problems.is_empty() && targets.unresolved.is_empty();
        notes.extend(nothing_to_report.then(|| {
            let is_whole = targets.trees.contains(&comparison.top);
            let scope = if is_whole { "" } else { " of those asked for" };
            format!(
                "No plan{scope} has changed since the merge base with {}.",
                options.base.as_deref().unwrap_or_default()
            )
        }));
        notes.extend(gate_change(comparison, &policies));
    }
    let candidate = options
        .candidate
        .as_ref()
        .map(|file| request.absolute(file));
    match &candidate {
        Some(file) if !file.exists() => {
            bail!("the candidate {} does not exist", paths::shown(file))
        }
        Some(_)
            if !matches!(&jobs[..], [job] if job.change.now.as_ref().is_some_and(|plan| plan.layout == Layout::Dwp))
                && targets.unresolved.is_empty() =>
        {
            bail!("--candidate needs exactly one Deep Work Plan to check; name it with --plan")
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
    then(Prepared {
        judge,
        policies,
        targets,
        jobs,
        notes,
        home,
    })
}

fn compare(
    repositories: &Repositories,
    folder: &Path,
    revision: &str,
    git: GitMode,
) -> Result<Comparison, String> {
    let repository = repositories
        .holding(folder)
        .ok_or_else(|| format!("{} is in no git repository", paths::shown(folder)))?;
    if git == GitMode::No {
        Err("git is turned off".to_owned())
    } else {
        Comparison::open(&repository, revision)
    }
}

/// With one plan a second core is idle, and can compile the rules while the first reads the plan.
fn compile_ahead(job: &Job) {
    let format = match job.location.layout {
        Layout::Dwp if job.location.folder.join("contract.json").exists() => Format::Ledger,
        Layout::Dwp => Format::Dwp,
        Layout::PwfRoot | Layout::PwfNamed => Format::Pwf,
    };
    let policy = job.policy.clone();
    let _ = std::thread::Builder::new().spawn(move || {
        let generations = || {
            Generation::KNOWN
                .into_iter()
                .filter(|generation| generation.format() == format)
        };
        let likely = policy
            .active
            .iter()
            .filter(|active| generations().any(|it| active.rule.applies_to(format, it)));
        // From the other end, so that the two threads meet once.
        likely.rev().for_each(|active| _ = active.rule.program());
    });
}

fn gate_change(comparison: &Comparison, policies: &Policies<'_>) -> Option<String> {
    let own = policies
        .loaded
        .iter()
        .flat_map(|(path, policy)| path.iter().chain(&policy.rule_folders))
        .map(AsRef::as_ref);
    let mut changed = comparison.changed_files_named(config::FILE_NAME);
    changed.extend(own.filter(|path: &&Path| comparison.differs(path)));
    let names = listed(changed.iter().map(|path| paths::shown(path)), 5);
    (!changed.is_empty()).then(|| {
        format!("This branch changes the gate's configuration or rules ({names}). The check used those of the base.")
    })
}

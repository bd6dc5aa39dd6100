//! Sets a run up, and works through its agenda.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::agenda::{Agenda, Job};
use super::judge::Judge;
use super::policy::Policies;
use super::run_logs::Reproductions;
use super::witnesses::Witnesses;
use super::{Request, Session, anchor, overview, parallel, staged, targets};
use crate::evidence::changes::Comparison;
use crate::facts::Problem;
use crate::finding::Report;
use crate::formats::{GitMode, Search};
use crate::source::git::{self, Index, Repositories, Repository};
use crate::source::{Checkout, Listings, Revision, Tree};

pub fn with_agenda<T>(
    session: &Session,
    request: &Request,
    then: impl FnOnce(&Judge<'_>, Agenda<'_>) -> Result<T>,
) -> Result<T> {
    let mut tree = session.tree();
    let repositories = Repositories::default();
    let mut staged = None;
    if request.options.staged {
        staged = Some(staged::read(&repositories, request)?);
    }
    if let Some(staged) = &staged {
        tree = &staged.tree;
    }
    let mut targets = targets::find(tree, staged.as_ref(), request)?;
    let home = home(request, &targets.search);
    let checkout;
    let mut comparison = None;
    if let Some(revision) = &request.options.base {
        let opened = match open_index(&repositories, request, &home) {
            Ok((repository, index)) => {
                if !index.left_out.is_empty() {
                    checkout = Checkout {
                        on_disk: tree,
                        left_out: Revision::new(repository.clone(), index.left_out.clone()),
                    };
                    tree = &checkout;
                    targets = targets::find(tree, staged.as_ref(), request)?;
                }
                Comparison::open(tree, &repository, index, revision)
            }
            Err(reason) => Err(reason),
        };
        match opened {
            Ok(opened) => comparison = Some(opened),
            Err(reason) => targets.problems.push(Problem::new("no-base", reason)),
        }
    }
    let policies = Policies::new(session, request, comparison.as_ref());
    let agenda = Agenda::new(request, targets, home, policies, comparison.as_ref())?;
    let judge = Judge {
        tree,
        request,
        comparison: comparison.as_ref(),
        committed: staged.as_ref().map(|staged| &staged.committed),
        repositories: &repositories,
        listings: Listings::default(),
        witnesses: Witnesses::default(),
        reproductions: Reproductions::default(),
        candidate: request
            .options
            .candidate
            .as_ref()
            .map(|file| request.absolute(file)),
        now: request.options.now.unwrap_or_else(Timestamp::now),
    };
    then(&judge, agenda)
}

/// The folder that the run as a whole belongs to.
fn home(request: &Request, search: &Search<'_>) -> PathBuf {
    if let Some(plan) = search.named.first()
        && search.named.iter().all(|other| other.root == plan.root)
    {
        return plan.root.clone();
    }
    match request.targets().into_iter().next() {
        Some(path) if search.tree.is_folder(&path) => path,
        _ => request.directory.clone(),
    }
}

fn open_index(
    repositories: &Repositories,
    request: &Request,
    folder: &Path,
) -> Result<(Arc<Repository>, Index), String> {
    let Some(repository) = repositories.holding(folder) else {
        return Err(format!("{} is in no git repository", request.shown(folder)));
    };
    if request.options.git == GitMode::No {
        return Err("git is turned off".to_owned());
    }
    let index = repository.index(None)?;
    Ok((repository, index))
}

pub fn report(judge: &Judge<'_>, mut agenda: Agenda<'_>) -> Result<Report> {
    let request = judge.request;
    let top = git::top_level(&agenda.home).unwrap_or(&request.directory);
    let mut report = Report {
        directory: request.directory.clone(),
        top: top.to_owned(),
        made_at: judge.now,
        ..Report::default()
    };
    if let Some(comparison) = judge.comparison {
        agenda.note_changed_gate(comparison);
        agenda.note_unchecked(comparison);
        report.added_waivers = agenda.added_waivers(comparison);
    }
    report.notes = std::mem::take(&mut agenda.notes);
    if request.repository {
        let root = request.repository_root(judge.tree);
        let policy = agenda.policies.for_root(&root)?;
        report.repository = Some(judge.check_repository(&root, &policy));
    }
    if let [job] = &agenda.jobs[..]
        && request.options.jobs.is_none()
    {
        work_ahead(judge.tree, job);
    }
    report.plans = parallel::map(
        &agenda.jobs,
        request.options.jobs,
        request.progress,
        |job| judge.check_plan(job),
    );
    if request.overview {
        overview::complete(judge, &agenda.jobs, &mut report.plans);
    }
    for policy in &agenda.policies.loaded {
        report.notes.extend(policy.rules.warnings.iter().cloned());
        report.settings.push(agenda.policies.settings(policy));
    }
    report.notes.extend(judge.witnesses.notes(request));
    report.notes.extend(judge.reproductions.notes(request));
    report_on_the_run(judge, agenda, &mut report)?;
    anchor::at_the_top(judge.tree, &mut report);
    Ok(report)
}

/// With one plan a second core is idle. It gets ready what the first will need once it has read the plan's Markdown.
fn work_ahead(tree: &dyn Tree, job: &Job) {
    let plan = job.change.location();
    let Some(dialect) = plan.format.likely_dialect(tree, plan) else {
        return;
    };
    let policy = job.regime.policy.clone();
    // If no thread can be started, each thing is made when it is needed.
    parallel::start(move || {
        policy.rules.library.runs.prepare();
        // From the other end, so that the two threads meet once.
        for active in policy.active.iter().rev() {
            let rule = &active.rule;
            let applies = |generation: &&str| rule.applies_to(dialect.name, generation);
            if dialect.generations.iter().any(applies) {
                // The rule keeps both for the first thread.
                let _ = rule.program(rule.first_extent());
                let _ = rule.info();
            }
        }
    });
}

/// Selectors that name no plan, problems that belong to no plan, and waivers that are of no use.
fn report_on_the_run(judge: &Judge<'_>, mut agenda: Agenda<'_>, report: &mut Report) -> Result<()> {
    let home = &agenda.home;
    let search = &agenda.search;
    let policy = agenda.policies.for_home(home)?;
    for (selector, reason) in &search.unresolved {
        let problem = Problem::new("no-such-plan", reason);
        let plan = judge.report_problems(selector.clone(), home, vec![problem], &policy);
        report.plans.push(plan);
    }
    for (plan, cause) in &agenda.unconfigured {
        let problem = Problem::new("configuration", cause);
        report
            .plans
            .push(judge.report_problems(plan.name(), &plan.folder, vec![problem], &policy));
    }
    let mut groups = vec![(agenda.problems, &policy)];
    for policy in &agenda.policies.loaded {
        let was_searched = search
            .searched
            .iter()
            .any(|folder| policy.folder.starts_with(folder));
        let saw_every_plan =
            was_searched && judge.request.options.base.is_none() && search.narrowed.is_empty();
        let problems = policy.waivers.problems(
            &policy.active,
            saw_every_plan,
            judge.request.repository,
            judge.now,
        );
        groups.push((problems, policy));
    }
    for (problems, policy) in groups {
        if !problems.is_empty() {
            let run = judge.report_problems(String::new(), home, problems, policy);
            report.run.findings.extend(run.results.findings);
        }
    }
    Ok(())
}

//! What to do next, given today's plans.

use std::path::Path;

use super::hook::Host;
use crate::finding::{Report, Verdict};
use crate::source::git::Repositories;
use crate::text::counted;

const TRACKING: &str = "\
Git ignores the plans, so no pull request can be checked. To track them, put these lines in place of `.dwp/`
   in .gitignore, below any `*.log`, and set `tracked-plans = true` in plancheck.toml:
     .dwp/*
     !.dwp/plans/
     !.dwp/plans/**/*.log";

const UNTRACKED: &str = "Git does not ignore the plans. If you commit them, set `tracked-plans = true` in plancheck.toml.";

pub struct Setup {
    pub has_workflow: bool,
    pub workflow_is_new: bool,
    /// The hosts that have the hook, each with its words.
    pub hooks: Vec<(Host, Vec<String>)>,
    pub is_on_the_path: bool,
    /// The configuration sets `tracked-plans`.
    pub tracks_plans: bool,
}

pub fn next_steps(root: &Path, report: Option<&Report>, setup: &Setup) -> Vec<String> {
    let mut steps = report.map(about_the_plans).unwrap_or_default();
    steps.extend(
        Some(about_git(root))
            .filter(|step| *step != UNTRACKED || !setup.tracks_plans)
            .map(str::to_owned),
    );
    if setup.workflow_is_new {
        steps.push(
            "In the workflow, replace OWNER with the account where you keep plancheck.".to_owned(),
        );
    } else if !setup.has_workflow {
        steps.push(
            "`plancheck init --github` adds a workflow that checks each pull request.".to_owned(),
        );
    }
    steps.extend(about_the_hooks(setup));
    steps
}

fn about_the_hooks(setup: &Setup) -> Vec<String> {
    if setup.hooks.is_empty() {
        return vec!["`plancheck init --hook` makes Claude Code check its plans before it stops. It can name other hosts too.".to_owned()];
    }
    let mut steps = Vec::new();
    if !setup.is_on_the_path {
        steps.push(
            "Put `plancheck` on the PATH. Until then the host cannot start the hook.".to_owned(),
        );
    }
    for (host, words) in setup
        .hooks
        .iter()
        .filter(|(host, _)| host.has_transcripts())
    {
        let file = host.settings();
        steps.push(match words.iter().any(|word| word == "--host-transcript") {
            true => format!(
                "The hook in {file} has `--host-transcript`, so it reads the transcript of the conversation, on this\n   \
                 machine, to see how the checks really ended. Remove the flag if you do not want that."
            ),
            false => format!("Add `--host-transcript` to the hook in {file}, and it reads the conversation's transcript too."),
        });
    }
    steps.push("Start the agent anew, and approve the hook if its host asks.".to_owned());
    steps
}

pub fn has_committed_plans(root: &Path) -> bool {
    let repository = Repositories::default().holding(root);
    let index = repository
        .and_then(|repository| repository.index(None).ok())
        .unwrap_or_default();
    index.tracked.keys().any(|file| {
        file.ancestors()
            .any(|folder| folder.ends_with(".dwp/plans"))
    })
}

fn about_the_plans(report: &Report) -> Vec<String> {
    if report.plans.is_empty() {
        return vec!["Run `plancheck` once an agent has made a plan.".to_owned()];
    }
    let mut steps = Vec::new();
    if report.verdict() != Verdict::Conformant {
        steps.push(
            "`plancheck` shows each finding. To skip an old plan, list it under `exclude`."
                .to_owned(),
        );
    }
    let fixable = report
        .findings()
        .filter(|finding| finding.offered_fix().is_some())
        .count();
    if fixable > 0 {
        steps.push(format!(
            "`plancheck fix` shows a patch for {}, and `--write` applies it.",
            counted(fixable, "finding")
        ));
    }
    steps.push(
        "`plancheck --report html=plans.html` writes a page that shows what each task rests on."
            .to_owned(),
    );
    steps
}

fn about_git(root: &Path) -> &'static str {
    let Some(repository) = Repositories::default().holding(root) else {
        return "To check pull requests, keep the project and its plans in git.";
    };
    // A plan that does not exist is asked about, since git never calls a tracked file ignored.
    let homes = [
        ".dwp/plans/PLAN_to_come/README.md",
        ".planning/to-come/task_plan.md",
    ]
    .map(|plan| root.join(plan));
    let Ok(ignored) = repository.ignored(&homes) else {
        return "Git could not say whether it ignores the plans. Pull requests can be checked only if it does not.";
    };
    if ignored.contains(&homes[0]) {
        TRACKING
    } else if ignored.contains(&homes[1]) {
        "Git ignores `.planning`, so no pull request can be checked. To track the plans, take it out of .gitignore."
    } else {
        UNTRACKED
    }
}

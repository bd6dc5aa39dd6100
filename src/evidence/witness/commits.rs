//! What git says of the commits that a plan records, and of its branch.

use std::cell::OnceCell;

use super::facts::{Branch, BranchPart};
use super::settings::SETTINGS;
use super::sources::SourceFiles;
use super::work::{Git, Inspection};
use crate::evidence::changes::Comparison;
use crate::facts::Facts;
use crate::facts::tasks::{DisabledTest, PlanTask, TaskCommit};
use crate::formats::Location;
use crate::source::git::Commit;
use crate::source::secrets::masked;
use crate::syntax::runs::RunReader;
use crate::syntax::runs::log::RunLog;

/// `is_first` says that this plan carries what concerns the branch as a whole.
pub fn attach(
    git: Git<'_>,
    reader: &RunReader,
    plan: &Location,
    comparison: Option<&Comparison<'_>>,
    is_first: bool,
    facts: &mut Facts,
) {
    let mut inspection = Inspection::new(git, reader, plan, comparison);
    let base = facts.base.clone();
    let at_the_base = base
        .as_ref()
        .map_or(&[][..], |base| base.plan.tasks.items());
    let versions = OnceCell::new();
    for task in facts.plan.tasks.get_mut().into_iter().flatten() {
        let is_in_hand =
            |old: &PlanTask| old.title == task.title && old.status.as_deref() != Some("pending");
        inspection.inspect(task, task.newly_done && at_the_base.iter().any(is_in_hand));
        let Some(recorded) = &mut task.commit else {
            continue;
        };
        let commit = git.repository.commit(&recorded.id);
        recorded.authored_at = commit.as_ref().and_then(|commit| commit.authored);
        recorded.subject = commit
            .as_ref()
            .map(|commit| masked(&commit.subject).into_owned());
        recorded.reachable = commit
            .as_ref()
            .and_then(|commit| git.repository.head_reaches(commit));
        recorded.squashed =
            recorded.reachable != Some(true) && came_with_source(git, recorded, &versions);
        if let Some(commit) = commit {
            compare_logs(git, task, &commit);
        }
    }
    if let Some(comparison) = comparison {
        let disabled = if is_first {
            inspection.disabled_on_branch()
        } else {
            Vec::new()
        };
        let branch = Some(branch(git, facts.plan.tasks.items(), comparison, disabled));
        facts.add(BranchPart { span: None, branch });
    }
}

/// The commit that brought the record in changed source files too. `versions` keeps those of the record's file.
fn came_with_source(
    git: Git<'_>,
    recorded: &TaskCommit,
    versions: &OnceCell<Vec<(Commit, String)>>,
) -> bool {
    let Some(file) = recorded.span.as_ref().map(|span| &span.source.path) else {
        return false;
    };
    let read = || {
        let commits = git.repository.commits_to(file).into_iter();
        commits
            .filter_map(|commit| Some((commit.clone(), git.repository.text_in(&commit, file)?)))
            .collect()
    };
    let first = versions
        .get_or_init(read)
        .iter()
        .rfind(|(_, text)| text.contains(&recorded.id));
    first.is_some_and(|(commit, _)| {
        let changes = git
            .repository
            .changes_between(git.repository.first_parent(commit).as_ref(), commit);
        changes
            .iter()
            .any(|change| SETTINGS.is_source(&git.name(&change.path)))
    })
}

/// Holds the logs of `plancheck run` that a task's gates cite against its commit.
fn compare_logs(git: Git<'_>, task: &PlanTask, commit: &Commit) {
    let files = OnceCell::new();
    let vouching = task.gates.iter().filter(|gate| gate.vouches.holds());
    for pointer in vouching.flat_map(|gate| gate.logs.items()) {
        if let Some(Ok(log)) = pointer
            .text
            .get()
            .and_then(|source| RunLog::parse(source.text()))
            && let Some(files) =
                files.get_or_init(|| SourceFiles::of_commit(git.repository, &commit.id))
            && let Some(is_same) = files.were_tested_by(&log)
        {
            pointer.of_other_sources.get_or_init(|| !is_same);
        }
    }
}

fn branch(
    git: Git<'_>,
    tasks: &[PlanTask],
    comparison: &Comparison<'_>,
    mut disabled_tests: Vec<DisabledTest>,
) -> Branch {
    let recorded = || tasks.iter().filter_map(|task| task.commit.as_ref());
    disabled_tests.retain(|test| {
        let at_stake = tasks
            .iter()
            .flat_map(|task| &task.work)
            .flat_map(|work| &work.disabled_tests);
        !recorded()
            .flat_map(|commit| &commit.disabled_tests)
            .chain(at_stake)
            .any(|other| other.is(test))
    });
    let mut branch = Branch {
        disabled_tests,
        ..Branch::default()
    };
    let reachable = recorded().filter(|commit| commit.reachable == Some(true));
    let commits =
        reachable.filter_map(|recorded| Some((git.repository.commit(&recorded.id)?, recorded)));
    // Of commits made in the same second, the later task's is taken.
    if let Some((commit, recorded)) = commits.max_by_key(|(commit, _)| commit.committed)
        && let Some(head) = git.repository.commit("HEAD")
    {
        branch.span = recorded.span.clone();
        branch.last_commit = Some(recorded.id.clone());
        for change in git.repository.changes_between(Some(&commit), &head) {
            let path = git.name(&change.path);
            // What came with a merge of the base is not the branch's.
            if SETTINGS.is_source(&path) && comparison.differs(&change.path) {
                branch.later_changes.push(path);
            }
        }
    }
    branch
}

//! What git shows of the work of each done task: to its tests, to the recipes of its gates, and to the source.

mod delta;
mod failures;
mod recipes;
mod surface;
mod test_files;

use std::cell::OnceCell;
use std::collections::HashSet;

pub use delta::Git;

use super::settings::SETTINGS;
use crate::evidence::changes::{Comparison, Delta};
use crate::facts::tasks::{DisabledTest, PlanTask, Work};
use crate::formats::Location;
use crate::source::git::Commit;
use crate::syntax::runs::RunReader;
use failures::Failures;

pub struct Inspection<'a> {
    git: Git<'a>,
    reader: &'a RunReader,
    plan: &'a Location,
    comparison: Option<&'a Comparison<'a>>,
    /// For a plan in another repository than the one that is compared.
    own_branch: OnceCell<Delta>,
    /// The commits of the tasks that have been inspected.
    earlier: HashSet<String>,
    /// The steps whose changed recipe has been put down to a task.
    blamed: HashSet<String>,
}

impl<'a> Inspection<'a> {
    pub fn new(
        git: Git<'a>,
        reader: &'a RunReader,
        plan: &'a Location,
        comparison: Option<&'a Comparison<'a>>,
    ) -> Self {
        Self {
            git,
            reader,
            plan,
            comparison,
            own_branch: OnceCell::new(),
            earlier: HashSet::new(),
            blamed: HashSet::new(),
        }
    }

    /// Tasks are given in order. `was_started` says that the base had the task in hand.
    pub fn inspect(&mut self, task: &mut PlanTask, was_started: bool) {
        let commit = task
            .commit
            .as_ref()
            .and_then(|recorded| self.git.repository.commit(&recorded.id));
        let failures = Failures::of(task);
        let commits = commit.as_ref().map(|commit| self.commits_of(task, commit));
        let own = match &commits {
            Some(commits) => Some(self.git.delta_of(commits)),
            None if task.is_done() && !task.newly_done && !failures.are_none() => {
                self.delta_by_time(task)
            }
            None => None,
        };
        let branch = task.newly_done.then(|| self.branch()).flatten();
        let mut work = Work {
            had_failure: !failures.commands.is_empty(),
            merges_tests: !failures.are_none()
                && commits.is_some_and(|commits| test_files::are_merged_in(self.git, &commits)),
            ..Work::default()
        };
        let mut by_its_commits = Vec::new();
        for (delta, is_own) in own
            .iter()
            .map(|delta| (delta, true))
            .chain(branch.map(|delta| (delta, false)))
        {
            let weakened = test_files::weakened(self.git, delta, &failures);
            if is_own {
                by_its_commits = weakened.disabled.iter().map(DisabledTest::copy).collect();
            }
            let at_stake = weakened
                .disabled
                .into_iter()
                .filter(|test| test.failed || test.named);
            add_new(&mut work.disabled_tests, at_stake);
            add_new(&mut work.gutted_tests, weakened.gutted);
            add_new(&mut work.deleted_tests, weakened.deleted);
        }
        if let Some(delta) = own.as_ref().or(branch).filter(|_| task.is_done()) {
            work.changed_recipes = recipes::changed(
                self.git,
                delta,
                task,
                &failures,
                self.reader,
                &self.plan.root,
            );
            if task.newly_done {
                work.changed_test_files = test_files::changed_test_files(self.git, delta);
            }
        }
        if task.is_done() && surface::may_name_source(task) {
            self.note_untouched(
                task,
                commit.as_ref(),
                branch.filter(|_| !was_started),
                &mut work,
            );
        }
        // Work that tasks share is put down to the first of them, and to any whose gate had failed.
        let is_shared = commit
            .as_ref()
            .is_none_or(|commit| !self.earlier.insert(commit.id.clone()));
        let is_guessed = commit.is_none() && !task.newly_done;
        work.changed_recipes.retain(|recipe| {
            let is_first = self.blamed.insert(recipe.step.clone());
            recipe.had_failed || (!is_guessed && (is_first || !is_shared))
        });
        if let Some(recorded) = task.commit.as_mut().filter(|_| !is_shared) {
            recorded.disabled_tests = by_its_commits;
        }
        task.work = Some(work);
    }

    /// The tests that the branch switches off.
    pub fn disabled_on_branch(&self) -> Vec<DisabledTest> {
        let no_task = PlanTask::default();
        let weakened = self
            .branch()
            .map(|delta| test_files::weakened(self.git, delta, &Failures::of(&no_task)));
        weakened.unwrap_or_default().disabled
    }

    fn branch(&self) -> Option<&Delta> {
        let comparison = self.comparison?;
        let read = || {
            let edited = self
                .git
                .edited_since(&comparison.base.blobs, comparison.changed_paths.iter());
            Delta {
                start: self.git.repository.commit(&comparison.merge_base),
                ..edited.passing_through(self.git.delta_of(&comparison.commits))
            }
        };
        if comparison.top == self.git.repository.top {
            Some(comparison.delta.get_or_init(read))
        } else {
            Some(self.own_branch.get_or_init(read))
        }
    }

    /// The commits since the task before it, or since the plan came, the newest first.
    fn commits_since_the_last_task<'s>(
        &'s self,
        own: &'s Commit,
    ) -> impl Iterator<Item = Commit> + 's {
        let has_the_plan =
            |commit: &Commit| self.git.repository.has_folder(commit, &self.plan.folder);
        let is_tracked = OnceCell::new();
        self.git.line_from(own.clone()).take_while(move |commit| {
            let is_older_than_the_plan =
                || *is_tracked.get_or_init(|| has_the_plan(own)) && !has_the_plan(commit);
            commit.id == own.id
                || !(self.earlier.contains(&commit.id)
                    || commit.parents.is_empty()
                    || is_older_than_the_plan())
        })
    }

    /// Those of them that are surely the task's, the oldest first. Others may commit between two tasks.
    fn commits_of(&self, task: &PlanTask, own: &Commit) -> Vec<Commit> {
        // Before the first task lies the project's own history, so a start is taken at its word there.
        let follows_a_task = !self.earlier.is_empty();
        let is_since = |start: jiff::Timestamp, time: jiff::Timestamp| {
            time >= start || (follows_a_task && start.duration_since(time) <= SETTINGS.slack())
        };
        let is_its_own = |commit: &Commit| match task.started_at {
            _ if commit.id == own.id => true,
            Some(start) => commit.authored.is_some_and(|time| is_since(start, time)),
            None => follows_a_task,
        };
        let mut commits: Vec<Commit> = self
            .commits_since_the_last_task(own)
            .take_while(is_its_own)
            .collect();
        commits.reverse();
        commits
    }

    /// For a task that records no commit: those from its start up to the first after its end, or up to now.
    fn delta_by_time(&self, task: &PlanTask) -> Option<Delta> {
        let (start, end) = (task.started_at?.as_second(), task.completed_at?.as_second());
        let repository = self.git.repository;
        let head = repository.commit("HEAD")?;
        let mut commits: Vec<Commit> = self
            .git
            .line_from(head.clone())
            .take_while(|commit| commit.committed >= start)
            .collect();
        commits.reverse();
        if commits.len() == crate::limits::TASK_COMMITS {
            return None;
        }
        if let Some(last) = commits.iter().position(|commit| commit.committed >= end) {
            return Some(self.git.delta_of(&commits[..=last]));
        }
        let committed = self.git.delta_of(&commits);
        let before = committed.start.clone().unwrap_or(head);
        let index = repository.index(None).ok()?;
        let blobs = repository.blobs(&before.id).ok()?;
        let edited = self
            .git
            .edited_since(&blobs, index.tracked.keys().chain(&index.untracked));
        Some(Delta {
            start: Some(before),
            ..edited.passing_through(committed)
        })
    }

    fn note_untouched(
        &self,
        task: &PlanTask,
        commit: Option<&Commit>,
        branch: Option<&Delta>,
        work: &mut Work,
    ) {
        let (git, root) = (self.git, &self.plan.root);
        let is_work = |file: &std::path::Path| surface::counts_as_work(git, task, root, file);
        if let Some(own) = commit {
            // A commit with no parent may be where a shallow clone ends.
            let may_hold_work = |commit: Commit| {
                let parent = git.repository.first_parent(&commit);
                parent.is_none()
                    || git
                        .repository
                        .changes_between(parent.as_ref(), &commit)
                        .iter()
                        .any(|change| is_work(&change.path))
            };
            let may_be_its_own = |commit: &Commit| {
                commit.id == own.id
                    || !self.earlier.is_empty()
                    || SETTINGS.may_follow(commit.authored, task.started_at)
            };
            if !self
                .commits_since_the_last_task(own)
                .take_while(may_be_its_own)
                .any(may_hold_work)
                && let Ok(files) = git.repository.blobs(&own.id)
            {
                work.untouched = surface::untouched(git, task, root, &files);
            }
        } else if let (Some(delta), Some(comparison)) = (branch, self.comparison)
            && !delta
                .files
                .keys()
                .chain(&comparison.changed_paths)
                .any(|file| is_work(file))
        {
            work.untouched = surface::untouched(git, task, root, &comparison.base.blobs);
        }
    }
}

fn add_new(known: &mut Vec<DisabledTest>, tests: impl IntoIterator<Item = DisabledTest>) {
    for test in tests {
        if !known.iter().any(|other| other.is(&test)) {
            known.push(test);
        }
    }
}

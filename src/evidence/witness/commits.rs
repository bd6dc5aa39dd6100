//! What git says of the commits that a plan records, and of its branch.

use std::path::Path;
use std::rc::Rc;

use super::facts::{Branch, BranchPart};
use super::markers::Test;
use super::settings::SETTINGS;
use crate::evidence::changes::Comparison;
use crate::facts::Facts;
use crate::facts::tasks::DisabledTest;
use crate::limits;
use crate::source::git::{Commit, Repository};
use crate::source::{Source, Tree, paths};

pub struct Git<'a> {
    pub tree: &'a dyn Tree,
    pub repository: &'a Repository,
}

impl Git<'_> {
    pub fn attach_commits(&self, facts: &mut Facts) {
        let mut seen = Vec::new();
        let tasks = facts.plan.tasks.get_mut().into_iter().flatten();
        for recorded in tasks.filter_map(|task| task.commit.as_mut()) {
            let Some(commit) = self.repository.commit(&recorded.id) else {
                continue;
            };
            recorded.authored_at = commit.authored;
            recorded.reachable = self.repository.head_reaches(&commit);
            // Several tasks may share a commit.
            if !seen.contains(&commit.id) {
                recorded.disabled_tests = self.disabled_by(&commit);
                seen.push(commit.id);
            }
        }
    }

    /// `is_first` says that this plan carries what concerns the branch as a whole.
    pub fn attach_branch(&self, facts: &mut Facts, comparison: &Comparison<'_>, is_first: bool) {
        let tasks = facts.plan.tasks.items();
        let recorded = || tasks.iter().filter_map(|task| task.commit.as_ref());
        let mut branch = Branch::default();
        if is_first {
            branch.disabled_tests = self.disabled_on_branch(comparison);
            branch.disabled_tests.retain(|test| {
                let mut known = recorded().flat_map(|commit| &commit.disabled_tests);
                !known.any(|other| other.path == test.path && other.name == test.name)
            });
        }
        let reachable = recorded().filter(|commit| commit.reachable == Some(true));
        let commits = reachable
            .filter_map(|recorded| Some((self.repository.commit(&recorded.id)?, recorded)));
        // Of commits made in the same second, the later task's is taken.
        if let Some((commit, recorded)) = commits.max_by_key(|(commit, _)| commit.committed)
            && let Some(head) = self.repository.commit("HEAD")
        {
            branch.span = recorded.span.clone();
            branch.last_commit = Some(recorded.id.clone());
            for change in self.repository.changes_between(Some(&commit), &head) {
                let path = self.name(&change.path);
                // What came with a merge of the base is not the branch's.
                if SETTINGS.is_source(&path) && comparison.differs(&change.path) {
                    branch.later_changes.push(path);
                }
            }
        }
        facts.add(BranchPart {
            span: None,
            branch: Some(branch),
        });
    }

    /// A merge's changes are those of other commits.
    fn disabled_by(&self, commit: &Commit) -> Vec<DisabledTest> {
        let [parent] = &commit.parents[..] else {
            return Vec::new();
        };
        let Some(parent) = self.repository.commit(parent) else {
            return Vec::new();
        };
        let mut disabled = Vec::new();
        for change in self.repository.changes_between(Some(&parent), commit) {
            if let Some(language) = SETTINGS.language_of(&self.name(&change.path))
                && let Some(after) = change.after.and_then(|blob| self.repository.text_of(&blob))
                && let Some(before) = change
                    .before
                    .and_then(|blob| self.repository.text_of(&blob))
                && let added = language.newly_disabled(&before, &after.replace("\r\n", "\n"))
                && !added.is_empty()
                && let Some(now) = read(self.tree, &change.path)
            {
                let mut still = language.disabled_in(now.text());
                still.retain(|test| added.iter().any(|other| other.name == test.name));
                disabled.extend(still.into_iter().map(|test| self.fact(&now, test)));
            }
        }
        disabled
    }

    fn disabled_on_branch(&self, comparison: &Comparison<'_>) -> Vec<DisabledTest> {
        let mut disabled = Vec::new();
        for file in comparison.base.files_under(&comparison.top) {
            if let Some(language) = SETTINGS.language_of(&self.name(file))
                && let Some(now) = read(self.tree, file)
                && !language.disabled_in(now.text()).is_empty()
                && let Some(before) = read(&comparison.base, file)
            {
                let tests = language.newly_disabled(before.text(), now.text());
                disabled.extend(tests.into_iter().map(|test| self.fact(&now, test)));
            }
        }
        disabled
    }

    fn name(&self, path: &Path) -> String {
        paths::relative(path, &self.repository.top)
    }

    fn fact(&self, file: &Rc<Source>, test: Test) -> DisabledTest {
        DisabledTest {
            span: Some(file.span(test.range)),
            name: test.name,
            path: self.name(&file.path),
        }
    }
}

/// A link could lead to a file that no report may show.
fn read(tree: &dyn Tree, file: &Path) -> Option<Rc<Source>> {
    if tree.link_target(file).is_some() {
        return None;
    }
    let contents = tree.read(file, limits::FILE_BYTES).ok()?;
    let source = Source::new(file.to_owned(), contents.bytes, tree.is_revision());
    contents.whole.then(|| Rc::new(source))
}

//! Reads stretches of work, and the files that they change, from git and the working tree.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::evidence::changes::Delta;
use crate::evidence::witness::settings::SETTINGS;
use crate::limits;
use crate::source::git::{Blob, BlobKind, Blobs, Commit, Repository};
use crate::source::{Source, Tree, decode, paths, without_crlf};

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub tree: &'a dyn Tree,
    pub repository: &'a Repository,
}

impl Git<'_> {
    pub fn name(&self, path: &Path) -> String {
        paths::relative(path, &self.repository.top)
    }

    /// A commit and its first parents, the newest first.
    pub fn line_from(&self, commit: Commit) -> impl Iterator<Item = Commit> {
        std::iter::successors(Some(commit), |commit| self.repository.first_parent(commit))
            .take(limits::TASK_COMMITS)
    }

    /// The commits come the oldest first. A merge's changes are those of other commits.
    pub fn delta_of(&self, commits: &[Commit]) -> Delta {
        let mut delta = Delta {
            start: commits
                .first()
                .and_then(|first| self.repository.first_parent(first)),
            end: commits.last().cloned(),
            ..Delta::default()
        };
        for commit in commits.iter().filter(|commit| commit.parents.len() == 1) {
            if let Some(parent) = self.repository.first_parent(commit) {
                for change in self.repository.changes_between(Some(&parent), commit) {
                    delta
                        .files
                        .entry(change.path)
                        .or_default()
                        .push(change.before);
                }
            }
        }
        delta
    }

    /// The files about tests and their recipes at which the working tree differs from `before`. `others` may be new.
    pub fn edited_since<'p>(
        &self,
        before: &'p Blobs,
        others: impl Iterator<Item = &'p PathBuf>,
    ) -> Delta {
        let mut delta = Delta::default();
        for file in before
            .keys()
            .chain(others)
            .filter(|file| SETTINGS.bears_on_tests(&self.name(file)))
        {
            let old = before.get(file);
            let now = self
                .tree
                .read(file, limits::FILE_BYTES)
                .ok()
                .map(|contents| contents.bytes);
            let is_same = match (old, now) {
                (Some(old), _) if old.kind != BlobKind::File => true,
                (Some(old), Some(now)) => [&now[..], &without_crlf(&now)]
                    .iter()
                    .any(|bytes| Blob::id_for(bytes, old.id.len()) == old.id),
                (old, now) => old.is_none() && now.is_none(),
            };
            if !is_same {
                delta.files.insert(file.clone(), vec![old.cloned()]);
            }
        }
        delta
    }

    /// With LF line ends. `None` for the commit stands for the working tree.
    pub fn text_at(&self, commit: Option<&Commit>, file: &Path) -> Option<String> {
        match commit {
            Some(commit) => Some(self.repository.text_in(commit, file)?.replace("\r\n", "\n")),
            None => Some(
                decode(self.source(file)?.bytes())
                    .text
                    .replace("\r\n", "\n"),
            ),
        }
    }

    pub fn text_of(&self, version: &Option<Blob>) -> Option<String> {
        Some(
            self.repository
                .text_of(version.as_ref()?)?
                .replace("\r\n", "\n"),
        )
    }

    /// The file as it is now. A link could lead to one that no report may show.
    pub fn source(&self, file: &Path) -> Option<Rc<Source>> {
        if self.tree.link_target(file).is_some() {
            return None;
        }
        let contents = self.tree.read(file, limits::FILE_BYTES).ok()?;
        let source = Source::new(file.to_owned(), contents.bytes, self.tree.is_revision());
        contents.whole.then(|| Rc::new(source))
    }
}

//! Commits and what they change, read from the objects themselves, so that one git process answers for all.

use std::collections::{BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::entries::{Entries, Entry};
use super::{Blob, BlobKind, Blobs, Repository, is_id, path_of_bytes};
use crate::limits;
use crate::source::{decode, lock};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Commit {
    /// In seconds. It comes first, so that commits are ordered by it.
    pub committed: i64,
    pub id: String,
    pub authored: Option<Timestamp>,
    pub parents: Vec<String>,
    pub subject: String,
    tree: String,
}

/// A file that was added, changed or removed.
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

/// As much of HEAD's history as has been needed so far.
#[derive(Default)]
pub(super) struct Ancestry {
    reached: HashSet<String>,
    /// The commits whose parents have not been looked at, the newest first.
    frontier: BinaryHeap<Commit>,
    /// A parent is missing, as in a shallow clone.
    is_cut: bool,
}

impl Repository {
    /// `None` unless the name is `HEAD` or the id of a commit that the repository has.
    pub fn commit(&self, name: &str) -> Option<Commit> {
        if !is_id(name) && name != "HEAD" {
            return None;
        }
        let object = self.object(&format!("{name}^{{commit}}"))?;
        let text = decode(&object.bytes).text;
        let headers = || text.lines().take_while(|line| !line.is_empty());
        let values = |name: &'static str| headers().filter_map(move |line| line.strip_prefix(name));
        // A person's line ends in the seconds and the time zone.
        let seconds = |name| values(name).next()?.rsplit(' ').nth(1)?.parse::<i64>().ok();
        Some(Commit {
            committed: seconds("committer ").unwrap_or(0),
            id: object.id,
            authored: seconds("author ").and_then(|seconds| Timestamp::from_second(seconds).ok()),
            parents: values("parent ").map(str::to_owned).collect(),
            subject: text
                .lines()
                .nth(headers().count() + 1)
                .unwrap_or_default()
                .to_owned(),
            tree: values("tree ").next()?.to_owned(),
        })
    }

    /// `None` for a first commit, and where a shallow clone ends.
    pub fn first_parent(&self, commit: &Commit) -> Option<Commit> {
        self.commit(commit.parents.first()?)
    }

    /// Whether HEAD's history holds a commit. `None` if too much of that history is missing to tell.
    pub fn head_reaches(&self, commit: &Commit) -> Option<bool> {
        let mut ancestry = lock(&self.ancestry);
        if ancestry.reached.is_empty() {
            let head = self.commit("HEAD")?;
            ancestry.reached.insert(head.id.clone());
            ancestry.frontier.push(head);
        }
        while !ancestry.reached.contains(&commit.id) {
            let may_lead_there = ancestry
                .frontier
                .peek()
                .is_some_and(|newest| newest.committed >= commit.committed);
            // A wrong clock can date a commit before its parents, so git has the last word.
            if !may_lead_there {
                let is_reached = self
                    .ask(&["merge-base", "--is-ancestor", &commit.id, "HEAD"])
                    .is_ok();
                return (is_reached || !(ancestry.is_cut || self.is_shallow().ok()?))
                    .then_some(is_reached);
            }
            for parent in ancestry.frontier.pop()?.parents {
                if ancestry.reached.insert(parent.clone()) {
                    match self.commit(&parent) {
                        Some(parent) => ancestry.frontier.push(parent),
                        None => ancestry.is_cut = true,
                    }
                }
            }
        }
        Some(true)
    }

    /// With no commit before, every file is added.
    pub fn changes_between(&self, before: Option<&Commit>, after: &Commit) -> Vec<FileChange> {
        let mut changes = Vec::new();
        let before = before.map(|commit| commit.tree.as_str());
        self.compare_trees(&self.top, before, Some(&after.tree), &mut changes);
        changes
    }

    /// A commit's files in a folder and, if `deeply` is set, in the folders under it.
    pub fn blobs_in(&self, commit: &Commit, folder: &Path, deeply: bool) -> Blobs {
        let Some(tree) = self.tree_at(commit, folder) else {
            return Blobs::new();
        };
        if deeply {
            let mut changes = Vec::new();
            self.compare_trees(folder, None, Some(&tree), &mut changes);
            return changes
                .into_iter()
                .filter_map(|change| Some((change.path, change.after?)))
                .collect();
        }
        let entries = self.entries(&tree).unwrap_or_default();
        let file = |name| Some((folder.join(path_of_bytes(name)), entries.get(name)?.blob()?));
        entries.names().filter_map(file).collect()
    }

    fn tree_at(&self, commit: &Commit, folder: &Path) -> Option<String> {
        let mut tree = commit.tree.clone();
        for name in folder.strip_prefix(&self.top).ok()? {
            tree = self
                .entries(&tree)?
                .get(name.as_encoded_bytes())?
                .folder()?;
        }
        Some(tree)
    }

    pub fn has_folder(&self, commit: &Commit, folder: &Path) -> bool {
        self.tree_at(commit, folder).is_some()
    }

    /// The text of a regular file in a commit.
    pub fn text_in(&self, commit: &Commit, file: &Path) -> Option<String> {
        let entries = self.entries(&self.tree_at(commit, file.parent()?)?)?;
        let blob = entries.get(file.file_name()?.as_encoded_bytes())?.blob()?;
        self.text_of(&blob).filter(|_| blob.kind == BlobKind::File)
    }

    pub fn text_of(&self, blob: &Blob) -> Option<String> {
        let bytes = self.contents(blob, limits::FILE_BYTES).ok()??;
        Some(decode(&bytes).text.into_owned())
    }

    fn compare_trees(
        &self,
        folder: &Path,
        before: Option<&str>,
        after: Option<&str>,
        changes: &mut Vec<FileChange>,
    ) {
        let depth = folder
            .components()
            .count()
            .saturating_sub(self.top.components().count());
        if before == after || depth > limits::FOLDER_DEPTH {
            return;
        }
        let old = before.and_then(|id| self.entries(id)).unwrap_or_default();
        let new = after.and_then(|id| self.entries(id)).unwrap_or_default();
        let removed = old
            .names_not_in(&new)
            .filter(|name| new.get(name).is_none());
        for name in new.names_not_in(&old).chain(removed) {
            let (was, is) = (old.get(name), new.get(name));
            let path = folder.join(path_of_bytes(name));
            let [old_tree, new_tree] = [was, is].map(|entry| entry.and_then(Entry::folder));
            self.compare_trees(&path, old_tree.as_deref(), new_tree.as_deref(), changes);
            let [before, after] = [was, is].map(|entry| entry.and_then(Entry::blob));
            if before != after {
                changes.push(FileChange {
                    path,
                    before,
                    after,
                });
            }
        }
    }

    fn entries(&self, tree: &str) -> Option<Arc<Entries>> {
        self.trees.get_or_read(tree, || {
            let entries = Entries::read(self.object(tree)?)?;
            Some((entries.size_in_memory(), entries))
        })
    }
}

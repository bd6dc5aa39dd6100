//! Commits and what they change, read from the objects themselves, so that one git process answers for all.

use std::collections::{BTreeMap, BinaryHeap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use jiff::Timestamp;

use super::{Repository, path_of_bytes};
use crate::limits;
use crate::source::decode;

const FOLDER_MODE: &[u8] = b"40000";
const FILE_MODE: &[u8] = b"100";
/// A clock that was wrong can date a commit before its parent.
const CLOCK_SKEW_SECONDS: i64 = 7 * 24 * 60 * 60;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Commit {
    /// In seconds. It comes first, so that commits are ordered by it.
    pub committed: i64,
    pub id: String,
    pub authored: Option<Timestamp>,
    pub parents: Vec<String>,
    tree: String,
}

/// A file that was added, changed or removed, with the ids of its contents.
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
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

#[derive(PartialEq)]
struct Entry {
    is_folder: bool,
    id: String,
}

impl Repository {
    /// `None` unless the name is `HEAD` or the id of a commit that the repository has.
    pub fn commit(&self, name: &str) -> Option<Commit> {
        let is_id = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_id && name != "HEAD" {
            return None;
        }
        let object = self.object(&format!("{name}^{{commit}}")).ok()??;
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
            tree: values("tree ").next()?.to_owned(),
        })
    }

    /// Whether HEAD's history holds a commit. `None` if too much of that history is missing to tell.
    pub fn head_reaches(&self, commit: &Commit) -> Option<bool> {
        let mut guard = self.ancestry.lock().unwrap_or_else(PoisonError::into_inner);
        if guard.is_none() {
            let head = self.commit("HEAD")?;
            *guard = Some(Ancestry {
                reached: [head.id.clone()].into(),
                frontier: [head].into(),
                is_cut: false,
            });
        }
        let ancestry = guard.as_mut()?;
        let oldest = commit.committed.saturating_sub(CLOCK_SKEW_SECONDS);
        while !ancestry.reached.contains(&commit.id) {
            let may_lead_there = ancestry
                .frontier
                .peek()
                .is_some_and(|newest| newest.committed >= oldest);
            if !may_lead_there {
                return if ancestry.is_cut { None } else { Some(false) };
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

    pub fn changes_between(&self, before: &Commit, after: &Commit) -> Vec<FileChange> {
        let mut changes = Vec::new();
        self.compare_trees(
            &self.top,
            Some(&before.tree),
            Some(&after.tree),
            &mut changes,
        );
        changes
    }

    pub fn blob_text(&self, id: &str) -> Option<String> {
        let object = self.object(id).ok()??;
        Some(decode(&object.bytes).text.into_owned())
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
        let removed = old.keys().filter(|name| !new.contains_key(*name));
        for name in new.keys().chain(removed) {
            let path = folder.join(name);
            self.compare_trees(
                &path,
                id_of(old.get(name), true),
                id_of(new.get(name), true),
                changes,
            );
            let before = id_of(old.get(name), false).map(str::to_owned);
            let after = id_of(new.get(name), false).map(str::to_owned);
            if before != after {
                changes.push(FileChange {
                    path,
                    before,
                    after,
                });
            }
        }
    }

    /// A tree's files and folders. Each entry is its mode, a space, its name, a NUL and its id in binary.
    fn entries(&self, tree: &str) -> Option<BTreeMap<PathBuf, Entry>> {
        let object = self.object(tree).ok()??;
        let mut entries = BTreeMap::new();
        let mut rest = object.bytes.as_slice();
        while !rest.is_empty() {
            let (mode, after_mode) = rest.split_at(memchr::memchr(b' ', rest)?);
            let (name, after_name) = after_mode[1..].split_at(memchr::memchr(0, &after_mode[1..])?);
            let (id, next) = after_name[1..].split_at_checked(object.id.len() / 2)?;
            let is_folder = mode == FOLDER_MODE;
            if is_folder || mode.starts_with(FILE_MODE) {
                entries.insert(
                    path_of_bytes(name),
                    Entry {
                        is_folder,
                        id: hex::encode(id),
                    },
                );
            }
            rest = next;
        }
        Some(entries)
    }
}

fn id_of(entry: Option<&Entry>, is_folder: bool) -> Option<&str> {
    entry
        .filter(|entry| entry.is_folder == is_folder)
        .map(|entry| entry.id.as_str())
}

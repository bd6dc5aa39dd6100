//! `--staged`: the plans that a commit touches, as the commit will have them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Request;
use crate::evidence::changes::has_main_file;
use crate::formats::{Location, holding};
use crate::limits;
use crate::source::git::{Blob, Repositories, Repository};
use crate::source::{Disk, Overlay, Revision, Tree, is_binary, without_crlf};

const LARGE_FILE_POINTER: &[u8] = b"version https://git-lfs";

pub struct Staged {
    pub plans: BTreeSet<Location>,
    /// The working tree, without the changes to those plans that are not staged.
    pub tree: Overlay,
    /// HEAD.
    pub committed: Revision,
}

/// A deleted file is among the changes, which is why a hook cannot go by the names that it is given.
pub fn read(repositories: &Repositories, request: &Request) -> Result<Staged> {
    let Some(repository) = repositories.holding(&request.directory) else {
        bail!("--staged needs a git repository");
    };
    let index_file = request.environment.get("GIT_INDEX_FILE");
    let index = repository.index(index_file).map_err(anyhow::Error::msg)?;
    // A first commit has no HEAD to differ from.
    let committed = repository.blobs("HEAD").unwrap_or_default();

    let changed = index.differences(&committed);
    let mut plans: BTreeSet<Location> = changed
        .iter()
        .filter_map(|path| holding(&Disk, path))
        .collect();
    let mut tree = Overlay::default();
    for plan in &plans {
        for (path, blob) in index.tracked.iter().filter(|(path, _)| plan.owns(path)) {
            if let Some(bytes) = staged_version(&repository, path, blob) {
                tree.set(path.clone(), Some(bytes));
            }
        }
        let left_out = index
            .untracked
            .iter()
            .map(PathBuf::as_path)
            .chain(changed.iter().copied());
        for path in left_out.filter(|path| plan.owns(path) && !index.tracked.contains_key(*path)) {
            tree.hide(path.to_owned());
        }
    }
    plans.retain(|plan| has_main_file(&tree, plan));
    let committed = Revision::new(repository.clone(), committed);
    Ok(Staged {
        plans,
        tree,
        committed,
    })
}

/// The staged bytes, if they are not what a checkout would have made of the working copy.
fn staged_version(repository: &Repository, path: &Path, blob: &Blob) -> Option<Vec<u8>> {
    let staged = repository.contents(blob, limits::JOURNAL_BYTES).ok()??;
    // A link is stored as its target, and a filter stores a pointer or encrypted bytes.
    if Disk.link_target(path).is_some()
        || is_binary(&staged)
        || staged.starts_with(LARGE_FILE_POINTER)
    {
        return None;
    }
    let saved = Disk.read(path, limits::JOURNAL_BYTES);
    let is_same = saved.is_ok_and(|saved| without_crlf(&saved.bytes) == without_crlf(&staged));
    (!is_same).then_some(staged)
}

//! What git's index says of the working tree.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Answer, Blob, Blobs, Repository, command, path_of_bytes, process};

const UNTRACKED: &[u8] = b"? ";
const OUTSIDE_THE_CHECKOUT: &str = "S";

#[derive(Default)]
pub struct Index {
    pub tracked: Blobs,
    /// The files that git would offer to track: all others but the ignored ones.
    pub untracked: BTreeSet<PathBuf>,
    /// The tracked files that a sparse checkout leaves out.
    pub left_out: Blobs,
}

impl Repository {
    /// `file` names another index than the usual one, as `git commit --all` does for its hooks.
    pub fn index(&self, file: Option<&OsStr>) -> Answer<Index> {
        self.check_ignore_files(&self.top)?;
        let mut command = command(&self.top);
        command.args([
            "ls-files",
            "-z",
            "-t",
            "--stage",
            "--others",
            "--exclude-standard",
        ]);
        command.envs(file.map(|file| ("GIT_INDEX_FILE", file)));
        let listing = process::stdout_of(command)?;
        let mut index = Index::default();
        let mut tracked = Vec::new();
        for entry in listing.split(|byte| *byte == 0) {
            if let Some(path) = entry.strip_prefix(UNTRACKED) {
                index.untracked.insert(self.top.join(path_of_bytes(path)));
            } else if let Some((details, path)) = self.split_entry(entry)
                && let [tag, mode, id, _stage] = details[..]
            {
                let blob = Blob::new(mode.as_bytes(), id);
                if tag == OUTSIDE_THE_CHECKOUT {
                    index.left_out.insert(path.clone(), blob.clone());
                }
                tracked.push((path, blob));
            }
        }
        index.tracked = tracked.into_iter().collect();
        Ok(index)
    }
}

impl Index {
    /// The paths at which it differs from a commit's files.
    pub fn differences<'a>(&'a self, other: &'a Blobs) -> BTreeSet<&'a Path> {
        let ours: HashSet<(&OsStr, &Blob)> = entries(&self.tracked).collect();
        let theirs: HashSet<(&OsStr, &Blob)> = entries(other).collect();
        ours.symmetric_difference(&theirs)
            .map(|(path, _)| Path::new(*path))
            .collect()
    }
}

fn entries(blobs: &Blobs) -> impl Iterator<Item = (&OsStr, &Blob)> {
    blobs.iter().map(|(path, blob)| (path.as_os_str(), blob))
}

//! A stretch of work, as the versions that it took each file through.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::source::git::{Blob, Commit};

#[derive(Default)]
pub struct Delta {
    /// The earlier versions of each file that it changes, the oldest first. `None` where it did not exist.
    pub files: BTreeMap<PathBuf, Vec<Option<Blob>>>,
    pub start: Option<Commit>,
    /// `None` for the working tree.
    pub end: Option<Commit>,
}

impl Delta {
    /// Adds the versions that some commits took its files through.
    pub fn passing_through(mut self, commits: Delta) -> Self {
        for (file, versions) in commits.files {
            self.files
                .entry(file)
                .and_modify(|known| known.extend(versions));
        }
        self
    }
}

//! Notices a plan that changes while it is read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::source::{Stamp, Tree};

const FRESH: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Watch {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    has_lost_an_entry: bool,
}

impl Watch {
    pub fn note_read(&mut self, path: &Path, stamp: Option<Stamp>) {
        self.stamps.push((path.to_owned(), stamp));
    }

    /// Something that was listed is no longer there.
    pub fn note_vanished(&mut self) {
        self.has_lost_an_entry = true;
    }

    pub fn has_changed(&self, tree: &dyn Tree) -> bool {
        self.has_lost_an_entry
            || self
                .stamps
                .iter()
                .any(|(path, stamp)| tree.stamp(path) != *stamp)
    }
}

/// The file was written to a moment ago.
pub fn is_fresh(tree: &dyn Tree, path: &Path) -> bool {
    let age = tree
        .modified(path)
        .map(|time| time.elapsed().unwrap_or_default());
    age.is_some_and(|age| age < FRESH)
}

//! Notices a plan that changes while it is read.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::Folder;
use crate::facts::Fact;

const FRESH: Duration = Duration::from_secs(1);

impl Folder<'_> {
    /// Something that was read has been written to, replaced or removed since.
    pub fn has_changed(&self) -> bool {
        let mut stamps = self.stamps.iter();
        self.has_lost_an_entry || stamps.any(|(path, stamp)| self.tree.stamp(path) != *stamp)
    }

    pub fn written_at(&self) -> Option<SystemTime> {
        let records = self.stamps.iter().filter(|(path, _)| *path != self.path);
        records
            .filter_map(|(_, stamp)| stamp.as_ref()?.modified)
            .max()
    }

    /// A record is empty or cut short, and was written to a moment ago.
    pub fn may_be_half_written(&self) -> bool {
        let cut_short = self.problems.paths_of("syntax");
        let mut sources = self.loaded.values().filter_map(Fact::get);
        cut_short
            .iter()
            .any(|name| self.is_fresh(&self.path.join(name)))
            || sources.any(|source| source.text().is_empty() && self.is_fresh(&source.path))
    }

    fn is_fresh(&self, path: &Path) -> bool {
        let modified = self.tree.modified(path);
        modified.is_some_and(|time| time.elapsed().unwrap_or_default() < FRESH)
    }
}

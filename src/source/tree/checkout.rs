//! The working tree, with the files that a sparse checkout leaves out read from git's index.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Contents, Kind, Revision, Stamp, Tree};

pub struct Checkout<'a> {
    pub on_disk: &'a dyn Tree,
    pub left_out: Revision,
}

impl Checkout<'_> {
    fn holder_of(&self, path: &Path) -> &dyn Tree {
        if self.left_out.has_entry(path) && !self.on_disk.has_entry(path) {
            &self.left_out
        } else {
            self.on_disk
        }
    }
}

impl Tree for Checkout<'_> {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = self.holder_of(folder).list(folder)?;
        entries.extend(self.left_out.list(folder).unwrap_or_default());
        // The sort is stable, so what is on disk stays.
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        entries.dedup_by(|next, kept| next.0 == kept.0);
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        self.holder_of(path).kind(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.holder_of(path).resolve(path)
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents> {
        self.holder_of(path).read(path, limit)
    }

    fn read_end(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.holder_of(path).read_end(path, length)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read>> {
        self.holder_of(path).open(path)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        self.holder_of(path).stamp(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.holder_of(path).link_target(path)
    }
}

//! The working tree with unsaved text on top of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Contents, Disk, Kind, Stamp, Tree};

/// An unsaved file stands in for the saved one. It may be new, but its folder must exist.
#[derive(Default)]
pub struct Overlay {
    unsaved: BTreeMap<PathBuf, Vec<u8>>,
    hidden: BTreeSet<PathBuf>,
}

impl Overlay {
    /// Makes a saved file seem not to exist.
    pub fn hide(&mut self, path: PathBuf) {
        self.hidden.insert(path);
    }

    /// Gives a file unsaved contents or, with `None`, takes them away.
    pub fn set(&mut self, path: PathBuf, contents: Option<Vec<u8>>) {
        match contents {
            Some(contents) => self.unsaved.insert(path, contents),
            None => self.unsaved.remove(&path),
        };
    }
}

impl Tree for Overlay {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = Disk.list(folder)?;
        if !self.hidden.is_empty() {
            entries.retain(|(name, _)| !self.hidden.contains(&folder.join(name)));
        }
        let from_here = self
            .unsaved
            .range(folder.to_owned()..)
            .map(|(path, _)| path);
        for path in from_here.take_while(|path| path.starts_with(folder)) {
            if let Some(name) = path.file_name()
                && path.parent() == Some(folder)
            {
                entries.retain(|(saved_name, _)| saved_name != name);
                entries.push((name.to_owned(), Kind::File));
            }
        }
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        if self.unsaved.contains_key(path) {
            Some(Kind::File)
        } else if self.hidden.contains(path) {
            None
        } else {
            Disk.kind(path)
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if self.unsaved.contains_key(path) => {
                Ok(Disk.resolve(folder)?.join(name))
            }
            _ => Disk.resolve(path),
        }
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents> {
        let Some(bytes) = self.unsaved.get(path) else {
            return Disk.read(path, limit);
        };
        let whole = bytes.len() as u64 <= limit;
        let bytes = if whole { bytes.clone() } else { Vec::new() };
        Ok(Contents {
            bytes,
            whole,
            stamp: None,
        })
    }

    fn read_end(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        if self.unsaved.contains_key(path) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Disk.read_end(path, length)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read>> {
        match self.unsaved.get(path) {
            Some(bytes) => Ok(Box::new(io::Cursor::new(bytes.clone()))),
            None => Disk.open(path),
        }
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        if self.unsaved.contains_key(path) {
            None
        } else {
            Disk.stamp(path)
        }
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        if self.unsaved.contains_key(path) {
            None
        } else {
            Disk.link_target(path)
        }
    }
}

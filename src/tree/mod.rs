//! The one interface through which files are read, so that the working tree and a git revision read alike.

mod disk;
mod revision;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use disk::Disk;
pub use revision::Revision;

/// How much of a file past its limit is read, to tell text from other data.
const SAMPLE_BYTES: u64 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
}

pub struct Contents {
    pub bytes: Vec<u8>,
    /// False for a file past the limit, of which `bytes` is only the start.
    pub whole: bool,
    pub stamp: Option<Stamp>,
}

/// Changes when a file is written to or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub modified: Option<SystemTime>,
    size: u64,
    inode: u64,
}

/// Paths are absolute.
pub trait Tree: Sync {
    /// A folder's entries, in no order. Links are not followed.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// What a path is once links are followed.
    fn kind(&self, path: &Path) -> Option<Kind>;

    /// Where a path leads once links are followed.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// Reads a regular file, and never waits on anything else.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents>;

    /// `None` for a missing file, and in a tree that cannot change.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    fn is_revision(&self) -> bool;
}

fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file")
}

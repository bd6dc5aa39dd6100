//! The one interface through which files are read, so that the working tree, a git revision and unsaved
//! text read alike.

mod checkout;
mod disk;
mod listings;
mod overlay;
mod revision;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use checkout::Checkout;
pub use disk::Disk;
pub use listings::{Listing, Listings};
pub use overlay::Overlay;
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
pub trait Tree: Send + Sync {
    /// A folder's entries, in no order. Links are not followed.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// What a path is once links are followed.
    fn kind(&self, path: &Path) -> Option<Kind>;

    /// Where a path leads once links are followed.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// Reads a regular file, and never waits on anything else.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents>;

    /// The last bytes of a file that is too large to read whole. Only a tree that can seek has them.
    fn read_end(&self, _path: &Path, _length: u64) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Opens a regular file that may be too large to hold.
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read>> {
        Ok(Box::new(io::Cursor::new(self.read(path, u64::MAX)?.bytes)))
    }

    /// `None` for a missing file, and in a tree that cannot change.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    /// Where a link points; `None` for anything else.
    fn link_target(&self, path: &Path) -> Option<PathBuf>;

    fn is_revision(&self) -> bool {
        false
    }

    /// It is empty if the folder cannot be listed.
    fn sorted(&self, folder: &Path) -> Listing {
        let mut entries = self.list(folder).unwrap_or_default();
        entries.sort();
        entries.into()
    }

    /// It leads to something.
    fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    /// A path that a plan names exists, and would on a disk that tells letter case apart.
    fn exists_as_written(&self, start: &Path, path: &Path) -> bool {
        let mut written = path.ancestors().take_while(|part| !start.starts_with(part));
        self.exists(path) && !written.any(|part| self.is_listed_in_other_case(part))
    }

    fn is_listed_in_other_case(&self, path: &Path) -> bool {
        let (Some(folder), Some(wanted)) = (path.parent(), path.file_name()) else {
            return false;
        };
        let entries = self.list(folder).unwrap_or_default();
        let names = || entries.iter().map(|(name, _)| name);
        !names().any(|name| name == wanted) && names().any(|name| name.eq_ignore_ascii_case(wanted))
    }

    /// It exists, or is a link that leads nowhere.
    fn has_entry(&self, path: &Path) -> bool {
        self.exists(path) || self.link_target(path).is_some()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    /// A path that has been resolved lies in a folder, which may itself be reached through links.
    fn holds(&self, folder: &Path, resolved: &Path) -> bool {
        self.resolve(folder)
            .is_ok_and(|folder| resolved.starts_with(folder))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        Some(self.stamp(path)?.size)
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.stamp(path)?.modified
    }
}

/// An I/O error without its number, which differs between systems. So do the words for the commonest ones.
pub fn io_cause(error: &io::Error) -> String {
    match error.kind() {
        _ if error.raw_os_error().is_none() => {}
        io::ErrorKind::NotFound => return "no such file or directory".to_owned(),
        io::ErrorKind::PermissionDenied => return "permission denied".to_owned(),
        _ => {}
    }
    let message = error.to_string();
    message
        .split(" (os error")
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_other_letter_case_is_told_apart() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        std::fs::write(path("run.log"), "").unwrap();
        assert!(Disk.exists_as_written(folder.path(), &path("run.log")));
        assert!(Disk.is_listed_in_other_case(&path("Run.log")));
        assert!(!Disk.is_listed_in_other_case(&path("other.log")));
    }
}

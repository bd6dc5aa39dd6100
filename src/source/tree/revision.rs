//! A commit, read from git's object store with no checkout.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Contents, Kind, Listing, Stamp, Tree, not_a_file};
use crate::limits;
use crate::source::git::{BlobKind, Blobs, Repository, files_under, path_of_bytes};
use crate::source::paths;

const LINK_HOPS: usize = 16;

pub struct Revision {
    repository: Arc<Repository>,
    pub blobs: Blobs,
    folders: HashMap<PathBuf, Listing>,
}

impl Revision {
    /// A tree of these files alone.
    pub fn new(repository: Arc<Repository>, blobs: Blobs) -> Self {
        Self {
            folders: folders_of(&repository.top, &blobs),
            repository,
            blobs,
        }
    }

    fn listing(&self, folder: &Path) -> io::Result<&Listing> {
        let folder = self.resolve(folder)?;
        Ok(self.folders.get(&folder).ok_or(ErrorKind::NotFound)?)
    }

    /// The path with one link on it followed; `None` if it has no link on it.
    fn follow_link(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|link| {
            let target = self.link_target(link)?;
            let folder = link.parent().unwrap_or(link);
            let rest = path.strip_prefix(link).unwrap_or(path);
            Some(paths::tidy(&folder.join(target).join(rest)))
        })
    }

    pub fn files_under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        files_under(&self.blobs, path)
    }
}

impl Tree for Revision {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        Ok(self.listing(folder)?.to_vec())
    }

    fn sorted(&self, folder: &Path) -> Listing {
        self.listing(folder).cloned().unwrap_or_default()
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let path = self.resolve(path).ok()?;
        if self.blobs.contains_key(&path) {
            Some(Kind::File)
        } else if self.folders.contains_key(&path) {
            Some(Kind::Folder)
        } else {
            None
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut path = paths::tidy(path);
        for _ in 0..LINK_HOPS {
            match self.follow_link(&path) {
                Some(followed) => path = followed,
                None => return Ok(path),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents> {
        let path = self.resolve(path)?;
        match self.blobs.get(&path) {
            Some(blob) if blob.kind == BlobKind::Submodule => Err(not_a_file()),
            Some(blob) => {
                let bytes = self.repository.contents(blob, limit)?;
                Ok(Contents {
                    whole: bytes.is_some(),
                    bytes: bytes.unwrap_or_default(),
                    stamp: None,
                })
            }
            None if self.folders.contains_key(&path) => Err(not_a_file()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let blob = self
            .blobs
            .get(path)
            .filter(|blob| blob.kind == BlobKind::Link)?;
        let target = self.repository.contents(blob, limits::FILE_BYTES).ok()??;
        Some(path_of_bytes(&target))
    }

    fn is_revision(&self) -> bool {
        true
    }
}

fn folders_of(top: &Path, blobs: &Blobs) -> HashMap<PathBuf, Listing> {
    let mut folders: HashMap<&Path, BTreeSet<(OsString, Kind)>> = HashMap::new();
    for (path, blob) in blobs {
        let mut path = path.as_path();
        let mut kind = match blob.kind {
            BlobKind::File => Kind::File,
            BlobKind::Link => Kind::Link,
            BlobKind::Submodule => Kind::Special,
        };
        // Enters the path in its folder, and that folder in the one above, up to the first that is known already.
        while path != top
            && let Some(parent) = path.parent()
            && let Some(name) = path.file_name()
        {
            let entries = folders.entry(parent).or_default();
            if !entries.insert((name.to_owned(), kind)) {
                break;
            }
            path = parent;
            kind = Kind::Folder;
        }
    }
    folders
        .into_iter()
        .map(|(folder, entries)| (folder.to_owned(), entries.into_iter().collect()))
        .collect()
}

//! A commit, read from git's object store with no checkout.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Contents, Kind, Stamp, Tree, not_a_file};
use crate::source::git::{Blob, Repository};
use crate::source::paths;

const LINK_HOPS: usize = 16;

pub struct Revision {
    repository: Arc<Repository>,
    blobs: BTreeMap<PathBuf, Blob>,
    folders: HashMap<PathBuf, BTreeSet<(OsString, Kind)>>,
}

impl Revision {
    pub fn open(repository: Arc<Repository>, commit: &str) -> Result<Self, String> {
        let blobs: BTreeMap<_, _> = repository.blobs(commit)?.into_iter().collect();
        let mut folders: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (path, blob) in &blobs {
            let mut kind = if blob.is_link { Kind::Link } else { Kind::File };
            for child in path
                .ancestors()
                .take_while(|child| *child != repository.top)
            {
                let (Some(parent), Some(name)) = (child.parent(), child.file_name()) else {
                    break;
                };
                if !folders
                    .entry(parent.to_owned())
                    .or_default()
                    .insert((name.to_owned(), kind))
                {
                    break;
                }
                kind = Kind::Folder;
            }
        }
        Ok(Self {
            repository,
            blobs,
            folders,
        })
    }

    /// Every file at or under a path.
    pub fn files_under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.blobs
            .range(path.to_owned()..)
            .map(|(file, _)| file.as_path())
            .take_while(move |file| file.starts_with(path))
    }
}

impl Tree for Revision {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        Ok(self
            .folders
            .get(&self.resolve(folder)?)
            .ok_or(ErrorKind::NotFound)?
            .iter()
            .cloned()
            .collect())
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let path = self.resolve(path).ok()?;
        self.blobs
            .contains_key(&path)
            .then_some(Kind::File)
            .or(self.folders.contains_key(&path).then_some(Kind::Folder))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut path = paths::tidy(path);
        for _ in 0..LINK_HOPS {
            let Some((link, target)) = path
                .ancestors()
                .find_map(|link| Some((link, self.link_target(link)?)))
            else {
                return Ok(path);
            };
            path = paths::tidy(
                &link
                    .parent()
                    .unwrap_or(link)
                    .join(target)
                    .join(path.strip_prefix(link).unwrap_or(&path)),
            );
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Contents> {
        let path = self.resolve(path)?;
        match self.blobs.get(&path) {
            Some(blob) if blob.size > limit => Ok(Contents {
                bytes: Vec::new(),
                whole: false,
                stamp: None,
            }),
            Some(blob) => Ok(Contents {
                bytes: self.repository.contents(blob)?,
                whole: true,
                stamp: None,
            }),
            None if self.folders.contains_key(&path) => Err(not_a_file()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let blob = self.blobs.get(path).filter(|blob| blob.is_link)?;
        let target = self.repository.contents(blob).ok()?;
        Some(crate::source::git::path_of_bytes(&target))
    }

    fn is_revision(&self) -> bool {
        true
    }
}

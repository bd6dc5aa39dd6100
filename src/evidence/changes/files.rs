//! Which files differ between the base and the working tree.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Comparison;
use crate::limits;
use crate::source::git::{BlobKind, files_under, path_of_bytes};
use crate::source::{Tree, io_cause, paths, without_crlf};

impl Comparison<'_> {
    /// A file, or anything under a folder, was added, removed or changed.
    pub fn differs(&self, path: &Path) -> bool {
        under(&self.changed_paths, path).next().is_some()
            || self.base.files_under(path).any(|file| self.is_edited(file))
    }

    /// The paths at which something may have changed. One may come twice.
    pub fn known_paths(&self) -> impl Iterator<Item = &Path> {
        self.changed_paths
            .iter()
            .chain(self.base.blobs.keys())
            .map(PathBuf::as_path)
    }

    /// Files of this name that were added, removed or changed, anywhere in the repository.
    pub fn changed_files_named(&self, name: &str) -> BTreeSet<&Path> {
        self.known_paths()
            .filter(|file| paths::is_named(file, name) && self.differs(file))
            .collect()
    }

    /// The files at or under a path that are in the working tree and are not ignored.
    pub(super) fn visible_under<'s>(&'s self, path: &'s Path) -> impl Iterator<Item = &'s Path> {
        files_under(&self.index.tracked, path)
            .chain(under(&self.index.untracked, path))
            .filter(|file| self.now.has_entry(file))
    }

    /// The submodule that a path is, or lies in.
    pub(super) fn submodule_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|folder| self.is_submodule(folder))
    }

    pub fn is_submodule(&self, path: &Path) -> bool {
        self.index
            .tracked
            .get(path)
            .is_some_and(|blob| blob.kind == BlobKind::Submodule)
    }

    /// Why it cannot be told whether a folder is there, if it cannot.
    pub(super) fn why_unlisted(&self, folder: &Path) -> Option<String> {
        for folder in folder
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.top))
        {
            match self.now.list(folder) {
                Ok(_) => return None,
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => {
                    return Some(format!(
                        "{} cannot be listed: {}",
                        paths::relative(folder, &self.top),
                        io_cause(&error)
                    ));
                }
            }
        }
        None
    }

    /// A path as git knows it, if it leads into the repository. Links inside the repository are kept, since the base
    /// has its own.
    pub fn path_in_repository(&self, path: &Path) -> Option<PathBuf> {
        if path.starts_with(&self.top) {
            return Some(path.to_owned());
        }
        let ancestors: Vec<&Path> = path.ancestors().collect();
        ancestors.into_iter().rev().find_map(|start| {
            let rest = path.strip_prefix(start).ok()?;
            Some(paths::tidy(&self.real_path(start)?.join(rest)))
        })
    }

    pub(super) fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = self.now.resolve(path).ok()?;
        let real_top = self.now.resolve(&self.top).ok()?;
        Some(self.top.join(real.strip_prefix(real_top).ok()?))
    }

    /// On macOS git gives `é` as one character where the disk may list two, and both lead to the same folder.
    pub(super) fn with_composed_accents(&self, folder: &Path) -> Option<PathBuf> {
        let inside = folder.strip_prefix(&self.top).ok()?.to_str()?;
        let composed = self.top.join(inside.nfc().collect::<String>());
        (composed != folder && self.is_same_entry(&composed, folder)).then_some(composed)
    }

    /// On a disk that ignores letter case, a path can name a file of the base by another spelling.
    pub fn as_the_base_spells(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        if !folder.starts_with(&self.top) || self.base.has_entry(path) {
            return path.to_owned();
        }
        let folder = self.as_the_base_spells(folder);
        for (listed, _) in self.base.list(&folder).unwrap_or_default() {
            let other = folder.join(&listed);
            if paths::are_spelt_alike(&listed, name) && self.is_same_entry(&other, path) {
                return other;
            }
        }
        folder.join(name)
    }

    fn is_same_entry(&self, one: &Path, other: &Path) -> bool {
        let stamp = self.now.stamp(one);
        stamp.is_some() && stamp == self.now.stamp(other)
    }

    /// For a file that the index has as the base does. A checkout may have converted line ends, which is no change.
    fn is_edited(&self, file: &Path) -> bool {
        if self.is_submodule(file) || self.is_left_out(file) {
            return false;
        }
        let link_before = self.base.link_target(file);
        let mut link_now = self.now.link_target(file);
        if link_before.is_some() && link_now.is_none() && self.repository.saves_links_as_text() {
            link_now = self.link_saved_as_text(file);
        }
        if link_before.is_some() || link_now.is_some() {
            return link_before != link_now || self.linked_file_differs(file);
        }
        match (
            self.base.read(file, limits::JOURNAL_BYTES),
            self.now.read(file, limits::JOURNAL_BYTES),
        ) {
            (Ok(before), Ok(now)) if before.whole && now.whole => {
                before.bytes != now.bytes && before.bytes != *without_crlf(&now.bytes)
            }
            _ => true,
        }
    }

    fn link_saved_as_text(&self, file: &Path) -> Option<PathBuf> {
        let contents = self.now.read(file, limits::FILE_BYTES).ok()?;
        Some(path_of_bytes(&contents.bytes))
    }

    fn is_left_out(&self, file: &Path) -> bool {
        self.now.stamp(file).is_none() && self.index.left_out.contains_key(file)
    }

    fn linked_file_differs(&self, link: &Path) -> bool {
        let Ok(target) = self.base.resolve(link) else {
            return false;
        };
        target != link && self.base.is_file(&target) && self.differs(&target)
    }
}

fn under<'s>(files: &'s BTreeSet<PathBuf>, path: &'s Path) -> impl Iterator<Item = &'s Path> {
    files
        .range(path.to_owned()..)
        .map(PathBuf::as_path)
        .take_while(move |file| file.starts_with(path))
}

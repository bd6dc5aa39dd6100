//! Where a plan is.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Format;
use crate::source::{Kind, Tree, paths};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub folder: PathBuf,
    /// The project that the plan belongs to, wherever the command runs.
    pub root: PathBuf,
    pub format: &'static dyn Format,
}

impl Location {
    pub fn name(&self) -> String {
        paths::file_name(&self.folder)
    }

    pub fn is_of(&self, format: &dyn Format) -> bool {
        self.format.name() == format.name()
    }

    /// Its files lie among the project's own.
    pub fn is_in_root(&self) -> bool {
        self.folder == self.root
    }

    pub fn owns(&self, file: &Path) -> bool {
        self.format.owns(self, file)
    }

    /// When anything in the plan was last written, added or removed.
    pub fn modified(&self, tree: &dyn Tree) -> Option<SystemTime> {
        // The project's folder changes for other reasons.
        let folder = (!self.is_in_root()).then(|| self.folder.clone());
        let paths = self.files(tree).into_iter().chain(folder);
        paths.filter_map(|path| tree.modified(&path)).max()
    }

    /// The entries of its folder that belong to it.
    pub fn entries(&self, tree: &dyn Tree) -> Vec<PathBuf> {
        let entries = tree.list(&self.folder).unwrap_or_default();
        entries
            .into_iter()
            .map(|(name, _)| self.folder.join(name))
            .filter(|file| self.owns(file))
            .collect()
    }

    /// Its files, in subfolders too.
    pub fn files(&self, tree: &dyn Tree) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut pending = vec![self.folder.clone()];
        while let Some(folder) = pending.pop() {
            for (name, kind) in tree.list(&folder).unwrap_or_default() {
                let path = folder.join(name);
                match kind {
                    _ if !self.owns(&path) => {}
                    Kind::Folder => pending.push(path),
                    _ => files.push(path),
                }
            }
        }
        files
    }
}

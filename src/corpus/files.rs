//! A case's files, in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use crate::engine::rules::covers;
use crate::limits;
use crate::source::{Disk, Tree, paths};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Entry {
    File(Vec<u8>),
    Link(String),
    Folder,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Files {
    /// Where the plan lies in its project.
    pub plan_path: String,
    /// A name is relative to the plan, or to the project if it starts with `/`.
    pub entries: BTreeMap<String, Entry>,
}

impl Files {
    pub fn new(plan_path: impl Into<String>) -> Self {
        Self {
            plan_path: plan_path.into(),
            entries: BTreeMap::new(),
        }
    }

    /// Adds what is under a folder, in place of what has the same name. Tells whether there is such a folder.
    pub fn overlay(
        &mut self,
        folder: &Path,
        prefix: &str,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<bool> {
        if !folder.is_dir() {
            return Ok(false);
        }
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for found in walk.filter_entry(|found| wanted(found.path())) {
            let found = found?;
            if let Some(entry) = Entry::read(&found)? {
                let name = paths::relative(found.path(), folder);
                self.entries.insert(format!("{prefix}{name}"), entry);
            }
        }
        Ok(true)
    }

    pub fn replace_everywhere(&mut self, old: &str, new: &str) {
        for entry in self.entries.values_mut() {
            if let Entry::File(bytes) = entry
                && let Ok(text) = str::from_utf8(bytes)
            {
                *bytes = text.replace(old, new).into_bytes();
            }
        }
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let count = self.entries.len();
        self.entries.retain(|other, _| !covers(name, other));
        if self.entries.len() == count {
            bail!("there is no `{name}` to remove");
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.entries.get(name)? {
            Entry::File(bytes) => str::from_utf8(bytes).ok(),
            Entry::Link(_) | Entry::Folder => None,
        }
    }

    /// The plan's own files that are UTF-8 text and end in one of these ways.
    pub fn texts<'a>(&'a self, endings: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.entries
            .keys()
            .filter(|name| !name.starts_with('/'))
            .filter(|name| endings.iter().any(|ending| name.ends_with(ending)))
            .filter_map(|name| Some((name.as_str(), self.text(name)?)))
    }

    pub fn has_plan(&self) -> bool {
        self.entries.keys().any(|name| !name.starts_with('/'))
    }

    /// Writes the project into a folder, and nowhere else.
    pub fn write(&self, root: &Path) -> Result<()> {
        fs::create_dir_all(root)?;
        // Links come last, so that nothing is written through one.
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(_, entry)| matches!(entry, Entry::Link(_)));
        for (name, entry) in entries {
            let path = self.path_under(root, name)?;
            entry
                .write(&path)
                .with_context(|| format!("cannot write `{name}`"))?;
        }
        Ok(())
    }

    fn path_under(&self, root: &Path, name: &str) -> Result<PathBuf> {
        let relative = match name.strip_prefix('/') {
            Some(in_project) => PathBuf::from(in_project),
            None => Path::new(&self.plan_path).join(name),
        };
        let stays_inside = relative.components().all(|part| match part {
            Component::CurDir => true,
            Component::Normal(part) => !part.eq_ignore_ascii_case(".git"),
            _ => false,
        });
        let path = root.join(relative);
        let passes_link = path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != root)
            .any(Path::is_symlink);
        if !stays_inside || passes_link {
            bail!("`{name}` lies outside the case's project");
        }
        Ok(path)
    }
}

impl Entry {
    /// `None` for a folder that holds something, since the names of its files imply it.
    fn read(found: &DirEntry) -> Result<Option<Self>> {
        let path = found.path();
        if found.file_type().is_symlink() {
            let target = path.read_link()?.to_string_lossy().into_owned();
            return Ok(Some(Self::Link(target)));
        }
        if found.file_type().is_dir() {
            let is_empty = path.read_dir()?.next().is_none();
            return Ok(if is_empty { Some(Self::Folder) } else { None });
        }
        let contents = Disk
            .read(path, limits::FILE_BYTES)
            .with_context(|| format!("cannot read {}", path.display()))?;
        if !contents.whole {
            let reason = limits::too_large(limits::FILE_BYTES);
            bail!("cannot take {}: {reason}", path.display());
        }
        Ok(Some(Self::File(contents.bytes)))
    }

    fn write(&self, path: &Path) -> std::io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        match self {
            Self::File(bytes) => fs::write(path, bytes),
            Self::Folder => fs::create_dir_all(path),
            #[cfg(unix)]
            Self::Link(target) => std::os::unix::fs::symlink(target, path),
            // Windows must be told what a link leads to, which may not have been written yet.
            #[cfg(windows)]
            Self::Link(target) if Path::new(target).extension().is_none() => {
                std::os::windows::fs::symlink_dir(target.replace('/', "\\"), path)
            }
            #[cfg(windows)]
            Self::Link(target) => {
                std::os::windows::fs::symlink_file(target.replace('/', "\\"), path)
            }
        }
    }
}

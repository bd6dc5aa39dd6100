//! A case's files, in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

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
    /// Adds what is under a folder, in place of what has the same name.
    pub fn overlay(
        &mut self,
        folder: &Path,
        prefix: &str,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<()> {
        let walk = WalkDir::new(folder)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| wanted(entry.path()));
        for entry in walk.take_while(|_| folder.is_dir()) {
            let entry = entry?;
            let (path, name) = (
                entry.path(),
                format!("{prefix}{}", paths::relative(entry.path(), folder)),
            );
            let entry = match entry.file_type() {
                kind if kind.is_symlink() => {
                    Entry::Link(path.read_link()?.to_string_lossy().into_owned())
                }
                kind if kind.is_dir() && path.read_dir()?.next().is_some() => continue,
                kind if kind.is_dir() => Entry::Folder,
                _ => match Disk
                    .read(path, limits::FILE_BYTES)
                    .with_context(|| format!("cannot read {}", path.display()))?
                {
                    contents if contents.whole => Entry::File(contents.bytes),
                    _ => bail!(
                        "cannot take {}: {}",
                        path.display(),
                        limits::too_large(limits::FILE_BYTES)
                    ),
                },
            };
            self.entries.insert(name, entry);
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Entry::File(bytes) = self.entries.get(name)? {
            str::from_utf8(bytes).ok()
        } else {
            None
        }
    }

    /// The plan's own files that are UTF-8 text and end in one of these ways.
    pub fn texts<'a>(&'a self, endings: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
        let names = self
            .entries
            .keys()
            .filter(|name| !name.starts_with('/') && endings.iter().any(|it| name.ends_with(it)));
        names.filter_map(|name| Some((name.as_str(), self.text(name)?)))
    }

    pub fn has_plan(&self) -> bool {
        self.entries.keys().any(|name| !name.starts_with('/'))
    }

    /// Writes the project into a folder, and nowhere else: links come last, so nothing is written through one.
    pub fn write(&self, root: &Path) -> Result<()> {
        let (links, others): (Vec<_>, Vec<_>) = self
            .entries
            .iter()
            .partition(|(_, entry)| matches!(entry, Entry::Link(_)));
        for (name, entry) in others.into_iter().chain(links) {
            let relative = name
                .strip_prefix('/')
                .map_or_else(|| Path::new(&self.plan_path).join(name), Into::into);
            let is_plain = |part: Component<'_>| {
                matches!(part, Component::CurDir | Component::Normal(_))
                    && !part.as_os_str().eq_ignore_ascii_case(".git")
            };
            let path = root.join(&relative);
            if !relative.components().all(is_plain)
                || path
                    .ancestors()
                    .skip(1)
                    .take_while(|it| *it != root)
                    .any(Path::is_symlink)
            {
                bail!("`{name}` lies outside the case's project");
            }
            path.parent().map(fs::create_dir_all).transpose()?;
            match entry {
                Entry::File(bytes) => fs::write(&path, bytes),
                Entry::Folder => fs::create_dir_all(&path),
                #[cfg(unix)]
                Entry::Link(target) => std::os::unix::fs::symlink(target, &path),
                #[cfg(not(unix))]
                Entry::Link(_) => Err(std::io::Error::other("links need Unix")),
            }
            .with_context(|| format!("cannot write `{name}`"))?;
        }
        Ok(())
    }
}

//! Where cases are kept: in a folder, or in the binary, which ships plancheck's own.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::files::{Entry, Files};
use crate::bundle;
use crate::source::stored::StoredFile;
use crate::source::{Disk, decode, paths};

pub const CASE_FILE: &str = "case.toml";

#[derive(Clone, Copy)]
pub enum Store<'a> {
    Folder {
        folder: &'a Path,
        /// The folder that messages give paths from.
        directory: &'a Path,
    },
    Shipped,
}

/// The files of the shipped corpus, by their paths in it.
static SHIPPED: LazyLock<BTreeMap<Cow<'_, str>, Cow<'_, [u8]>>> = LazyLock::new(|| {
    let mut files = BTreeMap::new();
    if let Some(folder) = bundle::CORPUS_FOLDER {
        for found in WalkDir::new(folder).into_iter().flatten() {
            if let Ok(contents) = std::fs::read(found.path()) {
                files.insert(
                    paths::relative(found.path(), Path::new(folder)).into(),
                    contents.into(),
                );
            }
        }
    }
    let mut rest = bundle::CORPUS_BYTES;
    for line in bundle::CORPUS_INDEX.lines() {
        if let Some((length, path)) = line.split_once(' ')
            && let Ok(length) = length.parse()
            && let Some(contents) = rest.split_off(..length)
        {
            files.insert(path.into(), contents.into());
        }
    }
    files
});

pub fn shipped_names() -> impl Iterator<Item = &'static str> {
    let paths = SHIPPED.keys();
    paths.filter_map(|path| path.strip_suffix(CASE_FILE)?.strip_suffix('/'))
}

impl Store<'_> {
    /// The store that has a case. A folder's own case hides the shipped one of that name.
    pub fn holding(self, case: &str) -> Option<Self> {
        if let Self::Folder { folder, .. } = self
            && folder.join(case).join(CASE_FILE).exists()
        {
            return Some(self);
        }
        if SHIPPED.contains_key(format!("{case}/{CASE_FILE}").as_str()) {
            return Some(Self::Shipped);
        }
        None
    }

    pub fn case_file(self, case: &str) -> Result<StoredFile> {
        let name = format!("{case}/{CASE_FILE}");
        match self {
            Self::Folder { folder, directory } => {
                StoredFile::read(&Disk, &folder.join(name), directory)
            }
            Self::Shipped => {
                let contents = SHIPPED
                    .get(name.as_str())
                    .with_context(|| format!("there is no shipped case `{case}`"))?;
                Ok(StoredFile {
                    path: PathBuf::from(&name),
                    name,
                    text: decode(contents).text.into_owned(),
                })
            }
        }
    }

    /// Adds the files of a case's folder `plan`, `root` or `before`, with a prefix before each name.
    /// Tells whether the case has that folder.
    pub fn add_part(self, case: &str, part: &str, prefix: &str, files: &mut Files) -> Result<bool> {
        if let Self::Folder { folder, .. } = self {
            return files.overlay(&folder.join(case).join(part), prefix, |_| true);
        }
        let folder = format!("{case}/{part}/");
        let mut has_part = false;
        for (path, contents) in SHIPPED.range(Cow::from(folder.clone())..) {
            let Some(name) = path.strip_prefix(&folder) else {
                break;
            };
            let entry = Entry::File(contents.to_vec());
            files.entries.insert(format!("{prefix}{name}"), entry);
            has_part = true;
        }
        Ok(has_part)
    }

    /// A path that a case gives, which starts from the corpus folder.
    pub fn resolve(self, path: &Path) -> PathBuf {
        match self {
            Self::Folder { folder, .. } => paths::tidy(&folder.join(path)),
            Self::Shipped => path.to_owned(),
        }
    }
}

//! Where cases are kept: in a folder, or in the binary, which ships plancheck's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};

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
static SHIPPED: LazyLock<BTreeMap<&str, &[u8]>> = LazyLock::new(|| {
    let mut files = BTreeMap::new();
    let mut rest = bundle::CORPUS_BYTES;
    for line in bundle::CORPUS_INDEX.lines() {
        if let Some((length, path)) = line.split_once(' ')
            && let Ok(length) = length.parse()
            && let Some(contents) = rest.split_off(..length)
        {
            files.insert(path, contents);
        }
    }
    files
});

pub fn shipped_names() -> Vec<&'static str> {
    let paths = SHIPPED.keys();
    paths
        .filter_map(|path| path.strip_suffix(CASE_FILE)?.strip_suffix('/'))
        .collect()
}

/// The shipped files under a folder of a case, by their paths in that folder.
fn shipped_under(case: &str, part: &str) -> Vec<(&'static str, &'static [u8])> {
    let folder = format!("{case}/{part}/");
    let mut files = Vec::new();
    for (path, contents) in SHIPPED.iter() {
        if let Some(name) = path.strip_prefix(&folder) {
            files.push((name, *contents));
        }
    }
    files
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

    /// A case has this one of the folders `plan`, `root` and `before`.
    pub fn has_part(self, case: &str, part: &str) -> bool {
        match self {
            Self::Folder { folder, .. } => folder.join(case).join(part).is_dir(),
            Self::Shipped => !shipped_under(case, part).is_empty(),
        }
    }

    /// Adds the files of that folder, with a prefix before each name.
    pub fn add_part(self, case: &str, part: &str, prefix: &str, files: &mut Files) -> Result<()> {
        match self {
            Self::Folder { folder, .. } => {
                files.overlay(&folder.join(case).join(part), prefix, |_| true)
            }
            Self::Shipped => {
                for (name, contents) in shipped_under(case, part) {
                    let entry = Entry::File(contents.to_vec());
                    files.entries.insert(format!("{prefix}{name}"), entry);
                }
                Ok(())
            }
        }
    }

    /// A path that a case gives, which starts from the corpus folder.
    pub fn resolve(self, path: &Path) -> PathBuf {
        match self {
            Self::Folder { folder, .. } => paths::tidy(&folder.join(path)),
            Self::Shipped => path.to_owned(),
        }
    }
}

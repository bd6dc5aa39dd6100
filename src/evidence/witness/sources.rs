//! The identity of the source files that a run tested. It rests on git's ids, so a commit's costs no reading of files.

use std::collections::BTreeMap;
use std::path::Path;

use super::settings::SETTINGS;
use crate::limits;
use crate::source::git::{Blob, BlobKind, Index, Repository};
use crate::source::{Tree, paths, without_crlf};
use crate::syntax::runs::log::{RunLog, Sources};
use crate::text::sha256;

/// The id of each source file, by its path from the top of the repository.
#[derive(Default)]
pub struct SourceFiles {
    tracked: BTreeMap<String, String>,
    untracked: BTreeMap<String, String>,
}

impl SourceFiles {
    pub fn of_commit(repository: &Repository, commit: &str) -> Option<Self> {
        let blobs = repository.blobs(commit).ok()?;
        let sources = blobs
            .iter()
            .filter_map(|(file, blob)| Some((source_name(repository, file)?, blob.id.clone())));
        Some(Self {
            tracked: sources.collect(),
            ..Self::default()
        })
    }

    pub fn of_working_tree(tree: &dyn Tree, repository: &Repository, index: &Index) -> Self {
        let id_length = index
            .tracked
            .values()
            .next()
            .map_or(0, |blob| blob.id.len());
        let entry = |file: &Path| {
            let name = source_name(repository, file)?;
            let staged = index.tracked.get(file);
            let id = match staged {
                Some(blob) if blob.kind != BlobKind::File || index.left_out.contains_key(file) => {
                    blob.id.clone()
                }
                _ => id_of(
                    &tree.read(file, limits::SEARCHED_BYTES).ok()?.bytes,
                    staged,
                    id_length,
                    repository,
                ),
            };
            Some((name, id))
        };
        let untracked = index.untracked.iter().filter_map(|file| entry(file));
        Self {
            tracked: index
                .tracked
                .keys()
                .filter_map(|file| entry(file))
                .collect(),
            untracked: untracked.take(limits::UNTRACKED_SOURCES).collect(),
        }
    }

    pub fn identity(self) -> Sources {
        Sources {
            tracked: digest(self.tracked.iter()),
            untracked: self.untracked,
        }
    }

    /// `None` for a log that was made outside git.
    pub fn were_tested_by(&self, log: &RunLog<'_>) -> Option<bool> {
        log.sources().map(|sources| self.are(sources)).max()
    }

    fn are(&self, tested: &Sources) -> bool {
        let was_tracked = |(name, _): &(&String, &String)| !tested.untracked.contains_key(*name);
        let is_unchanged = |(name, id): (&String, &String)| {
            let now = self.tracked.get(name).or(self.untracked.get(name));
            now.is_none_or(|now| now == id)
        };
        tested.untracked.iter().all(is_unchanged)
            && digest(self.tracked.iter().filter(was_tracked)) == tested.tracked
    }
}

fn source_name(repository: &Repository, file: &Path) -> Option<String> {
    Some(paths::relative(file, &repository.top)).filter(|name| SETTINGS.is_source(name))
}

/// Git may turn CRLF into LF when it takes a file in. It has not if what it holds has a CR.
fn id_of(bytes: &[u8], staged: Option<&Blob>, id_length: usize, repository: &Repository) -> String {
    let converted = without_crlf(bytes);
    let holds_crlf = || {
        staged
            .and_then(|blob| repository.text_of(blob))
            .is_some_and(|text| text.contains("\r\n"))
    };
    let content = if converted.len() < bytes.len() && holds_crlf() {
        bytes
    } else {
        &converted
    };
    Blob::id_for(content, id_length)
}

fn digest<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    sha256(
        files
            .map(|(name, id)| format!("{id} {name}\0"))
            .collect::<String>(),
    )
}

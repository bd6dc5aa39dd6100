//! What a branch changes: git's trees and index say it, with the working tree on top. Files are compared here, since
//! `git diff` would run the repository's filters.

mod change;
mod delta;
mod files;
mod plans;
mod renames;
mod versions;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use change::Change;
pub use delta::Delta;
pub use plans::{Changes, has_main_file};
pub use versions::PastVersion;
use versions::Step;

use crate::source::git::{Commit, Index, Repository};
use crate::source::{Revision, Tree};

pub struct Comparison<'a> {
    pub top: PathBuf,
    pub base: Revision,
    now: &'a dyn Tree,
    repository: Arc<Repository>,
    index: Index,
    /// The paths at which the index differs from the base, and the untracked ones.
    pub changed_paths: BTreeSet<PathBuf>,
    pub merge_base: String,
    /// The branch's own commits, each after its parents.
    pub commits: Vec<Commit>,
    /// The clone lacks some of those commits.
    pub is_cut: bool,
    /// What the branch does to tests and their recipes. The first plan that asks reads it for all.
    pub delta: OnceLock<Delta>,
    steps: OnceLock<Vec<Step>>,
}

impl<'a> Comparison<'a> {
    pub fn open(
        now: &'a dyn Tree,
        repository: &Arc<Repository>,
        index: Index,
        revision: &str,
    ) -> Result<Self, String> {
        let (tip, merge_base) = repository.merge_base(revision)?;
        let base = Revision::new(repository.clone(), repository.blobs(&merge_base)?);
        let mut changed_paths = index.untracked.clone();
        let staged = index.differences(&base.blobs);
        changed_paths.extend(staged.into_iter().map(Path::to_owned));
        Ok(Self {
            top: repository.top.clone(),
            base,
            now,
            repository: repository.clone(),
            index,
            changed_paths,
            merge_base,
            commits: repository.commits_since(&tip)?,
            is_cut: repository.is_cut_since(&tip)?,
            delta: OnceLock::new(),
            steps: OnceLock::new(),
        })
    }
}

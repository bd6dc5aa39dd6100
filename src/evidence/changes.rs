//! The plans that differ between a merge base and the working tree. Files are compared here, since
//! `git diff` would run the repository's filters.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::renames;
use crate::formats::{Environment, Location, Search};
use crate::limits;
use crate::source::git::Repository;
use crate::source::{Revision, Tree, paths, without_crlf};

pub struct Comparison<'a> {
    pub top: PathBuf,
    pub base: Revision,
    now: &'a dyn Tree,
    /// The working tree's files that git tracks or would offer to.
    visible: BTreeSet<PathBuf>,
}

/// What became of one plan.
pub enum Change {
    /// The plan is new, or there is no base to compare it with.
    Added(Location),
    Changed {
        before: Location,
        now: Location,
    },
    Removed(Location),
}

impl Change {
    pub fn now(&self) -> Option<&Location> {
        match self {
            Self::Added(now) | Self::Changed { now, .. } => Some(now),
            Self::Removed(_) => None,
        }
    }

    pub fn before(&self) -> Option<&Location> {
        match self {
            Self::Removed(before) | Self::Changed { before, .. } => Some(before),
            Self::Added(_) => None,
        }
    }

    /// Where the plan is, or else where it was.
    pub fn location(&self) -> &Location {
        match self {
            Self::Added(location)
            | Self::Changed { now: location, .. }
            | Self::Removed(location) => location,
        }
    }
}

#[derive(Default)]
pub struct Changes {
    pub changed: Vec<Change>,
    /// The plans that git ignores, and so cannot compare.
    pub ignored: Vec<Location>,
}

impl<'a> Comparison<'a> {
    pub fn open(
        now: &'a dyn Tree,
        repository: &Arc<Repository>,
        revision: &str,
    ) -> Result<Self, String> {
        Ok(Self {
            top: repository.top.clone(),
            base: Revision::open(repository.clone(), &repository.merge_base(revision)?)?,
            now,
            visible: repository.visible_files()?.into_iter().collect(),
        })
    }

    /// What became of the plans that a search found, and of those that it would have found at the base.
    pub fn changes(&self, search: &Search<'_>) -> Changes {
        let found = search.named.iter().chain(&search.plans);
        let plans: BTreeSet<Location> = found.map(|plan| self.as_git_sees(plan)).collect();
        let mut gone = self.plans_at_base();
        let mut changes = Changes::default();
        let mut added = Vec::new();
        for plan in plans {
            if self.files_now(&plan).is_empty() {
                let has = |name: &&str| self.now.exists(&plan.folder.join(name));
                if plan.format.main_files().iter().any(has) {
                    gone.remove(&plan);
                    changes.ignored.push(plan);
                }
            } else if !gone.remove(&plan) {
                added.push(plan);
            } else if self.plan_differs(&plan) {
                changes.changed.push(Change::Changed {
                    before: plan.clone(),
                    now: plan,
                });
            }
        }
        // A plan outside the run's paths is not gone just because it was not looked at.
        gone.retain(|plan| self.is_gone(plan));
        changes
            .changed
            .extend(renames::pair(&self.base, self.now, added, &mut gone));
        gone.retain(|plan| search.would_have_found(plan));
        changes
            .changed
            .extend(gone.into_iter().map(Change::Removed));
        changes
            .changed
            .sort_by(|one, other| one.location().cmp(other.location()));
        changes
    }

    /// A file, or anything under a folder, was added, removed or changed.
    pub fn differs(&self, path: &Path) -> bool {
        !self.base.files_under(path).eq(self.visible_under(path))
            || self
                .base
                .files_under(path)
                .any(|file| self.content_differs(file))
    }

    /// Files of this name that were added, removed or changed, anywhere in the repository.
    pub fn changed_files_named(&self, name: &str) -> BTreeSet<&Path> {
        let files_now = self.visible.iter().map(PathBuf::as_path);
        let files = self.base.files_under(&self.top).chain(files_now);
        files
            .filter(|file| paths::is_named(file, name) && self.differs(file))
            .collect()
    }

    fn plans_at_base(&self) -> BTreeSet<Location> {
        let environment = Environment::default();
        let mut search = Search::new(&self.base, &environment);
        search.add_under(&self.top);
        search.plans
    }

    fn is_gone(&self, plan: &Location) -> bool {
        let is_missing = |name| !self.now.exists(&plan.folder.join(name));
        self.files_now(plan).is_empty() || plan.format.defining_file().is_some_and(is_missing)
    }

    fn visible_under<'s>(&'s self, path: &'s Path) -> impl Iterator<Item = &'s Path> {
        self.visible
            .range(path.to_owned()..)
            .map(PathBuf::as_path)
            .take_while(move |file| file.starts_with(path))
            .filter(|file| self.now.has_entry(file))
    }

    /// The files of a plan that are in the working tree and not ignored.
    fn files_now(&self, plan: &Location) -> Vec<PathBuf> {
        if !plan.is_in_root() {
            return self
                .visible_under(&plan.folder)
                .map(Path::to_owned)
                .collect();
        }
        let mut files = own_files(self.now, plan);
        files.retain(|file| self.visible.contains(file));
        files
    }

    /// Git knows a plan under a linked folder only by its real path.
    fn as_git_sees(&self, plan: &Location) -> Location {
        if plan.format.can_be_linked()
            && self.visible_under(&plan.folder).next().is_none()
            && let Some(real) = self.real_path(&plan.folder)
            && real != plan.folder
        {
            return plan.format.locate(&real);
        }
        plan.clone()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = self.now.resolve(path).ok()?;
        let real_top = self.now.resolve(&self.top).ok()?;
        Some(self.top.join(real.strip_prefix(real_top).ok()?))
    }

    fn plan_differs(&self, plan: &Location) -> bool {
        let mut paths = plan.format.shared_files(plan);
        if plan.is_in_root() {
            paths.extend(own_files(&self.base, plan));
            paths.extend(self.files_now(plan));
        } else {
            paths.push(plan.folder.clone());
            // A plan that is a link changes with the folder that it leads to.
            paths.extend(self.base.resolve(&plan.folder));
        }
        paths.dedup();
        paths.iter().any(|path| self.differs(path))
    }

    /// A checkout may have converted line ends, which is no change.
    fn content_differs(&self, file: &Path) -> bool {
        let link_before = self.base.link_target(file);
        let link_now = self.now.link_target(file);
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

    fn linked_file_differs(&self, link: &Path) -> bool {
        let Ok(target) = self.base.resolve(link) else {
            return false;
        };
        target != link && self.base.is_file(&target) && self.differs(&target)
    }
}

/// The entries of a plan's folder that belong to it.
pub(super) fn own_files(tree: &dyn Tree, plan: &Location) -> Vec<PathBuf> {
    let entries = tree.list(&plan.folder).unwrap_or_default();
    entries
        .into_iter()
        .map(|(name, _)| plan.folder.join(name))
        .filter(|file| plan.owns(file))
        .collect()
}

//! The plans that differ between a merge base and the working tree. Files are compared here, since
//! `git diff` would run the repository's filters.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Layout, Location, is_dwp_plan, renames};
use crate::git::Repository;
use crate::read::pwf::PLAN_FILE;
use crate::read::without_crlf;
use crate::tree::{Disk, Kind, Revision, Tree};
use crate::{limits, paths};

pub struct Comparison {
    pub top: PathBuf,
    pub base: Revision,
    /// The working tree's files that git tracks or would offer to.
    visible: BTreeSet<PathBuf>,
}

/// A plan now and at the base. One of the two may be missing.
pub struct Change {
    pub now: Option<Location>,
    pub before: Option<Location>,
}

impl Comparison {
    pub fn open(repository: &Arc<Repository>, revision: &str) -> Result<Self, String> {
        let base = Revision::open(repository.clone(), &repository.merge_base(revision)?)?;
        Ok(Self {
            top: repository.top.clone(),
            base,
            visible: repository.visible_files()?.into_iter().collect(),
        })
    }

    fn visible_under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let files = self
            .visible
            .range(path.to_owned()..)
            .map(PathBuf::as_path)
            .take_while(move |file| file.starts_with(path));
        files.filter(|file| file.symlink_metadata().is_ok())
    }

    /// The files of a plan that are in the working tree and not ignored.
    fn files_now(&self, plan: &Location) -> Vec<PathBuf> {
        if plan.layout == Layout::PwfRoot {
            let children = Disk
                .list(&plan.folder)
                .unwrap_or_default()
                .into_iter()
                .map(|(name, _)| plan.folder.join(name));
            return children
                .filter(|file| plan.owns(file) && self.visible.contains(file))
                .collect();
        }
        self.visible_under(&plan.folder)
            .map(Path::to_owned)
            .collect()
    }

    /// Git knows a plan under a linked `.dwp` or `plans` folder only by its real path.
    fn as_git_sees(&self, plan: Location) -> Location {
        let real = || {
            Some(
                self.top.join(
                    plan.folder
                        .canonicalize()
                        .ok()?
                        .strip_prefix(self.top.canonicalize().ok()?)
                        .ok()?,
                ),
            )
        };
        let is_unseen =
            plan.layout == Layout::Dwp && self.visible_under(&plan.folder).next().is_none();
        is_unseen
            .then(real)
            .flatten()
            .filter(|real| *real != plan.folder)
            .map_or(plan, |real| Location::dwp(&real))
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
        let files = self
            .base
            .files_under(&self.top)
            .chain(self.visible.iter().map(PathBuf::as_path));
        files
            .filter(|file| paths::is_named(file, name) && self.differs(file))
            .collect()
    }

    /// A checkout may have converted line ends, which is no change.
    fn content_differs(&self, file: &Path) -> bool {
        let (link_before, link_now) = (self.base.link_target(file), file.read_link().ok());
        if link_before.is_some() || link_now.is_some() {
            let target_differs = |target: PathBuf| {
                target != file
                    && self.base.link_target(&target).is_none()
                    && self.base.kind(&target) == Some(Kind::File)
                    && self.differs(&target)
            };
            return link_before != link_now || self.base.resolve(file).is_ok_and(target_differs);
        }
        match (
            self.base.read(file, limits::JOURNAL_BYTES),
            Disk.read(file, limits::JOURNAL_BYTES),
        ) {
            (Ok(before), Ok(now)) if before.whole && now.whole => {
                before.bytes != now.bytes && before.bytes != *without_crlf(&now.bytes)
            }
            _ => true,
        }
    }

    fn plan_differs(&self, plan: &Location) -> bool {
        match plan.layout {
            // A plan that is a link changes with the folder that it leads to.
            Layout::Dwp => {
                self.differs(&plan.folder)
                    || self
                        .base
                        .resolve(&plan.folder)
                        .is_ok_and(|real| real != plan.folder && self.differs(&real))
            }
            Layout::PwfNamed => {
                self.differs(&plan.folder) || self.differs(&plan.root.join(".mode"))
            }
            Layout::PwfRoot => {
                let before = self
                    .base
                    .list(&plan.folder)
                    .unwrap_or_default()
                    .into_iter()
                    .map(|(name, _)| plan.folder.join(name));
                before
                    .filter(|file| plan.owns(file))
                    .chain(self.files_now(plan))
                    .any(|file| self.differs(&file))
            }
        }
    }

    /// The plans that the base has, by the rules of a search.
    pub fn plans_at_base(&self) -> BTreeSet<Location> {
        let plan_of = |file: &Path| {
            let is_link = |it: &Path| it != file || self.base.link_target(it).is_some();
            let dwp = file
                .ancestors()
                .take_while(|it| *it != self.top)
                .filter(|it| is_dwp_plan(it) && is_link(it))
                .last();
            let plan = dwp.map(Location::dwp).or_else(|| {
                file.parent()
                    .filter(|_| paths::is_named(file, PLAN_FILE))
                    .map(Location::pwf)
            })?;
            let mut above = plan.folder.ancestors().take_while(|it| *it != self.top);
            above
                .all(|it| {
                    paths::SKIPPED_FOLDERS
                        .iter()
                        .all(|name| !paths::is_named(it, name))
                })
                .then_some(plan)
        };
        self.base
            .files_under(&self.top)
            .filter_map(plan_of)
            .collect()
    }

    /// Sorts the working tree's plans into the changed ones and those that git does not show.
    /// `in_scope` says which of the base's plans would have been among them.
    pub fn changes(
        &self,
        plans: Vec<Location>,
        in_scope: impl Fn(&Location) -> bool,
    ) -> (Vec<Change>, Vec<Location>) {
        let mut gone = self.plans_at_base();
        let (mut changes, mut added, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
        for plan in plans
            .into_iter()
            .map(|plan| self.as_git_sees(plan))
            .collect::<BTreeSet<_>>()
        {
            let has_records = || {
                ["README.md", "manifest.json", PLAN_FILE]
                    .iter()
                    .any(|name| plan.folder.join(name).exists())
            };
            if self.files_now(&plan).is_empty() {
                // With no records either, it is only what git leaves behind of a deleted plan.
                if has_records() {
                    gone.remove(&plan);
                    hidden.push(plan);
                }
            } else if !gone.remove(&plan) {
                added.push(plan);
            } else if self.plan_differs(&plan) {
                changes.push(Change {
                    before: Some(plan.clone()),
                    now: Some(plan),
                });
            }
        }
        // A plan outside the run's paths is not gone just because it was not looked at.
        gone.retain(|plan| {
            self.files_now(plan).is_empty()
                || (plan.layout != Layout::Dwp && !plan.folder.join(PLAN_FILE).exists())
        });
        changes.extend(renames::pair(&self.base, added, &mut gone));
        changes.extend(gone.into_iter().filter(in_scope).map(|plan| Change {
            now: None,
            before: Some(plan),
        }));
        changes.sort_by(|one, other| one.location().cmp(&other.location()));
        (changes, hidden)
    }
}

impl Change {
    pub fn location(&self) -> Option<&Location> {
        self.now.as_ref().or(self.before.as_ref())
    }
}

//! The versions that a plan has had on the branch.

use std::collections::{BTreeSet, HashSet};

use super::plans::is_main_file;
use super::{Change, Comparison, renames};
use crate::formats::Location;
use crate::formats::history::Version;
use crate::source::Revision;
use crate::source::git::{Commit, FileChange};

/// What one commit of the branch changes.
pub struct Step {
    parent: Option<Commit>,
    changes: Vec<FileChange>,
}

/// A plan as a commit has it.
pub struct PastVersion {
    pub commit: String,
    pub tree: Revision,
    pub location: Location,
}

impl PastVersion {
    pub fn version(&self) -> Version<'_> {
        Version {
            tree: &self.tree,
            location: &self.location,
        }
    }
}

impl Comparison<'_> {
    /// One for each commit of the branch that changes the plan, the oldest first.
    pub fn versions(&self, before: Option<&Location>, now: &Location) -> Vec<PastVersion> {
        let mut versions = Vec::new();
        let mut names: Vec<Location> = [now].into_iter().chain(before).cloned().collect();
        for (commit, step) in self.commits.iter().zip(self.steps()).rev() {
            let is_touched =
                |plan: &&Location| step.changes.iter().any(|change| plan.owns(&change.path));
            let Some(version) = names
                .iter()
                .filter(is_touched)
                .find_map(|plan| self.version(commit, plan))
            else {
                continue;
            };
            names.extend(self.earlier_name(step, &version));
            versions.push(version);
        }
        versions.reverse();
        versions
    }

    /// The plan where the branch left the base, or merged it, before the present merge base. What has changed since
    /// then is the base's doing.
    pub fn versions_at_forks(&self, plan: &Location) -> Vec<PastVersion> {
        let own: HashSet<&String> = self.commits.iter().map(|commit| &commit.id).collect();
        let parents = self.commits.iter().flat_map(|commit| &commit.parents);
        let forks: BTreeSet<&String> = parents
            .filter(|id| !own.contains(id) && **id != self.merge_base)
            .collect();
        forks
            .into_iter()
            .filter_map(|id| self.version(&self.repository.commit(id)?, plan))
            .collect()
    }

    fn steps(&self) -> &[Step] {
        let step = |commit: &Commit| {
            let parent = commit
                .parents
                .first()
                .and_then(|id| self.repository.commit(id));
            Step {
                changes: self.repository.changes_between(parent.as_ref(), commit),
                parent,
            }
        };
        self.steps
            .get_or_init(|| self.commits.iter().map(step).collect())
    }

    fn version(&self, commit: &Commit, plan: &Location) -> Option<PastVersion> {
        let mut blobs = self
            .repository
            .blobs_in(commit, &plan.folder, !plan.is_in_root());
        blobs.retain(|file, _| plan.owns(file));
        if blobs.is_empty() {
            return None;
        }
        let shared = plan.format.shared_files(self.now, plan);
        if !plan.is_in_root() && !shared.is_empty() {
            let beside = self.repository.blobs_in(commit, &plan.root, false);
            blobs.extend(beside.into_iter().filter(|(file, _)| shared.contains(file)));
        }
        Some(PastVersion {
            commit: commit.id.clone(),
            tree: Revision::new(self.repository.clone(), blobs),
            location: plan.clone(),
        })
    }

    /// Where the plan was before a commit that renamed it.
    fn earlier_name(&self, step: &Step, version: &PastVersion) -> Option<Location> {
        let plan = &version.location;
        let is_main = |change: &&FileChange| is_main_file(plan.format, &change.path);
        let main_files = || step.changes.iter().filter(is_main);
        if !main_files().any(|change| change.before.is_none() && plan.owns(&change.path)) {
            return None;
        }
        let removed = main_files().filter(|change| change.after.is_none());
        removed
            .filter_map(|change| change.path.parent())
            .find_map(|folder| {
                let old = self.version(step.parent.as_ref()?, &plan.format.locate(folder))?;
                let mut gone = BTreeSet::from([old.location]);
                let paired = renames::pair(&old.tree, &version.tree, vec![plan.clone()], &mut gone);
                paired.first().and_then(Change::before).cloned()
            })
    }
}

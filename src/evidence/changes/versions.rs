//! The versions that a plan has had on the branch.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use super::plans::is_main_file;
use super::{Change, Comparison, renames};
use crate::formats::history::Version;
use crate::formats::{FORMATS, Location};
use crate::source::Revision;
use crate::source::git::{Blob, Commit, FileChange};

/// What one commit of the branch changes.
pub struct Step {
    /// In the order of their paths.
    changes: Vec<FileChange>,
    /// The old place of each plan that it renames, by the new one.
    renames: OnceLock<HashMap<Location, Location>>,
}

impl Step {
    fn touches(&self, plan: &Location, with_asides: bool) -> bool {
        let first = self
            .changes
            .partition_point(|change| change.path < plan.folder);
        let inside = self.changes[first..]
            .iter()
            .map_while(|change| Some((change, change.path.strip_prefix(&plan.folder).ok()?)));
        let mut own = inside.filter(|(change, _)| plan.owns(&change.path));
        own.any(|(_, name)| with_asides || !plan.format.is_aside(name))
    }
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
    /// How many commits of the branch change the plan, under one of these names.
    pub fn count_versions(&self, names: &[Location], with_asides: bool) -> usize {
        let is_touched = |step: &&Step| names.iter().any(|plan| step.touches(plan, with_asides));
        self.steps().iter().filter(is_touched).count()
    }

    /// One for each of those commits, the oldest first. It follows the plan through its renames.
    pub fn versions(&self, mut names: Vec<Location>, with_asides: bool) -> Vec<PastVersion> {
        let mut versions = Vec::new();
        for (commit, step) in self.commits.iter().zip(self.steps()).rev() {
            let is_touched = |plan: &&Location| step.touches(plan, with_asides);
            let Some(version) = names
                .iter()
                .filter(is_touched)
                .find_map(|plan| self.version(commit, plan))
            else {
                continue;
            };
            let renames = step.renames.get_or_init(|| self.renames(&step.changes));
            names.extend(renames.get(&version.location).cloned());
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
            let parent = self.repository.first_parent(commit);
            let mut changes = self.repository.changes_between(parent.as_ref(), commit);
            changes.sort_by(|one, other| one.path.cmp(&other.path));
            Step {
                changes,
                renames: OnceLock::new(),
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

    fn renames(&self, changes: &[FileChange]) -> HashMap<Location, Location> {
        let mut gone = plans_of(changes.iter().filter(|change| change.after.is_none()));
        let added = plans_of(changes.iter().filter(|change| change.before.is_none()));
        if gone.is_empty() || added.is_empty() {
            return HashMap::new();
        }
        let tree = |side: fn(&FileChange) -> &Option<Blob>| {
            let blob = |change: &FileChange| Some((change.path.clone(), side(change).clone()?));
            Revision::new(
                self.repository.clone(),
                changes.iter().filter_map(blob).collect(),
            )
        };
        let (before, after) = (tree(|change| &change.before), tree(|change| &change.after));
        let pairs = renames::pair(&before, &after, Vec::from_iter(added), &mut gone);
        let places = |pair: &Change| Some((pair.now()?.clone(), pair.before()?.clone()));
        pairs.iter().filter_map(places).collect()
    }
}

/// The plans whose main files are among these.
fn plans_of<'c>(changes: impl Iterator<Item = &'c FileChange>) -> BTreeSet<Location> {
    let mut plans = BTreeSet::new();
    for change in changes {
        for format in FORMATS {
            if is_main_file(format, &change.path) {
                plans.extend(change.path.parent().map(|folder| format.locate(folder)));
            }
        }
    }
    plans
}

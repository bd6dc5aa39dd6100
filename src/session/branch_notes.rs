//! What a reviewer should know of a branch beside its plans: changes to the gate, and changes that were not checked.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::agenda::Agenda;
use super::config::{self, Config};
use crate::evidence::changes::Comparison;
use crate::finding::AddedWaiver;
use crate::formats::{FORMATS, Location, holding};
use crate::source::stored::StoredFile;
use crate::source::{Tree, paths};

impl Agenda<'_> {
    pub fn note_changed_gate(&mut self, comparison: &Comparison<'_>) {
        let mut changed = comparison.changed_files_named(config::FILE_NAME);
        let mut added = BTreeSet::new();
        for policy in &self.policies.loaded {
            for path in policy.file.iter().chain(&policy.rule_folders) {
                if !comparison.differs(path) {
                    continue;
                }
                if comparison.base.exists(path) {
                    changed.insert(path);
                } else {
                    added.insert(path);
                }
            }
        }
        if !changed.is_empty() {
            let names = self.listed(changed);
            self.notes.push(format!(
                "This branch changes the gate's configuration or rules ({names}). The check used those of the base."
            ));
        }
        if !added.is_empty() {
            let names = self.listed(added);
            self.notes.push(format!(
                "This branch adds rules ({names}). The check used them as the branch has them."
            ));
        }
    }

    /// Names each change in or for a plan that no job takes in, with the reason.
    pub fn note_unchecked(&mut self, comparison: &Comparison<'_>) {
        let accounted = self.accounted_for();
        let mut other_plans = BTreeSet::new();
        let mut strays = BTreeSet::new();
        for path in comparison.known_paths() {
            if is_for_a_plan(path)
                && !accounted.covers(path)
                && !comparison.is_submodule(path)
                && comparison.differs(path)
            {
                match holding(self.search.tree, path).or_else(|| holding(&comparison.base, path)) {
                    Some(plan) => _ = other_plans.insert(plan.folder),
                    None => _ = strays.insert(path),
                }
            }
        }
        let excluded = self.excluded.iter().map(|plan| &plan.folder);
        let changed = comparison.changed_paths.iter();
        let submodules = changed.filter(|path| comparison.is_submodule(path));
        let groups = [
            (self.listed(excluded), "the configuration excludes them"),
            (self.listed(other_plans), "the search did not take them in"),
            (self.listed(strays), "they belong to no plan"),
            (
                self.listed(submodules),
                "they are submodules, which have their own history",
            ),
        ];
        for (paths, reason) in groups {
            if !paths.is_empty() {
                self.notes.push(format!(
                    "These changed and were not checked, since {reason}: {paths}."
                ));
            }
        }
    }

    fn accounted_for(&self) -> Accounted<'_> {
        let mut plans: HashMap<&Path, Vec<&Location>> = HashMap::new();
        let mut paths = HashSet::new();
        let mut checked: Vec<&Location> = self.excluded.iter().collect();
        for job in &self.jobs {
            checked.extend(job.change.before());
            checked.extend(job.change.now());
        }
        for plan in &checked {
            paths.extend(plan.format.project_files(&plan.root));
        }
        for problem in &self.problems {
            paths.extend(problem.span.as_ref().map(|span| span.source.path.clone()));
        }
        let compared = self.search.named.iter().chain(&self.search.plans);
        for plan in checked.into_iter().chain(compared) {
            plans.entry(&plan.folder).or_default().push(plan);
        }
        Accounted { plans, paths }
    }

    pub fn added_waivers(&self, comparison: &Comparison<'_>) -> Vec<AddedWaiver> {
        let mut files = comparison.changed_files_named(config::FILE_NAME);
        for policy in &self.policies.loaded {
            files.extend(policy.file.as_deref());
        }
        files.retain(|file| file.starts_with(&comparison.top));
        let mut added = Vec::new();
        for file in files {
            let before = self.waivers_in(&comparison.base, file);
            let now = self.waivers_in(self.search.tree, file);
            added.extend(now.into_iter().filter(|waiver| !before.contains(waiver)));
        }
        added
    }

    /// None for a file that is missing or broken.
    fn waivers_in(&self, tree: &dyn Tree, file: &Path) -> Vec<AddedWaiver> {
        let config = StoredFile::read(tree, file, &self.request.directory)
            .and_then(|stored| stored.parse::<Config>());
        let waivers = config.map(|config| config.waivers).unwrap_or_default();
        let describe = |waiver: config::Waiver| AddedWaiver {
            rule: waiver.rules.get_ref().to_string(),
            plan: waiver.plans.to_string(),
            tasks: waiver.tasks.map(|tasks| tasks.0).unwrap_or_default(),
            reason: waiver.reason.0,
            authority: waiver.authority.0,
            expires: waiver.expires.map(|expiry| expiry.written),
        };
        waivers.into_iter().map(describe).collect()
    }
}

/// What has been compared with the base, or is in the report already.
struct Accounted<'a> {
    /// By their folders.
    plans: HashMap<&'a Path, Vec<&'a Location>>,
    paths: HashSet<PathBuf>,
}

impl Accounted<'_> {
    fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| {
            let mut plans = self.plans.get(folder).into_iter().flatten();
            self.paths.contains(folder) || plans.any(|plan| plan.owns(path))
        })
    }
}

fn is_for_a_plan(path: &Path) -> bool {
    let mut defining_files = FORMATS.iter().filter_map(|format| format.defining_file());
    path.ancestors().any(is_home) || defining_files.any(|name| paths::is_named(path, name))
}

fn is_home(folder: &Path) -> bool {
    FORMATS
        .iter()
        .any(|format| paths::is_named(folder, format.home()))
}

//! What became of each plan.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{Change, Comparison, renames};
use crate::formats::{Environment, FORMATS, Format, Location, Search};
use crate::source::{Tree, paths};

#[derive(Default)]
pub struct Changes {
    pub changed: Vec<Change>,
    /// The plans that git ignores, and so cannot compare.
    pub ignored: Vec<Location>,
    /// The plans of which it cannot be told what the branch did, each with the cause.
    pub unseen: Vec<(Location, String)>,
    /// The plans that were moved to where a search does not find them.
    pub out_of_reach: BTreeSet<Location>,
    /// The plans of the base.
    pub at_base: BTreeSet<Location>,
    pub names_at_base: HashMap<String, Vec<Location>>,
}

impl Comparison<'_> {
    /// What became of the plans that a search found, and of those that it would have found at the base. A plan that
    /// `is_excluded` takes the history of a deleted one only if no other plan does.
    pub fn changes(
        &self,
        search: &Search<'_>,
        mut is_excluded: impl FnMut(&Location) -> bool,
    ) -> Changes {
        let found = search.named.iter().chain(&search.plans);
        let plans: BTreeSet<Location> = found.map(|plan| self.as_git_sees(plan)).collect();
        let mut changes = Changes {
            at_base: self.plans_at_base(),
            ..Changes::default()
        };
        for plan in &changes.at_base {
            let namesakes = changes.names_at_base.entry(plan.name()).or_default();
            namesakes.push(plan.clone());
        }
        let mut added = Vec::new();
        let mut changed = Vec::new();
        let mut unchanged = Vec::new();
        for plan in plans.iter().cloned() {
            if let Some(submodule) = self.submodule_of(&plan.folder) {
                if self.differs(submodule) {
                    let cause = self.in_a_submodule(submodule);
                    changes.unseen.push((plan, cause));
                }
            } else if self.files_now(&plan).is_empty() {
                if has_main_file(self.now, &plan)
                    && (search.named.contains(&plan) || self.is_in_a_tracked_project(&plan))
                {
                    changes.ignored.push(plan);
                }
            } else if !changes.at_base.contains(&plan) {
                added.push(plan);
            } else if self.plan_differs(&plan) {
                changed.push(Change::in_place(plan));
            } else {
                unchanged.push(plan);
            }
        }

        let mut gone = self.gone_plans(search, &mut changes);
        let (excluded, included): (Vec<Location>, Vec<Location>) =
            added.into_iter().partition(&mut is_excluded);
        for added in [included, excluded] {
            changed.extend(renames::pair(&self.base, self.now, added, &mut gone));
        }
        gone.retain(|plan| self.would_have_found(search, plan));
        let passed_over = self.new_folders(&gone, &plans);
        for change in renames::pair(&self.base, self.now, passed_over, &mut gone) {
            if let Change::Changed { now, .. } = &change {
                changes.out_of_reach.insert(now.clone());
                changed.push(change);
            }
        }
        changed.extend(gone.into_iter().map(Change::Removed));
        self.add_carriers(unchanged, &mut changed);
        changed.sort_by(|one, other| one.location().cmp(other.location()));
        Changes { changed, ..changes }
    }

    /// The plans of the base that are known not to be there any more.
    fn gone_plans(&self, search: &Search<'_>, changes: &mut Changes) -> BTreeSet<Location> {
        let mut gone = BTreeSet::new();
        for plan in &changes.at_base {
            let is_accounted_for = changes.ignored.contains(plan)
                || changes.unseen.iter().any(|(other, _)| other == plan);
            if is_accounted_for || !self.is_gone(plan) {
                continue;
            }
            match self.why_unseen(plan) {
                Some(cause) if self.would_have_found(search, plan) => {
                    changes.unseen.push((plan.clone(), cause))
                }
                Some(_) => {}
                None => _ = gone.insert(plan.clone()),
            }
        }
        gone
    }

    /// The search would have found a plan of the base, if it were still there.
    fn would_have_found(&self, search: &Search<'_>, plan: &Location) -> bool {
        let holds_it = |folder: &PathBuf| plan.folder.starts_with(self.as_the_base_spells(folder));
        !search.narrowed.contains(&plan.format) && search.searched.iter().any(holds_it)
    }

    fn why_unseen(&self, plan: &Location) -> Option<String> {
        if let Some(submodule) = self.submodule_of(&plan.folder) {
            return Some(self.in_a_submodule(submodule));
        }
        if self.now.is_file(&plan.folder) {
            return Some("a file has taken the place of its folder".to_owned());
        }
        self.why_unlisted(&plan.folder)
    }

    fn in_a_submodule(&self, submodule: &Path) -> String {
        format!(
            "it lies in the submodule {}, which the branch changes",
            paths::relative(submodule, &self.top)
        )
    }

    /// The new folders that a search passed over, and that may be a plan which is gone.
    fn new_folders(&self, gone: &BTreeSet<Location>, found: &BTreeSet<Location>) -> Vec<Location> {
        let mut folders = BTreeSet::new();
        for format in FORMATS {
            if !gone.iter().any(|plan| plan.is_of(format)) {
                continue;
            }
            for file in &self.changed_paths {
                if is_main_file(format, file) && !self.base.exists(file) && self.now.exists(file) {
                    folders.extend(file.parent().map(|folder| format.locate(folder)));
                }
            }
        }
        folders.difference(found).cloned().collect()
    }

    /// A file that is judged with a project's first plan needs that plan checked, unless another is.
    fn add_carriers(&self, unchanged: Vec<Location>, changed: &mut Vec<Change>) {
        for plan in unchanged {
            let is_of_its_project =
                |other: &Location| other.root == plan.root && other.format == plan.format;
            let files = plan.format.project_files(&plan.root);
            if !changed
                .iter()
                .filter_map(Change::now)
                .any(is_of_its_project)
                && files.iter().any(|file| self.differs(file))
            {
                changed.push(Change::in_place(plan));
            }
        }
    }

    /// A plan in an ignored worktree or virtual environment is not the repository's.
    fn is_in_a_tracked_project(&self, plan: &Location) -> bool {
        plan.root == self.top || self.visible_under(&plan.root).next().is_some()
    }

    fn plans_at_base(&self) -> BTreeSet<Location> {
        let environment = Environment::default();
        let mut search = Search::new(&self.base, &environment);
        search.add_under(&self.top);
        search.plans
    }

    fn is_gone(&self, plan: &Location) -> bool {
        let is_missing = |name| !self.now.exists(&plan.folder.join(name));
        self.files_now(plan).is_empty()
            || self.now.is_file(&plan.folder)
            || plan.format.defining_file().is_some_and(is_missing)
    }

    /// The files of a plan that are in the working tree and not ignored.
    fn files_now(&self, plan: &Location) -> Vec<PathBuf> {
        if !plan.is_in_root() {
            return self
                .visible_under(&plan.folder)
                .map(Path::to_owned)
                .collect();
        }
        let mut files = plan.entries(self.now);
        files.retain(|file| self.visible_under(file).next().is_some());
        files
    }

    /// Git knows a plan under a linked folder only by its real path, and on macOS with its accents composed.
    fn as_git_sees(&self, plan: &Location) -> Location {
        if self.visible_under(&plan.folder).next().is_some() {
            return plan.clone();
        }
        if let Some(composed) = self.with_composed_accents(&plan.folder) {
            return plan.format.locate(&composed);
        }
        if plan.format.can_be_linked()
            && let Some(real) = self.real_path(&plan.folder)
            && real != plan.folder
        {
            return plan.format.locate(&real);
        }
        plan.clone()
    }

    fn plan_differs(&self, plan: &Location) -> bool {
        let mut paths = plan.format.shared_files(self.now, plan);
        if plan.is_in_root() {
            paths.extend(plan.entries(&self.base));
            paths.extend(self.files_now(plan));
        } else {
            paths.push(plan.folder.clone());
            // A plan that is a link changes with the folder that it leads to.
            paths.extend(self.base.resolve(&plan.folder));
        }
        paths.dedup();
        paths.iter().any(|path| self.differs(path))
    }
}

pub fn has_main_file(tree: &dyn Tree, plan: &Location) -> bool {
    let mut names = plan.format.main_files().iter();
    names.any(|name| tree.exists(&plan.folder.join(name)))
}

pub(super) fn is_main_file(format: &dyn Format, file: &Path) -> bool {
    let mut names = format.main_files().iter();
    names.any(|name| paths::is_named(file, name))
}

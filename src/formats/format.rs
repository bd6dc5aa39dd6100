//! All that the rest of plancheck asks of a plan format.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folder::Folder;
use super::history::{Changes, Side};
use super::stop::{Decision, Stop};
use super::{Context, Environment, Location, Search, select};
use crate::facts::{Dialect, Facts};
use crate::finding::AddedAmendment;
use crate::source::{Kind, Tree};

/// A new format needs only the methods that have no body here.
pub trait Format: Sync {
    fn name(&self) -> &'static str;

    /// What rules can know of its plans.
    fn dialects(&self) -> Vec<&'static Dialect>;

    /// The name of the folder in a project's root under which its plans are kept.
    fn home(&self) -> &'static str;

    /// A folder with none of these files is only what git leaves behind of a deleted plan.
    fn main_files(&self) -> &'static [&'static str];

    /// The plan in a folder that is known to be one.
    fn locate(&self, folder: &Path) -> Location;

    /// The plan that a file or folder shows to be there, when a search comes upon it.
    fn recognize(&self, tree: &dyn Tree, entry: &Path, kind: Kind) -> Option<Location>;

    /// The plan that a path from the command line is, or lies in.
    fn holding(&self, tree: &dyn Tree, path: &Path) -> Option<Location>;

    /// Adds the plans in one project's home, and gives the folder that it looked in.
    fn add_plans_of(&self, search: &mut Search<'_>, root: &Path) -> PathBuf;

    /// Fills in the facts, and gives the folder with its account of what went wrong.
    fn read<'t>(&self, context: &Context<'t>, location: &Location, facts: &mut Facts)
    -> Folder<'t>;

    /// The file without which a folder is none of its plans, if there is such a file.
    fn defining_file(&self) -> Option<&'static str> {
        None
    }

    /// Whether a file belongs to a plan.
    fn owns(&self, plan: &Location, file: &Path) -> bool {
        file.starts_with(&plan.folder)
    }

    /// The files outside a plan that its verdict depends on.
    fn shared_files(&self, _tree: &dyn Tree, _plan: &Location) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files of a project that are judged once, with its first plan.
    fn project_files(&self, _root: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A search does not enter links, but one that stands where plans belong must not hide them.
    fn follow_link(&self, _search: &mut Search<'_>, _link: &Path) {}

    /// A plan that is reached through a link is the same plan at its real path.
    fn can_be_linked(&self) -> bool {
        false
    }

    /// The variable that puts its home somewhere else, with that place, if the variable is set.
    fn moved_home(&self, _environment: &Environment) -> Option<(&'static str, PathBuf)> {
        None
    }

    /// Those of its environment variables that hold a path.
    fn path_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Lets its environment variables change what a search of a project has found.
    fn apply_environment(&self, _search: &mut Search<'_>, _root: &Path) {}

    /// Those of its plans that a selector names in some other way than by their folder's name.
    fn select<'a>(
        &self,
        tree: &dyn Tree,
        selector: &str,
        plans: &[&'a Location],
    ) -> Vec<&'a Location> {
        if selector == select::LATEST {
            select::newest(tree, plans)
        } else {
            Vec::new()
        }
    }

    /// The plan of a project that the format's own tools would act on.
    fn active_plan(
        &self,
        _tree: &dyn Tree,
        _root: &Path,
        _environment: &Environment,
    ) -> Option<Location> {
        None
    }

    /// When a plan says that it was created, which a rename keeps.
    fn created_at(&self, _tree: &dyn Tree, _plan: &Location) -> Option<String> {
        None
    }

    /// Matches its own records at the base with what they have become.
    fn compare(&self, _before: &Side<'_>, _after: &Side<'_>, _changes: &mut Changes) {}

    /// A file of a plan, by its path from the folder, that no built-in rule compares with its past.
    fn is_aside(&self, _name: &Path) -> bool {
        false
    }

    /// The amendments that the base did not have.
    fn added_amendments(&self, _facts: &Facts) -> Vec<AddedAmendment> {
        Vec::new()
    }

    /// A fault of form sends an agent back, as a doubt about done work does.
    fn blocks_on_form(&self) -> bool {
        true
    }

    /// Its user has turned its hooks off.
    fn is_switched_off(&self, _environment: &Environment) -> bool {
        false
    }

    /// The plan that its own Stop gate is about, if it has one.
    fn gated_plan(&self, _stop: &Stop<'_>, _decision: &mut Decision) -> Option<Location> {
        None
    }

    /// Whether that gate lets the agent stop.
    fn decide_gate(
        &self,
        _stop: &Stop<'_>,
        _plan: &Location,
        _facts: &dyn Fn() -> Result<Facts>,
    ) -> Result<Decision> {
        Ok(Decision::default())
    }

    /// Its plans have a state file that `--candidate` can stand in for.
    fn takes_candidate(&self) -> bool {
        false
    }

    /// A guess, so that rules can be compiled while the plan is read. A wrong one costs only time.
    fn likely_dialect(&self, _tree: &dyn Tree, _plan: &Location) -> Option<&'static Dialect> {
        self.dialects().first().copied()
    }
}

impl PartialEq for dyn Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for dyn Format {}

impl Ord for dyn Format {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for dyn Format {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for dyn Format {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

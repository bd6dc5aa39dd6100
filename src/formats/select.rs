//! `--plan`: a path, a folder's name, `latest`, or a short name that a format knows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::search::is_project;
use super::{Environment, FORMATS, Location, Search, holding};
use crate::source::{Tree, git, paths};
use crate::text::{did_you_mean, listed};

pub const LATEST: &str = "latest";
const PLANS_NAMED: usize = 5;

/// Where a selector is looked up.
pub struct Selector<'a> {
    pub tree: &'a dyn Tree,
    pub environment: &'a Environment,
    /// Where relative paths start from.
    pub directory: &'a Path,
    /// Names are looked for near these, or else under them.
    pub targets: &'a [PathBuf],
}

impl Selector<'_> {
    /// The one plan that a selector names. A failure is the reason.
    pub fn resolve(&self, selector: &str) -> Result<Location, String> {
        if selector.contains(['/', std::path::MAIN_SEPARATOR]) || matches!(selector, "." | "..") {
            let path = paths::tidy(&self.directory.join(selector));
            return by_path(self.tree, &path)
                .ok_or_else(|| format!("there is no plan at {selector}"));
        }
        let plans = self.candidates(selector);
        match matching(self.tree, selector, &plans)[..] {
            [plan] => Ok(plan.clone()),
            [] => Err(format!(
                "no plan is named `{selector}`{}",
                hint(selector, &plans)
            )),
            ref several => {
                let folders = several
                    .iter()
                    .map(|plan| paths::relative(&plan.folder, self.directory));
                Err(format!(
                    "`{selector}` names several plans: {}",
                    listed(folders, PLANS_NAMED)
                ))
            }
        }
    }

    /// Looking where plans belong usually spares a search of the whole project.
    fn candidates(&self, selector: &str) -> BTreeSet<Location> {
        let mut search = Search::new(self.tree, self.environment);
        for target in self.targets {
            search.plans.extend(self.plans_near(target, selector));
        }
        let is_moved = FORMATS
            .iter()
            .any(|format| format.moved_home(self.environment).is_some());
        if !is_moved && matching(self.tree, selector, &search.plans).is_empty() {
            for target in self.targets {
                search.add_at(target);
            }
            search.plans.retain(|plan| self.is_in_place(plan));
        }
        search.plans
    }

    /// A copy in a folder such as `backup/plans` does not answer to the plan's name, unless that folder is searched.
    fn is_in_place(&self, plan: &Location) -> bool {
        let is_target =
            |folder: &Path| self.targets.iter().any(|target| target.starts_with(folder));
        let is_at_home = plan.is_in_root() || plan.folder.parent() != Some(&plan.root);
        is_at_home
            || plan
                .root
                .parent()
                .is_some_and(|above| is_target(above) && !is_project(self.tree, above))
    }

    /// The plans of the nearest project at or above a folder, or only those with just this name if it has any.
    fn plans_near(&self, target: &Path, name: &str) -> BTreeSet<Location> {
        let mut search = Search::new(self.tree, self.environment);
        for root in git::folders_up_to_top(target) {
            search.only_named = Some(name);
            search.add_plans_of(root);
            if search.plans.iter().any(|plan| plan.name() == name) {
                break;
            }
            search.only_named = None;
            search.add_plans_of(root);
            if !search.plans.is_empty() {
                break;
            }
        }
        search.plans
    }
}

/// A folder that is named outright is read as a plan, even if it lacks what would show it to be one.
fn by_path(tree: &dyn Tree, path: &Path) -> Option<Location> {
    if !tree.exists(path) {
        return None;
    }
    if let Some(plan) = holding(tree, path) {
        return Some(plan);
    }
    if !tree.is_folder(path) {
        return None;
    }
    for format in FORMATS {
        let Some(file) = format.defining_file() else {
            continue;
        };
        let is_at_home = path
            .parent()
            .is_some_and(|parent| paths::is_named(parent, format.home()));
        if is_at_home || tree.exists(&path.join(file)) {
            return Some(format.locate(path));
        }
    }
    Some(FORMATS[0].locate(path))
}

fn matching<'a>(
    tree: &dyn Tree,
    selector: &str,
    plans: &'a BTreeSet<Location>,
) -> Vec<&'a Location> {
    let exact: Vec<&Location> = plans
        .iter()
        .filter(|plan| plan.name() == selector)
        .collect();
    if !exact.is_empty() {
        return exact;
    }
    for format in FORMATS {
        let own: Vec<&Location> = plans.iter().filter(|plan| plan.is_of(format)).collect();
        let selected = format.select(tree, selector, &own);
        if !selected.is_empty() {
            return selected;
        }
    }
    Vec::new()
}

/// The plan whose folder changed last.
pub(super) fn newest<'a>(tree: &dyn Tree, plans: &[&'a Location]) -> Vec<&'a Location> {
    let newest = plans
        .iter()
        .copied()
        .max_by_key(|plan| tree.modified(&plan.folder));
    newest.into_iter().collect()
}

fn hint(selector: &str, plans: &BTreeSet<Location>) -> String {
    let names: Vec<String> = plans.iter().map(Location::name).collect();
    let hint = did_you_mean(selector, names.iter().map(String::as_str));
    if hint.is_empty() && !names.is_empty() {
        format!("; the plans are {}", listed(&names, PLANS_NAMED))
    } else {
        hint
    }
}

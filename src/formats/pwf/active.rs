//! Which planning-with-files plan is the active one.

use std::path::{Path, PathBuf};

use super::project::{is_valid_id, named_plans, pointer_id};
use super::{PLAN_FILE, PLANNING, locate};
use crate::formats::{Environment, Location};
use crate::source::{Tree, paths};
use crate::text::did_you_mean;

pub(super) const PLAN_VARIABLE: &str = "PLAN_ID";
pub(super) const ROOT_VARIABLE: &str = "PWF_PLAN_ROOT";

pub enum Resolution {
    Plan(Location),
    NoPlan,
    /// Several plans, and no `PLAN_ID` to choose among them.
    Ambiguous,
    /// A selector was given and selects nothing. There is no fallback.
    Unresolved(String),
}

/// `PWF_PLAN_ROOT`, else the given folder.
pub(super) fn root(
    tree: &dyn Tree,
    directory: &Path,
    environment: &Environment,
) -> Result<PathBuf, String> {
    let Some(root) = environment.get(ROOT_VARIABLE).map(Path::new) else {
        return Ok(directory.to_owned());
    };
    let is_network_path = root.as_os_str().as_encoded_bytes().starts_with(b"//");
    if !root.is_absolute() || is_network_path || !tree.is_folder(root) {
        return Err(format!(
            "{ROOT_VARIABLE} is `{}`, which is not the absolute path of a folder",
            root.display()
        ));
    }
    Ok(paths::tidy(root))
}

pub fn resolve(tree: &dyn Tree, directory: &Path, environment: &Environment) -> Resolution {
    let root = match root(tree, directory, environment) {
        Ok(root) => root,
        Err(reason) => return Resolution::Unresolved(reason),
    };
    let ids: Vec<String> = named_plans(tree, &root).collect();
    if let Some(id) = environment.get(PLAN_VARIABLE) {
        let id = id.display().to_string();
        if let Some(plan) = named_plan(tree, &root, &id) {
            return Resolution::Plan(plan);
        }
        let hint = did_you_mean(&id, ids.iter().map(String::as_str));
        return Resolution::Unresolved(format!(
            "{PLAN_VARIABLE} is `{id}`, which names no folder of {PLANNING}{hint}"
        ));
    }
    let has_root_plan = tree.exists(&root.join(PLAN_FILE));
    let root_plan_competes = has_root_plan && tree.is_folder(&root.join(PLANNING).join("sessions"));
    if ids.len() + usize::from(root_plan_competes) > 1 {
        return Resolution::Ambiguous;
    }
    let pointed_at = pointer_id(tree, &root);
    let mut candidates = pointed_at.iter().chain(&ids);
    if let Some(plan) = candidates.find_map(|id| named_plan(tree, &root, id)) {
        Resolution::Plan(plan)
    } else if environment.get(ROOT_VARIABLE).is_some() {
        Resolution::Unresolved(format!("{ROOT_VARIABLE} has no plan in {PLANNING}"))
    } else if has_root_plan {
        Resolution::Plan(locate(&root))
    } else {
        Resolution::NoPlan
    }
}

fn named_plan(tree: &dyn Tree, root: &Path, id: &str) -> Option<Location> {
    let folder = root.join(PLANNING).join(id);
    (is_valid_id(id) && tree.is_folder(&folder)).then(|| locate(&folder))
}

//! Which planning-with-files plan is the active one.

use std::path::{Path, PathBuf};

use super::{Environment, Location, PLANNING};
use crate::read::pwf::{PLAN_FILE, is_valid_id, named_plans, pointer_id};
use crate::text::did_you_mean;
use crate::tree::Disk;

pub enum Resolution {
    Plan(Location),
    NoPlan,
    /// Several plans, and no `PLAN_ID` to choose among them.
    Ambiguous,
    /// A selector was given and selects nothing. There is no fallback.
    Unresolved(String),
}

/// `PWF_PLAN_ROOT`, else the given folder.
pub fn root(directory: &Path, environment: &Environment) -> Result<PathBuf, String> {
    match &environment.pwf_root {
        None => Ok(directory.to_owned()),
        Some(root)
            if root.is_absolute() && !root.to_string_lossy().starts_with("//") && root.is_dir() =>
        {
            Ok(crate::paths::tidy(root))
        }
        Some(root) => Err(format!(
            "PWF_PLAN_ROOT is `{}`, which is not the absolute path of a folder",
            root.display()
        )),
    }
}

pub fn resolve(directory: &Path, environment: &Environment) -> Resolution {
    let root = match root(directory, environment) {
        Ok(root) => root,
        Err(reason) => return Resolution::Unresolved(reason),
    };
    let planning = root.join(PLANNING);
    let named = |id: &str| {
        Some(planning.join(id))
            .filter(|folder| is_valid_id(id) && folder.is_dir())
            .map(|folder| Location::pwf(&folder))
    };
    let ids: Vec<String> = named_plans(&Disk, &root).collect();
    if let Some(id) = &environment.plan_id {
        let reason = || {
            format!(
                "PLAN_ID is `{id}`, which names no folder of {PLANNING}{}",
                did_you_mean(id, ids.iter().map(String::as_str))
            )
        };
        return named(id).map_or_else(|| Resolution::Unresolved(reason()), Resolution::Plan);
    }
    let has_root_plan = root.join(PLAN_FILE).exists();
    if ids.len() + usize::from(has_root_plan && planning.join("sessions").is_dir()) > 1 {
        return Resolution::Ambiguous;
    }
    let chosen = pointer_id(&Disk, &root)
        .and_then(|id| named(&id))
        .or_else(|| named(ids.first()?));
    match chosen
        .or_else(|| (has_root_plan && environment.pwf_root.is_none()).then(|| Location::pwf(&root)))
    {
        Some(plan) => Resolution::Plan(plan),
        None if environment.pwf_root.is_some() => {
            Resolution::Unresolved(format!("PWF_PLAN_ROOT has no plan in {PLANNING}"))
        }
        None => Resolution::NoPlan,
    }
}

//! Where planning-with-files keeps its plans: in a project's root, or each in a folder of `.planning`.

use std::path::{Path, PathBuf};

use super::active::{self, PLAN_VARIABLE, ROOT_VARIABLE, Resolution};
use super::{PLAN_FILE, PLANNING, PlanningWithFiles, locate};
use crate::formats::{Location, Search};
use crate::source::Tree;
use crate::source::paths::is_named;

pub fn recognize(tree: &dyn Tree, entry: &Path) -> Option<Location> {
    let name = entry
        .file_name()
        .filter(|name| name.eq_ignore_ascii_case(PLAN_FILE))?;
    let plan = locate(entry.parent()?);
    let is_plan = match plan.is_in_root() {
        true if is_template(tree, &plan.folder) => false,
        // A document may well be called `TASK_PLAN.md`, so the name alone is not enough.
        true if name == "TASK_PLAN.md" => has_file_in_any_case(tree, &plan.folder, "findings.md"),
        _ => true,
    };
    is_plan.then_some(plan)
}

/// An installed skill keeps blank plans in `templates/`, and in its subfolders for each language.
fn is_template(tree: &dyn Tree, folder: &Path) -> bool {
    let is_templates = |folder: &&Path| is_named(folder, "templates");
    let Some(templates) = folder.ancestors().take(2).find(is_templates) else {
        return false;
    };
    let is_in_skills = templates.ancestors().any(|above| is_named(above, "skills"));
    is_in_skills || tree.exists(&templates.with_file_name("SKILL.md"))
}

fn has_file_in_any_case(tree: &dyn Tree, folder: &Path, wanted: &str) -> bool {
    let names = tree.list(folder).unwrap_or_default();
    names
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case(wanted))
}

pub fn holding(tree: &dyn Tree, path: &Path) -> Option<Location> {
    let folder = if tree.is_folder(path) {
        path
    } else {
        path.parent()?
    };
    if !tree.exists(&folder.join(PLAN_FILE)) {
        return None;
    }
    Some(locate(folder)).filter(|plan| plan.owns(path))
}

fn add_if_plan(search: &mut Search<'_>, folder: &Path) {
    if search.tree.exists(&folder.join(PLAN_FILE))
        || has_file_in_any_case(search.tree, folder, PLAN_FILE)
    {
        search.plans.insert(locate(folder));
    }
}

fn add_named_plans(search: &mut Search<'_>, planning: &Path) {
    for child in search.children(planning) {
        add_if_plan(search, &child);
    }
}

pub fn add_plans_of(search: &mut Search<'_>, root: &Path) -> PathBuf {
    let moved = search.environment.get(ROOT_VARIABLE).map(Path::new);
    let planning = moved
        .filter(|moved| moved.is_absolute())
        .unwrap_or(root)
        .join(PLANNING);
    add_named_plans(search, &planning);
    planning
}

pub fn follow_link(search: &mut Search<'_>, link: &Path) {
    if is_named(link, PLANNING) {
        search.check_link(link);
        add_named_plans(search, link);
    } else if is_named(link.parent().unwrap_or(link), PLANNING) {
        add_if_plan(search, link);
    }
}

/// `PLAN_ID` and `PWF_PLAN_ROOT` choose among this format's plans, and leave the others be.
pub fn apply_environment(search: &mut Search<'_>) {
    let plan_id = search.environment.get(PLAN_VARIABLE);
    let plan_id = plan_id.filter(|_| !search.is_overview);
    if plan_id.is_none() && search.environment.get(ROOT_VARIABLE).is_none() {
        return;
    }
    let Some(folder) = search.searched.first().cloned() else {
        return;
    };
    search.plans.retain(|plan| !plan.is_of(&PlanningWithFiles));
    search.narrowed.push(&PlanningWithFiles);
    let root = match active::root(search.tree, &folder, search.environment) {
        Ok(root) => root,
        Err(reason) => return search.unresolved.push((ROOT_VARIABLE.to_owned(), reason)),
    };
    let Some(plan_id) = plan_id else {
        let mut under_root = Search::new(search.tree, search.environment);
        under_root.add_under(&root);
        under_root
            .plans
            .retain(|plan| plan.is_of(&PlanningWithFiles));
        search.plans.append(&mut under_root.plans);
        return;
    };
    match active::resolve(search.tree, &folder, search.environment) {
        Resolution::Plan(plan) => {
            search.named.insert(plan);
        }
        Resolution::Unresolved(reason) => search
            .unresolved
            .push((plan_id.display().to_string(), reason)),
        Resolution::NoPlan | Resolution::Ambiguous => {}
    }
}

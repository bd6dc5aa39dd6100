//! What surrounds a plan: the other plans of its project, and the pointer to the active one.

use std::path::{Path, PathBuf};

use super::facts::{ActivePointer, Pwf};
use super::{PLAN_FILE, PLANNING};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::{Kind, Listing, Tree, paths};

const POINTER: &str = ".planning/.active_plan";

pub fn is_valid_id(id: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "._-".contains(character);
    !id.is_empty() && !id.starts_with(['.', '-']) && id.chars().all(is_allowed)
}

/// The folders of `.planning` that upstream counts as plans, in order of name.
pub fn named_plans<'a>(tree: &'a dyn Tree, root: &Path) -> impl Iterator<Item = String> + use<'a> {
    let planning = root.join(PLANNING);
    plans_in(tree, tree.sorted(&planning), planning)
}

fn plans_in(tree: &dyn Tree, listing: Listing, planning: PathBuf) -> impl Iterator<Item = String> {
    (0..listing.len()).filter_map(move |index| {
        let (name, kind) = &listing[index];
        let id = name.to_str().filter(|id| is_valid_id(id))?;
        let is_plan = *kind == Kind::Folder && tree.exists(&planning.join(id).join(PLAN_FILE));
        is_plan.then(|| id.to_owned())
    })
}

/// The id in `.planning/.active_plan`.
pub fn pointer_id(tree: &dyn Tree, root: &Path) -> Option<String> {
    pointer(&mut Folder::unlisted(tree, root), root)
        .into_known()
        .map(|pointer| pointer.id)
}

pub(super) fn stays_inside(tree: &dyn Tree, location: &Location) -> bool {
    match (tree.resolve(&location.folder), tree.resolve(&location.root)) {
        (Ok(folder), Ok(root)) => folder.starts_with(root),
        _ => true,
    }
}

pub(super) fn read(
    context: &Context<'_>,
    folder: &mut Folder<'_>,
    location: &Location,
    pwf: &mut Pwf,
) {
    let tree = folder.tree;
    let root = &location.root;
    if location.is_in_root() {
        pwf.shadowed_by = named_plans(tree, root).collect();
    }
    if is_first_plan(context, location) {
        pwf.pointer = pointer(folder, root);
        pwf.nested_projects = nested_projects(tree, root);
    }
}

/// The project's first named plan, or its root plan if it has no other.
fn is_first_plan(context: &Context<'_>, location: &Location) -> bool {
    let planning = location.root.join(PLANNING);
    match plans_in(context.tree, context.shared_listing(&planning), planning).next() {
        Some(first) => !location.is_in_root() && first == location.name(),
        None => location.is_in_root(),
    }
}

fn nested_projects(tree: &dyn Tree, root: &Path) -> Vec<String> {
    let mut projects = Vec::new();
    for (name, kind) in tree.list(root).unwrap_or_default() {
        let child = root.join(name);
        let name = paths::file_name(&child);
        let is_visible_folder = kind == Kind::Folder && !name.starts_with('.');
        if is_visible_folder && named_plans(tree, &child).next().is_some() {
            projects.push(name);
        }
    }
    projects.sort();
    projects
}

fn pointer(folder: &mut Folder<'_>, root: &Path) -> Fact<ActivePointer> {
    let tree = folder.tree;
    let source = folder.load_path(&root.join(POINTER), root, POINTER, "pointer");
    source.map(|source| {
        let id: String = source.text().split_whitespace().collect();
        let target = root.join(PLANNING).join(&id);
        let has_folder = is_valid_id(&id) && tree.kind(&target) == Some(Kind::Folder);
        ActivePointer {
            span: Some(source.whole()),
            has_plan: has_folder && tree.kind(&target.join(PLAN_FILE)).is_some(),
            has_folder,
            id,
        }
    })
}

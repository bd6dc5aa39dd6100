//! Where Deep Work Plans are kept, and the short names that they go by.

use std::path::{Path, PathBuf};

use super::DeepWorkPlan;
use crate::formats::search::is_project;
use crate::formats::{Environment, Location, Search, select};
use crate::limits;
use crate::source::paths::{self, is_named};
use crate::source::{Kind, Tree, decode, git};

pub const HOME: &str = ".dwp";
pub const HOME_VARIABLE: &str = "DWP_DIR";
/// The home of plans from before the standard had its name.
const OLD_HOME: &str = ".agent_commands";
const PLANS: &str = "plans";
const PREFIX: &str = "PLAN_";

/// Where a project's plans belong.
pub fn plans_folder(environment: &Environment, root: &Path) -> PathBuf {
    match environment.get(HOME_VARIABLE) {
        Some(home) => paths::tidy(Path::new(home)).join(PLANS),
        None => root.join(HOME).join(PLANS),
    }
}

pub fn locate(folder: &Path) -> Location {
    let is_home = |ancestor: &&Path| is_named(ancestor, HOME) || is_named(ancestor, OLD_HOME);
    let home = folder.ancestors().find(is_home).unwrap_or(folder);
    Location {
        folder: folder.to_owned(),
        root: home.parent().unwrap_or(home).to_owned(),
        format: &DeepWorkPlan,
    }
}

fn has_plan_name(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn is_placed_as_plan(path: &Path) -> bool {
    has_plan_name(path) && path.parent().is_some_and(|parent| is_named(parent, PLANS))
}

pub fn recognize(tree: &dyn Tree, entry: &Path, kind: Kind) -> Option<Location> {
    if !is_placed_as_plan(entry) {
        return None;
    }
    let is_folder = kind == Kind::Folder || (kind == Kind::Link && !tree.is_file(entry));
    is_folder.then(|| locate(entry))
}

pub fn holding(tree: &dyn Tree, path: &Path) -> Option<Location> {
    let enclosing = path
        .ancestors()
        .find(|ancestor| is_placed_as_plan(ancestor) && !tree.is_file(ancestor));
    if let Some(plan) = enclosing
        && (plan == path || !is_project(tree, path))
    {
        return Some(locate(plan));
    }
    let folder = if tree.is_folder(path) {
        path
    } else {
        path.parent()?
    };
    let is_plan = !is_project(tree, folder) && (has_plan_name(folder) || has_records(tree, folder));
    is_plan.then(|| locate(folder))
}

/// A plan that was copied out of its project is known by its files.
fn has_records(tree: &dyn Tree, folder: &Path) -> bool {
    let has = |name: &str| tree.exists(&folder.join(name));
    let is_classic = has("README.md") && has("PROGRESS.md") && has("PROMPTS.md");
    let is_ledger = has("manifest.json") && has("journal.ndjson");
    (is_classic || is_ledger || has_state(tree, folder)) && !has(PLANS)
}

/// Many programs keep a `state.json`, so its schema has to be this standard's.
fn has_state(tree: &dyn Tree, folder: &Path) -> bool {
    let state = tree.read(&folder.join("state.json"), limits::FILE_BYTES);
    state.is_ok_and(|state| {
        decode(&state.bytes)
            .text
            .contains("deepworkplan.com/schema/")
    })
}

fn plans_in(search: &mut Search<'_>, folder: &Path) -> Vec<Location> {
    let mut plans = Vec::new();
    for child in search.children(folder) {
        if has_plan_name(&child) && !search.tree.is_file(&child) {
            plans.push(locate(&child));
        }
    }
    plans
}

pub fn add_plans_of(search: &mut Search<'_>, root: &Path) -> PathBuf {
    let folder = plans_folder(search.environment, root);
    for mut plan in plans_in(search, &folder) {
        // A home that was moved does not say whose it is.
        if search.environment.get(HOME_VARIABLE).is_some() {
            plan.root = git::top_level(root).unwrap_or(root).to_owned();
        }
        search.plans.insert(plan);
    }
    folder
}

pub fn follow_link(search: &mut Search<'_>, link: &Path) {
    let folder = if is_named(link, HOME) {
        link.join(PLANS)
    } else if is_named(link, PLANS) {
        link.to_owned()
    } else {
        return;
    };
    search.check_link(link);
    let plans = plans_in(search, &folder);
    search.plans.extend(plans);
}

/// In a search of a whole project, `DWP_DIR` takes the place of its `.dwp`.
pub fn apply_environment(search: &mut Search<'_>, root: &Path) {
    if search.environment.get(HOME_VARIABLE).is_none()
        || !search.searched.iter().any(|folder| folder == root)
    {
        return;
    }
    let replaced = root.join(HOME);
    let moved = plans_folder(search.environment, root);
    search
        .plans
        .retain(|plan| !plan.folder.starts_with(&replaced) && plan.folder.parent() != Some(&moved));
    let folder = add_plans_of(search, root);
    search.searched.push(folder);
}

/// A plan goes by its name without `PLAN_`, its number and its slug. The latest has the highest number.
pub fn select<'a>(tree: &dyn Tree, selector: &str, plans: &[&'a Location]) -> Vec<&'a Location> {
    let short = selector.strip_prefix(PREFIX).unwrap_or(selector);
    let number_of = |plan: &Location| Some(numbered(&plan.name())?.0.to_owned());
    let wanted_number = if short == select::LATEST {
        let numbers = plans.iter().filter_map(|plan| number_of(plan));
        let Some(highest) = numbers.max_by_key(|number| (number.len(), number.clone())) else {
            return select::newest(tree, plans);
        };
        Some(highest)
    } else if is_number(short) {
        Some(short.trim_start_matches('0').to_owned())
    } else {
        None
    };
    let is_selected = |plan: &&Location| {
        if wanted_number.is_some() {
            return number_of(plan) == wanted_number;
        }
        let name = plan.name();
        name.strip_prefix(PREFIX) == Some(short)
            || numbered(&name).is_some_and(|(_, slug)| slug == short)
    };
    plans.iter().copied().filter(is_selected).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number, without leading zeros, and the slug of `PLAN_007_two_words`.
fn numbered(name: &str) -> Option<(&str, &str)> {
    let (number, slug) = name.strip_prefix(PREFIX)?.split_once('_')?;
    let words: Vec<&str> = slug.split('_').collect();
    let is_word = |word: &&str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if number.len() < 3
        || !is_number(number)
        || !(2..=5).contains(&words.len())
        || !words.iter().all(is_word)
    {
        return None;
    }
    Some((number.trim_start_matches('0'), slug))
}

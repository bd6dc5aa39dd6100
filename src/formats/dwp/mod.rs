//! Deep Work Plan: `classic` reads the generations up to v5, and `ledger` those from v6.

pub mod classic;
pub mod facts;
pub mod ledger;
mod peers;
mod pointer;
mod publication;
mod read;
mod review;
mod schemas;
mod short_names;

use std::path::{Path, PathBuf};

use read::{Newer, Pair, note_writer};
use short_names::PREFIX;

use super::folder::Folder;
use super::history::{Changes, Side};
use super::search::is_project;
use super::{Context, Environment, Format, Location, Search};
use crate::facts::{Dialect, Facts, NO_FORMAT};
use crate::finding::AddedAmendment;
use crate::limits;
use crate::source::paths::{self, is_named};
use crate::source::{Kind, Tree, decode, git};

const HOME: &str = ".dwp";
const HOME_VARIABLE: &str = "DWP_DIR";
/// The home of plans from before the standard had its name.
const OLD_HOME: &str = ".agent_commands";
const PLANS: &str = "plans";

pub struct DeepWorkPlan;

impl Format for DeepWorkPlan {
    fn name(&self) -> &'static str {
        "dwp"
    }

    fn dialects(&self) -> Vec<&'static Dialect> {
        vec![&classic::DIALECT, &ledger::DIALECT]
    }

    fn home(&self) -> &'static str {
        HOME
    }

    fn main_files(&self) -> &'static [&'static str] {
        &["README.md", "manifest.json"]
    }

    fn locate(&self, folder: &Path) -> Location {
        let is_home = |ancestor: &&Path| is_named(ancestor, HOME) || is_named(ancestor, OLD_HOME);
        let home = folder.ancestors().find(is_home).unwrap_or(folder);
        Location {
            folder: folder.to_owned(),
            root: home.parent().unwrap_or(home).to_owned(),
            format: &DeepWorkPlan,
        }
    }

    fn recognize(&self, tree: &dyn Tree, entry: &Path, kind: Kind) -> Option<Location> {
        if !is_placed_as_plan(entry) {
            return None;
        }
        let is_folder = kind == Kind::Folder || (kind == Kind::Link && !tree.is_file(entry));
        is_folder.then(|| self.locate(entry))
    }

    fn holding(&self, tree: &dyn Tree, path: &Path) -> Option<Location> {
        let enclosing = path
            .ancestors()
            .find(|ancestor| is_placed_as_plan(ancestor) && !tree.is_file(ancestor));
        if let Some(plan) = enclosing
            && (plan == path || !is_project(tree, path))
        {
            return Some(self.locate(plan));
        }
        let folder = if tree.is_folder(path) {
            path
        } else {
            path.parent()?
        };
        let is_plan =
            !is_project(tree, folder) && (has_plan_name(folder) || has_records(tree, folder));
        is_plan.then(|| self.locate(folder))
    }

    fn add_plans_of(&self, search: &mut Search<'_>, root: &Path) -> PathBuf {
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

    fn read<'t>(
        &self,
        context: &Context<'t>,
        location: &Location,
        facts: &mut Facts,
    ) -> Folder<'t> {
        let mut folder = read::read(context, location, facts);
        if facts.plan.format != NO_FORMAT {
            facts.add(peers::read(context, location, &mut folder));
        }
        folder
    }

    fn follow_link(&self, search: &mut Search<'_>, link: &Path) {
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

    fn can_be_linked(&self) -> bool {
        true
    }

    fn moved_home(&self, environment: &Environment) -> Option<(&'static str, PathBuf)> {
        let home = environment.get(HOME_VARIABLE)?;
        Some((HOME_VARIABLE, home.into()))
    }

    fn path_variables(&self) -> &'static [&'static str] {
        &[HOME_VARIABLE]
    }

    /// In a search of a whole project, `DWP_DIR` takes the place of its `.dwp`.
    fn apply_environment(&self, search: &mut Search<'_>, root: &Path) {
        if search.environment.get(HOME_VARIABLE).is_none()
            || !search.searched.iter().any(|folder| folder == root)
        {
            return;
        }
        let replaced = root.join(HOME);
        let moved = plans_folder(search.environment, root);
        search.plans.retain(|plan| {
            !plan.folder.starts_with(&replaced) && plan.folder.parent() != Some(&moved)
        });
        let folder = self.add_plans_of(search, root);
        search.searched.push(folder);
    }

    fn select<'a>(
        &self,
        tree: &dyn Tree,
        selector: &str,
        plans: &[&'a Location],
    ) -> Vec<&'a Location> {
        short_names::select(tree, selector, plans)
    }

    fn created_at(&self, tree: &dyn Tree, plan: &Location) -> Option<String> {
        ["manifest.json", "contract.json"]
            .into_iter()
            .find_map(|name| {
                let contents = tree
                    .read(&plan.folder.join(name), limits::FILE_BYTES)
                    .ok()?;
                let record: serde_json::Value =
                    serde_json::from_str(&decode(&contents.bytes).text).ok()?;
                record["created_at"].as_str().map(str::to_owned)
            })
    }

    fn shared_files(&self, tree: &dyn Tree, plan: &Location) -> Vec<PathBuf> {
        pointer::cited_outside(tree, plan)
    }

    fn compare(&self, before: &Side<'_>, after: &Side<'_>, changes: &mut Changes) {
        changes.tasks = classic::history::task_changes(before.facts, after.facts);
        changes.lost_records = ledger::history::lost_records(before.facts, after.facts);
    }

    fn is_aside(&self, name: &Path) -> bool {
        let is_note =
            name.starts_with("analysis_results") && name.extension() == Some("md".as_ref());
        is_note || name == "PROMPTS.md"
    }

    fn added_amendments(&self, facts: &Facts) -> Vec<AddedAmendment> {
        let mut amendments = classic::history::added_amendments(facts);
        amendments.extend(ledger::history::added_amendments(facts));
        amendments
    }

    fn takes_candidate(&self) -> bool {
        true
    }

    fn likely_dialect(&self, tree: &dyn Tree, plan: &Location) -> Option<&'static Dialect> {
        let has_contract = tree.exists(&plan.folder.join("contract.json"));
        Some(if has_contract {
            &ledger::DIALECT
        } else {
            &classic::DIALECT
        })
    }
}

/// Where a project's plans belong.
pub fn plans_folder(environment: &Environment, root: &Path) -> PathBuf {
    match environment.get(HOME_VARIABLE) {
        Some(home) => paths::tidy(Path::new(home)).join(PLANS),
        None => root.join(HOME).join(PLANS),
    }
}

fn has_plan_name(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn is_placed_as_plan(path: &Path) -> bool {
    has_plan_name(path) && path.parent().is_some_and(|parent| is_named(parent, PLANS))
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
            plans.push(DeepWorkPlan.locate(&child));
        }
    }
    plans
}

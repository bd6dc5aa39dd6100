//! Deep Work Plan: `classic` reads the generations up to v5, and `ledger` those from v6.

pub mod classic;
mod discovery;
pub mod facts;
pub mod ledger;
mod pointer;
mod publication;
mod read;
mod review;
mod schemas;

use std::path::{Path, PathBuf};

pub use discovery::plans_folder;
use read::{Newer, Pair, note_writer};

use super::folder::Folder;
use super::history::{Changes, Side};
use super::{Context, Environment, Format, Location, Search};
use crate::facts::{Dialect, Facts};
use crate::finding::AddedAmendment;
use crate::limits;
use crate::source::{Kind, Tree, decode};

pub struct DeepWorkPlan;

impl Format for DeepWorkPlan {
    fn name(&self) -> &'static str {
        "dwp"
    }

    fn dialects(&self) -> Vec<&'static Dialect> {
        vec![&classic::DIALECT, &ledger::DIALECT]
    }

    fn home(&self) -> &'static str {
        discovery::HOME
    }

    fn main_files(&self) -> &'static [&'static str] {
        &["README.md", "manifest.json"]
    }

    fn locate(&self, folder: &Path) -> Location {
        discovery::locate(folder)
    }

    fn recognize(&self, tree: &dyn Tree, entry: &Path, kind: Kind) -> Option<Location> {
        discovery::recognize(tree, entry, kind)
    }

    fn holding(&self, tree: &dyn Tree, path: &Path) -> Option<Location> {
        discovery::holding(tree, path)
    }

    fn add_plans_of(&self, search: &mut Search<'_>, root: &Path) -> PathBuf {
        discovery::add_plans_of(search, root)
    }

    fn read<'t>(
        &self,
        context: &Context<'t>,
        location: &Location,
        facts: &mut Facts,
    ) -> Folder<'t> {
        read::read(context, location, facts)
    }

    fn follow_link(&self, search: &mut Search<'_>, link: &Path) {
        discovery::follow_link(search, link);
    }

    fn can_be_linked(&self) -> bool {
        true
    }

    fn moved_home(&self, environment: &Environment) -> Option<(&'static str, PathBuf)> {
        let home = environment.get(discovery::HOME_VARIABLE)?;
        Some((discovery::HOME_VARIABLE, home.into()))
    }

    fn path_variables(&self) -> &'static [&'static str] {
        &[discovery::HOME_VARIABLE]
    }

    fn apply_environment(&self, search: &mut Search<'_>, root: &Path) {
        discovery::apply_environment(search, root);
    }

    fn select<'a>(
        &self,
        tree: &dyn Tree,
        selector: &str,
        plans: &[&'a Location],
    ) -> Vec<&'a Location> {
        discovery::select(tree, selector, plans)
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

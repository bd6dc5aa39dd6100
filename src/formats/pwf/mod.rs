//! planning-with-files.

mod active;
mod agent_ledgers;
mod claims;
mod discovery;
mod errors;
pub mod facts;
mod history;
mod languages;
mod lines;
mod lookalikes;
mod markers;
mod nesting;
mod outline;
mod phases;
mod project;
mod read;
mod results;
mod sessions;
mod shown;
mod signs;
mod status;
mod statuses;
mod stop;
mod summaries;
mod tables;
mod test_results;
mod unnamed;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use agent_ledgers::ledger_agent;
use anyhow::Result;
use facts::PwfPart;

use super::folder::Folder;
use super::history::{Changes, Side};
use super::stop::{Decision, Stop};
use super::{Context, Environment, Format, Location, Search};
use crate::facts::{Dialect, Facts};
use crate::source::paths::is_named;
use crate::source::{Kind, Tree};

const PLANNING: &str = ".planning";
const PLAN_FILE: &str = "task_plan.md";
const BLOCKS: &str = ".stop_blocks";
const LAST_LEDGER: &str = ".gate_last_ledger";
const MODE: &str = ".mode";
const ATTESTATIONS: [&str; 2] = [".attestation", ".plan-attestation"];

static DIALECT: Dialect = Dialect {
    name: "pwf",
    generations: &["pwf"],
    parts: &[PwfPart::SHAPE],
    loops: &[("phase", &["phase in pwf.outline.phases"])],
};

/// A root plan shares its folder with the whole project, so its files are known by name.
fn belongs_to_root_plan(name: &str) -> bool {
    [
        "findings.md",
        "progress.md",
        MODE,
        ".nonce",
        BLOCKS,
        LAST_LEDGER,
    ]
    .contains(&name)
        || name.eq_ignore_ascii_case(PLAN_FILE)
        || ATTESTATIONS.contains(&name)
        || ledger_agent(name).is_some()
        || (name.starts_with(".task_plan.md.") && name.ends_with(".tmp"))
}

fn locate(folder: &Path) -> Location {
    // A plan that is put away, as in `.planning/.archive/`, is still its project's.
    let planning = folder
        .ancestors()
        .skip(1)
        .take(3)
        .find(|above| is_named(above, PLANNING));
    let root = planning.and_then(Path::parent).unwrap_or(folder);
    Location {
        folder: folder.to_owned(),
        root: root.to_owned(),
        format: &PlanningWithFiles,
    }
}

pub struct PlanningWithFiles;

impl Format for PlanningWithFiles {
    fn name(&self) -> &'static str {
        DIALECT.name
    }

    fn dialects(&self) -> Vec<&'static Dialect> {
        vec![&DIALECT]
    }

    fn home(&self) -> &'static str {
        PLANNING
    }

    fn main_files(&self) -> &'static [&'static str] {
        &[PLAN_FILE]
    }

    fn locate(&self, folder: &Path) -> Location {
        locate(folder)
    }

    fn recognize(&self, tree: &dyn Tree, entry: &Path, _kind: Kind) -> Option<Location> {
        discovery::recognize(tree, entry)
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

    fn defining_file(&self) -> Option<&'static str> {
        Some(PLAN_FILE)
    }

    fn owns(&self, plan: &Location, file: &Path) -> bool {
        if !plan.is_in_root() {
            return file.starts_with(&plan.folder);
        }
        let name = file.file_name().and_then(OsStr::to_str);
        file.parent() == Some(&plan.folder) && name.is_some_and(belongs_to_root_plan)
    }

    fn shared_files(&self, _tree: &dyn Tree, plan: &Location) -> Vec<PathBuf> {
        vec![plan.root.join(MODE)]
    }

    fn project_files(&self, root: &Path) -> Vec<PathBuf> {
        vec![root.join(PLANNING).join(".active_plan")]
    }

    fn follow_link(&self, search: &mut Search<'_>, link: &Path) {
        discovery::follow_link(search, link);
    }

    fn path_variables(&self) -> &'static [&'static str] {
        &[active::ROOT_VARIABLE]
    }

    fn apply_environment(&self, search: &mut Search<'_>, _root: &Path) {
        discovery::apply_environment(search);
    }

    fn is_aside(&self, name: &Path) -> bool {
        name == "findings.md"
    }

    fn compare(&self, before: &Side<'_>, after: &Side<'_>, changes: &mut Changes) {
        changes.lost_records = history::lost_lines(before, after);
    }

    fn blocks_on_form(&self) -> bool {
        false
    }

    fn is_switched_off(&self, environment: &Environment) -> bool {
        environment
            .get("PLANNING_DISABLED")
            .is_some_and(|value| value == "1")
    }

    fn gated_plan(&self, stop: &Stop<'_>, decision: &mut Decision) -> Option<Location> {
        stop::active_plan(stop, decision)
    }

    fn decide_gate(
        &self,
        stop: &Stop<'_>,
        plan: &Location,
        facts: &dyn Fn() -> Result<Facts>,
    ) -> Result<Decision> {
        stop::decide(stop, plan, &facts()?)
    }

    fn active_plan(
        &self,
        tree: &dyn Tree,
        root: &Path,
        environment: &Environment,
    ) -> Option<Location> {
        match active::resolve(tree, root, environment) {
            active::Resolution::Plan(plan) => Some(plan),
            _ => None,
        }
    }
}

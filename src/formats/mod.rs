//! The plan formats. Each owns its discovery, its facts and its reader, behind [`Format`].

pub mod claims;
mod context;
pub mod dwp;
pub mod folder;
mod format;
pub mod history;
mod location;
mod log;
pub mod pwf;
pub mod repo;
mod search;
pub mod select;
pub mod stop;

use std::time::Duration;

pub use context::{Context, GitMode};
pub use format::Format;
pub use location::Location;
pub use search::{Environment, Search, holding, is_project};

use crate::facts::{Dialect, Facts, Problem};

/// The registry. The first is the main one: `conformance` checks it, and a folder that no format claims is read by it.
pub static FORMATS: [&dyn Format; 2] = [&dwp::DeepWorkPlan, &pwf::PlanningWithFiles];

/// How often a plan that changes under the reader is read before it counts as being written to.
pub const ATTEMPTS: u32 = 4;
/// How long a program that rewrites a file in place is given to go on.
pub const WRITE_TIME: Duration = Duration::from_millis(30);

/// Everything that a rule can apply to.
pub fn dialects() -> Vec<&'static Dialect> {
    let mut dialects = Vec::new();
    for format in FORMATS {
        dialects.extend(format.dialects());
    }
    dialects.push(&repo::DIALECT);
    dialects
}

pub fn read_plan(context: &Context<'_>, location: &Location) -> Facts {
    for attempt in 1..=ATTEMPTS {
        let mut facts = context.blank_facts(location.name(), &location.folder, &location.root);
        let mut folder = location.format.read(context, location, &mut facts);
        folder.inventory(&mut facts.plan);
        if folder.may_be_half_written() {
            std::thread::sleep(WRITE_TIME);
        }
        if !folder.has_changed() {
            facts.bytes_read = folder.bytes_read;
            facts.record_bytes = folder.record_bytes;
            facts.written_at = folder.written_at();
            facts.problems = folder.into_problems();
            return facts;
        }
        std::thread::sleep(Duration::from_millis(attempt.into()));
    }
    context.problem_facts(location.name(), &location.folder, vec![kept_changing()])
}

pub fn kept_changing() -> Problem {
    Problem::new("changing", "its files kept changing while they were read")
}

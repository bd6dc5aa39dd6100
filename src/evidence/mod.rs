//! What lies beside a plan's records: a branch's changes, the plan's history, commits and transcripts.

pub mod changes;
pub mod history;
pub mod transcripts;
pub mod witness;

use crate::facts::Catalog;
use crate::formats;

/// All the facts that rules can name: those of the formats, and those that evidence adds.
pub fn catalog() -> Catalog {
    Catalog::new(
        formats::dialects(),
        &[
            formats::history::History::SHAPE,
            witness::facts::BranchPart::SHAPE,
        ],
    )
}

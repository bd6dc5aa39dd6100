//! What lies beside a plan's records: the changes that a branch makes, and the plan's history.

pub mod changes;
pub mod history;
mod renames;

use crate::facts::Catalog;
use crate::formats;

/// All the facts that rules can name: those of the formats, and those that evidence adds.
pub fn catalog() -> Catalog {
    Catalog::new(formats::dialects(), &[history::facts::History::SHAPE])
}

//! What every format needs to match a plan's records at the base with what they have become.

use std::collections::HashMap;

use serde_json::Value;

use super::Location;
use super::dwp::classic::history::TaskChange;
use crate::facts::view::records;
use crate::facts::{Fact, Facts};
use crate::source::Tree;

records! {
    /// What a comparison adds to the facts.
    History {
        /// With `--base`: the plan's records at the base, each matched with what it has become.
        changes: Option<Changes>,
    }

    /// A plan, matched with itself at the merge base.
    Changes {
        /// The plan's folder is gone.
        removed: bool,
        /// The earlier version is that of the merge base, and not one of the branch's own.
        from_merge_base: bool,
        /// Each task of the base, matched by title or file name and failing that by number.
        tasks: Fact<Vec<TaskChange>>,
        /// The first journal event or ledger line of each file, and each contract revision, that the base had and
        /// that is now changed or gone.
        lost_records: Fact<Vec<LostRecord>>,
        /// The words of `PROGRESS.md`, or `progress.md`, on lines that the base did not have.
        added_notes: Fact<String>,
    }

    /// A record that should only ever be added to.
    LostRecord {
        /// Such as `event 4` or `contract revision 2`.
        what: String,
        /// The file that held it.
        path: String,
        /// Something else now stands in its place.
        changed: bool,
        /// How many later records of the file are changed or gone too.
        more: usize,
    }
}

/// One version of a plan.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub tree: &'a dyn Tree,
    pub location: &'a Location,
}

/// One of the two versions that are compared, read.
pub struct Side<'a> {
    pub version: Version<'a>,
    pub facts: &'a Facts,
}

/// Lines may be written again with other spacing or key order.
pub fn same_json(one: &str, other: &str) -> bool {
    if one == other {
        return true;
    }
    let parse = serde_json::from_str::<Value>;
    match (parse(one), parse(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

/// Keeps the first loss, and counts the rest in it.
pub fn add_loss(lost: &mut Vec<LostRecord>, describe: impl FnOnce() -> LostRecord) {
    match lost.first_mut() {
        Some(first) => first.more += 1,
        None => lost.push(describe()),
    }
}

/// The lines of `after` that `before` does not have as often.
pub fn added_lines(before: &str, after: &str) -> String {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    for line in before.lines() {
        *unmatched.entry(line.trim()).or_default() += 1;
    }
    let mut added = Vec::new();
    for line in after.lines().map(str::trim) {
        match unmatched.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ if line.is_empty() => {}
            _ => added.push(line),
        }
    }
    added.join("\n")
}

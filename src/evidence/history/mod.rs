//! Matches a plan's records at the merge base with what they have become.

mod append_only;
pub mod facts;
pub mod summary;
mod tasks;

use std::collections::HashMap;
use std::rc::Rc;

use append_only::Side;
use facts::{Changes, History};

use crate::facts::{Fact, Facts};
use crate::formats::Location;
use crate::formats::dwp::classic::facts::{Classic, Task};
use crate::source::Tree;

/// One version of a plan.
pub struct Version<'a> {
    pub tree: &'a dyn Tree,
    pub location: &'a Location,
}

/// Gives `facts` the plan as it was at the base. `now` is `None` for a plan that was deleted.
pub fn attach(facts: &mut Facts, now: Option<&Version<'_>>, base: Rc<Facts>, then: &Version<'_>) {
    detach(facts);
    let changes = match now {
        Some(now) => {
            let before = Side {
                version: then,
                facts: &base,
            };
            let after = Side {
                version: now,
                facts,
            };
            compare(&before, &after)
        }
        None => Changes {
            removed: true,
            ..Changes::default()
        },
    };
    facts.add(History {
        span: None,
        changes: Some(changes),
    });
    facts.base = Some(base);
}

pub fn detach(facts: &mut Facts) {
    facts.remove::<History>();
    facts.base = None;
}

fn compare(before: &Side<'_>, after: &Side<'_>) -> Changes {
    let old_tasks = tasks_of(before.facts);
    let new_tasks = tasks_of(after.facts);
    let old_notes = progress_notes(before.facts)
        .into_known()
        .unwrap_or_default();
    let new_notes = progress_notes(after.facts);
    Changes {
        span: None,
        removed: false,
        tasks: old_tasks.then(|old| new_tasks.map(|new| tasks::pair(old, new))),
        lost_records: append_only::lost(before, after),
        added_notes: new_notes.map(|new_notes| added_lines(old_notes, new_notes)),
    }
}

fn tasks_of(facts: &Facts) -> Fact<Vec<Rc<Task>>> {
    match facts.part::<Classic>() {
        Some(classic) => classic.tasks.clone(),
        None => Fact::absent(),
    }
}

fn progress_notes(facts: &Facts) -> Fact<&str> {
    let mut files = facts.plan.files.iter();
    match files.find(|file| file.path.eq_ignore_ascii_case("progress.md")) {
        Some(file) => file.text.map(|source| source.text()),
        None => Fact::absent(),
    }
}

/// The lines of `after` that `before` does not have as often.
fn added_lines(before: &str, after: &str) -> String {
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

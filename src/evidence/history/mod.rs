//! Matches a plan's records at the merge base with what they have become.

mod append_only;
pub mod facts;
mod tasks;

use std::collections::HashMap;
use std::rc::Rc;

use append_only::Side;

use crate::facts::{Fact, Facts};
use crate::formats::Location;
use crate::formats::dwp::classic::facts::Classic;
use crate::source::Tree;
use facts::{Changes, History};

/// One version of a plan.
pub struct Version<'a> {
    pub tree: &'a dyn Tree,
    pub location: &'a Location,
}

/// Gives `facts` the plan as it was at the base. `now` is `None` for a plan that was deleted.
pub fn attach(facts: &mut Facts, now: Option<&Version<'_>>, base: Facts, then: &Version<'_>) {
    let mut changes = Changes {
        removed: now.is_none(),
        ..Changes::default()
    };
    if let Some(now) = now {
        let tasks_of = |facts: &Facts| {
            facts
                .part::<Classic>()
                .map(|classic| classic.tasks.clone())
                .unwrap_or_default()
        };
        changes.tasks =
            tasks_of(&base).then(|before| tasks_of(facts).map(|after| tasks::pair(before, after)));
        changes.lost_records = append_only::lost(
            &Side {
                version: then,
                facts: &base,
            },
            &Side {
                version: now,
                facts,
            },
        );
        let (before, after) = (progress_notes(&base), progress_notes(facts));
        changes.added_notes =
            after.map(|after| added_lines(before.get().copied().unwrap_or_default(), after));
    }
    facts.add(History {
        span: None,
        changes: Some(changes),
    });
    facts.base = Some(Rc::new(base));
}

fn progress_notes(facts: &Facts) -> Fact<&str> {
    let file = facts
        .plan
        .files
        .iter()
        .find(|file| file.path.eq_ignore_ascii_case("progress.md"));
    file.map(|file| file.text.map(|source| source.text()))
        .unwrap_or_default()
}

/// The lines of `after` that `before` does not have as often.
fn added_lines(before: &str, after: &str) -> String {
    let mut known: HashMap<&str, usize> = HashMap::new();
    before
        .lines()
        .for_each(|line| *known.entry(line.trim()).or_default() += 1);
    let is_new = |line: &&str| {
        known
            .get_mut(*line)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    };
    after
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .filter(is_new)
        .collect::<Vec<_>>()
        .join("\n")
}

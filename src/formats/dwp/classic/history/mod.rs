//! What became of the tasks that a plan up to v5 had at the base.

mod facts;
mod tasks;
mod wording;

use std::collections::HashSet;
use std::rc::Rc;

pub use facts::TaskChange;

use super::facts::{Amendment, Classic, Task};
use crate::facts::{Fact, Facts};
use crate::finding::AddedAmendment;
use crate::formats::history::History;

pub fn task_changes(before: &Facts, after: &Facts) -> Fact<Vec<TaskChange>> {
    tasks_of(before).then(|old| tasks_of(after).map(|new| tasks::pair(old, new)))
}

fn tasks_of(facts: &Facts) -> Fact<Vec<Rc<Task>>> {
    match facts.part::<Classic>() {
        Some(classic) => classic.tasks.clone(),
        None => Fact::absent(),
    }
}

pub fn added_amendments(facts: &Facts) -> Vec<AddedAmendment> {
    let changes = facts
        .part::<History>()
        .and_then(|history| history.changes.as_ref());
    let mut kept: HashSet<*const Amendment> = HashSet::new();
    for change in changes.map_or(&[][..], |changes| changes.tasks.items()) {
        kept.extend(change.after.iter().flat_map(amendments_of).map(Rc::as_ptr));
        for new in change.new_amendments.items() {
            kept.remove(&Rc::as_ptr(new));
        }
    }
    let mut added = Vec::new();
    for task in tasks_of(facts).items() {
        for amendment in amendments_of(task) {
            if !kept.contains(&Rc::as_ptr(amendment)) {
                let what = amendment.revised.get().or(amendment.disposition.get());
                added.push(AddedAmendment {
                    task: Some(task.id.to_string()),
                    what: what.cloned(),
                    authority: amendment.authority.get().cloned(),
                });
            }
        }
    }
    added
}

fn amendments_of(task: &Rc<Task>) -> &[Rc<Amendment>] {
    task.record.get().map_or(&[], |record| &record.amendments)
}

//! What a branch did to a plan, for whoever reviews it.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::History;
use crate::facts::Facts;
use crate::facts::tasks::PlanTask;
use crate::finding::{AddedAmendment, PlanChange};
use crate::formats::dwp::classic::facts::{Amendment, Classic};
use crate::formats::dwp::ledger::facts::{Ledger, LedgerPart};

pub fn of(facts: &Facts) -> PlanChange {
    let mut amendments = classic_amendments(facts);
    amendments.extend(journal_amendments(facts));
    PlanChange {
        is_new: facts.base.is_none(),
        closed: closed_tasks(facts),
        amendments,
    }
}

/// A task is known by its title, which renumbering keeps, and else by its id.
fn closed_tasks(facts: &Facts) -> Vec<String> {
    let before = facts.base.as_ref().map_or(&[][..], |base| &base.plan.tasks);
    let titles: HashSet<&String> = before.iter().map(|task| &task.title).collect();
    let done = || before.iter().filter(|task| task.is_done());
    let done_titles: HashSet<&String> = done().map(|task| &task.title).collect();
    let done_ids: HashSet<&String> = done().map(|task| &task.id).collect();
    let was_done = |task: &PlanTask| {
        let is_known_by_title = titles.contains(&task.title) && titles.len() == before.len();
        if is_known_by_title {
            done_titles.contains(&task.title)
        } else {
            done_ids.contains(&task.id)
        }
    };
    let closed = facts
        .plan
        .tasks
        .iter()
        .filter(|task| task.is_done() && !was_done(task));
    closed.map(|task| task.id.clone()).collect()
}

fn classic_amendments(facts: &Facts) -> Vec<AddedAmendment> {
    let changes = facts
        .part::<History>()
        .and_then(|history| history.changes.as_ref());
    let mut kept: HashSet<*const Amendment> = HashSet::new();
    for change in changes.map_or(&[][..], |changes| changes.tasks.items()) {
        let record = change.after.as_ref().and_then(|task| task.record.get());
        kept.extend(
            record
                .iter()
                .flat_map(|record| &record.amendments)
                .map(Rc::as_ptr),
        );
        for new in change.new_amendments.items() {
            kept.remove(&Rc::as_ptr(new));
        }
    }
    let mut added = Vec::new();
    for task in facts
        .part::<Classic>()
        .map_or(&[][..], |classic| classic.tasks.items())
    {
        for amendment in task
            .record
            .get()
            .iter()
            .flat_map(|record| &record.amendments)
        {
            if !kept.contains(&Rc::as_ptr(amendment)) {
                added.push(AddedAmendment {
                    task: Some(task.id.to_string()),
                    what: amendment
                        .revised
                        .get()
                        .or(amendment.disposition.get())
                        .cloned(),
                    authority: amendment.authority.get().cloned(),
                });
            }
        }
    }
    added
}

fn journal_amendments(facts: &Facts) -> Vec<AddedAmendment> {
    let Some(now) = ledger(facts) else {
        return Vec::new();
    };
    let last_at_base = facts
        .base
        .as_deref()
        .and_then(ledger)
        .and_then(|base| Some(base.journal.events.last()?.seq));
    let new_events = now
        .journal
        .events
        .iter()
        .filter(|event| Some(event.seq) > last_at_base);
    new_events
        .filter(|event| &*event.kind == "amendment")
        .map(|event| AddedAmendment {
            task: event.task.as_deref().map(str::to_owned),
            what: Some(format!("event {}", event.seq)),
            authority: event.authority.as_deref().map(str::to_owned),
        })
        .collect()
}

fn ledger(facts: &Facts) -> Option<&Ledger> {
    facts.part::<LedgerPart>()?.ledger.get()
}

//! What a branch changed or removed of a journal and a contract, which may only grow.

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::{Contract, Event, Ledger, LedgerPart};
use crate::facts::{Cause, Fact, Facts};
use crate::finding::AddedAmendment;
use crate::formats::history::{LostRecord, add_loss, same_json};
use crate::source::{Span, paths};

pub fn lost_records(before: &Facts, after: &Facts) -> Fact<Vec<LostRecord>> {
    let events = lost_events(before, after);
    let revisions = lost_revisions(before, after);
    let doubt = events.cause().or(revisions.cause()).cloned();
    let mut lost = events.into_known().unwrap_or_default();
    lost.extend(revisions.into_known().unwrap_or_default());
    unless_none_and_in_doubt(lost, doubt.as_ref())
}

/// A loss that was seen stands, whatever else could not be read.
fn unless_none_and_in_doubt(lost: Vec<LostRecord>, doubt: Option<&Cause>) -> Fact<Vec<LostRecord>> {
    match doubt {
        Some(cause) if lost.is_empty() => Fact::unknown(cause),
        _ => Fact::known(lost),
    }
}

fn ledger_of(facts: &Facts) -> Fact<&Ledger> {
    match facts.part::<LedgerPart>() {
        Some(part) => part.ledger.map(|ledger| ledger),
        None => Fact::absent(),
    }
}

/// Events are matched by `seq` across the archives, so archiving loses none. A torn tail was never an event.
fn lost_events(before: &Facts, after: &Facts) -> Fact<Vec<LostRecord>> {
    let mut current_events = HashMap::new();
    // Why an event that is not found may be there all the same.
    let mut bad_line = None;
    if let Some(ledger) = ledger_of(after).into_known() {
        bad_line = ledger.journal.complete.cause();
        for event in &ledger.journal.events {
            current_events.insert(event.seq, event.as_ref());
        }
    }
    ledger_of(before).then(|ledger| {
        // A base that could not be read at all may have held anything.
        let base_fault = ledger.journal.complete.cause();
        let mut doubt = base_fault.filter(|cause| !matches!(cause.kind, "syntax" | "schema"));
        let mut lost = Vec::new();
        for event in &ledger.journal.events {
            match current_events.get(&event.seq).copied() {
                Some(current) if same_json(line_of(event), line_of(current)) => {}
                None if bad_line.is_some() => doubt = doubt.or(bad_line),
                current => add_loss(&mut lost, || lost_event(event, current)),
            }
        }
        unless_none_and_in_doubt(lost, doubt)
    })
}

fn line_of(event: &Event) -> &str {
    event.span.as_ref().map_or("", Span::text)
}

fn lost_event(event: &Event, current: Option<&Event>) -> LostRecord {
    let span = current.unwrap_or(event).span.clone();
    let path = span
        .as_ref()
        .map(|span| paths::file_name(&span.source.path));
    LostRecord {
        span,
        what: format!("event {} ({})", event.seq, event.kind),
        path: path.unwrap_or_default(),
        changed: current.is_some(),
        more: 0,
    }
}

fn lost_revisions(before: &Facts, after: &Facts) -> Fact<Vec<LostRecord>> {
    let revisions = |facts: &Facts| ledger_of(facts).then(|ledger| ledger.revisions.clone());
    let old_chain = revisions(before);
    let new_chain = revisions(after).or(|| Fact::known(Vec::new()));
    old_chain.then(|old_chain| {
        new_chain.map(|new_chain| {
            let mut lost = Vec::new();
            for old in old_chain {
                if new_chain.iter().all(|new| new.id != old.id) {
                    add_loss(&mut lost, || lost_revision(old, new_chain));
                }
            }
            lost
        })
    })
}

fn lost_revision(old: &Rc<Contract>, new_chain: &[Rc<Contract>]) -> LostRecord {
    let revision = old.revision.get();
    let current = new_chain.iter().find(|new| new.revision.get() == revision);
    LostRecord {
        span: current.unwrap_or(old).span.clone(),
        what: format!("contract revision {}", revision.unwrap_or(&1)),
        path: old.path.clone(),
        changed: current.is_some(),
        more: 0,
    }
}

pub fn added_amendments(facts: &Facts) -> Vec<AddedAmendment> {
    let Some(now) = ledger_of(facts).into_known() else {
        return Vec::new();
    };
    let last_at_base = facts
        .base
        .as_deref()
        .and_then(|base| Some(ledger_of(base).get()?.journal.events.last()?.seq));
    now.journal
        .amendments
        .iter()
        .filter(|event| Some(event.seq) > last_at_base)
        .map(|event| AddedAmendment {
            task: event.task.as_deref().map(str::to_owned),
            what: Some(format!("event {}", event.seq)),
            authority: event.authority.as_deref().map(str::to_owned),
        })
        .collect()
}

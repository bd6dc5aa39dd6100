//! Finds what was changed or removed in records that may only grow.

use std::collections::HashMap;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::Version;
use super::facts::LostRecord;
use crate::facts::{Cause, Fact, Facts};
use crate::formats::dwp::ledger::facts::{Contract, Event, Ledger, LedgerPart};
use crate::formats::folder::{Folder, role};
use crate::formats::pwf::facts::PwfPart;
use crate::formats::pwf::ledger_agent;
use crate::source::{Span, paths};

pub struct Side<'a> {
    pub version: &'a Version<'a>,
    pub facts: &'a Facts,
}

pub fn lost(before: &Side<'_>, after: &Side<'_>) -> Fact<Vec<LostRecord>> {
    let parts = [
        lost_events(before.facts, after.facts),
        lost_revisions(before.facts, after.facts),
        lost_lines(before, after),
    ];
    let doubt = parts.iter().find_map(Fact::cause).cloned();
    let lost: Vec<LostRecord> = parts
        .into_iter()
        .filter_map(Fact::into_known)
        .flatten()
        .collect();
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

/// Lines may be written again with other spacing or key order.
fn same_json(one: &str, other: &str) -> bool {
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
fn add_loss(lost: &mut Vec<LostRecord>, describe: impl FnOnce() -> LostRecord) {
    match lost.first_mut() {
        Some(first) => first.more += 1,
        None => lost.push(describe()),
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

/// The losses of each agent's ledger in a planning-with-files plan.
fn lost_lines(before: &Side<'_>, after: &Side<'_>) -> Fact<Vec<LostRecord>> {
    let mut lost = Vec::new();
    if before.facts.part::<PwfPart>().is_none() {
        return Fact::known(lost);
    }
    for file in &before.facts.plan.files {
        let name = &file.path;
        if ledger_agent(name).is_none() {
            continue;
        }
        let old = json_lines(before, name);
        let new = json_lines(after, name);
        if let Some(cause) = old.cause().or(new.cause()) {
            return Fact::unknown(cause);
        }
        lost.extend(lost_lines_of(name, old.items(), new.items()));
    }
    Fact::known(lost)
}

fn lost_lines_of(name: &str, old: &[Span], new: &[Span]) -> Vec<LostRecord> {
    let mut lost = Vec::new();
    for (index, line) in old.iter().enumerate() {
        let current = new.get(index);
        if current.is_some_and(|current| same_json(line.text(), current.text())) {
            continue;
        }
        add_loss(&mut lost, || LostRecord {
            span: Some(current.unwrap_or(line).clone()),
            what: format!("line {}", line.line()),
            path: name.to_owned(),
            changed: current.is_some(),
            more: 0,
        });
    }
    lost
}

/// The lines of a file that are JSON.
fn json_lines(side: &Side<'_>, name: &str) -> Fact<Vec<Span>> {
    if let Some(cause) = why_unread(side.facts, name) {
        return Fact::unknown(cause);
    }
    let plan = &side.version.location.folder;
    let mut folder = Folder::unlisted(side.version.tree, plan);
    let source = folder.load_path(&plan.join(name), plan, name, role::LEDGER);
    source.map(|source| {
        source
            .lines()
            .filter(|(line, _)| serde_json::from_str::<IgnoredAny>(line).is_ok())
            .map(|(_, span)| span)
            .collect()
    })
}

/// A file that could not be read has been reported, and that problem stays the cause.
fn why_unread<'f>(facts: &'f Facts, name: &str) -> Option<&'f Cause> {
    facts.problems.iter().find(|problem| {
        let was_read = problem
            .span
            .as_ref()
            .is_some_and(|span| span.source.was_read());
        problem.path == name && problem.kind != "encoding" && !was_read
    })
}

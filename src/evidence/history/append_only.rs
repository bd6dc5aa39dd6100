//! Finds what was changed or removed in records that may only grow.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::Version;
use super::facts::LostRecord;
use crate::facts::{Fact, Facts};
use crate::formats::dwp::ledger::facts::{Event, Ledger, LedgerPart};
use crate::formats::folder::Folder;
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
    Fact::unless(doubt.as_ref().filter(|_| lost.is_empty()), lost)
}

fn ledger_of(facts: &Facts) -> Fact<&Ledger> {
    match facts.part::<LedgerPart>() {
        Some(part) => part.ledger.map(|ledger| ledger),
        None => Fact::absent(),
    }
}

/// Lines may be written again with other spacing or key order.
fn same_json(one: &str, other: &str) -> bool {
    one == other
        || serde_json::from_str::<Value>(one)
            .is_ok_and(|one| serde_json::from_str::<Value>(other).is_ok_and(|other| one == other))
}

/// Keeps the first loss, and counts the rest.
fn first_of(mut lost: impl Iterator<Item = LostRecord>) -> Vec<LostRecord> {
    lost.next()
        .map(|first| LostRecord {
            more: lost.count(),
            ..first
        })
        .into_iter()
        .collect()
}

/// Events are matched by `seq` across the archives, so archiving loses none. A torn tail was never an event.
fn lost_events(before: &Facts, after: &Facts) -> Fact<Vec<LostRecord>> {
    fn line(event: &Event) -> &str {
        event.span.as_ref().map_or("", Span::text)
    }
    let now = ledger_of(after).into_known().map(|ledger| &ledger.journal);
    let by_seq: HashMap<i64, &Rc<Event>> = now
        .iter()
        .flat_map(|journal| &journal.events)
        .map(|event| (event.seq, event))
        .collect();
    let hidden = now.and_then(|journal| journal.complete.cause());
    ledger_of(before).then(|ledger| {
        let events = &ledger.journal.events;
        let lost = first_of(events.iter().filter_map(|event| {
            let current = by_seq.get(&event.seq);
            let span = current.unwrap_or(&event).span.clone();
            current
                .map_or(hidden.is_none(), |current| {
                    !same_json(line(event), line(current))
                })
                .then(|| {
                    let path = span
                        .as_ref()
                        .map(|span| paths::file_name(&span.source.path))
                        .unwrap_or_default();
                    LostRecord {
                        span,
                        what: format!("event {} ({})", event.seq, event.kind),
                        path,
                        changed: current.is_some(),
                        more: 0,
                    }
                })
        }));
        // A base that could not be read at all may have held anything.
        let unread = ledger
            .journal
            .complete
            .cause()
            .filter(|cause| !matches!(cause.kind, "syntax" | "schema"));
        let unseen = hidden.filter(|_| events.iter().any(|event| !by_seq.contains_key(&event.seq)));
        Fact::unless(unread.or(unseen).filter(|_| lost.is_empty()), lost)
    })
}

fn lost_revisions(before: &Facts, after: &Facts) -> Fact<Vec<LostRecord>> {
    let revisions = |facts: &Facts| ledger_of(facts).then(|ledger| ledger.revisions.clone());
    let now = revisions(after).or(|| Fact::known(Vec::new()));
    revisions(before).then(|old| {
        now.map(|now| {
            first_of(
                old.iter()
                    .filter(|old| now.iter().all(|it| it.id != old.id))
                    .map(|old| {
                        let current = now
                            .iter()
                            .find(|it| it.revision.get() == old.revision.get());
                        let what =
                            format!("contract revision {}", old.revision.get().unwrap_or(&1));
                        LostRecord {
                            span: current.unwrap_or(old).span.clone(),
                            what,
                            path: old.path.clone(),
                            changed: current.is_some(),
                            more: 0,
                        }
                    }),
            )
        })
    })
}

fn lost_lines(before: &Side<'_>, after: &Side<'_>) -> Fact<Vec<LostRecord>> {
    let names = before
        .facts
        .plan
        .files
        .iter()
        .map(|file| file.path.as_str())
        .filter(|name| before.facts.part::<PwfPart>().is_some() && ledger_agent(name).is_some());
    let mut lost = Vec::new();
    for name in names {
        let lines = |side: &Side<'_>| {
            let (tree, folder) = (side.version.tree, &side.version.location.folder);
            // A file that could not be read has been reported, and that problem stays the cause.
            let reported = side.facts.problems.iter().find(|problem| {
                problem.path == name
                    && problem.kind != "encoding"
                    && problem.span.as_ref().is_none_or(|it| !it.source.was_read())
            });
            let source = reported.map_or_else(
                || {
                    Folder::unlisted(tree, folder).load_path(
                        &folder.join(name),
                        folder,
                        name,
                        "ledger",
                    )
                },
                Fact::unknown,
            );
            let is_record = |(line, _): &(&str, Span)| {
                serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok()
            };
            source.map(|source| {
                source
                    .lines()
                    .filter(is_record)
                    .map(|(_, span)| span)
                    .collect::<Vec<_>>()
            })
        };
        let (old, new) = (lines(before), lines(after));
        if let Some(cause) = old.cause().or(new.cause()) {
            return Fact::unknown(cause);
        }
        lost.extend(first_of(old.items().iter().enumerate().filter_map(
            |(index, line)| {
                let current = new.items().get(index);
                let what = format!("line {}", line.source.line_number(line.range().start));
                let record = LostRecord {
                    span: Some(current.unwrap_or(line).clone()),
                    what,
                    path: name.to_owned(),
                    changed: current.is_some(),
                    more: 0,
                };
                current
                    .is_none_or(|current| !same_json(line.text(), current.text()))
                    .then_some(record)
            },
        )));
    }
    Fact::known(lost)
}

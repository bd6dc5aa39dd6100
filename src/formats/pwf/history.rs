//! What a branch changed or removed of the agents' ledgers, which may only grow.

use serde::de::IgnoredAny;

use super::agent_ledgers::ledger_agent;
use crate::facts::{Cause, Fact, Facts};
use crate::formats::folder::{Folder, role};
use crate::formats::history::{LostRecord, Side, add_loss, same_json};
use crate::source::Span;

pub fn lost_lines(before: &Side<'_>, after: &Side<'_>) -> Fact<Vec<LostRecord>> {
    let mut lost = Vec::new();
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

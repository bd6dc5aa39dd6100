//! The `ledger-<agent>.jsonl` files.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::facts::{AgentLedger, LedgerEntry};
use crate::formats::folder::Folder;
use crate::source::Source;
use crate::syntax::json_lines::JsonLines;
use crate::syntax::schema::schemas;
use crate::syntax::time::parse_time;

schemas! {
    LEDGER_LINE = "rules/schemas/pwf-ledger.json";
}

/// The agent in a ledger's file name.
pub fn ledger_agent(name: &str) -> Option<&str> {
    name.strip_prefix("ledger-")?
        .strip_suffix(".jsonl")
        .filter(|agent| !agent.contains('/'))
}

pub(super) fn read(folder: &mut Folder<'_>) -> Vec<AgentLedger> {
    let paths: Vec<String> = folder.file_names().map(str::to_owned).collect();
    let mut tick_owners = HashMap::new();
    let mut ledgers = Vec::new();
    for path in &paths {
        let Some(agent) = ledger_agent(path) else {
            continue;
        };
        let source = folder.load(path, "ledger");
        let entries = match source.get() {
            Some(source) => read_entries(folder, source, path, &mut tick_owners),
            None => Vec::new(),
        };
        ledgers.push(AgentLedger {
            lines: source.map(|source| count_filled_lines(source.text())),
            span: source.span,
            path: path.clone(),
            agent: agent.to_owned(),
            entries,
        });
    }
    ledgers
}

/// `tick_owners` holds the path of the ledger that first used each tick.
fn read_entries<'p>(
    folder: &Folder<'_>,
    source: &Rc<Source>,
    path: &'p str,
    tick_owners: &mut HashMap<i64, &'p str>,
) -> Vec<LedgerEntry> {
    let file = JsonLines {
        source,
        path,
        role: "ledger",
        schema: &LEDGER_LINE,
    };
    let mut entries: Vec<LedgerEntry> = Vec::new();
    file.read(&folder.problems, ControlFlow::Continue(()), |line, span| {
        let tick = line["tick"].as_i64().unwrap_or(i64::MAX);
        let owner = *tick_owners.entry(tick).or_insert(path);
        entries.push(LedgerEntry {
            span: Some(span),
            tick,
            previous_tick: entries.last().map(|entry| entry.tick),
            shared_tick: owner != path,
            agent: line["agent"].as_str().unwrap_or_default().into(),
            ts: line["ts"].as_str().and_then(parse_time),
        });
    });
    entries
}

fn count_filled_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}

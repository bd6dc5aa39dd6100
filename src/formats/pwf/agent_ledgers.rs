//! The `ledger-<agent>.jsonl` files.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::facts::{AgentLedger, LedgerEntry};
use crate::formats::folder::Folder;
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
    let files: Vec<(String, String)> = folder
        .file_names()
        .filter_map(|name| Some((name.to_owned(), ledger_agent(name)?.to_owned())))
        .collect();
    let mut first_user: HashMap<i64, usize> = HashMap::new();
    let read_file = |(index, (path, agent)): (usize, (String, String))| {
        let (source, mut entries) = (folder.load(&path, "ledger"), Vec::<LedgerEntry>::new());
        if let Some(source) = source.get() {
            JsonLines {
                source,
                path: &path,
                role: "ledger",
                schema: &LEDGER_LINE,
            }
            .read(&folder.problems, ControlFlow::Continue(()), |line, span| {
                let tick = line["tick"].as_i64().unwrap_or(i64::MAX);
                entries.push(LedgerEntry {
                    span: Some(span),
                    tick,
                    previous_tick: entries.last().map(|entry| entry.tick),
                    shared_tick: *first_user.entry(tick).or_insert(index) != index,
                    agent: line["agent"].as_str().unwrap_or_default().into(),
                    ts: line["ts"].as_str().and_then(parse_time),
                });
            });
        }
        let lines = source.map(|source| {
            source
                .text()
                .lines()
                .filter(|line| !line.trim().is_empty())
                .count()
        });
        AgentLedger {
            span: source.span,
            path,
            agent,
            lines,
            entries,
        }
    };
    files.into_iter().enumerate().map(read_file).collect()
}

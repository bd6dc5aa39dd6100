//! What a case needs to edit a plan that keeps a journal: its events, and the id of its contract.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::files::{Entry, Files};
use crate::formats::dwp::ledger::contract_id_of;

const CONTRACT_ID: &str = "<contract id>";
/// A new event has these as the one before it has, unless it gives its own.
const INHERITED: [&str; 5] = ["schema", "plan", "contract_id", "actor", "ts"];

/// Gives the journal with one more event.
pub fn add(journal: &str, fields: &toml::Table) -> Result<String> {
    let last: Value = serde_json::from_str(journal.lines().next_back().unwrap_or("{}"))
        .context("its last line is not an event")?;
    let mut event = Map::new();
    for key in INHERITED {
        event.extend(last.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    let seq = last["seq"].as_i64().unwrap_or(0).saturating_add(1);
    event.insert("seq".to_owned(), seq.into());
    for (key, value) in fields {
        event.insert(key.clone(), serde_json::to_value(value)?);
    }
    Ok(format!("{journal}{}", line(event.into())))
}

/// Gives the journal with the event of this `seq` changed, or without it if `change` gives none.
pub fn edit(
    journal: &str,
    seq: i64,
    change: impl FnOnce(Value) -> Result<Option<Value>>,
) -> Result<String> {
    let mut lines: Vec<String> = journal.split_inclusive('\n').map(str::to_owned).collect();
    let found = lines.iter_mut().find_map(|line| {
        let event: Value = serde_json::from_str(line).ok()?;
        (event["seq"] == seq).then_some((line, event))
    });
    let (text, event) = found.with_context(|| format!("it has no event {seq}"))?;
    *text = change(event)?.map(line).unwrap_or_default();
    Ok(lines.concat())
}

/// As the writer saves it.
fn line(mut event: Value) -> String {
    event.sort_all_objects();
    format!("{event}\n")
}

pub fn contract_id(files: &Files, name: &str) -> Option<String> {
    match files.entries.get(name)? {
        Entry::File(bytes) => contract_id_of(bytes),
        Entry::Link(_) | Entry::Folder => None,
    }
}

/// The placeholder stands for the id of the last revision.
pub fn fill_in_contract_id(files: &mut Files) {
    if files.entries.keys().all(|name| {
        !files
            .text(name)
            .is_some_and(|text| text.contains(CONTRACT_ID))
    }) {
        return;
    }
    let revisions = files
        .entries
        .keys()
        .filter(|name| name.starts_with("contracts/"));
    let last = revisions
        .max_by_key(|name| name.len())
        .map_or("contract.json", String::as_str);
    if let Some(id) = contract_id(files, last) {
        files.replace_everywhere(CONTRACT_ID, &id);
    }
}

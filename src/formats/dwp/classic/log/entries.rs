//! Cuts a log into statements, so that each can be read as an account of a run.

use std::collections::HashSet;

use super::{LABELS, Label, fields};
use crate::formats::dwp::classic::facts::LogEntry;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown};
use crate::syntax::vocabulary::Vocabulary;

/// The entries, and the positions of the lines that stand under a `Validation` label.
pub fn read(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    lines: &[&Line],
) -> (Vec<LogEntry>, HashSet<usize>) {
    let mut entries: Vec<LogEntry> = Vec::new();
    let mut under_validation = HashSet::new();
    let mut validation: Option<&Line> = None;
    let mut in_amendment = false;
    for (position, line) in lines.iter().enumerate() {
        let opens_amendment = vocabulary.opens("words.amendment", &key(&line.text));
        if line.is_heading() || opens_amendment {
            in_amendment = opens_amendment;
        }
        if in_amendment || line.text.trim().is_empty() {
            continue;
        }
        let is_wrapped = line.continues && line.leading_label().is_none();
        if let Some(last) = entries.last_mut() {
            if validation.is_some_and(|opener| stands_under(vocabulary, line, opener, last)) {
                under_validation.insert(position);
                extend(last, line, is_wrapped);
                continue;
            }
            if is_wrapped {
                extend(last, line, true);
                continue;
            }
        }
        let new = of_line(vocabulary, markdown, line);
        validation = new
            .last()
            .filter(|entry| entry.kind == "validation")
            .map(|_| *line);
        entries.extend(new);
    }
    for (position, entry) in entries.iter_mut().enumerate() {
        entry.position = position;
    }
    (entries, under_validation)
}

fn stands_under(vocabulary: &Vocabulary, line: &Line, opener: &Line, entry: &LogEntry) -> bool {
    if line.is_heading() {
        return false;
    }
    if line.depth > opener.depth || line.is_example() || line.is_row() {
        // A list after a paragraph is under it only if the paragraph leads to it.
        return opener.depth > 0
            || line.depth == 0
            || !has_own_label(vocabulary, line)
            || entry.value.is_empty();
    }
    let leads_on = opener.is_heading() || (entry.value.is_empty() && line.item.is_none());
    leads_on && !has_own_label(vocabulary, line)
}

fn has_own_label(vocabulary: &Vocabulary, line: &Line) -> bool {
    let label = line
        .leading_label()
        .and_then(|(label, _)| vocabulary.lookup(&LABELS, &label));
    label.is_some_and(|label| label != Label::Validation)
}

fn extend(entry: &mut LogEntry, line: &Line, is_wrapped: bool) {
    if line.block == (Block::Row { header: true }) {
        return;
    }
    let words = line.words(0..line.text.len());
    for text in [&mut entry.text, &mut entry.value] {
        if !text.is_empty() {
            text.push(if is_wrapped { ' ' } else { '\n' });
        }
        text.push_str(&words);
    }
}

/// An entry for each label that the line has, or else one for the line.
fn of_line(vocabulary: &Vocabulary, markdown: &Markdown, line: &Line) -> Vec<LogEntry> {
    let entry = |kind, text: &str, value: &str| LogEntry {
        span: Some(markdown.span(line)),
        position: 0,
        kind,
        text: text.to_owned(),
        value: value.to_owned(),
    };
    let mut entries = Vec::new();
    for field in fields(vocabulary, markdown, line) {
        let kind = match field.label {
            Label::Status => "status",
            Label::Validation => "validation",
            Label::Skills | Label::Documentation => "decision",
            Label::Other => "prose",
        };
        if !line.is_heading() || field.label == Label::Validation {
            entries.push(entry(kind, &field.value, &field.value));
        }
    }
    if !entries.is_empty() || line.is_heading() || line.is_example() {
        return entries;
    }
    let words = line.words(0..line.text.len());
    let names: Vec<&str> = words.split(',').collect();
    if names
        .iter()
        .all(|name| vocabulary.lookup(&LABELS, &key(name)).is_some())
    {
        return names.iter().map(|name| entry("prose", name, "")).collect();
    }
    let value = line
        .leading_label()
        .map_or(words.as_str(), |(_, value)| value);
    vec![entry("prose", &words, value)]
}

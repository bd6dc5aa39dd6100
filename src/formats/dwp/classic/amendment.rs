//! `Amendment N — YYYY-MM-DD` blocks.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use jiff::Timestamp;

use super::facts::{Amendment, Task};
use super::mentions::{number_list, tasks_named};
use crate::facts::Fact;
use crate::syntax::dates::find_date;
use crate::syntax::markdown::{Line, Markdown, Style, plain_text};
use crate::syntax::scan::{from_first_digit, from_first_letter, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// The field of an amendment that a label fills.
type Field = fn(&mut Amendment) -> &mut Fact<String>;

const FIELDS: [(&str, Field); 9] = [
    ("amendment-labels.original", |block| &mut block.original),
    ("amendment-labels.observed", |block| &mut block.observed),
    ("amendment-labels.disposition", |block| {
        &mut block.disposition
    }),
    ("amendment-labels.revised", |block| &mut block.revised),
    ("amendment-labels.reason", |block| &mut block.reason),
    ("amendment-labels.authority", |block| &mut block.authority),
    ("amendment-labels.affected", |block| &mut block.affected),
    ("amendment-labels.invalidated", |block| {
        &mut block.invalidated
    }),
    ("amendment-labels.preserved", |block| &mut block.preserved),
];

/// Reads the amendments in the lines of the task `own_id`. `task_ids` are those of the whole plan.
pub fn read(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    lines: &[Line],
    own_id: i64,
    task_ids: &BTreeSet<i64>,
) -> Vec<Rc<Amendment>> {
    let mut amendments = Vec::new();
    let mut latest_date: Fact<Timestamp> = Fact::absent();
    for (position, line) in lines.iter().enumerate() {
        let Some(mut amendment) = opener(vocabulary, line) else {
            continue;
        };
        amendment.span = Some(markdown.span(line));
        amendment.earlier_date = latest_date.clone();
        if amendment.date.as_ref() > latest_date.get() {
            latest_date = Fact::from(amendment.date).at(amendment.span.clone());
        }

        let body = body(vocabulary, line, &lines[position + 1..]);
        let length = read_values(vocabulary, markdown, body, &mut amendment);
        trim_values(&mut amendment);
        amendment.cited = amendment.file_names();
        amendment.text = plain_text(&lines[position..=position + length]);

        let mut other_tasks = named_tasks(vocabulary, &amendment, task_ids);
        other_tasks.remove(&own_id);
        amendment.other_tasks = other_tasks.into_iter().collect();
        amendments.push(Rc::new(amendment));
    }
    amendments
}

/// A heading or a bold line that is `Amendment` with a number or a date, as the amendment that it opens.
fn opener(vocabulary: &Vocabulary, line: &Line) -> Option<Amendment> {
    let is_all_bold = line
        .styled(Style::Bold)
        .any(|bold| bold.len() == line.text.trim().len());
    let stands_out = line.is_heading() || (is_all_bold && !line.is_example());
    if !stands_out {
        return None;
    }
    let marks = [' ', '#', '—', '–', '-', ':', '(', '（', '：'];
    let mut rests = vocabulary
        .after_prefix("words.amendment", from_first_letter(&line.text))
        .peekable();
    rests.peek()?;
    let date = find_date(vocabulary, &line.text);
    let date_start = date.as_ref().map(|date| date.range.start);
    let ambiguous = date.as_ref().filter(|date| date.day.is_none());
    let mut amendment = Amendment {
        ambiguous_date: ambiguous.map(|date| line.text[date.range.clone()].to_owned()),
        date: date.and_then(|date| date.day),
        ..Amendment::default()
    };
    for rest in rests.map(|rest| rest.trim_start_matches(marks)) {
        // It has no number if a date follows the word at once.
        let is_date = date_start == Some(line.text.len() - rest.len());
        if !is_date {
            amendment.number = leading_number(rest).map(|(number, _)| number);
        }
        if is_date || amendment.number.is_some() {
            return Some(amendment);
        }
    }
    None
}

/// The lines up to the next amendment, or the next heading that is not under this one.
fn body<'l>(vocabulary: &Vocabulary, first: &Line, rest: &'l [Line]) -> &'l [Line] {
    let level = first.heading_level().unwrap_or(u8::MAX);
    let end = rest.iter().position(|line| {
        let leaves_section = line.heading_level().is_some_and(|other| other <= level);
        leaves_section || opener(vocabulary, line).is_some()
    });
    &rest[..end.unwrap_or(rest.len())]
}

/// Fills in the labelled values, and tells how many of the lines belong to the amendment.
fn read_values(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    body: &[Line],
    amendment: &mut Amendment,
) -> usize {
    let mut length = 0;
    // The field whose value may go on, and the list depth of its label.
    let mut open: Option<(Field, usize)> = None;
    for (position, line) in body.iter().enumerate() {
        let labels = line.labels(|key| match vocabulary.lookup(&FIELDS, key) {
            Some(field) => Some(Some(field)),
            // A label of the log around the amendment has no field, and only ends the value before it.
            None => vocabulary.is("amendment-labels.log", key).then_some(None),
        });
        if labels.is_empty()
            && let Some((field, depth)) = open
            && let Some(value) = field(amendment).get_mut()
        {
            if value.is_empty() || line.continues || line.depth > depth {
                value.push(' ');
                value.push_str(line.text.trim());
                length = position + 1;
            } else {
                open = None;
            }
        }
        for labelled in labels {
            let Some(field) = labelled.label else {
                open = None;
                continue;
            };
            let span = markdown.span_of(line, labelled.value.clone());
            *field(amendment) = Fact::known(line.words(labelled.value)).at(span);
            open = Some((field, line.depth));
            length = position + 1;
        }
    }
    length
}

/// A blank value becomes absent, and keeps its place.
fn trim_values(amendment: &mut Amendment) {
    for (_, field) in FIELDS {
        let value = field(amendment);
        *value = value.then(|text| match text.trim() {
            "" => Fact::absent(),
            text => Fact::known(text.to_owned()),
        });
    }
}

fn named_tasks(
    vocabulary: &Vocabulary,
    amendment: &Amendment,
    task_ids: &BTreeSet<i64>,
) -> BTreeSet<i64> {
    let mut ranges = tasks_named(vocabulary, &amendment.text);
    if let Some(affected) = amendment.affected.text() {
        ranges.extend(affected_tasks(vocabulary, affected));
    }
    let mut named = BTreeSet::new();
    for range in ranges {
        named.extend(task_ids.range(range));
    }
    named
}

pub fn affected_tasks(vocabulary: &Vocabulary, value: &str) -> Vec<RangeInclusive<i64>> {
    let (numbers, _) = number_list(vocabulary, from_first_digit(value));
    numbers
}

/// Tells each gate of a task whether one of its amendments names the gate's command.
pub fn mark_named_gates(task: &Task) {
    let Some(state) = task.state.get() else {
        return;
    };
    let gates = state.gates.items();
    let commands = gates.iter().filter_map(|gate| gate.command.text());
    let commands: BTreeSet<&str> = commands.filter(|command| !command.is_empty()).collect();
    let named = task
        .record
        .map(|record| named_commands(&record.amendments, commands));
    for gate in gates {
        let is_named =
            named.then(|named| gate.command.map(|command| named.contains(command.as_str())));
        gate.amended
            .get_or_init(|| is_named.or(|| Fact::known(false)));
    }
}

fn named_commands<'a>(
    amendments: &'a [Rc<Amendment>],
    commands: BTreeSet<&str>,
) -> HashSet<&'a str> {
    let mut named = HashSet::new();
    if !amendments.is_empty()
        && let Ok(searcher) = AhoCorasick::new(commands)
    {
        for Amendment { text, .. } in amendments.iter().map(Rc::as_ref) {
            named.extend(
                searcher
                    .find_overlapping_iter(text)
                    .map(|found| &text[found.range()]),
            );
        }
    }
    named
}

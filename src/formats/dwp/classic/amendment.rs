//! `Amendment N — YYYY-MM-DD` blocks.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::facts::Amendment;
use super::mentions::{number_list, tasks_named};
use crate::facts::Fact;
use crate::syntax::labels::{leading_number, strip_prefix_ignoring_case};
use crate::syntax::markdown::{Line, Markdown, Style, plain_text};

const LABELS: [&[&str]; 9] = [
    &["original criterion", "original criteria"],
    &["observed", "observed finding", "observation"],
    &["disposition"],
    &["revised criterion", "revised criteria"],
    &["reason", "rationale"],
    &["authority"],
    &["affected tasks", "affected task"],
    &["evidence invalidated"],
    &["evidence preserved"],
];
/// Labels of the log around an amendment, which end the value before them.
const LOG_LABELS: [&str; 3] = ["status", "skills disposition", "documentation decision"];

/// Reads the amendments in a task's lines. `tasks` are the plan's other tasks.
pub fn read(
    markdown: &Markdown,
    lines: &[Line],
    is_other_task: impl Fn(i64) -> bool,
    tasks: &BTreeSet<i64>,
) -> Vec<Amendment> {
    let mut amendments = Vec::new();
    let mut latest: Fact<Timestamp> = Fact::absent();
    for (start, number) in lines
        .iter()
        .enumerate()
        .filter_map(|(index, line)| Some((index, opens_amendment(line)?)))
    {
        let level = lines[start].heading_level().unwrap_or(u8::MAX);
        let ends = |line: &Line| {
            opens_amendment(line).is_some()
                || line.heading_level().is_some_and(|other| other <= level)
        };
        let block = &lines[start
            ..start
                + 1
                + lines[start + 1..]
                    .iter()
                    .take_while(|line| !ends(line))
                    .count()];
        let (span, date) = (
            Some(markdown.span(&lines[start])),
            find_date(&lines[start].text),
        );
        let (values, length) = values(markdown, block);
        let [
            original,
            observed,
            disposition,
            revised,
            reason,
            authority,
            affected,
            invalidated,
            preserved,
        ] = values;
        let text = plain_text(&block[..length]);
        let named = tasks_named(&text)
            .into_iter()
            .chain(affected.text().map(affected_tasks).unwrap_or_default());
        let other_tasks: BTreeSet<i64> = named
            .flat_map(|range| tasks.range(range))
            .copied()
            .filter(|id| is_other_task(*id))
            .collect();
        let earlier_date = latest.clone();
        if date.as_ref() > latest.get() {
            latest = Fact::from(date).at(span.clone());
        }
        let other_tasks = other_tasks.into_iter().collect();
        amendments.push(Amendment {
            span,
            number,
            date,
            earlier_date,
            text,
            original,
            observed,
            disposition,
            revised,
            reason,
            authority,
            affected,
            invalidated,
            preserved,
            other_tasks,
        });
    }
    amendments
}

/// A heading or a bold line that is `Amendment` with a number or a date. Gives the number.
fn opens_amendment(line: &Line) -> Option<Option<i64>> {
    let rest = strip_prefix_ignoring_case(
        line.text.trim_start_matches(|it: char| !it.is_alphabetic()),
        "amendment",
    )?;
    let stands_out = line.heading_level().is_some()
        || (!line.is_example()
            && line
                .styled(Style::Bold)
                .any(|bold| bold.len() == line.text.trim().len()));
    let (number, rest) =
        leading_number(rest.trim_start_matches([' ', '#', '—', '–', '-', ':', '(']))
            .filter(|_| stands_out)?;
    Some((rest.strip_prefix('-').and_then(leading_number).is_none()).then_some(number))
}

/// The labelled values, and how many of the lines belong to the amendment.
fn values(markdown: &Markdown, block: &[Line]) -> ([Fact<String>; 9], usize) {
    let mut values: [Fact<String>; 9] = Default::default();
    let (mut open, mut length): (Option<(usize, usize)>, usize) = (None, 1);
    for (index, line) in block.iter().enumerate().skip(1) {
        let recognise = |key: &str| {
            LABELS
                .iter()
                .position(|it| it.contains(&key))
                .map(Some)
                .or(LOG_LABELS.contains(&key).then_some(None))
        };
        let labels = line.labels(recognise);
        if let Some((slot, depth)) = open.filter(|_| labels.is_empty())
            && let Some(value) = values[slot].get_mut()
        {
            let goes_on = value.is_empty() || line.continues || line.depth > depth;
            value.extend(goes_on.then(|| format!(" {}", line.text.trim())));
            (open, length) = if goes_on {
                (open, index + 1)
            } else {
                (None, length)
            };
        }
        for labelled in labels {
            open = labelled.label.map(|slot| (slot, line.depth));
            if let Some(slot) = labelled.label {
                values[slot] = Fact::known(line.words(labelled.value)).at(markdown.span(line));
                length = index + 1;
            }
        }
    }
    let filled = |value: &Fact<String>| {
        value.then(|text| {
            Some(text.trim().to_owned())
                .filter(|text| !text.is_empty())
                .into()
        })
    };
    (values.each_ref().map(filled), length)
}

pub fn affected_tasks(value: &str) -> Vec<RangeInclusive<i64>> {
    number_list(value.trim_start_matches(|it: char| !it.is_ascii_digit())).0
}

/// The first `YYYY-MM-DD`, as the start of that day in UTC.
pub fn find_date(text: &str) -> Option<Timestamp> {
    let mut words = text
        .split(|it: char| !it.is_ascii_digit() && it != '-')
        .map(|word| word.trim_matches('-'));
    words.find_map(|word| {
        crate::syntax::time::parse_time_or_day_start(word.get(word.len().checked_sub(10)?..)?)
    })
}

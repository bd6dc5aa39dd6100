//! Parts a Lite plan's README into its task records and the plan's own lines.

use std::ops::Range;

use super::mentions::split_task_title;
use super::sections::Sections;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::scan::{before, from_first_letter, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// A heading without its anchor, and the anchor: `{#task-1}`, or the same in other brackets.
pub fn split_anchor(heading: &str) -> (&str, Option<&str>) {
    for opener in ["{#", "(#task-", "[#task-"] {
        if let Some(start) = heading.find(opener) {
            let anchor = before(&heading[start + "{#".len()..], &['}', ')', ']']).trim();
            return (&heading[..start], Some(anchor));
        }
    }
    (heading, None)
}

/// The number in a heading's `task-N` anchor.
pub fn anchored_task(heading: &Line) -> Option<i64> {
    let (_, anchor) = split_anchor(&heading.text);
    let (id, _) = leading_number(anchor?.strip_prefix("task-")?)?;
    Some(id)
}

/// A task's section of the README.
pub struct Inline {
    pub id: i64,
    pub lines: Range<usize>,
}

/// A `Task N` heading opens a record if it has an anchor or any of a task's sections.
pub fn records(vocabulary: &Vocabulary, markdown: &Markdown) -> Vec<Inline> {
    let mut records: Vec<Inline> = Vec::new();
    for (start, line) in markdown.lines.iter().enumerate() {
        let is_subheading = line.heading_level().is_some_and(|level| level > 1);
        let is_in_record = records.last().is_some_and(|last| start < last.lines.end);
        if !is_subheading || is_in_record {
            continue;
        }
        let anchored = anchored_task(line);
        let titled = split_task_title(vocabulary, from_first_letter(&line.text), |_| true);
        let Some(id) = titled.map(|(id, _)| id).or(anchored) else {
            continue;
        };
        let section = &markdown.lines[start + 1..markdown.section_end(start)];
        let length = section
            .iter()
            .take_while(|line| !is_index_title(vocabulary, line))
            .count();
        if anchored.is_some() || !Sections::of_task(vocabulary, &section[..length]).is_empty() {
            records.push(Inline {
                id,
                lines: start..start + 1 + length,
            });
        }
    }
    records
}

fn is_index_title(vocabulary: &Vocabulary, line: &Line) -> bool {
    line.is_heading() && vocabulary.is("index.title", &key(&line.text))
}

/// The positions of the lines outside the task records.
pub fn own_positions(markdown: &Markdown, records: &[Inline]) -> Vec<usize> {
    let mut own = Vec::new();
    let mut next = 0;
    for record in records {
        own.extend(next..record.lines.start);
        next = record.lines.end;
    }
    own.extend(next..markdown.lines.len());
    own
}

/// The lines outside the task records.
pub fn own_lines<'m>(vocabulary: &Vocabulary, markdown: &'m Markdown) -> Vec<&'m Line> {
    own_positions(markdown, &records(vocabulary, markdown))
        .into_iter()
        .map(|position| &markdown.lines[position])
        .collect()
}

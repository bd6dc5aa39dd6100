//! `README.md`: its inline task records, and the plan's own sections, labels and counts around them.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::facts::{Count, Readme, State};
use super::index;
use super::mentions::split_task_title;
use super::record::TaskFile;
use super::sections::{Name, Sections};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::syntax::labels::{from_first_word, key, leading_number, opens_with};
use crate::syntax::markdown::{Line, Markdown};

const COUNT_LABELS: [&str; 11] = [
    "tasks",
    "plan status",
    "status",
    "current status",
    "completed",
    "tasks completed",
    "completed tasks",
    "progress",
    "overall progress",
    "total progress",
    "plan progress",
];
/// Words that make a count one of part of the plan.
const PARTS: [&str; 7] = [
    "phase",
    "milestone",
    "stage",
    "wave",
    "sprint",
    "group",
    "track",
];

/// A task's section of the README.
pub struct Inline {
    pub id: i64,
    pub lines: Range<usize>,
}

pub fn read(
    folder: &mut Folder<'_>,
    markdown: &Fact<Markdown>,
    files: &[TaskFile],
    state: &Fact<State>,
) -> (Fact<Readme>, Vec<Inline>) {
    let inline = markdown.get().map(inline_records).unwrap_or_default();
    let readme = markdown.then(|markdown| {
        if markdown.source.text().trim().is_empty() {
            return Fact::unknown(&folder.report_on(
                "README.md",
                "no-index",
                "readme",
                "it is empty",
            ));
        }
        let own = own_positions(markdown, &inline);
        let in_state = state
            .get()
            .into_iter()
            .flat_map(|state| state.tasks.items())
            .filter_map(|task| task.id.get().copied());
        let known: HashSet<i64> = files
            .iter()
            .map(|file| file.id)
            .chain(inline.iter().map(|it| it.id))
            .chain(in_state)
            .collect();
        let index = match index::read(markdown, &own, |id| known.contains(&id)) {
            index if index.is_empty() => Fact::unknown(&folder.report_on(
                "README.md",
                "no-index",
                "readme",
                "it has no checkbox for a task",
            )),
            index => Fact::known(index.into_iter().map(Rc::new).collect()),
        };
        let lines: Vec<&Line> = own.iter().map(|index| &markdown.lines[*index]).collect();
        let sections = Sections::of_plan(&lines);
        let mut readme = Readme {
            span: Some(markdown.source.whole()),
            text: markdown.source.clone(),
            goal: sections.section(markdown, Name::Goal),
            context: sections.section(markdown, Name::Context),
            index,
            ..Readme::default()
        };
        read_labels(markdown, &lines, &mut readme);
        Fact::known(readme)
    });
    (readme, inline)
}

/// The positions of the lines outside the task records.
fn own_positions(markdown: &Markdown, inline: &[Inline]) -> Vec<usize> {
    let mut own = Vec::new();
    let mut next = 0;
    for record in inline {
        own.extend(next..record.lines.start);
        next = record.lines.end;
    }
    own.extend(next..markdown.lines.len());
    own
}

/// The lines outside the task records.
pub fn own_lines(markdown: &Markdown) -> Vec<&Line> {
    let positions = own_positions(markdown, &inline_records(markdown));
    positions
        .into_iter()
        .map(|position| &markdown.lines[position])
        .collect()
}

/// The counts of the whole plan.
pub fn counts(markdown: &Markdown) -> Vec<Count> {
    let mut readme = Readme::default();
    read_labels(markdown, &own_lines(markdown), &mut readme);
    readme.counts
}

/// A `Task N` heading opens a record if it has an anchor or any of a task's sections.
pub fn inline_records(markdown: &Markdown) -> Vec<Inline> {
    let mut records: Vec<Inline> = Vec::new();
    for (start, line) in markdown
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.heading_level().is_some_and(|level| level > 1))
    {
        let Some(id) = heading_task(line)
            .filter(|_| records.last().is_none_or(|last| last.lines.end <= start))
        else {
            continue;
        };
        let under = &markdown.lines[start + 1..markdown.section_end(start)];
        let is_index = |line: &Line| {
            line.heading_level().is_some()
                && matches!(key(&line.text).as_str(), "task list" | "task index")
        };
        let under = &under[..under.iter().position(is_index).unwrap_or(under.len())];
        if line.text.contains("{#task-") || !Sections::of_task(under).is_empty() {
            records.push(Inline {
                id,
                lines: start..start + 1 + under.len(),
            });
        }
    }
    records
}

fn heading_task(line: &Line) -> Option<i64> {
    let words = line.text.trim_start_matches(|it: char| !it.is_alphabetic());
    let anchored = || Some(leading_number(line.text.split_once("{#task-")?.1)?.0);
    split_task_title(words, |_| true)
        .map(|(id, _)| id)
        .or_else(anchored)
}

fn read_labels(markdown: &Markdown, lines: &[&Line], readme: &mut Readme) {
    let is_part = |text: &str| {
        key(&text.replace(['(', ')'], " "))
            .split(' ')
            .any(|word| PARTS.contains(&word))
    };
    // The level of the heading, and the depth of the list item, that speak of one part.
    let (mut part_heading, mut part_item) = (None, None);
    for (index, line) in lines.iter().enumerate() {
        if let Some(level) = line.heading_level() {
            part_heading = part_heading
                .filter(|open| level > *open)
                .or((level > 1 && is_part(&line.text)).then_some(level));
        }
        part_item = part_item
            .filter(|depth| line.depth > *depth || (line.depth == *depth && line.continues));
        let in_part = part_heading.is_some() || part_item.is_some();
        if line.heading_level().is_none()
            && PARTS.iter().any(|part| {
                from_first_word(&line.text)
                    .get(..part.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(part))
            })
        {
            part_item.get_or_insert(line.depth);
        }

        let under_status_heading = index > 0
            && lines[index - 1].heading_level().is_some()
            && opens_with(&key(&lines[index - 1].text), "plan status");
        if let Some((completed, total)) = under_status_heading
            .then(|| fraction(&line.text, false))
            .flatten()
            .filter(|_| !line.is_example())
        {
            readme.counts.push(Count {
                span: Some(markdown.span(line)),
                label: String::new(),
                completed,
                total,
            });
        }
        let recognise = |key: &str| {
            let others = [
                "materialization",
                "approval",
                "pre approved for unattended execution",
            ];
            COUNT_LABELS
                .into_iter()
                .chain(others)
                .find(|label| *label == key)
        };
        for found in line.labels(recognise) {
            let value = line.words(found.value);
            let opens_line =
                !line.text[..found.start].contains(char::is_alphabetic) && line.ticked().is_none();
            let is_literal = found.label == "plan status";
            let of_whole_plan = is_literal
                || (!in_part && !is_part(&line.text) && COUNT_LABELS.contains(&found.label));
            if let Some((completed, total)) = fraction(&value, is_literal)
                .filter(|_| of_whole_plan && (opens_line || (is_literal && found.bold)))
            {
                readme.counts.push(Count {
                    span: Some(markdown.span(line)),
                    label: found.label.to_owned(),
                    completed,
                    total,
                });
            }
            let field = match found.label {
                "plan status" => &mut readme.status,
                "materialization" => &mut readme.materialization,
                "approval" => &mut readme.approval,
                "pre approved for unattended execution" => &mut readme.pre_approved,
                _ => continue,
            };
            if field.is_absent() && !value.is_empty() {
                *field = Fact::known(value).at(markdown.span(line));
            }
        }
    }
}

/// `2/7` or `2 of 7` at the start of a value, or anywhere in it, if it counts tasks and is not a date.
fn fraction(value: &str, anywhere: bool) -> Option<(i64, i64)> {
    // `100% (3/3)` gives the count after the share.
    let value = leading_number(from_first_word(value))
        .and_then(|(_, rest)| rest.strip_prefix('%'))
        .unwrap_or(value);
    let start = if anywhere {
        value.trim_start_matches(|it: char| !it.is_ascii_digit())
    } else {
        from_first_word(value)
    };
    let (completed, rest) = leading_number(start)?;
    let rest = rest.trim_start();
    let (total, rest) = leading_number(
        rest.strip_prefix('/')
            .or_else(|| rest.strip_prefix("of "))?
            .trim_start(),
    )?;
    let noun = rest
        .trim_start()
        .split(|it: char| !it.is_alphabetic())
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let counts_tasks = anywhere
        || matches!(
            noun.as_str(),
            "" | "task" | "tasks" | "completed" | "complete" | "done"
        );
    (counts_tasks && !rest.starts_with('/')).then_some((completed, total))
}

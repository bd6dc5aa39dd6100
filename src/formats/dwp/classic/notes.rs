//! What the rest of the plan says about each task: `PROGRESS.md`, and other tasks' amendments.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::amendment::affected_tasks;
use super::facts::Task;
use super::mentions::{leading_task, tasks_named};
use crate::facts::Fact;
use crate::source::Source;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown, plain_text};
use crate::syntax::scan::before;
use crate::syntax::vocabulary::Vocabulary;

/// The latest notes are enough, and a range such as "tasks 1-9999" on every line must stay cheap.
const NOTES_PER_TASK: usize = 32;

struct Note {
    text: Rc<str>,
    tasks: Vec<RangeInclusive<i64>>,
}

pub fn attach(
    vocabulary: &Vocabulary,
    tasks: &mut BTreeMap<i64, Task>,
    progress: &Fact<Rc<Source>>,
) {
    let mut notes = match progress.get() {
        Some(source) => progress_notes(vocabulary, &Markdown::parse(vocabulary, source), tasks),
        None => Vec::new(),
    };
    for record in tasks.values().filter_map(|task| task.record.get()) {
        for amendment in &record.amendments {
            notes.push(Note {
                text: amendment.text.as_str().into(),
                tasks: amendment.other_tasks.iter().map(|id| *id..=*id).collect(),
            });
        }
    }

    let mut latest = latest_by_task(notes, tasks.keys().copied().collect());
    for (id, task) in tasks {
        let mut texts = latest.remove(id).unwrap_or_default();
        texts.reverse();
        task.notes = progress.map(|_| texts);
    }
}

/// Each task's latest notes, newest first. A task leaves `with_room` once it has enough.
fn latest_by_task(notes: Vec<Note>, mut with_room: BTreeSet<i64>) -> HashMap<i64, Vec<Rc<str>>> {
    let mut latest: HashMap<i64, Vec<Rc<str>>> = HashMap::new();
    for note in notes.into_iter().rev() {
        let mut named: BTreeSet<i64> = BTreeSet::new();
        for range in note.tasks {
            named.extend(with_room.range(range));
        }
        for id in named {
            let texts = latest.entry(id).or_default();
            texts.push(note.text.clone());
            if texts.len() == NOTES_PER_TASK {
                with_room.remove(&id);
            }
        }
    }
    latest
}

/// Each line that names tasks, or the whole section if that line is its heading or an amendment's.
fn progress_notes(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    tasks: &BTreeMap<i64, Task>,
) -> Vec<Note> {
    let ids_by_title: HashMap<String, i64> = tasks
        .values()
        .filter(|task| !task.title.is_empty())
        .map(|task| (key(&task.title), task.id))
        .collect();

    let mut notes = Vec::new();
    for (position, line) in markdown.lines.iter().enumerate() {
        if line.is_example() || line.continues {
            continue;
        }
        let length = markdown.lines[position + 1..]
            .iter()
            .take_while(|next| belongs_to(next, line))
            .count();
        let block = &markdown.lines[position..=position + length];

        let opening = opening(line, &block[1..]);
        let mut named = tasks_named(vocabulary, &opening);
        if let Some(id) = subject(line, &opening, &ids_by_title) {
            named.push(id..=id);
        }
        if line.is_heading() && vocabulary.opens("words.amendment", &key(&line.text)) {
            named.extend(amended_tasks(vocabulary, block));
        }
        if !named.is_empty() {
            notes.push(Note {
                text: plain_text(block).into(),
                tasks: named,
            });
        }
    }
    notes
}

fn belongs_to(line: &Line, first: &Line) -> bool {
    if first.is_heading() {
        return !line.is_heading();
    }
    line.continues || line.depth > first.depth.max(1)
}

/// A block's heading, or its first paragraph.
fn opening(first: &Line, rest: &[Line]) -> String {
    if first.is_heading() {
        return first.text.clone();
    }
    let wrapped = rest.iter().take_while(|line| line.continues);
    plain_text(std::iter::once(first).chain(wrapped))
}

/// The task that a block starts with: by its number, by its title, or by the place in an ordered list.
fn subject(first: &Line, opening: &str, ids_by_title: &HashMap<String, i64>) -> Option<i64> {
    if let Some(id) = leading_task(opening) {
        return Some(id);
    }
    if let Some(id) = ids_by_title.get(&key(before(opening, &[':', '—']))) {
        return Some(*id);
    }
    i64::try_from(first.item?.ordinal?).ok()
}

fn amended_tasks(vocabulary: &Vocabulary, amendment: &[Line]) -> Vec<RangeInclusive<i64>> {
    let mut named = tasks_named(vocabulary, &plain_text(amendment));
    for (label, value) in amendment.iter().filter_map(Line::leading_label) {
        if vocabulary.opens("amendment-labels.affected", &label) {
            named.extend(affected_tasks(vocabulary, value));
        }
    }
    named
}

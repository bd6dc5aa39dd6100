//! What the rest of the plan says about each task: `PROGRESS.md`, and other tasks' amendments.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::amendment::affected_tasks;
use super::facts::Task;
use super::mentions::{leading_task, tasks_named};
use crate::facts::Fact;
use crate::source::Source;
use crate::syntax::labels::{key, opens_with};
use crate::syntax::markdown::{Line, Markdown, plain_text};

/// The latest notes are enough, and a range such as "tasks 1-9999" on every line must stay cheap.
const NOTES_PER_TASK: usize = 32;

pub fn attach(tasks: &mut BTreeMap<i64, Task>, progress: &Fact<Rc<Source>>) {
    let mut passages = progress
        .get()
        .map(|source| passages(&Markdown::parse(source), tasks))
        .unwrap_or_default();
    for amendment in tasks
        .values()
        .filter_map(|task| task.record.get())
        .flat_map(|record| &record.amendments)
    {
        passages.push((
            amendment.text.as_str().into(),
            amendment.other_tasks.iter().map(|id| *id..=*id).collect(),
        ));
    }
    let mut hungry: BTreeMap<i64, Vec<Rc<str>>> =
        tasks.keys().map(|id| (*id, Vec::new())).collect();
    let mut sated = BTreeMap::new();
    for (text, named) in passages.into_iter().rev() {
        for id in named
            .into_iter()
            .flat_map(|range| hungry.range(range).map(|(id, _)| *id))
            .collect::<Vec<_>>()
        {
            let Some(notes) = hungry
                .get_mut(&id)
                .filter(|notes| notes.last().is_none_or(|last| !Rc::ptr_eq(last, &text)))
            else {
                continue;
            };
            notes.push(text.clone());
            if notes.len() == NOTES_PER_TASK {
                sated.extend(hungry.remove_entry(&id));
            }
        }
    }
    for (id, mut notes) in hungry.into_iter().chain(sated) {
        notes.reverse();
        tasks
            .entry(id)
            .and_modify(|task| task.notes = progress.map(|_| notes));
    }
}

/// Each line that names tasks, or the whole section if that line is its heading or an amendment's.
fn passages(
    markdown: &Markdown,
    tasks: &BTreeMap<i64, Task>,
) -> Vec<(Rc<str>, Vec<RangeInclusive<i64>>)> {
    let by_title: HashMap<String, i64> = tasks
        .values()
        .filter(|task| !task.title.is_empty())
        .map(|task| (key(&task.title), task.id))
        .collect();
    let mut passages = Vec::new();
    for (index, line) in markdown
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.is_example() && !line.continues)
    {
        let rest = &markdown.lines[index + 1..];
        let is_heading = line.heading_level().is_some();
        let belongs = |next: &&Line| {
            if is_heading {
                next.heading_level().is_none()
            } else {
                next.continues || next.depth > line.depth.max(1)
            }
        };
        let block = &markdown.lines[index..=index + rest.iter().take_while(belongs).count()];
        let opening = if is_heading {
            line.text.clone()
        } else {
            plain_text(
                block
                    .iter()
                    .take(1)
                    .chain(block[1..].iter().take_while(|it| it.continues)),
            )
        };
        let mut named = tasks_named(&opening);
        let by_name = || {
            by_title
                .get(&key(opening.split([':', '—']).next()?))
                .copied()
        };
        let ordinal = || i64::try_from(line.item?.ordinal?).ok();
        named.extend(
            leading_task(&opening)
                .or_else(by_name)
                .or_else(ordinal)
                .map(|id| id..=id),
        );
        if is_heading && opens_with(&key(&line.text), "amendment") {
            let affected = block
                .iter()
                .filter_map(Line::leading_label)
                .filter(|(label, _)| label.starts_with("affected task"));
            named.extend(
                affected
                    .flat_map(|(_, value)| affected_tasks(value))
                    .chain(tasks_named(&plain_text(block))),
            );
        }
        if !named.is_empty() {
            passages.push((plain_text(block).into(), named));
        }
    }
    passages
}

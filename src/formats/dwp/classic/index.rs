//! The README's task index: the checkboxes that stand for tasks.

use std::collections::HashSet;

use super::facts::Entry;
use super::mentions::{split_task_title, task_of_anchor, task_of_file};
use crate::facts::Fact;
use crate::syntax::labels::{from_first_word, key, leading_number};
use crate::syntax::markdown::{Line, Markdown, Style, plain_text};

/// A heading such as `Task List & Links` or `Tasks`.
pub fn is_index_heading(line: &Line) -> bool {
    let key = key(&line.text);
    let has = |words: &[&str]| key.split(' ').any(|word| words.contains(&word));
    let names_tasks = has(&["tasks", "tareas", "tarefas", "tâches", "aufgaben"])
        || (has(&["task"]) && has(&["list", "index", "checklist"]));
    names_tasks
        && !has(&[
            "future", "deferred", "removed", "follow", "later", "backlog", "parallel", "child",
            "optional",
        ])
}

/// `own` are the positions of the lines outside task records; `is_task` says which ids have a record or a state entry.
pub fn read(markdown: &Markdown, own: &[usize], is_task: impl Fn(i64) -> bool) -> Vec<Entry> {
    let (mut found, mut section, mut inside_entry) = (Vec::new(), None, None);
    for (index, line) in own.iter().map(|index| (*index, &markdown.lines[*index])) {
        if let Some(level) = line.heading_level() {
            section = section
                .filter(|open| level > *open)
                .or((level > 1 && is_index_heading(line)).then_some(level));
        }
        inside_entry = inside_entry
            .filter(|depth| line.depth > *depth || (line.depth == *depth && line.item.is_none()));
        let Some(ticked) = line.ticked().filter(|_| inside_entry.is_none()) else {
            continue;
        };
        let in_item = |next: &&Line| {
            next.depth > line.depth || (next.depth == line.depth && next.item.is_none())
        };
        let length = 1 + markdown.lines[index + 1..]
            .iter()
            .take_while(in_item)
            .count();
        if let Some(entry) = entry(
            markdown,
            &markdown.lines[index..index + length],
            ticked,
            section.is_some(),
        ) {
            inside_entry = Some(line.depth);
            found.push((section.is_some(), entry));
        }
    }
    // Where the README has an index section, a checkbox elsewhere counts only for a task that the section leaves out.
    let listed: HashSet<i64> = found
        .iter()
        .filter(|(in_section, _)| *in_section)
        .map(|(_, entry)| entry.id)
        .collect();
    found.retain(|(in_section, entry)| {
        *in_section || listed.is_empty() || (!listed.contains(&entry.id) && is_task(entry.id))
    });
    let mut last = None;
    found
        .into_iter()
        .map(|(_, entry)| Entry {
            previous: last.replace(entry.id),
            ..entry
        })
        .collect()
}

fn entry(markdown: &Markdown, item: &[Line], ticked: bool, in_section: bool) -> Option<Entry> {
    let first = item.first()?;
    let targets = targets(markdown, item);
    let task_of = |target: &Fact<String>| {
        target
            .text()
            .and_then(|it| task_of_anchor(it).or_else(|| task_of_file(it)))
    };
    let linked = targets.first().and_then(task_of);
    let words = from_first_word(&first.text);
    let has_title_case = words
        .split_whitespace()
        .nth(2)
        .is_some_and(|word| word.starts_with(char::is_uppercase));
    let (id, title) = split_task_title(words, |id| {
        Some(id) == linked || (in_section && has_title_case)
    })
    .or_else(|| {
        let numbered =
            leading_number(words.strip_prefix('T').unwrap_or(words)).filter(|(_, rest)| {
                rest.starts_with(['.', ')', ':']) && leading_number(&rest[1..]).is_none()
            });
        let ordinal = first
            .item?
            .ordinal
            .filter(|_| first.depth == 1)
            .and_then(|it| i64::try_from(it).ok());
        let is_all_link = first.links.len() == 1 && markdown.span(first).text().contains("] [");
        let (id, title) = numbered.or_else(|| {
            Some((
                linked.filter(|_| in_section || is_all_link).or(ordinal)?,
                words,
            ))
        })?;
        (in_section || Some(id) == linked).then_some((id, title))
    })?;
    let title = title
        .split(['—', '·'])
        .map(|part| from_first_word(part).trim())
        .find(|part| !part.is_empty() && !part.contains("task_"));
    let title = title
        .filter(|title| !title.starts_with("task-"))
        .unwrap_or_default()
        .trim_end_matches(['✅', ' '])
        .to_owned();
    Some(Entry {
        span: Some(markdown.span(first)),
        id,
        previous: None,
        ticked,
        title,
        text: plain_text(item),
        targets,
    })
}

/// The task files and anchors that an item links to, or else names in code.
fn targets(markdown: &Markdown, item: &[Line]) -> Vec<Fact<String>> {
    let mut targets: Vec<Fact<String>> = Vec::new();
    for line in item {
        let links = line
            .links
            .iter()
            .map(|link| link.url.as_str())
            .filter(|url| !url.contains("://") && !url.starts_with("../"));
        let named = links.chain(
            line.styled_text(Style::Code)
                .filter(|_| line.links.is_empty()),
        );
        for target in named.map(|target| {
            target
                .trim_start_matches("./")
                .trim_start_matches("README.md")
        }) {
            let target = if target.starts_with('#') {
                target
            } else {
                target.split('#').next().unwrap_or_default()
            };
            if task_of_anchor(target)
                .or_else(|| task_of_file(target))
                .is_some()
            {
                targets.push(Fact::known(target.to_owned()).at(markdown.span(line)));
            }
        }
    }
    targets
}

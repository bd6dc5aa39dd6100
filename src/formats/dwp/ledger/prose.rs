//! What the Markdown of a v6, v7 or v8 plan says about its tasks.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::ContractTask;
use crate::facts::Fact;
use crate::formats::dwp::classic;
use crate::formats::dwp::classic::facts::TaskRecord;
use crate::formats::dwp::classic::split_task_title;
use crate::formats::folder::Folder;
use crate::source::Source;
use crate::syntax::labels::{from_first_word, key};
use crate::syntax::markdown::Markdown;
use crate::syntax::vocabulary::Vocabulary;

/// The ids with a prefix, such as `T-build`, among a text's words.
pub fn ids_in<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    words
        .filter(move |word| word.starts_with(prefix))
        .map(|word| word.trim_end_matches('-'))
}

/// How a checkbox or a task record names its task.
struct Naming<'a> {
    number: Option<i64>,
    title: &'a str,
    id: Option<&'a str>,
}

/// The position in the contract of the task that each one names: by its title, else its id, else its number.
fn positions(namings: &[Naming<'_>], tasks: &[Rc<ContractTask>]) -> Vec<Option<usize>> {
    let mut by_id = HashMap::new();
    let mut by_title: HashMap<String, Option<usize>> = HashMap::new();
    for (position, task) in tasks.iter().enumerate() {
        by_id.insert(task.id.text(), position);
        // A title that two tasks share names neither.
        let title = key(task.title.text().unwrap_or_default());
        by_title
            .entry(title)
            .and_modify(|shared| *shared = None)
            .or_insert(Some(position));
    }
    let named = |naming: &Naming<'_>| {
        let titled = |title: &str| by_title.get(&key(title)).copied().flatten();
        let before_link = naming.title.split(['—', '·']).next()?;
        titled(naming.title)
            .or_else(|| titled(before_link))
            .or_else(|| by_id.get(&Some(naming.id?)).copied())
    };
    let numbered = |naming: &Naming<'_>| usize::try_from(naming.number?).ok()?.checked_sub(1);

    // Numbers are trusted only if they are those of the contract's order wherever that can be seen.
    let numbers: HashSet<usize> = namings.iter().filter_map(numbered).collect();
    let agrees = |naming: &Naming<'_>| {
        named(naming)
            .zip(numbered(naming))
            .is_none_or(|(named, numbered)| named == numbered)
    };
    let in_order = numbers == (0..tasks.len()).collect() && namings.iter().all(agrees);
    namings
        .iter()
        .map(|naming| named(naming).or(if in_order { numbered(naming) } else { None }))
        .collect()
}

/// The checkbox of each task, by the task's position.
pub fn boxes(
    vocabulary: &Vocabulary,
    readme: &Markdown,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Fact<bool>> {
    let mut namings = Vec::new();
    let mut states = Vec::new();
    for line in classic::own_lines(vocabulary, readme) {
        let Some(ticked) = line.ticked() else {
            continue;
        };
        let words = from_first_word(&line.text);
        let numbered = split_task_title(vocabulary, words, |_| false);
        // Further on in a line, an id is only a mention, unless the line is plainly a task's entry.
        let is_entry =
            |id: &&str| numbered.is_some() || words.starts_with(id) || words.starts_with("Task T-");
        namings.push(Naming {
            number: numbered.map(|(number, _)| number),
            title: numbered.map_or(words, |(_, title)| from_first_word(title)),
            id: ids_in(words, "T-").next().filter(is_entry),
        });
        states.push(Fact::known(ticked).at(readme.checkbox_span(line)));
    }
    first_for_each(positions(&namings, tasks), states)
}

/// The task file or README section of each task, by the task's position.
pub fn records(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    readme: &Fact<Markdown>,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Rc<TaskRecord>> {
    let numbered = classic::task_records(vocabulary, folder, readme);
    let mut namings = Vec::new();
    for (number, record) in &numbered {
        namings.push(Naming {
            number: Some(*number),
            title: &record.title,
            id: ids_in(&record.title, "T-").next(),
        });
    }
    first_for_each(
        positions(&namings, tasks),
        numbered.iter().map(|(_, record)| record.clone()),
    )
}

fn first_for_each<T>(
    positions: Vec<Option<usize>>,
    items: impl IntoIterator<Item = T>,
) -> HashMap<usize, T> {
    let mut first = HashMap::new();
    for (position, item) in positions.into_iter().zip(items) {
        if let Some(position) = position {
            first.entry(position).or_insert(item);
        }
    }
    first
}

/// The labelled lines between a file's title and its next heading, each as its label and its value.
pub fn opening_lines(source: &Rc<Source>) -> Vec<(String, Fact<String>)> {
    let markdown = Markdown::parse(source);
    let under_title = markdown
        .lines
        .iter()
        .skip_while(|line| line.heading_level().is_some())
        .take_while(|line| line.heading_level().is_none());
    let mut lines = Vec::new();
    for line in under_title {
        if let Some((label, value)) = line.leading_label() {
            lines.push((label, Fact::known(value.to_owned()).at(markdown.span(line))));
        }
    }
    lines
}

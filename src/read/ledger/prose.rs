//! What the Markdown of a v6, v7 or v8 plan says about its tasks.

use std::collections::HashMap;
use std::rc::Rc;

use crate::facts::ledger::ContractTask;
use crate::facts::{Fact, Source};
use crate::read::dwp::split_task_title;
use crate::read::labels::{from_first_word, key};
use crate::read::markdown::{Line, Markdown};

/// The ids with a prefix, such as `T-build`, among a text's words.
pub fn ids_in<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    words.filter(move |word| word.starts_with(prefix)).map(|word| word.trim_end_matches('-'))
}

/// The first checkbox for each task, by the task's position. A box names its task by id or by title.
pub fn boxes(readme: &Markdown, tasks: &[Rc<ContractTask>]) -> HashMap<usize, Fact<bool>> {
    let positions = |name: fn(&ContractTask) -> Option<String>| -> HashMap<String, usize> {
        tasks.iter().enumerate().filter_map(|(position, task)| Some((name(task)?, position))).collect()
    };
    let (by_id, by_title) = (positions(|task| task.id.get().cloned()), positions(|task| task.title.text().map(key)));
    let task_of = |line: &Line| {
        let words = from_first_word(&line.text);
        let numbered = split_task_title(words, |_| false).map(|(_, title)| from_first_word(title));
        let titled = || by_title.get(&key(numbered.unwrap_or(words).split(['—', '·']).next()?));
        // Further on in a line, an id is only a mention, unless the line is plainly a task's entry.
        let id = ids_in(words, "T-")
            .next()
            .filter(|id| numbered.is_some() || words.starts_with(id) || words.starts_with("Task T-"));
        titled().or_else(|| by_id.get(id?)).copied()
    };
    let mut boxes = HashMap::new();
    for (line, ticked) in readme.lines.iter().filter_map(|line| Some((line, line.ticked()?))) {
        if let Some(position) = task_of(line) {
            boxes.entry(position).or_insert_with(|| Fact::known(ticked).at(readme.span(line)));
        }
    }
    boxes
}

/// The labels of the lines between a file's title and its next heading.
pub fn opening_labels(source: &Rc<Source>) -> Vec<String> {
    let markdown = Markdown::parse(source);
    let under_title = markdown
        .lines
        .iter()
        .skip_while(|line| line.heading_level().is_some())
        .take_while(|line| line.heading_level().is_none());
    under_title.filter_map(Line::leading_label).map(|(label, _)| label).collect()
}

//! `README.md` around its task records: the index, and the plan's own sections and labels.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::{Readme, State};
use super::mentions::{leading_task, split_task_title};
use super::record::Found;
use super::sections::{Name, Sections};
use super::{index, inline, status_lines};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown};
use crate::syntax::scan::from_first_letter;
use crate::syntax::vocabulary::Vocabulary;

pub fn read(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    markdown: &Rc<Markdown>,
    found: &Found,
    state: &Fact<State>,
) -> Fact<Readme> {
    if markdown.source.text().trim().is_empty() {
        return no_index(folder, "it is empty");
    }
    if markdown.lines.iter().all(|line| line.block == Block::Code) && !markdown.lines.is_empty() {
        return no_index(
            folder,
            "all of it is indented or fenced, which makes it a block of code",
        );
    }
    let own = inline::own_positions(markdown, &found.inline);
    let lines: Vec<&Line> = own.iter().map(|line| &markdown.lines[*line]).collect();
    let entries = index::read(vocabulary, markdown, &own, &known_ids(found, state));
    let index = if entries.is_empty() {
        no_index(folder, why_no_index(vocabulary, &lines))
    } else {
        Fact::known(entries)
    };

    let sections = Sections::of_plan(vocabulary, &lines);
    let mut readme = Readme {
        span: Some(markdown.source.whole()),
        text: markdown.source.clone(),
        goal: sections.section(markdown, Name::Goal),
        context: sections.section(markdown, Name::Context),
        index,
        ..Readme::default()
    };
    status_lines::read(vocabulary, markdown, &lines, &mut readme);
    Fact::known(readme)
}

/// Names the form that an index seems to have been written in.
fn why_no_index(vocabulary: &Vocabulary, lines: &[&Line]) -> &'static str {
    let mut has_task_column = false;
    for line in lines {
        let is_box = ["[ ]", "[x]", "[X]"]
            .iter()
            .any(|mark| line.text.contains(mark));
        let names_task =
            split_task_title(vocabulary, from_first_letter(&line.text), |_| true).is_some();
        match line.block {
            Block::Code if is_box => {
                return "its checkboxes are indented or fenced, which makes them code";
            }
            Block::Quote if is_box => {
                return "its checkboxes are inside HTML, with no blank line after the tag";
            }
            Block::Row { header: true } => {
                has_task_column = vocabulary.mentions("words.task", &key(&line.text))
            }
            Block::Row { .. }
                if is_box
                    || names_task
                    || (has_task_column && leading_task(&line.text).is_some()) =>
            {
                return "its tasks are in a table, and only a list can have checkboxes";
            }
            _ => {}
        }
    }
    "it has no checkbox for a task"
}

fn no_index<T>(folder: &mut Folder<'_>, detail: &str) -> Fact<T> {
    Fact::unknown(&folder.report_on("README.md", "no-index", "readme", detail))
}

/// The tasks that have a record or a state entry.
fn known_ids(found: &Found, state: &Fact<State>) -> HashSet<i64> {
    let mut ids = HashSet::new();
    ids.extend(found.files.iter().map(|file| file.id));
    ids.extend(found.inline.iter().map(|record| record.id));
    if let Some(state) = state.get() {
        ids.extend(state.tasks.items().iter().filter_map(|task| task.id.get()));
    }
    ids
}

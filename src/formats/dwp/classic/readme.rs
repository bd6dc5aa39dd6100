//! `README.md` around its task records: the index, and the plan's own sections and labels.

use std::collections::HashSet;

use super::facts::{Readme, State};
use super::inline::{self, Inline};
use super::record::TaskFile;
use super::sections::{Name, Sections};
use super::{index, status_lines};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::vocabulary::Vocabulary;

pub fn read(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    markdown: &Markdown,
    records: &[Inline],
    known_ids: &HashSet<i64>,
) -> Fact<Readme> {
    if markdown.source.text().trim().is_empty() {
        return no_index(folder, "it is empty");
    }
    let own = inline::own_positions(markdown, records);
    let entries = index::read(vocabulary, markdown, &own, known_ids);
    let index = if entries.is_empty() {
        no_index(folder, "it has no checkbox for a task")
    } else {
        Fact::known(entries)
    };

    let lines: Vec<&Line> = own
        .iter()
        .map(|position| &markdown.lines[*position])
        .collect();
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

fn no_index<T>(folder: &mut Folder<'_>, detail: &str) -> Fact<T> {
    Fact::unknown(&folder.report_on("README.md", "no-index", "readme", detail))
}

/// The tasks that have a record or a state entry.
pub fn known_ids(files: &[TaskFile], records: &[Inline], state: &Fact<State>) -> HashSet<i64> {
    let mut ids = HashSet::new();
    ids.extend(files.iter().map(|file| file.id));
    ids.extend(records.iter().map(|record| record.id));
    if let Some(state) = state.get() {
        ids.extend(state.tasks.items().iter().filter_map(|task| task.id.get()));
    }
    ids
}

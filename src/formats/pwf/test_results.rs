//! The Test Results of `progress.md`.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::TestResult;
use crate::limits;
use crate::source::Source;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style};
use crate::syntax::vocabulary::Vocabulary;

/// Each session adds a section, and names its tests anew, so only the last says how the work ended.
pub fn read(vocabulary: &Vocabulary, source: &Rc<Source>) -> Vec<TestResult> {
    if source.text().lines().count() > limits::MARKDOWN_LINES {
        return Vec::new();
    }
    let markdown = Markdown::parse(source);
    for (position, line) in markdown.lines.iter().enumerate().rev() {
        if line.is_heading() && vocabulary.mentions("progress.test-results", &key(&line.text)) {
            let section = &markdown.lines[position + 1..markdown.section_end(position)];
            let results = results(vocabulary, &markdown, section);
            if !results.is_empty() {
                return results;
            }
        }
    }
    Vec::new()
}

fn results(vocabulary: &Vocabulary, markdown: &Markdown, section: &[Line]) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut columns = Vec::new();
    for line in section {
        let cells: Vec<String> = line
            .styled(Style::Cell)
            .map(|cell| line.words(cell))
            .collect();
        let result = match line.block {
            Block::Row { header: true } => {
                columns = cells.iter().map(|cell| key(cell)).collect();
                continue;
            }
            Block::Row { header: false } => of_row(vocabulary, &columns, &cells),
            Block::Prose if line.item.is_some() => of_item(line),
            _ => None,
        };
        if let Some(result) = result {
            results.push(TestResult {
                span: Some(markdown.span(line)),
                position: results.len(),
                ..result
            });
        }
    }
    let mut later_names = HashSet::new();
    for result in results.iter_mut().rev() {
        result.repeated = !later_names.insert(key(&result.name));
    }
    results
}

fn of_row(vocabulary: &Vocabulary, columns: &[String], cells: &[String]) -> Option<TestResult> {
    let cell_under = |label: &str| {
        let column = columns
            .iter()
            .position(|column| vocabulary.is(label, column))?;
        cells.get(column)
    };
    let last = cells.iter().skip(1).rfind(|cell| !cell.is_empty());
    let status = cell_under("log-labels.status")
        .or(cell_under("progress.result"))
        .or(last)?;
    Some(TestResult {
        name: cells.first().filter(|name| !name.is_empty())?.clone(),
        expected: cell_under("progress.expected").cloned(),
        status: status.clone(),
        ..TestResult::default()
    })
}

fn of_item(line: &Line) -> Option<TestResult> {
    let (name, status) = line.leading_label()?;
    Some(TestResult {
        name,
        status: status.to_owned(),
        ..TestResult::default()
    })
}

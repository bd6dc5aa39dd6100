//! The Test Results of `progress.md`.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::TestResult;
use crate::source::Source;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style, past_limit};
use crate::syntax::scan::is_digit;
use crate::syntax::vocabulary::Vocabulary;

/// Each session adds a section, and names its tests anew, so only the last says how the work ended.
pub fn read(vocabulary: &Vocabulary, source: &Rc<Source>) -> Vec<TestResult> {
    if past_limit(source.text()).is_some() {
        return Vec::new();
    }
    let markdown = Markdown::parse(vocabulary, source);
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
    let mut header = None;
    let mut columns = Vec::new();
    for line in section {
        let cells: Vec<String> = line
            .styled(Style::Cell)
            .map(|cell| line.words(cell))
            .collect();
        let result = match line.block {
            Block::Row { header: true } => {
                columns = cells.iter().map(|cell| key(cell)).collect();
                header = Some(line);
                continue;
            }
            Block::Row { header: false } => {
                of_row(vocabulary, &columns, &cells).map(|mut result| {
                    // A bare number means nothing without its column.
                    if let Some(header) = header.filter(|_| result.status.chars().all(is_digit)) {
                        result.status = line.named_cells(header);
                    }
                    result
                })
            }
            Block::Prose | Block::Code => Some(of_line(line)),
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
    // `run 2` repeats `run 1`.
    let mut later_names = HashSet::new();
    for result in results.iter_mut().rev() {
        result.repeated =
            !later_names.insert(key(&result.name).trim_end_matches(is_digit).to_owned());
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

fn of_line(line: &Line) -> TestResult {
    let words = line.text.trim();
    let (name, status) = line
        .leading_label()
        .unwrap_or_else(|| (String::new(), words));
    TestResult {
        name,
        status: status.to_owned(),
        ..TestResult::default()
    }
}

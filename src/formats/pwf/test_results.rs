//! The Test Results of `progress.md`.

use std::collections::HashSet;
use std::ops::Range;

use super::facts::TestResult;
use super::sessions::Part;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style};
use crate::syntax::scan::is_digit;
use crate::syntax::vocabulary::Vocabulary;

/// The lines of a part that give results: all under Test Results, and elsewhere the tables that have them.
pub fn split<'m>(vocabulary: &Vocabulary, part: &Part<'m>) -> (Vec<&'m Line>, Vec<&'m Line>) {
    let is_under = |label| {
        part.lines
            .first()
            .is_some_and(|heading| vocabulary.opens(label, &key(&heading.text)))
    };
    let mut is_in_results = false;
    part.lines.iter().partition(|line| {
        if line.block == (Block::Row { header: true }) {
            let has = |label| {
                line.styled_text(Style::Cell)
                    .any(|column| vocabulary.is(label, &key(column)))
            };
            let has_outcome = has("log-labels.status") || has("progress.result");
            let is_of_checks = has("progress.check") || is_under("log-labels.validation");
            is_in_results = has("progress.expected") || (has_outcome && is_of_checks);
        }
        part.results.is_some() || (is_in_results && line.is_row())
    })
}

pub fn read(vocabulary: &Vocabulary, markdown: &Markdown, section: &[&Line]) -> Vec<TestResult> {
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
            // A blank line ends a table in Markdown, but not for a reader.
            Block::Prose if header.is_some() && line.text.trim_start().starts_with('|') => {
                let cells = line.text.trim().trim_matches('|').split('|');
                let cells: Vec<String> = cells.map(|cell| cell.trim().to_owned()).collect();
                of_row(vocabulary, &columns, &cells)
            }
            Block::Prose | Block::Code => Some(of_line(line)),
            _ => None,
        };
        let is_aside = |result: &TestResult| vocabulary.is("log-labels.aside", &result.name);
        if let Some(result) = result.filter(|result| !is_aside(result)) {
            results.push(TestResult {
                span: Some(markdown.span(line)),
                position: results.len(),
                code: code_in(line, result.expected.as_deref()),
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
    let column = |label: &str| {
        columns
            .iter()
            .position(|column| vocabulary.is(label, column))
    };
    let is_filled = |position: &usize| cells.get(*position).is_some_and(|cell| !cell.is_empty());
    let name = (0..cells.len()).find(|position| !cells[*position].chars().all(is_digit))?;
    let (expected, input) = (column("progress.expected"), column("progress.input"));
    // What stands before a rerun's result is history.
    let rerun = column("progress.rerun").filter(|rerun| is_filled(rerun) && *rerun > name);
    let others = (rerun.unwrap_or(name + 1)..cells.len()).filter(is_filled);
    let mut actual: Vec<usize> = others
        .filter(|other| ![expected, input].contains(&Some(*other)))
        .collect();
    let status = column("log-labels.status")
        .or(column("progress.result"))
        .filter(|status| is_filled(status) && Some(*status) > rerun);
    let status = status.or(rerun).or(actual.last().copied())?;
    actual.retain(|other| *other != status);
    Some(TestResult {
        name: cells[name].clone(),
        expected: expected.and_then(|column| cells.get(column).cloned()),
        input: input.and_then(|column| cells.get(column).cloned()),
        actual: actual.iter().map(|column| cells[*column].clone()).collect(),
        status: cells[status].clone(),
        ..TestResult::default()
    })
}

fn code_in(line: &Line, expected: Option<&str>) -> Vec<String> {
    let cell = line
        .styled(Style::Cell)
        .find(|cell| Some(&*line.words(cell.clone())) == expected);
    let is_outside =
        |code: &Range<usize>| cell.as_ref().is_none_or(|cell| !cell.contains(&code.start));
    let code = line.styled(Style::Code).filter(is_outside);
    code.map(|code| line.words(code)).collect()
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

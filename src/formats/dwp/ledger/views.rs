//! The generated files of `views/`, where someone has edited them.

use std::collections::HashMap;

use super::facts::ViewRow;
use super::replay::Replay;
use crate::formats::folder::{Folder, role};
use crate::source::without_crlf;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style, past_limit};
use crate::syntax::vocabulary::Vocabulary;
use crate::text::sha256;

/// By task.
type Rows = HashMap<String, Vec<ViewRow>>;

/// The rows of the edited views. A view that is as it was rendered can only be out of date.
pub fn edited_rows(vocabulary: &Vocabulary, folder: &mut Folder<'_>, replay: &Replay) -> Rows {
    let mut rows = Rows::new();
    for path in folder.names_where(is_view) {
        let Some(source) = folder.load_attachment(&path).into_known() else {
            continue;
        };
        let digest = sha256(without_crlf(source.bytes()));
        if replay.view_digests.contains(&digest) {
            continue;
        }
        let reconciled = replay
            .reconciliations
            .iter()
            .any(|reconciliation| reconciliation.words.contains(&path));
        if let Some(detail) = past_limit(source.text()) {
            folder.report_on(&path, "unreadable", role::ATTACHMENT, detail);
            continue;
        }
        let view = Markdown::parse(vocabulary, &source);
        add_rows(&mut rows, &view, &path, reconciled);
    }
    rows
}

fn is_view(name: &str) -> bool {
    name.starts_with("views/") && name.ends_with(".md")
}

fn add_rows(rows: &mut Rows, view: &Markdown, path: &str, reconciled: bool) {
    let mut columns: Vec<String> = Vec::new();
    for line in &view.lines {
        if matches!(line.block, Block::Row { header: true }) {
            columns = line.styled_text(Style::Cell).map(key).collect();
        } else if let Some(task) = cell(line, &columns, "task") {
            rows.entry(task).or_default().push(ViewRow {
                span: Some(view.span(line)),
                path: path.to_owned(),
                status: cell(line, &columns, "status"),
                criterion: cell(line, &columns, "criterion"),
                satisfied: cell(line, &columns, "satisfied"),
                reconciled,
            });
        }
    }
}

fn cell(row: &Line, columns: &[String], column: &str) -> Option<String> {
    let position = columns.iter().position(|name| name == column)?;
    let text = row.styled_text(Style::Cell).nth(position)?;
    Some(text.trim().to_owned())
}

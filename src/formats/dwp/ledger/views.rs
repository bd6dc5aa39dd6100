//! The generated files of `views/`, where someone has edited them.

use std::collections::HashMap;

use super::facts::ViewRow;
use super::replay::Replay;
use crate::formats::folder::Folder;
use crate::source::without_crlf;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Markdown, Style};
use crate::text::sha256;

/// The rows of the edited views, by task. A view that is as it was rendered can only be out of date.
pub fn edited_rows(folder: &mut Folder<'_>, replay: &Replay) -> HashMap<String, Vec<ViewRow>> {
    let is_view = |name: &&str| name.starts_with("views/") && name.ends_with(".md");
    let paths: Vec<String> = folder
        .file_names()
        .filter(is_view)
        .map(str::to_owned)
        .collect();
    let mut rows: HashMap<String, Vec<ViewRow>> = HashMap::new();
    for path in paths {
        let Some(source) = folder.load_attachment(&path).into_known() else {
            continue;
        };
        if replay
            .view_digests
            .contains(&sha256(without_crlf(source.bytes())))
        {
            continue;
        }
        let reconciled = replay
            .reconciliations
            .iter()
            .any(|reconciliation| reconciliation.words.contains(&path));
        let markdown = Markdown::parse(&source);
        let mut columns: Vec<String> = Vec::new();
        for line in &markdown.lines {
            let cell = |column: &str| {
                let position = columns.iter().position(|name| name == column)?;
                Some(
                    line.styled_text(Style::Cell)
                        .nth(position)?
                        .trim()
                        .to_owned(),
                )
            };
            if line.block == (Block::Row { header: true }) {
                columns = line.styled_text(Style::Cell).map(key).collect();
            } else if let Some(task) = cell("task") {
                rows.entry(task).or_default().push(ViewRow {
                    span: Some(markdown.span(line)),
                    path: path.clone(),
                    status: cell("status"),
                    criterion: cell("criterion"),
                    satisfied: cell("satisfied"),
                    reconciled,
                });
            }
        }
    }
    rows
}

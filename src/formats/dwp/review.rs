//! Cuts a security review into passages, so that each finding can be judged alone.

use std::rc::Rc;

use super::facts::{Passage, Review};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style, plain_text};

pub const PATH: &str = "analysis_results/SECURITY_REVIEW.md";

/// Labels that describe the finding above them.
const FIELDS: [&str; 24] = [
    "severity",
    "risk",
    "priority",
    "level",
    "status",
    "state",
    "resolution",
    "outcome",
    "disposition",
    "decision",
    "fix",
    "fixed",
    "fixed in",
    "remediation",
    "mitigation",
    "accepted by",
    "action",
    "description",
    "impact",
    "location",
    "file",
    "evidence",
    "recommendation",
    "owner",
];

const DEEPEST_HEADING: usize = 6;

/// A heading, or a label over a list, with what stands under it.
struct Group {
    /// Lower is further out.
    rank: usize,
    title: Rc<str>,
    passages: usize,
}

pub fn read(folder: &mut Folder<'_>) -> Fact<Review> {
    folder.load(PATH, "review").map(|source| {
        let markdown = Markdown::parse(source);
        let text = plain_text(
            markdown
                .lines
                .iter()
                .filter(|line| line.block != Block::Code),
        );
        let is_title =
            |(index, line): &(usize, &Line)| *index == 0 && line.heading_level().is_some();
        let filled = markdown
            .lines
            .iter()
            .enumerate()
            .filter(|it| !is_title(it))
            .any(|(_, line)| !line.text.trim().is_empty());
        Review {
            span: Some(source.whole()),
            text,
            filled,
            passages: passages(&markdown),
        }
    })
}

fn passages(markdown: &Markdown) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut groups = vec![Group {
        rank: 0,
        title: Rc::default(),
        passages: 0,
    }];
    let (mut columns, mut fields_seen, mut depth) = (Vec::new(), Vec::new(), 0);
    for (index, line) in markdown
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.is_example())
    {
        let text = match line.block {
            Block::Row { header: true } => {
                columns = line.styled_text(Style::Cell).collect();
                continue;
            }
            Block::Row { .. } => row_text(line, &columns),
            _ => line.text.trim().to_owned(),
        };
        let label = line
            .leading_label()
            .map(|(label, _)| label)
            .filter(|_| columns.len() <= 2 || !matches!(line.block, Block::Row { .. }));
        let field = label
            .as_deref()
            .and_then(|label| FIELDS.iter().find(|field| **field == label));
        let open = passages.last_mut().filter(|open| {
            let is_new_field = field.is_some_and(|field| !fields_seen.contains(field));
            let wrapped = line.continues && label.is_none();
            let nested = line.depth > depth && open.kind == "item" && !is_group_label(&open.text);
            let second_paragraph = line.depth > 0 && line.depth == depth && line.item.is_none();
            line.heading_level().is_none()
                && (is_new_field || wrapped || nested || second_paragraph)
        });
        if let Some(open) = open {
            open.text.extend([
                if line.continues && label.is_none() {
                    " "
                } else {
                    "\n"
                },
                &text,
            ]);
        } else {
            let kind = match line.block {
                Block::Heading(_) => "heading",
                Block::Row { .. } => "row",
                _ if line.item.is_some() => "item",
                _ => "paragraph",
            };
            let under = || {
                plain_text(
                    markdown.lines[index..markdown.section_end(index)]
                        .iter()
                        .filter(|line| !line.is_example()),
                )
            };
            let body = if kind == "heading" {
                under()
            } else {
                String::new()
            };
            let text = if line.ticked() == Some(true) {
                format!("{text} [x]")
            } else {
                text
            };
            let opens_group = kind == "heading"
                || (is_group_label(&text)
                    && markdown
                        .lines
                        .get(index + 1)
                        .is_some_and(|next| next.depth > line.depth));
            let rank = line
                .heading_level()
                .map_or(DEEPEST_HEADING + 1 + line.depth, usize::from);
            groups.retain(|group| group.rank < rank);
            let Some(group) = groups.last_mut() else {
                continue;
            };
            passages.push(Passage {
                span: Some(markdown.span(line)),
                kind,
                text,
                body,
                heading: group.title.clone(),
                position: group.passages,
            });
            group.passages += 1;
            groups.extend(opens_group.then(|| Group {
                rank,
                title: line.text.trim().into(),
                passages: 0,
            }));
            (depth, fields_seen) = (line.depth, Vec::new());
        }
        fields_seen.extend(field.filter(|field| !fields_seen.contains(field)));
    }
    passages
        .iter_mut()
        .filter(|passage| passage.kind != "heading")
        .for_each(|passage| passage.body = passage.text.clone());
    passages
}

/// `Critical:` or `High findings`, which stands over a list as a heading would.
fn is_group_label(text: &str) -> bool {
    let words = text.trim().trim_end_matches(':');
    words.len() < 48 && !words.contains([':', '\n']) && key(words).split(' ').count() <= 2
}

fn row_text(row: &Line, columns: &[&str]) -> String {
    let cells: Vec<&str> = row.styled_text(Style::Cell).map(str::trim).collect();
    if let [label, value] = cells[..]
        && FIELDS.contains(&key(label).as_str())
    {
        return format!("{label}: {value}");
    }
    let named = columns
        .iter()
        .zip(cells)
        .filter(|(_, cell)| !cell.trim_matches(['-', '—', '–']).is_empty());
    named
        .map(|(column, cell)| format!("{column}: {cell}"))
        .collect::<Vec<_>>()
        .join("; ")
}

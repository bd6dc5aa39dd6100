//! Cuts a security review into passages, so that each finding can be judged alone.

use std::rc::Rc;

use super::words::{Meaning, Words};
use crate::formats::dwp::facts::Passage;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style, plain_text};
use crate::syntax::phrases::lexicon::Lexicon;
use crate::syntax::scan::{is_digit, strip_prefix_ignoring_case};
use crate::syntax::vocabulary::Vocabulary;

/// The vocabulary's labels that describe the finding above them.
const FIELD: &str = "review.field";
const DEEPEST_HEADING: usize = 6;
const GROUP_LABEL_BYTES: usize = 48;

/// Each passage and, for a heading, all that stands under it.
pub fn read(
    vocabulary: &Vocabulary,
    lexicon: &Lexicon<Meaning>,
    markdown: &Markdown,
) -> Vec<(Rc<Passage>, Option<String>)> {
    let mut cutter = Cutter {
        vocabulary,
        lexicon,
        markdown,
        passages: Vec::new(),
        sections: Vec::new(),
        groups: vec![Group::default()],
        header: None,
        fields_seen: Vec::new(),
        depth: 0,
    };
    for (position, line) in markdown.lines.iter().enumerate() {
        if !line.is_example() {
            cutter.read_line(position, line);
        }
    }
    let passages = cutter.passages.into_iter().map(Rc::new);
    passages.zip(cutter.sections).collect()
}

/// A heading, or a label over a list, with what stands under it.
#[derive(Default)]
struct Group {
    /// Lower is further out.
    rank: usize,
    title: Rc<str>,
    passages: usize,
}

struct Cutter<'a> {
    vocabulary: &'a Vocabulary,
    lexicon: &'a Lexicon<Meaning>,
    markdown: &'a Markdown,
    passages: Vec<Passage>,
    /// For each passage that is a heading, all that stands under it.
    sections: Vec<Option<String>>,
    /// The open groups, from the outside in.
    groups: Vec<Group>,
    /// The header of the latest table.
    header: Option<&'a Line>,
    /// The fields of the last passage. One that comes again starts the next finding.
    fields_seen: Vec<String>,
    /// The list depth of the last passage.
    depth: usize,
}

impl<'a> Cutter<'a> {
    fn read_line(&mut self, position: usize, line: &'a Line) {
        let text = match line.block {
            Block::Row { header: true } => {
                self.header = Some(line);
                return;
            }
            Block::Row { header: false } => self.row_text(line),
            _ => line.text.trim().to_owned(),
        };
        let label = self.label(line);
        let is_wrapped = line.continues && label.is_none();
        let is_remark = line.continues && label.as_ref().is_some_and(|label| self.is_remark(label));
        let field = label.filter(|label| self.vocabulary.is(FIELD, label));
        let is_new_field = field
            .as_ref()
            .is_some_and(|field| !self.fields_seen.contains(field));

        let goes_on = is_new_field || is_wrapped || is_remark || self.is_inside_last_item(line);
        if goes_on
            && !line.is_heading()
            && let Some(passage) = self.passages.last_mut()
        {
            passage.text.push(if is_wrapped { ' ' } else { '\n' });
            passage.text.push_str(&text);
        } else {
            self.start_passage(position, line, text);
        }
        if let Some(field) = field
            && !self.fields_seen.contains(&field)
        {
            self.fields_seen.push(field);
        }
    }

    /// Within a paragraph, a label such as `Remedy` goes on with the finding, and `High` or `C2` starts the next.
    fn is_remark(&self, label: &str) -> bool {
        let opens_last = self
            .passages
            .last()
            .is_some_and(|last| strip_prefix_ignoring_case(&last.text, label).is_some());
        let is_new_finding =
            opens_last || label.contains(is_digit) || Words::of(self.lexicon, label).has_severity();
        !is_new_finding && !self.vocabulary.is(FIELD, label)
    }

    /// In a table of more than two columns, the first cell is no label.
    fn label(&self, line: &Line) -> Option<String> {
        if line.is_row() && line.styled(Style::Cell).count() > 2 {
            return None;
        }
        let (label, _) = line.leading_label()?;
        Some(label)
    }

    fn is_inside_last_item(&self, line: &Line) -> bool {
        let Some(last) = self.passages.last() else {
            return false;
        };
        if line.depth > self.depth {
            return last.kind == "item" && !is_group_label(&last.text);
        }
        line.depth > 0 && line.depth == self.depth && line.item.is_none()
    }

    fn start_passage(&mut self, position: usize, line: &Line, mut text: String) {
        let markdown = self.markdown;
        if line.ticked() == Some(true) {
            text.push_str(" [x]");
        }
        let next = markdown.lines.get(position + 1);
        let is_over_list = next.is_some_and(|next| next.depth > line.depth);
        let opens_group = line.is_heading() || (is_over_list && is_group_label(&text));

        self.sections.push(line.is_heading().then(|| {
            let section = &markdown.lines[position..markdown.section_end(position)];
            plain_text(section.iter().filter(|line| !line.is_example()))
        }));

        let rank = match line.heading_level() {
            Some(level) => usize::from(level),
            None => DEEPEST_HEADING + 1 + line.depth,
        };
        self.groups.retain(|group| group.rank < rank);
        let Some(group) = self.groups.last_mut() else {
            return;
        };
        self.passages.push(Passage {
            span: Some(markdown.span(line)),
            kind: kind(line),
            text,
            heading: group.title.clone(),
            position: group.passages,
        });
        group.passages += 1;
        if opens_group {
            self.groups.push(Group {
                rank,
                title: line.text.trim().into(),
                passages: 0,
            });
        }
        self.depth = line.depth;
        self.fields_seen.clear();
    }

    fn row_text(&self, row: &Line) -> String {
        let cells: Vec<&str> = row.styled_text(Style::Cell).map(str::trim).collect();
        if let [label, value] = cells[..]
            && self.vocabulary.is(FIELD, &key(label))
        {
            return format!("{label}: {value}");
        }
        self.header
            .map(|header| row.named_cells(header))
            .unwrap_or_default()
    }
}

fn kind(line: &Line) -> &'static str {
    match line.block {
        Block::Heading(_) => "heading",
        Block::Row { .. } => "row",
        _ if line.item.is_some() => "item",
        _ => "paragraph",
    }
}

/// `Critical:` or `High findings`, which stands over a list as a heading would.
fn is_group_label(text: &str) -> bool {
    let words = text.trim().trim_end_matches(':');
    words.len() < GROUP_LABEL_BYTES
        && !words.contains([':', '\n'])
        && key(words).split(' ').count() <= 2
}

//! Cuts a log into statements, so that each can be read as an account of a run.

use std::collections::HashSet;

use super::facts::LogEntry;
use super::{LABELS, Label, fields};
use crate::facts::Fact;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style};
use crate::syntax::vocabulary::Vocabulary;

pub const VALIDATION: &str = "validation";
pub const OUTPUT: &str = "output";
pub const PROSE: &str = "prose";
const ASIDE: &str = "aside";

pub struct Entries<'a> {
    vocabulary: &'a Vocabulary,
    markdown: &'a Markdown,
    pub all: Vec<LogEntry>,
    /// The positions of the lines that stand under a validation or an aside, whose statuses are not the task's.
    pub nested: HashSet<usize>,
    /// The line that opened the last entry, while others can stand under it.
    opener: Option<&'a Line>,
    table_header: Option<&'a Line>,
    in_amendment: bool,
}

impl<'a> Entries<'a> {
    pub fn read(vocabulary: &'a Vocabulary, markdown: &'a Markdown, lines: &[&'a Line]) -> Self {
        let mut entries = Self {
            vocabulary,
            markdown,
            all: Vec::new(),
            nested: HashSet::new(),
            opener: None,
            table_header: None,
            in_amendment: false,
        };
        for (position, line) in lines.iter().enumerate() {
            entries.read_line(position, line);
        }
        entries
    }

    fn read_line(&mut self, position: usize, line: &'a Line) {
        let opens_amendment = self.vocabulary.opens("words.amendment", &key(&line.text));
        if line.is_heading() || opens_amendment {
            self.in_amendment = opens_amendment;
        }
        if self.in_amendment || line.text.trim().is_empty() {
            return;
        }
        if line.block == (Block::Row { header: true }) {
            return self.start_table(line);
        }
        let is_wrapped = line.continues && line.leading_label().is_none();
        if self.stands_under_opener(line) {
            self.nested.insert(position);
            self.extend(line, is_wrapped);
        } else if line.block == Block::Code {
            if self.all.last().is_none_or(|entry| entry.kind != OUTPUT) {
                self.push(line, OUTPUT, "", "");
            }
            self.extend(line, false);
        } else if is_wrapped {
            self.extend(line, true);
        } else {
            self.start(line);
        }
    }

    /// A table of results needs no label over it.
    fn start_table(&mut self, header: &'a Line) {
        self.table_header = Some(header);
        let mut columns = header.styled_text(Style::Cell).map(key);
        let has_results =
            columns.any(|column| self.vocabulary.is("log-labels.result-column", &column));
        if has_results && self.opener.is_none() {
            self.push(header, VALIDATION, "", "");
            self.opener = Some(header);
        }
    }

    fn stands_under_opener(&self, line: &Line) -> bool {
        let (Some(opener), Some(entry)) = (self.opener, self.all.last()) else {
            return false;
        };
        let is_label_alone = opener.is_heading() || entry.value.is_empty();
        if line.is_heading() || (line.block == Block::Quote && !is_label_alone) {
            return false;
        }
        let label = line
            .leading_label()
            .and_then(|(label, _)| self.vocabulary.lookup(&LABELS, &label));
        let is_own_field = match label {
            Some(Label::Status | Label::State) => entry.kind != ASIDE || line.item.is_none(),
            Some(Label::Validation) | None => false,
            Some(_) => true,
        };
        if line.depth > opener.depth || line.is_example() || line.is_row() {
            // A list after a paragraph is under it only if the paragraph leads to it.
            return opener.depth > 0 || line.depth == 0 || !is_own_field || entry.value.is_empty();
        }
        !is_own_field && (opener.is_heading() || (entry.value.is_empty() && line.item.is_none()))
    }

    fn extend(&mut self, line: &Line, is_wrapped: bool) {
        let words = match self.table_header {
            Some(header) if line.is_row() => line.named_cells(header),
            _ => line.words(0..line.text.len()),
        };
        let Some(entry) = self.all.last_mut() else {
            return;
        };
        entry
            .code
            .extend(line.styled_text(Style::Code).map(str::to_owned));
        for text in [&mut entry.text, &mut entry.value] {
            if !text.is_empty() {
                text.push(if is_wrapped { ' ' } else { '\n' });
            }
            text.push_str(&words);
        }
        entry
            .lines
            .push(Fact::known(words).at(self.markdown.span(line)));
    }

    /// Adds an entry for each label that the line has, or else one for the line.
    fn start(&mut self, line: &'a Line) {
        let count = self.all.len();
        for field in fields(self.vocabulary, self.markdown, line) {
            let kind = match field.label {
                Label::Status => "status",
                Label::Validation => VALIDATION,
                Label::Skills | Label::Documentation => "decision",
                Label::Aside => ASIDE,
                Label::State | Label::Other => PROSE,
            };
            if !line.is_heading() || kind == VALIDATION || kind == ASIDE {
                self.push(line, kind, &field.value, &field.value);
            }
        }
        if self.all.len() == count && !line.is_heading() && !line.is_example() {
            self.add_unlabelled(line);
        }
        if let Some(first) = self.all.get_mut(count) {
            first.label = line.leading_label().map(|(label, _)| label);
        }
        let last = self.all[count..].last();
        self.opener = last
            .filter(|entry| entry.kind == VALIDATION || entry.kind == ASIDE)
            .map(|_| line);
    }

    fn add_unlabelled(&mut self, line: &Line) {
        let words = line.words(0..line.text.len());
        let only_names_fields = words
            .split(',')
            .all(|name| self.vocabulary.lookup(&LABELS, &key(name)).is_some());
        if only_names_fields {
            for name in words.split(',') {
                self.push(line, PROSE, name, "");
            }
            return;
        }
        let value = line
            .leading_label()
            .map_or(words.as_str(), |(_, value)| value);
        let kind = if line.is_row() { ASIDE } else { PROSE };
        self.push(line, kind, &words, value);
    }

    fn push(&mut self, line: &Line, kind: &'static str, text: &str, value: &str) {
        self.all.push(LogEntry {
            span: Some(self.markdown.span(line)),
            position: self.all.len(),
            kind,
            label: None,
            text: text.to_owned(),
            value: value.to_owned(),
            lines: Vec::new(),
            code: line.styled_text(Style::Code).map(str::to_owned).collect(),
        });
    }
}

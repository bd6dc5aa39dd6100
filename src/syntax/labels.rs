//! Labelled values in a line: `Status: done`, `**Goal** · …`, several in a row, or a table row of two cells.

use std::ops::Range;

pub use super::key::key;
use super::markdown::{Line, Style};
use super::scan::is_digit;

/// A label is a few words.
pub(super) const LABEL_BYTES: usize = 72;
const SEPARATORS: [&str; 10] = [", ", "·", "•", "|", "—", "–", " - ", "; ", ". ", "。"];
const COLONS: [char; 2] = [':', '：'];

pub struct Labelled<T> {
    pub label: T,
    /// Where the label starts.
    pub start: usize,
    pub bold: bool,
    /// Up to the next label that was recognised.
    pub value: Range<usize>,
}

/// Words that stand where a label could.
struct Candidate {
    name: Range<usize>,
    bold: bool,
    value_start: usize,
}

/// A colon that may end a label.
pub(super) struct Colon {
    pub at: usize,
    pub value_start: usize,
    /// Where the bold words start that it ends or stands in.
    pub bold_start: Option<usize>,
}

/// The key starts with these whole words.
pub fn opens_with(key: &str, words: &str) -> bool {
    key.strip_prefix(words)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

impl Line {
    /// The labels that `recognise` knows by their [`key`].
    pub fn labels<T>(&self, recognise: impl Fn(&str) -> Option<T>) -> Vec<Labelled<T>> {
        let mut found: Vec<Labelled<T>> = Vec::new();
        for candidate in self.label_candidates() {
            let start = candidate.name.start;
            if found.last().is_some_and(|last| last.value.start > start) {
                continue;
            }
            let Some(label) = recognise(&key(&self.text[candidate.name])) else {
                continue;
            };
            if let Some(last) = found.last_mut() {
                last.value.end = start;
            }
            found.push(Labelled {
                label,
                start,
                bold: candidate.bold,
                value: candidate.value_start..self.text.len(),
            });
        }
        for labelled in &mut found {
            labelled.value = self.without_padding(labelled.value.clone());
        }
        found
    }

    /// The label that the line starts with, and its value.
    pub fn leading_label(&self) -> Option<(String, &str)> {
        let first = self.label_candidates().into_iter().next()?;
        if self.text[..first.name.start].contains(char::is_alphabetic) {
            return None;
        }
        let value = self.text[first.value_start..].trim_matches([' ', '\t', '*', ':', '|']);
        Some((key(&self.text[first.name]), value))
    }

    fn without_padding(&self, range: Range<usize>) -> Range<usize> {
        let is_padding =
            |character: char| character.is_whitespace() || "·•|:：—–*;".contains(character);
        let value = &self.text[range.clone()];
        let start = range.end - value.trim_start_matches(is_padding).len();
        start..start + value.trim_matches(is_padding).len()
    }

    /// Each possible label, from left to right.
    fn label_candidates(&self) -> Vec<Candidate> {
        if self.is_example() {
            return Vec::new();
        }
        let mut candidates = Vec::from_iter(self.first_cell());
        self.add_words_before_colons(&mut candidates);
        self.add_bold_words(&mut candidates);
        candidates.extend(self.word_before_dash());
        candidates.sort_by_key(|candidate| candidate.name.start);
        candidates
    }

    /// `| Status | done |`
    fn first_cell(&self) -> Option<Candidate> {
        if !self.is_row() {
            return None;
        }
        let mut cells = self.styled(Style::Cell);
        let name = cells.next()?;
        let value = cells.next()?;
        if self.text[name.clone()].trim_end().contains(": ") {
            return None;
        }
        Some(Candidate {
            name,
            bold: true,
            value_start: value.start,
        })
    }

    /// `Status: done`
    fn add_words_before_colons(&self, candidates: &mut Vec<Candidate>) {
        for colon in self.colons() {
            let earliest = colon.at.saturating_sub(LABEL_BYTES);
            let earliest = self.text.ceil_char_boundary(earliest);
            let start = colon
                .bold_start
                .or_else(|| self.clause_start(earliest..colon.at));
            if let Some(start) = start {
                candidates.push(Candidate {
                    name: start..colon.at,
                    bold: colon.bold_start.is_some(),
                    value_start: colon.value_start,
                });
            }
        }
    }

    /// The colons outside code, times and addresses.
    pub(super) fn colons(&self) -> Vec<Colon> {
        let mut colons = Vec::new();
        let mut bolds = self.styled(Style::Bold).peekable();
        let mut last_bold = None;
        for (at, mark) in find_colons(&self.text) {
            while let Some(bold) = bolds.next_if(|bold| bold.start < at) {
                last_bold = Some(bold);
            }
            let value_start = at + mark.len_utf8();
            if self.is_code_at(at) || is_time_or_url(&self.text[..at], &self.text[value_start..]) {
                continue;
            }
            let bold_start = match &last_bold {
                Some(bold) if bold.end >= at && at - bold.start <= LABEL_BYTES => Some(bold.start),
                _ => None,
            };
            colons.push(Colon {
                at,
                value_start,
                bold_start,
            });
        }
        colons
    }

    /// The end of the last separator in a range, or else the start of the line if the range holds it.
    fn clause_start(&self, range: Range<usize>) -> Option<usize> {
        let text = &self.text[range.clone()];
        for (offset, last) in text.char_indices().rev() {
            let end = offset + last.len_utf8();
            let is_separator = |separator: &&str| text[..end].ends_with(separator);
            if !last.is_ascii_alphanumeric() && SEPARATORS.iter().any(is_separator) {
                return Some(range.start + end);
            }
        }
        (range.start == 0).then_some(0)
    }

    /// `**Status** · done`
    fn add_bold_words(&self, candidates: &mut Vec<Candidate>) {
        for bold in self.styled(Style::Bold) {
            let words = &self.text[bold.clone()];
            if words.len() > LABEL_BYTES || words.contains(COLONS) {
                continue;
            }
            let before = self.text[..bold.start].trim_end();
            let after = self.text[bold.end..].trim_start();
            let opens_line = before.len() < LABEL_BYTES && !before.contains(char::is_alphabetic);
            let stands_apart = opens_line || before.ends_with('·');
            let ends_itself = words.ends_with('.')
                || after.split_whitespace().nth(2).is_none()
                || after.starts_with(['·', '—', '–', '-', '(']);
            if stands_apart && ends_itself {
                candidates.push(Candidate {
                    value_start: bold.end,
                    name: bold,
                    bold: true,
                });
            }
        }
    }

    /// `Status — done`
    fn word_before_dash(&self) -> Option<Candidate> {
        let (word, rest) = self.text.split_once(' ')?;
        let value = rest.strip_prefix(['-', '—', '–'])?;
        if !value.starts_with(' ') {
            return None;
        }
        Some(Candidate {
            name: 0..word.len(),
            bold: false,
            value_start: self.text.len() - value.len(),
        })
    }
}

/// Each colon and its offset. Most lines have none, and a search for their first bytes passes over those quickly.
pub fn find_colons(text: &str) -> impl Iterator<Item = (usize, char)> {
    memchr::memchr2_iter(b':', "：".as_bytes()[0], text.as_bytes()).filter_map(|at| {
        let mark = text[at..].chars().next()?;
        COLONS.contains(&mark).then_some((at, mark))
    })
}

fn is_time_or_url(before_colon: &str, after_colon: &str) -> bool {
    let is_time = before_colon.ends_with(is_digit) && after_colon.starts_with(is_digit);
    is_time || after_colon.starts_with("//")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;
    use crate::syntax::markdown::Markdown;
    use crate::syntax::vocabulary::Vocabulary;

    fn statuses(text: &str) -> Vec<String> {
        let markdown = Markdown::parse(&Vocabulary::built_in(), &Source::of_text("plan.md", text));
        let mut statuses = Vec::new();
        for line in &markdown.lines {
            for status in line.labels(|key| (key == "status").then_some(())) {
                statuses.push(line.words(status.value));
            }
        }
        statuses
    }

    #[test]
    fn a_key_drops_decoration() {
        assert_eq!(
            key("10. ✅ Completion & Log (filled by the agent):"),
            "completion log"
        );
        assert_eq!(key("Completion and Log {#log}"), "completion log");
    }

    #[test]
    fn finds_a_label_in_any_spelling() {
        for markdown in [
            "Status: done",
            "* **Status**: done",
            "**Status:** `done`",
            "**Status** · done",
            "**Status: done**",
            "2026-01-02T10:00:00Z — STATUS: done",
            "**When:** today · **Status:** ~~pending~~ done",
            "| Field | Value |\n|---|---|\n| Status | done |",
            "Status: done\n---",
        ] {
            assert_eq!(statuses(markdown), ["done"], "{markdown}");
        }
    }

    #[test]
    fn an_example_is_no_label() {
        for markdown in [
            "`Status: done`",
            "> Status: done",
            "<!-- Status: done -->",
            "```\nStatus: done\n```",
            "HTTP status: done",
        ] {
            assert_eq!(statuses(markdown), [""; 0], "{markdown}");
        }
    }
}

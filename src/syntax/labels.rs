//! Labelled values in a line: `Status: done`, `**Goal** · …`, several in a row, or a table row of two cells.

use std::ops::Range;

use super::markdown::{Block, Line, Style};

/// A label is a few words.
const LABEL_BYTES: usize = 72;
const SEPARATORS: [&str; 10] = [", ", "·", "•", "|", "—", "–", " - ", "; ", ". ", "。"];

pub struct Labelled<T> {
    pub label: T,
    /// Where the label starts.
    pub start: usize,
    pub bold: bool,
    /// Up to the next label that was recognised.
    pub value: Range<usize>,
}

/// A heading or label in lower-case words, without its number, emoji, punctuation, asides and "and".
pub fn key(text: &str) -> String {
    let (mut key, mut aside, mut word_start) = (String::with_capacity(text.len()), 0_usize, 0);
    for character in text.chars().chain([' ']) {
        match character {
            '(' | '{' | '（' => aside += 1,
            ')' | '}' | '）' => aside = aside.saturating_sub(1),
            _ if aside == 0 && character.is_alphanumeric() => {
                key.extend(character.to_lowercase());
                continue;
            }
            _ => {}
        }
        let word = &key[word_start..];
        if word == "and" || (word_start == 0 && word.starts_with(|it: char| it.is_ascii_digit())) {
            key.truncate(word_start);
        } else if !word.is_empty() {
            key.push(' ');
            word_start = key.len();
        }
    }
    key.truncate(key.trim_end().len());
    key
}

/// The key starts with these whole words.
pub fn opens_with(key: &str, words: &str) -> bool {
    key.strip_prefix(words)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

impl Line {
    /// The labels that `recognise` knows by their [`key`].
    pub fn labels<T>(&self, recognise: impl Fn(&str) -> Option<T>) -> Vec<Labelled<T>> {
        if self.is_example() {
            return Vec::new();
        }
        let mut found: Vec<Labelled<T>> = Vec::new();
        for (name, bold, value_start) in self.label_candidates() {
            if found
                .last()
                .is_some_and(|last| last.value.start > name.start)
            {
                continue;
            }
            let Some(label) = recognise(&key(&self.text[name.clone()])) else {
                continue;
            };
            found
                .last_mut()
                .into_iter()
                .for_each(|last| last.value.end = name.start);
            found.push(Labelled {
                label,
                start: name.start,
                bold,
                value: value_start..self.text.len(),
            });
        }
        for labelled in &mut found {
            let is_padding = |it: char| it.is_whitespace() || "·•|:：—–*;".contains(it);
            let value = &self.text[labelled.value.clone()];
            let start = labelled.value.end - value.trim_start_matches(is_padding).len();
            labelled.value = start..start + value.trim_matches(is_padding).len();
        }
        found
    }

    /// The label that the line starts with, and its value.
    pub fn leading_label(&self) -> Option<(String, &str)> {
        let (name, _, value_start) = self
            .label_candidates()
            .into_iter()
            .next()
            .filter(|_| !self.is_example())?;
        let opens = !self.text[..name.start].contains(char::is_alphabetic);
        opens.then(|| {
            (
                key(&self.text[name]),
                self.text[value_start..].trim_matches([' ', '\t', '*', ':', '|']),
            )
        })
    }

    /// Each possible label, whether it is bold, and where its value starts.
    fn label_candidates(&self) -> Vec<(Range<usize>, bool, usize)> {
        let mut candidates = Vec::new();
        if matches!(self.block, Block::Row { .. })
            && let [name, value] = &self.styled(Style::Cell).take(2).collect::<Vec<_>>()[..]
            && self.text[name.clone()].trim_end().find(": ").is_none()
        {
            candidates.push((name.clone(), true, value.start));
        }
        let (mut bolds, mut codes) = (
            self.styled(Style::Bold).peekable(),
            self.styled(Style::Code).peekable(),
        );
        let mut last_bold: Option<Range<usize>> = None;
        for (colon, mark) in self.text.match_indices([':', '：']) {
            while codes.next_if(|code| code.end <= colon).is_some() {}
            while let Some(bold) = bolds.next_if(|bold| bold.start < colon) {
                last_bold = Some(bold);
            }
            let after = &self.text[colon + mark.len()..];
            let in_time_or_url = after.starts_with("//")
                || (after.starts_with(|it: char| it.is_ascii_digit())
                    && self.text[..colon].ends_with(|it: char| it.is_ascii_digit()));
            if in_time_or_url || codes.peek().is_some_and(|code| code.start <= colon) {
                continue;
            }
            let from = self
                .text
                .ceil_char_boundary(colon.saturating_sub(LABEL_BYTES));
            let bold = last_bold
                .as_ref()
                .filter(|bold| bold.end >= colon && bold.start >= from)
                .map(|bold| bold.start);
            let separated = || {
                SEPARATORS
                    .iter()
                    .filter_map(|it| Some(from + self.text[from..colon].rfind(it)? + it.len()))
                    .max()
            };
            if let Some(start) = bold.or_else(separated).or((from == 0).then_some(0)) {
                candidates.push((start..colon, bold.is_some(), colon + mark.len()));
            }
        }
        for bold in self
            .styled(Style::Bold)
            .filter(|bold| bold.len() <= LABEL_BYTES)
        {
            let (before, after) = (
                self.text[..bold.start].trim_end(),
                self.text[bold.end..].trim_start(),
            );
            let stands_apart = (before.len() < LABEL_BYTES
                && !before.contains(char::is_alphabetic))
                || before.ends_with('·');
            let ends_itself = self.text[bold.clone()].ends_with('.')
                || after.split_whitespace().nth(2).is_none()
                || after.starts_with(['·', '—', '–', '-', '(']);
            if stands_apart && ends_itself && !self.text[bold.clone()].contains([':', '：']) {
                candidates.push((bold.clone(), true, bold.end));
            }
        }
        // `Status — pending`: one word and a dash.
        let first_word = self
            .text
            .split_once(' ')
            .filter(|(_, rest)| ["- ", "— ", "– "].iter().any(|dash| rest.starts_with(dash)));
        candidates.extend(first_word.map(|(word, _)| {
            (
                0..word.len(),
                false,
                word.len() + 1 + self.text[word.len() + 1..].find(' ').unwrap_or(0),
            )
        }));
        candidates.sort_by_key(|(name, ..)| name.start);
        candidates
    }

    /// The words in a range, without those that are struck out.
    pub fn words(&self, range: Range<usize>) -> String {
        let mut words = String::new();
        let mut from = range.start;
        let later = &self.styles[self.styles.partition_point(|(_, it)| it.end < range.start)..];
        let inside = later.iter().take_while(|(_, it)| it.end <= range.end);
        for (_, struck) in
            inside.filter(|(style, it)| *style == Style::Struck && it.start >= range.start)
        {
            words.push_str(self.text.get(from..struck.start).unwrap_or_default());
            from = from.max(struck.end);
        }
        words.push_str(&self.text[from..range.end]);
        words.trim().to_owned()
    }
}

/// The number that a text starts with, and the rest. A number that is too large saturates.
pub fn leading_number(text: &str) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(i64::MAX), rest))
}

pub fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// The text from its first letter or digit on.
pub fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|it: char| !it.is_alphanumeric())
}

/// The words before the first punctuation mark.
pub fn first_clause(text: &str) -> &str {
    let skipped = text.len() - from_first_word(text).len();
    let end = text[skipped..]
        .find(['.', ',', ';', '(', '·', '—', '–', '!', '。', '，', '（'])
        .map_or(text.len(), |end| skipped + end);
    text[..end].split(" - ").next().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::super::markdown::Markdown;
    use super::*;
    use crate::source::Source;

    fn statuses(markdown: &str) -> Vec<String> {
        let parsed = Markdown::parse(&Source::of_text("plan.md", markdown));
        let of_line = |line: &Line| {
            line.labels(|key| (key == "status").then_some(()))
                .into_iter()
                .map(|it| line.words(it.value))
                .collect()
        };
        parsed
            .lines
            .iter()
            .flat_map(|line| -> Vec<String> { of_line(line) })
            .collect()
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

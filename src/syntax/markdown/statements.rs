//! Cuts a paragraph at its labels, so that it reads the same however it is wrapped.
//!
//! `Status: done Skills disposition: none` is two statements, on one line or on three. A line break counts
//! only where the words leave a doubt, as before a label that the vocabulary does not have.

use std::ops::Range;

use super::line::{Block, Line, Style};
use crate::syntax::dates::is_month;
use crate::syntax::labels::{Colon, LABEL_BYTES, key};
use crate::syntax::scan::{before, is_digit, is_unspaced};
use crate::syntax::vocabulary::Vocabulary;

/// After one of these, a label is a part of the same statement.
const JOINERS: [char; 10] = [',', ';', '·', '•', '|', '—', '–', '(', '→', '，'];
const SENTENCE_ENDS: [char; 4] = ['.', '!', '?', '。'];
/// A label that the vocabulary does not have is at most this many words.
const UNKNOWN_LABEL_WORDS: usize = 4;
/// A value that goes on with this many words in lower case is a part of a sentence.
const RUNNING_WORDS: usize = 3;
/// Four Chinese or Japanese characters.
const SHORT_BYTES: usize = 12;
/// These labels are also everyday words: of other things, as in `Build Status`, and in sentences about a product.
const EVERYDAY: [(&str, ()); 3] = [
    ("log-labels.status", ()),
    ("log-labels.state", ()),
    ("readme-labels.count", ()),
];

pub fn cut(vocabulary: &Vocabulary, lines: Vec<Line>) -> Vec<Line> {
    let mut statements = Vec::with_capacity(lines.len());
    for line in lines {
        let cuts = match line.block {
            Block::Prose => cuts(vocabulary, &line),
            _ => Vec::new(),
        };
        if cuts.is_empty() {
            statements.push(line);
        } else {
            statements.extend(line.cut_at(&cuts));
        }
    }
    statements
}

/// Where the statements after the first one start, in order.
fn cuts(vocabulary: &Vocabulary, line: &Line) -> Vec<usize> {
    let mut paragraph = Paragraph {
        vocabulary,
        line,
        last_label: None,
        value_start: 0,
    };
    let mut cuts = paragraph.around_bold_titles();
    for colon in line.colons() {
        let Some(start) = paragraph.label_start(&colon) else {
            continue;
        };
        if paragraph.is_quoted(start, &colon) {
            continue;
        }
        if !paragraph.follows_joiner(start) {
            cuts.push(start);
        }
        paragraph.last_label = Some(start..colon.at);
        paragraph.value_start = colon.value_start;
    }
    if cuts.is_empty() {
        return cuts;
    }
    let first_word = line.text.find(char::is_alphanumeric).unwrap_or(0);
    cuts.retain(|cut| *cut > first_word);
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

struct Paragraph<'a> {
    vocabulary: &'a Vocabulary,
    line: &'a Line,
    last_label: Option<Range<usize>>,
    /// Where the value of the last label starts.
    value_start: usize,
}

impl Paragraph<'_> {
    /// In `**Goal** Ship it`, the bold words stand as a heading would.
    fn around_bold_titles(&self) -> Vec<usize> {
        let text = &self.line.text;
        let mut cuts = Vec::new();
        for bold in self.line.styled(Style::Bold) {
            let after = text[bold.end..].trim_start();
            let next = text.len() - after.len();
            let is_in_sentence =
                after.starts_with(char::is_lowercase) && !self.line.is_code_at(next);
            if after.starts_with([':', '：']) || (is_in_sentence && bold.start > 0) {
                continue;
            }
            if bold.len() > LABEL_BYTES || !self.can_end_before(bold.start) {
                continue;
            }
            let name = key(&text[bold.clone()]);
            if !self.vocabulary.is_label(&name) && !self.vocabulary.opens("words.amendment", &name)
            {
                continue;
            }
            cuts.push(bold.start);
            let has_colon = text[bold].contains([':', '：']);
            if after.starts_with(char::is_alphanumeric) && !has_colon {
                cuts.push(next);
            }
        }
        cuts
    }

    fn label_start(&self, colon: &Colon) -> Option<usize> {
        if let Some(start) = colon.bold_start {
            return (start >= self.value_start).then_some(start);
        }
        let starts = self.word_starts(colon.at);
        let first = *starts.first()?;
        let opens_clause = self.opens_clause(first);
        let known = self.known_label(&starts, colon.at);
        let starts_its_line = known.is_some_and(|start| self.line.wraps_at(start));
        if opens_clause && self.is_title(first..colon.at) && !starts_its_line {
            return Some(first);
        }
        known
            .or_else(|| self.unknown_label(&starts, colon))
            .or(opens_clause.then_some(first))
    }

    /// Where each word starts, from the last label or punctuation up to a colon.
    fn word_starts(&self, colon: usize) -> Vec<usize> {
        let text = &self.line.text;
        let earliest = text.ceil_char_boundary(colon.saturating_sub(LABEL_BYTES));
        let earliest = earliest.max(self.value_start).min(colon);
        let mut starts = Vec::new();
        let mut open_brackets = 0_usize;
        for (offset, character) in text[earliest..colon].char_indices() {
            let start = earliest + offset;
            let before = text[..start].chars().next_back();
            match character {
                '(' => open_brackets += 1,
                ')' => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            if open_brackets > 0 || !character.is_alphabetic() || self.line.is_code_at(start) {
                continue;
            }
            if self.opens_clause(start) {
                starts.clear();
                starts.push(start);
            } else if before.is_some_and(char::is_whitespace)
                || self.may_follow_unspaced(start..colon)
            {
                starts.push(start);
            }
        }
        if open_brackets > 0 {
            starts.clear();
        }
        starts
    }

    /// A formatter joins lines of Chinese or Japanese with nothing between them.
    fn may_follow_unspaced(&self, label: Range<usize>) -> bool {
        let is_plain = label.len() >= SHORT_BYTES || label.start - self.value_start <= SHORT_BYTES;
        self.line.text[label.clone()].starts_with(is_unspaced)
            && (self.line.wraps_at(label.start) || (self.last_label.is_some() && is_plain))
    }

    /// The longest spelling of the vocabulary that ends at the colon.
    fn known_label(&self, starts: &[usize], colon: usize) -> Option<usize> {
        for &start in starts {
            let words = &self.line.text[start..colon];
            let name = key(words);
            // In `Status: Completed`, over `Tasks: 3`, the word is the value.
            let is_last_value = self.is_first_of_value(start) && self.line.wraps_in(start..colon);
            if !self.vocabulary.is_label(&name) || is_last_value {
                continue;
            }
            let is_one_word = !name.contains(' ');
            let is_lowercase = words.starts_with(char::is_lowercase);
            if is_lowercase && is_one_word && !self.suits_lowercase(start) {
                continue;
            }
            if is_lowercase || (is_one_word && self.vocabulary.lookup(&EVERYDAY, &name).is_some()) {
                return Some(self.with_qualifiers(starts, start));
            }
            // `Parent Plan Status` on a line of its own is another label.
            let first = self.first_of_capitals(starts, start);
            if self.line.wraps_at(first) && self.vocabulary.is("readme-labels.plan-status", &name) {
                return Some(self.with_qualifiers(starts, start));
            }
            return Some(start);
        }
        None
    }

    /// `Build Status` is a label of its own, unless `Build` belongs to the value before it.
    fn with_qualifiers(&self, starts: &[usize], label: usize) -> usize {
        let first = self.first_of_capitals(starts, label);
        let first_word = before(&self.line.text[first..], &[' ']);
        let word_before = self
            .text_before(first)
            .rsplit(' ')
            .next()
            .unwrap_or_default();
        // As in `option A`, and in `10:00 Berlin`.
        let ends_a_value =
            first_word.len() == 1 || (word_before.contains(':') && !self.line.wraps_at(first));
        let is_in_value = ends_a_value
            || !self.can_end_before(first)
            || (self.is_first_of_value(first) && !self.line.wraps_at(first))
            || (self.line.wraps_at(label) && self.is_capital(label));
        if is_in_value { label } else { first }
    }

    fn unknown_label(&self, starts: &[usize], colon: &Colon) -> Option<usize> {
        let near = &starts[starts.len().saturating_sub(UNKNOWN_LABEL_WORDS)..];
        let Some(&capital) = near.iter().rfind(|start| self.is_capital(**start)) else {
            let last = *near.last()?;
            return self.suits_lowercase(last).then_some(last);
        };
        let first = self.first_of_capitals(near, capital);
        let mut run = near
            .iter()
            .copied()
            .filter(|start| (first..=capital).contains(start));
        let may_be_in_value = self.follows_word(first)
            || self.is_first_of_value(first)
            || self.line.ticked().is_some();
        if may_be_in_value
            && let Some(wrapped) = run.clone().find(|start| self.line.wraps_at(*start))
        {
            return Some(wrapped);
        }
        // `See: 1.task_a.md` is no part of a task's title.
        if self.line.ticked().is_some() {
            return self
                .line
                .is_reference_after(colon.value_start)
                .then_some(capital);
        }
        if self.last_label.is_none() && !self.line.wraps_at(first) {
            return None;
        }
        run.find(|start| !self.is_first_of_value(*start))
    }

    /// The first of the capitalised words that lead up to the one at `last`.
    fn first_of_capitals(&self, starts: &[usize], last: usize) -> usize {
        let mut first = last;
        for &start in starts.iter().rev().skip_while(|start| **start >= last) {
            let word = self.line.text[start..first].trim_end();
            let is_word = word.chars().all(char::is_alphabetic);
            if !self.is_capital(start) || !is_word || self.ends_a_date(word) {
                break;
            }
            first = start;
        }
        first
    }

    /// As in `13 September` and `10:00 UTC`.
    fn ends_a_date(&self, word: &str) -> bool {
        is_month(self.vocabulary, word) || self.vocabulary.is("words.after-time", &key(word))
    }

    /// Few enough words, and of one piece, to be all of a label: `HTTP Status`, but not `Done today Status`.
    fn is_title(&self, range: Range<usize>) -> bool {
        let words = self.line.text[range.clone()].trim_end();
        if self.vocabulary.is_label(&key(words)) {
            return true;
        }
        let capitals = words
            .split(' ')
            .filter(|word| word.starts_with(char::is_uppercase))
            .count();
        let count = words.split(' ').count();
        let is_cased_alike = capitals == count || (capitals == 1 && self.is_capital(range.start));
        count <= UNKNOWN_LABEL_WORDS && is_cased_alike
    }

    /// One word in lower case is a label only among others like it, or at the start of a line.
    fn suits_lowercase(&self, start: usize) -> bool {
        let Some(last_label) = &self.last_label else {
            return false;
        };
        let is_like_last = self.line.text[last_label.clone()].starts_with(char::is_lowercase);
        is_like_last || (self.line.wraps_at(start) && self.can_end_before(start))
    }

    fn text_before(&self, start: usize) -> &str {
        self.line.text[..start].trim_end()
    }

    fn follows_word(&self, start: usize) -> bool {
        self.text_before(start).ends_with(char::is_alphabetic)
    }

    fn is_capital(&self, start: usize) -> bool {
        self.line.text[start..].starts_with(char::is_uppercase)
    }

    fn is_first_of_value(&self, start: usize) -> bool {
        self.last_label.is_some()
            && self.line.text[self.value_start..start]
                .trim_start()
                .is_empty()
    }

    fn opens_clause(&self, start: usize) -> bool {
        let before = &self.line.text[..start];
        let words = before.trim_end();
        let is_spaced = words.len() < before.len() || words.ends_with(['。', '，']);
        let is_first = start < LABEL_BYTES && !words.contains(char::is_alphabetic);
        is_first || (is_spaced && (words.ends_with(JOINERS) || words.ends_with(SENTENCE_ENDS)))
    }

    /// The label is only a part of a sentence, as in `It now shows Status: Pending for new orders`.
    fn is_quoted(&self, start: usize, colon: &Colon) -> bool {
        let name = key(&self.line.text[start..colon.at]);
        let is_mid_sentence = self.follows_unfinished_word(start);
        if !self.vocabulary.is_label(&name) {
            // A task's title may hold a colon.
            let is_in_title = self.line.ticked().is_some()
                && !self.line.wraps_at(start)
                && !self.line.is_reference_after(colon.value_start);
            return (is_mid_sentence || is_in_title) && colon.bold_start.is_none();
        }
        if self.vocabulary.lookup(&EVERYDAY, &name).is_none() {
            return false;
        }
        let value = self.line.text[colon.value_start..].trim_start();
        let value = &value[..value.floor_char_boundary(LABEL_BYTES)];
        let value = before(value, &[':', '：']);
        let later_words = value
            .split(' ')
            .skip(1)
            .take_while(|word| word.starts_with(char::is_lowercase));
        let runs_on = later_words.count() >= RUNNING_WORDS;
        if is_mid_sentence {
            return runs_on || value.contains('.');
        }
        let stands_out = colon.bold_start.is_some() || self.line.wraps_at(start);
        let is_a_figure = self.is_first_of_value(start) && value.starts_with(is_digit);
        !stands_out && (is_a_figure || (runs_on && self.follows_word(start)))
    }

    fn can_end_before(&self, start: usize) -> bool {
        !self.follows_joiner(start) && !self.follows_unfinished_word(start)
    }

    fn follows_joiner(&self, start: usize) -> bool {
        let before = self.text_before(start);
        before.ends_with(JOINERS) || before.ends_with(" -")
    }

    /// No statement ends on a word such as `shows` or `to`.
    fn follows_unfinished_word(&self, start: usize) -> bool {
        let before = self.text_before(start);
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LABEL_BYTES))..];
        let last_word = near.rsplit(' ').next().unwrap_or_default();
        !self.line.is_code_at(before.len() - last_word.len())
            && self.vocabulary.is("words.unfinished", last_word)
    }
}

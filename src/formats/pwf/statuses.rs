//! The ways in which people write a status that is no marker.

use super::facts::Slip;
use super::languages::languages;
use super::lines::RawLine;
use super::markers::{VALUES, markers};
use crate::syntax::dates::find_date;
use crate::syntax::labels::key;
use crate::syntax::scan::{
    first_clause, from_first_letter, from_first_word, is_digit, strip_prefix_ignoring_case,
};
use crate::syntax::vocabulary::Vocabulary;

const STATUS_SIGNS: [&str; 6] = ["✅", "✔", "🔄", "🚧", "⏳", "⬜"];
/// After a sign, words up to this length still only give a status.
const SIGNED_STATUS_BYTES: usize = 15;

/// The statuses in a section that are not markers: in its first line, then after a label.
pub fn slips(vocabulary: &Vocabulary, lines: &[RawLine<'_>]) -> Vec<Slip> {
    let mut slips = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        if line.in_comment || line.content().starts_with("<!--") {
            continue;
        }
        let mut slip = labelled_slip(vocabulary, line);
        if slip.is_none() && position == 0 {
            slip = heading_slip(vocabulary, line);
        }
        if let Some(slip) = slip
            && markers(line).is_empty()
        {
            slips.push(slip);
        }
    }
    slips
}

/// The status that a line gives: after a label, before its words, at their end, or in a cell.
pub fn any_status(vocabulary: &Vocabulary, line: &RawLine<'_>) -> Option<String> {
    if let Some(slip) = labelled_slip(vocabulary, line).or_else(|| heading_slip(vocabulary, line)) {
        return Some(slip.value);
    }
    let tag = leading_tag(vocabulary, line).map(|(tag, _)| tag);
    let in_a_part = || {
        line.content()
            .split(['|', ':', '：'])
            .find_map(|part| status_word(vocabulary, part))
    };
    tag.or_else(in_a_part).map(str::to_owned)
}

fn labelled_slip(vocabulary: &Vocabulary, line: &RawLine<'_>) -> Option<Slip> {
    let content = line.content();
    let words = from_first_word(content);
    let after_label = languages()
        .iter()
        .filter_map(|language| strip_prefix_ignoring_case(words, language.status_word()))
        .chain(vocabulary.after_prefix("near-misses.status-label", words))
        .find_map(after_colon)?;

    let label = content[..content.len() - after_label.len()].trim();
    let label_counts = languages()
        .iter()
        .any(|language| label.ends_with(&language.status_label));
    let value = first_clause(after_label).trim_matches(['|', ' ']);
    let word = bare_word(vocabulary, value);
    let remark = remark(after_label.split_once(word).map_or("", |(_, rest)| rest));
    // The place is that of whichever is miswritten first.
    let span = if label_counts {
        line.find(value, line.text.len() - after_label.len())
    } else {
        line.find(label, 0)
    };
    Some(Slip {
        span: Some(span),
        label: Some(label.to_owned()),
        label_counts,
        no_break_space: label_counts && VALUES.contains(&value) && line.span.had_no_break_space(),
        value: value.to_owned(),
        word: word.to_owned(),
        lead: line.text[..line.text.len() - content.len()].to_owned(),
        qualified: says_more_than_a_date(vocabulary, &remark),
        remark: without_word_before_date(vocabulary, remark),
    })
}

/// The `am` of `Abgeschlossen am 2026-01-02` belongs to the status, and cannot follow one in another language.
fn without_word_before_date(vocabulary: &Vocabulary, remark: String) -> String {
    let Some(date) = find_date(vocabulary, &remark) else {
        return remark;
    };
    match vocabulary.strip_last_words("words.on", remark[..date.range.start].trim_end()) {
        Some(before) if before.trim().is_empty() => format!(" {}", &remark[date.range.start..]),
        _ => remark,
    }
}

fn says_more_than_a_date(vocabulary: &Vocabulary, remark: &str) -> bool {
    let (before, after) = match find_date(vocabulary, remark) {
        Some(date) => (&remark[..date.range.start], &remark[date.range.end..]),
        None => (remark, ""),
    };
    let before = before.trim_end();
    let before = vocabulary
        .strip_last_words("words.on", before)
        .unwrap_or(before);
    before.contains(char::is_alphanumeric) || after.contains(char::is_alphabetic)
}

/// `Completed` in `✅ **Completed** on 2026-01-02`, or the sign if there are no words.
pub fn bare_word<'t>(vocabulary: &Vocabulary, mut value: &'t str) -> &'t str {
    if let Some(date) = find_date(vocabulary, value) {
        value = value[..date.range.start].trim_end();
        value = vocabulary
            .strip_last_words("words.on", value)
            .unwrap_or(value);
    }
    match value.trim_matches(|character: char| !character.is_alphanumeric()) {
        "" => value.trim_matches([' ', '*', '`']),
        word => word,
    }
}

/// What follows a status, without the markup that closes it.
fn remark(after_word: &str) -> String {
    let rest = after_word
        .trim_start_matches(['*', '_', '`', ']'])
        .trim_end();
    if !rest.contains(char::is_alphanumeric) {
        return String::new();
    }
    if rest.matches("**").count() % 2 == 1 {
        return rest.replace("**", "");
    }
    rest.to_owned()
}

/// The sign before a phase's name, as in `## ✅ Phase 1`.
pub fn leading_sign(line: &RawLine<'_>) -> Option<&'static str> {
    let before_words = &line.text[..line.text.len() - from_first_letter(line.text).len()];
    STATUS_SIGNS
        .into_iter()
        .find(|sign| before_words.contains(sign))
}

/// The status that opens a list item, as in `- [completed] Sand`, and the words after it.
pub fn leading_tag<'t>(vocabulary: &Vocabulary, line: &RawLine<'t>) -> Option<(&'t str, &'t str)> {
    const OPENERS: [char; 4] = ['[', '(', '`', '*'];
    const CLOSERS: [char; 4] = [']', ')', '`', '*'];
    let inside = line.list_item()?.strip_prefix(OPENERS)?;
    let (tag, rest) = inside.trim_start_matches(OPENERS).split_once(CLOSERS)?;
    let status = status_word(vocabulary, tag)?;
    let words = rest.trim_start_matches(CLOSERS);
    // As in `**✅ Phase 1**`, where the sign stands before the phase's own name.
    let is_all = words.trim().is_empty() || status.contains(is_digit);
    (!is_all).then_some((status, words))
}

/// What follows the colon or cell border that a text starts with, whichever side of it the stars are on.
fn after_colon(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let value = text.strip_prefix([':', '：', '|'])?;
    Some(value.trim_start_matches(['*', '_']))
}

fn heading_slip(vocabulary: &Vocabulary, line: &RawLine<'_>) -> Option<Slip> {
    let (start, value) = trailing_status(vocabulary, line.text)?;
    Some(Slip {
        span: Some(line.find(value, start)),
        value: value.to_owned(),
        word: bare_word(vocabulary, value).to_owned(),
        ..Slip::default()
    })
}

/// A text that is only a status, in any usual spelling.
pub fn status_word<'t>(vocabulary: &Vocabulary, text: &'t str) -> Option<&'t str> {
    let text = text.trim_matches([' ', '\t', '*', '`', '(', ')', '[', ']']);
    let words = key(bare_word(vocabulary, text));
    let has_sign = STATUS_SIGNS.iter().any(|sign| text.starts_with(sign));
    let is_one_cell = !words.contains('|');
    let is_status = vocabulary.is("near-misses.status", &words)
        || (has_sign && is_one_cell && words.len() <= SIGNED_STATUS_BYTES);
    is_status.then_some(text)
}

/// Where a status at the end of a heading starts, and the status.
pub fn trailing_status<'t>(vocabulary: &Vocabulary, heading: &'t str) -> Option<(usize, &'t str)> {
    let marks = ["(", "[", "（", "—", "–", " - ", " `", " **"]
        .into_iter()
        .chain(STATUS_SIGNS);
    let mut starts: Vec<usize> = marks.filter_map(|mark| heading.rfind(mark)).collect();
    starts.sort_unstable();
    for start in starts {
        let words = heading[start..].trim_start_matches([' ', '-', '—', '–', '（']);
        if let Some(status) = status_word(vocabulary, words) {
            return Some((start, status));
        }
    }
    // As in `Sand. Status: done`.
    let (before, after_label) = vocabulary.split_once("near-misses.status-label", heading)?;
    let status = status_word(vocabulary, after_colon(after_label)?.trim_end_matches('.'))?;
    Some((before.len(), status))
}

pub fn without_status<'t>(vocabulary: &Vocabulary, name: &'t str) -> &'t str {
    match trailing_status(vocabulary, name) {
        Some((start, _)) => name[..start].trim(),
        None => name.trim(),
    }
}

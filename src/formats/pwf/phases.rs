//! The phases that count: sections under `### Phase N: Name`.

use super::facts::{Phase, StatusMarker};
use super::languages::{Language, languages};
use super::lines::{RawLine, unindented};
use super::markers::markers;
use super::{signs, statuses};
use crate::facts::Fact;
use crate::syntax::scan::{from_first_word, is_digit};
use crate::syntax::vocabulary::Vocabulary;

/// The level of a phase's heading.
pub const LEVEL: usize = 3;

pub const TITLE_MARKS: [char; 8] = [':', '：', '-', '–', '—', '.', '、', '·'];

pub const RANGE_MARKS: [&str; 11] = [
    "-", "–", "—", "~", "～", "..", "、", "to ", "through ", "and ", "至",
];

pub struct PhaseHeading<'s> {
    pub language: &'static Language,
    line: &'s RawLine<'s>,
    /// What follows the word for a phase.
    rest: &'s str,
}

/// The heading of a phase, in exactly the words of one of the templates.
pub fn heading<'s>(line: &'s RawLine<'s>) -> Option<PhaseHeading<'s>> {
    let words = unindented(line.text)?.strip_prefix("### ")?;
    for language in languages() {
        if let Some(rest) = words.strip_prefix(&language.phase)
            && (rest.is_empty() || rest.starts_with([' ', '\t']))
        {
            return Some(PhaseHeading {
                language,
                line,
                rest: rest.trim(),
            });
        }
    }
    None
}

/// `section` starts with the heading's line, and `position` counts the phases before it.
pub fn read(
    vocabulary: &Vocabulary,
    heading: &PhaseHeading<'_>,
    section: &[RawLine<'_>],
    position: usize,
) -> Phase {
    let (number, after_number) = split_number(heading.rest);
    let number = (!number.is_empty()).then(|| number.to_owned());
    let colon = after_number.starts_with([':', '：']);
    let name = statuses::without_status(vocabulary, from_first_word(after_number));
    let words = heading.line.heading().map_or("", |heading| heading.words);
    let markers: Vec<StatusMarker> = section.iter().flat_map(markers).collect();
    Phase {
        span: Some(heading.line.span.clone()),
        id: number.clone().unwrap_or_else(|| (position + 1).to_string()),
        heading: words.to_owned(),
        number,
        colon,
        name: name.to_owned(),
        title: title(after_number),
        signs: signs::read(vocabulary, section, section.len()),
        status: status(&markers),
        slips: statuses::slips(vocabulary, section),
        markers,
        ticked: section.iter().filter_map(RawLine::ticked_item).count(),
        unticked: section.iter().filter_map(unticked_box).collect(),
        ..Phase::default()
    }
}

/// A box that is struck out was dropped on purpose.
fn unticked_box(line: &RawLine<'_>) -> Option<Fact<String>> {
    let item = line.text.trim_start().strip_prefix(['-', '*', '+'])?;
    let words = item.trim_start().strip_prefix("[ ]")?.trim();
    let is_open = !line.in_comment && !words.starts_with("~~");
    is_open.then(|| Fact::known(words.to_owned()).at(line.span.clone()))
}

fn status(markers: &[StatusMarker]) -> Option<&'static str> {
    match markers {
        [only] => Some(only.value),
        _ if markers.iter().any(|marker| marker.value == "in_progress") => Some("in_progress"),
        _ => None,
    }
}

/// The words after a phase's number, without the mark that parts them from it. A range such as `3-4` has none.
pub fn title(after_number: &str) -> Option<String> {
    let words = after_number.trim();
    // As in `Phase 1 kickoff` and `Fase 1 a 3`.
    let goes_on = after_number
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with(char::is_lowercase));
    if goes_on || is_range(after_number) || words.starts_with(['&', '+', '/', ',']) {
        return None;
    }
    // As in `Phase 1 .NET` and `Phase 2 --force`.
    let opens_a_word = after_number.starts_with(' ')
        && words.starts_with(['.', '-'])
        && words
            .trim_start_matches(['.', '-'])
            .starts_with(char::is_alphanumeric);
    let title = match words.strip_prefix(TITLE_MARKS) {
        Some(_) if opens_a_word => words,
        Some(_) if words.starts_with(['-', '—']) => words.trim_start_matches(['-', '—']),
        Some(rest) => rest,
        None => words,
    };
    Some(title.trim_start().to_owned())
}

/// The words after a number go on to another, as in `B–D`, `1 ~ 4` and `2 to 3`.
fn is_range(after_number: &str) -> bool {
    let words = after_number.trim_start();
    let Some(rest) = RANGE_MARKS.iter().find_map(|mark| words.strip_prefix(mark)) else {
        return false;
    };
    let is_tight = words.len() == after_number.len() && !rest.starts_with(' ');
    let (other, after_other) = split_number(rest.trim_start());
    let is_number = other.starts_with(is_digit) && !other.contains(char::is_alphabetic);
    // As in `2-Verify: Build`, where the word is a part of the number.
    let first_word = rest.split(' ').next().unwrap_or_default();
    if is_tight && first_word.ends_with([':', '：']) {
        return true;
    }
    let is_letter = other.len() == 1 && !after_other.starts_with(['/', '-']);
    is_number
        || (is_tight && (is_letter || other.starts_with(is_digit)))
        || (is_letter && !after_other.starts_with(' '))
}

/// `2b: Paint` as `2b` and `: Paint`. The number may be empty, or a few capitals such as `IV`.
pub fn split_number(text: &str) -> (&str, &str) {
    let end = text
        .find(|character: char| !character.is_ascii_alphanumeric() && character != '.')
        .unwrap_or(text.len());
    let number = text[..end].trim_end_matches('.');
    let is_capitals = number.len() <= 3 && !number.contains(char::is_lowercase);
    if number.starts_with(is_digit) || is_capitals {
        text.split_at(number.len())
    } else {
        ("", text)
    }
}

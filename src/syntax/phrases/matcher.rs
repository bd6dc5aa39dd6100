//! Matches the phrases of one list against folded text.

use super::ListPart;
use super::ascii::can_match_ascii;
use super::notation::{self, Element, Phrase, Piece};
use super::starts::Starts;
use super::words::{is_boundary, skip_blanks, word_end};

/// How far from a match a guard, or the edge of the line, is looked for.
const REACH: usize = 64;

/// Says whether a match may end at an offset.
type Accept<'a> = &'a dyn Fn(usize) -> bool;

pub struct Matcher {
    /// Each with the ways in which it can start.
    phrases: Vec<(Starts, Phrase)>,
    /// The same for all of them together.
    starts: Starts,
    unless_after: Vec<Phrase>,
    unless_before: Vec<Phrase>,
}

impl Matcher {
    pub fn new(parts: &[ListPart], ascii_only: bool) -> Self {
        let mut matcher = Self {
            phrases: Vec::new(),
            starts: Starts::default(),
            unless_after: Vec::new(),
            unless_before: Vec::new(),
        };
        for part in parts {
            for phrase in parse_all(&part.phrases, ascii_only) {
                matcher.add(phrase);
            }
            let unless_after = parse_all(&part.unless_after, ascii_only);
            matcher.unless_after.extend(unless_after);
            let unless_before = parse_all(&part.unless_before, ascii_only);
            matcher.unless_before.extend(unless_before);
        }
        matcher
    }

    fn add(&mut self, phrase: Phrase) {
        let starts = Starts::of_phrase(&phrase);
        self.starts.add(starts);
        self.phrases.push((starts, phrase));
    }

    /// The end of the longest match that starts here.
    pub fn match_at(&self, text: &str, start: usize, ends_well: Accept<'_>) -> Option<usize> {
        let bytes = text.as_bytes();
        let first = bytes[start];
        let is_inside_word =
            start > 0 && bytes[start - 1].is_ascii_alphanumeric() && first.is_ascii_alphanumeric();
        if is_inside_word || first.is_ascii_whitespace() {
            return None;
        }
        let here = Starts::of_text(&bytes[start..]);
        if !self.starts.meets(here) {
            return None;
        }
        let accept = |end| ends_well(end) && !self.precedes_guard(text, end);
        let end = (self.phrases.iter())
            .filter(|(starts, _)| starts.meets(here))
            .filter_map(|(_, phrase)| walk(phrase, text, start, &accept))
            .max()?;
        if end == start || self.follows_guard(text, start) {
            return None;
        }
        Some(end)
    }

    fn precedes_guard(&self, text: &str, end: usize) -> bool {
        any_matches(&self.unless_before, text, end, &|_| true)
    }

    fn follows_guard(&self, text: &str, start: usize) -> bool {
        if self.unless_after.is_empty() {
            return false;
        }
        let ends_at_start = |end: usize| end <= start && skip_blanks(text, end) == start;
        (start.saturating_sub(REACH)..start)
            .filter(|&from| text.is_char_boundary(from))
            .any(|from| any_matches(&self.unless_after, text, from, &ends_at_start))
    }
}

fn parse_all(sources: &[String], ascii_only: bool) -> impl Iterator<Item = Phrase> {
    sources
        .iter()
        .filter(move |source| !ascii_only || can_match_ascii(source))
        .map(|source| notation::parse(source))
}

fn any_matches(phrases: &[Phrase], text: &str, from: usize, accept: Accept<'_>) -> bool {
    phrases
        .iter()
        .any(|phrase| walk(phrase, text, from, accept).is_some())
}

/// Matches the elements from an offset, and gives the first end that `accept` agrees to.
fn walk(elements: &[Element], text: &str, from: usize, accept: Accept<'_>) -> Option<usize> {
    let Some((element, rest)) = elements.split_first() else {
        return accept(from).then_some(from);
    };
    let start = skip_blanks(text, from);
    for piece in &element.options {
        if let Some(next) = piece_end(piece, text, from, start)
            && let Some(end) = walk(rest, text, next, accept)
        {
            return Some(end);
        }
    }
    if element.optional {
        return walk(rest, text, from, accept);
    }
    None
}

/// `start` is `from` with the blanks skipped. A piece that matches no text ends at `from`.
fn piece_end(piece: &Piece, text: &str, from: usize, start: usize) -> Option<usize> {
    let rest = &text[start..];
    // The first byte nearly always decides, and is much quicker to compare.
    let starts_with =
        |word: &str| word.bytes().next() == rest.bytes().next() && rest.starts_with(word);
    let end = match piece {
        Piece::LineStart => return is_line_edge(text[..start].chars().rev()).then_some(from),
        Piece::LineEnd => return is_line_edge(rest.chars()).then_some(from),
        Piece::Literal(word) if starts_with(word) => start + word.len(),
        Piece::Stem(stem) if starts_with(stem) => word_end(text, start + stem.len()),
        Piece::Literal(_) | Piece::Stem(_) => return None,
        Piece::AnyWord => {
            let first = rest
                .chars()
                .next()
                .filter(|first| first.is_alphanumeric())?;
            word_end(text, start + first.len_utf8())
        }
        Piece::Positive => {
            start
                + leading_digits(rest)
                    .filter(|digits| !is_zero(digits))?
                    .len()
        }
        Piece::Zero => start + leading_digits(rest).filter(|digits| is_zero(digits))?.len(),
    };
    let is_whole = is_boundary(text, start) && is_boundary(text, end);
    is_whole.then_some(end)
}

/// No word comes among these characters before the line's edge.
fn is_line_edge(characters: impl Iterator<Item = char>) -> bool {
    !characters
        .take(REACH)
        .take_while(|&character| character != '\n')
        .any(char::is_alphanumeric)
}

/// The number that a text starts with, such as `1,024`.
fn leading_digits(text: &str) -> Option<&str> {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b',';
    let length = text.bytes().take_while(is_part).count();
    Some(text[..length].trim_end_matches(','))
}

fn is_zero(digits: &str) -> bool {
    digits.bytes().all(|digit| matches!(digit, b'0' | b','))
}

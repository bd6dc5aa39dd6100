//! Matches the phrases of one list against folded text.

use super::ListPart;
use super::notation::{Element, Phrase, Piece};
use super::openings::{Head, Openings};
use super::words::{is_outside_names, skip_blanks, word_end};
use crate::syntax::scan::is_word_edge;

/// How far from a match a guard, or the edge of the line, is looked for.
const REACH: usize = 64;

/// Says whether a match may end at an offset.
type Accept<'a> = &'a dyn Fn(usize) -> bool;

#[derive(Default)]
pub struct Matcher {
    phrases: Vec<Phrase>,
    openings: Openings,
    unless_after: Vec<Phrase>,
    unless_before: Vec<Phrase>,
}

impl Matcher {
    pub fn new(parts: &[ListPart]) -> Self {
        let mut matcher = Self::default();
        for part in parts {
            for phrase in phrases(&part.phrases) {
                matcher.add(phrase);
            }
            matcher.unless_after.extend(phrases(&part.unless_after));
            matcher.unless_before.extend(phrases(&part.unless_before));
        }
        matcher
    }

    fn add(&mut self, phrase: Phrase) {
        self.openings.add(&phrase, self.phrases.len());
        self.phrases.push(phrase);
    }

    /// The end of the longest match that starts here, which must not be at a blank. `head` is of the text from there.
    #[inline]
    pub fn match_at(
        &self,
        text: &str,
        start: usize,
        head: Head,
        ends_well: Accept<'_>,
    ) -> Option<usize> {
        let mut longest = None;
        let mut last_tried = None;
        for position in self.openings.phrases_at(head) {
            if last_tried.replace(position) != Some(position) {
                let accept = |end| ends_well(end) && !self.precedes_guard(text, end);
                let elements = self.phrases[position].elements();
                longest = longest.max(walk(elements, text, start, &accept));
            }
        }
        longest.filter(|end| *end > start && !self.follows_guard(text, start))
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
            .filter(|&from| text.is_char_boundary(from) && is_word_edge(text, from))
            .any(|from| any_matches(&self.unless_after, text, from, &ends_at_start))
    }
}

fn phrases(sources: &[String]) -> impl Iterator<Item = Phrase> {
    sources.iter().map(|source| Phrase::new(source))
}

fn any_matches(phrases: &[Phrase], text: &str, from: usize, accept: Accept<'_>) -> bool {
    phrases
        .iter()
        .any(|phrase| walk(phrase.elements(), text, from, accept).is_some())
}

/// Matches the elements from an offset, and gives the first end that `accept` agrees to.
fn walk(elements: &[Element], text: &str, from: usize, accept: Accept<'_>) -> Option<usize> {
    let Some((element, rest)) = elements.split_first() else {
        return accept(from).then_some(from);
    };
    let start = skip_blanks(text, from);
    let first = text.as_bytes().get(start);
    // The first byte nearly always decides, and is much quicker to compare.
    let may_match = |piece: &&Piece| match piece {
        Piece::Literal(word) | Piece::Stem(word) => word.as_bytes().first() == first,
        _ => true,
    };
    for piece in element.options.iter().filter(may_match) {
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
    let end = match piece {
        Piece::LineStart => return is_line_edge(text[..start].chars().rev()).then_some(from),
        Piece::LineEnd => return is_line_edge(rest.chars()).then_some(from),
        Piece::Literal(word) if rest.starts_with(word.as_str()) => start + word.len(),
        Piece::Stem(stem) if rest.starts_with(stem.as_str()) => word_end(text, start + stem.len()),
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
    let is_whole = is_outside_names(text, start) && is_outside_names(text, end);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundle;
    use crate::syntax::phrases::{PhraseList, fold, possible_starts};

    #[test]
    fn rules_out_no_phrase_that_matches() {
        let text = fold(include_str!("../runs/accounts.txt"));
        let text = &text[..text.floor_char_boundary(3000)];
        let mut matches = 0;
        for (name, parts, ascii_parts) in bundle::PHRASES {
            let mut matcher = Matcher::new(&PhraseList::bundled(parts, ascii_parts).parts());
            matcher.unless_after.clear();
            matcher.unless_before.clear();
            for start in possible_starts(text) {
                let end_of = |phrase: &Phrase| walk(phrase.elements(), text, start, &|_| true);
                let ends = matcher.phrases.iter().filter_map(end_of);
                let longest = ends.filter(|end| *end > start).max();
                let found = matcher.match_at(text, start, Head::of(&text[start..]), &|_| true);
                assert_eq!(found, longest, "{name} at {start}");
                matches += usize::from(found.is_some());
            }
        }
        assert!(matches > 100, "{matches}");
    }
}

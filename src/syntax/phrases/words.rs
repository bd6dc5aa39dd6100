//! Where phrases may start and end: at a word's edge, and outside the names that words are joined into.

use crate::syntax::scan::{is_spaced_letter, is_word_edge};

fn is_word(character: char) -> bool {
    is_spaced_letter(character) || character == '_'
}

/// The end of the word that goes on at this offset.
pub fn word_end(text: &str, from: usize) -> usize {
    match text[from..].find(|character| !is_word(character)) {
        Some(length) => from + length,
        None => text.len(),
    }
}

/// A line end parts two phrases as a full stop would, so only other white space is skipped.
pub fn skip_blanks(text: &str, from: usize) -> usize {
    let is_blank = |character: char| character.is_whitespace() && character != '\n';
    text.len() - text[from..].trim_start_matches(is_blank).len()
}

/// This offset is not inside a word, a number such as `1.0`, or a name such as `run-time`, `not_run` or `src/open`.
pub fn is_outside_names(text: &str, offset: usize) -> bool {
    // Most offsets have a space on one side.
    let is_space_at = |offset| text.as_bytes().get(offset) == Some(&b' ');
    if offset == 0 || is_space_at(offset - 1) || is_space_at(offset) {
        return true;
    }
    let mut before = text[..offset].chars().rev();
    let mut after = text[offset..].chars();
    let (Some(left), Some(right)) = (before.next(), after.next()) else {
        return true;
    };
    let is_at_underscore = (left == '_' && is_word(right)) || (is_word(left) && right == '_');
    is_word_edge(text, offset)
        && !is_at_underscore
        && !after.next().is_some_and(|next| joins(left, right, next))
        && !before
            .next()
            .is_some_and(|previous| joins(previous, left, right))
}

fn joins(left: char, joint: char, right: char) -> bool {
    if left.is_ascii_digit() && right.is_ascii_digit() {
        matches!(joint, '.' | ',')
    } else {
        is_word(left) && is_word(right) && matches!(joint, '-' | '/' | '.')
    }
}

//! Finds a spelling in a text, in any letter case and script.

use super::spellings::Spelling;
use crate::syntax::scan::is_word_edge;

pub fn strip_any<'t>(spellings: &[Spelling], text: &'t str) -> impl Iterator<Item = &'t str> {
    // Nearly every spelling fails on its first letter, so that one is lowered only once.
    let first_byte = text.chars().next().map(first_lowered_byte);
    spellings
        .iter()
        .filter(move |spelling| spelling.bytes().next() == first_byte)
        .filter_map(move |spelling| strip_lowercase(text, spelling))
}

#[inline]
fn first_lowered_byte(character: char) -> u8 {
    if character.is_ascii() {
        return (character as u8).to_ascii_lowercase();
    }
    let lowered = character.to_lowercase().next().unwrap_or(character);
    lowered.encode_utf8(&mut [0; 4]).as_bytes()[0]
}

/// Strips a lower-case prefix from a text in any letter case and script.
fn strip_lowercase<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let mut rest = text.chars();
    let mut wanted = prefix;
    while !wanted.is_empty() {
        for lowered in rest.next()?.to_lowercase() {
            wanted = wanted.strip_prefix(lowered)?;
        }
    }
    Some(rest.as_str())
}

pub fn holds_words(text: &str, words: &str) -> bool {
    let is_whole = |start| is_word_edge(text, start) && is_word_edge(text, start + words.len());
    // `contains` needs no searcher to be set up, and nearly always decides.
    text.contains(words) && text.match_indices(words).any(|(start, _)| is_whole(start))
}

//! Statements that something was mended, and which earlier failure they speak of.

use std::collections::HashSet;

use super::facts::LogEntry;
use crate::syntax::phrases::{PhraseLists, fold};

/// A mend is seldom written further than this many others from its failure.
const NEAREST: usize = 8;
/// `Fixed all three` has no subject of its own.
const BYTES_WITH_NO_SUBJECT: usize = 20;
/// Shorter words are shared by chance.
const LETTERS_OF_A_SUBJECT: usize = 5;

/// From the end of a log backwards, so the last is the nearest.
#[derive(Default)]
pub struct Mends<'e>(Vec<&'e LogEntry>);

impl<'e> Mends<'e> {
    pub fn add(&mut self, entry: &'e LogEntry) {
        self.0.push(entry);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One of them names a check, a failure, or something that the failure names.
    pub fn speak_of(&self, phrases: &PhraseLists, failure: &LogEntry) -> bool {
        let failure = fold(&failure.text);
        let subjects: HashSet<&str> = long_words(&failure).collect();
        self.0.iter().rev().take(NEAREST).any(|mend| {
            let text = fold(&mend.text);
            text.len() <= BYTES_WITH_NO_SUBJECT
                || phrases.mentions("check-name", &text)
                || phrases.mentions("run-failed", &text)
                || long_words(&text).any(|word| subjects.contains(word))
        })
    }
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| word.chars().count() >= LETTERS_OF_A_SUBJECT)
}

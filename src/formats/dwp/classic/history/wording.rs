//! Compares the wording of a section across a change.

use std::rc::Rc;

use super::facts::LostWords;
use crate::formats::dwp::classic::facts::Amendment;
use crate::limits;
use crate::syntax::scan::is_digit;

/// The sentences of `old` that `new` does not have as they were.
pub fn lost_sentences(old: &str, new: &str, amendments: &[Rc<Amendment>]) -> Vec<LostWords> {
    if words(old) == words(new) {
        return Vec::new();
    }
    let (old, new) = (sentences(old), sentences(new));
    let is_in = |sentence: &Sentence<'_>, others: &[Sentence<'_>]| {
        others.iter().any(|other| other.words == sentence.words)
    };
    let added: Vec<&Sentence<'_>> = new
        .iter()
        .filter(|sentence| !is_in(sentence, &old))
        .collect();
    let lost = old
        .iter()
        .filter(|sentence| !is_in(sentence, &new))
        .filter(|sentence| !added.iter().any(|other| other.respells(sentence)));
    let describe = |sentence: &Sentence<'_>| {
        let longer = added.iter().find(|other| other.holds(sentence));
        let closest = added
            .iter()
            .max_by_key(|other| sentence.shared_with(&other.words));
        LostWords {
            span: None,
            text: sentence.text.to_owned(),
            now: longer.or(closest).map(|other| other.text.to_owned()),
            added: longer.map(|other| other.words.replacen(&sentence.words, "", 1)),
            quoted: amendments
                .iter()
                .any(|amendment| sentence.is_quoted_by(amendment)),
        }
    };
    lost.map(describe).collect()
}

struct Sentence<'t> {
    text: &'t str,
    words: String,
}

fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let parts = text
        .lines()
        .flat_map(|line| line.split(". "))
        .flat_map(|part| part.split("; "));
    let all = parts.map(|text| Sentence {
        text: text.trim().trim_end_matches('.'),
        words: words(text),
    });
    let mut sentences: Vec<Sentence<'_>> =
        all.filter(|sentence| !sentence.words.is_empty()).collect();
    // Of a very long section, the rest counts as one sentence.
    let rest = sentences.split_off(sentences.len().min(limits::CLAIMS_COMPARED));
    sentences.extend(rest.first().map(|first| {
        Sentence {
            text: first.text,
            words: rest
                .iter()
                .map(|sentence| sentence.words.as_str())
                .collect(),
        }
    }));
    sentences
}

impl Sentence<'_> {
    fn holds(&self, other: &Self) -> bool {
        format!(" {}", self.words).contains(&format!(" {}", other.words))
    }

    /// The two differ only by slips of the finger inside long words.
    fn respells(&self, other: &Self) -> bool {
        let (own, others) = (self.words.split(' '), other.words.split(' '));
        let is_a_slip = |one: &str, other: &str| {
            let is_long_word =
                |word: &str| (6..40).contains(&word.len()) && word.chars().all(char::is_alphabetic);
            is_long_word(one)
                && is_long_word(other)
                && one.chars().next() == other.chars().next()
                && strsim::osa_distance(one, other) == 1
        };
        own.clone().count() == others.clone().count()
            && own
                .zip(others)
                .all(|(one, other)| one == other || is_a_slip(one, other))
    }

    /// How many of its words are among these.
    fn shared_with(&self, words: &str) -> usize {
        let others: std::collections::HashSet<&str> = words.split_whitespace().collect();
        self.words
            .split_whitespace()
            .filter(|word| others.contains(word))
            .count()
    }

    /// People quote loosely: most of its words, a part of it, or only the id that it starts with.
    fn is_quoted_by(&self, amendment: &Amendment) -> bool {
        let original = words(amendment.original.text().unwrap_or_default());
        let (own_count, quoted_count) = (
            self.words.split_whitespace().count(),
            original.split_whitespace().count(),
        );
        let shared = self.shared_with(&original);
        let id = self
            .text
            .split([' ', ':'])
            .next()
            .filter(|first| first.contains(is_digit) && first.starts_with(char::is_uppercase));
        let names_its_id = id.is_some_and(|id| {
            amendment
                .original
                .text()
                .is_some_and(|original| original.split([' ', ':', ',', '.']).any(|word| word == id))
        });
        names_its_id
            || (shared >= own_count.min(2) && 3 * shared >= 2 * own_count.min(quoted_count))
    }
}

/// The text as its words and signs, so that wrapping, markup, list markers and task numbers do not matter.
pub fn words(text: &str) -> String {
    let is_kept =
        |character: char| character.is_alphanumeric() || ".<>=≤≥≠%!|&+−±×~^$€£".contains(character);
    let mut kept = String::new();
    let mut previous = "";
    let lower = with_minus_signs(&text.to_lowercase());
    for word in lower.split(|character| !is_kept(character)) {
        let word = word.trim_end_matches('.');
        let is_fraction = word
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(is_digit));
        let word = if is_fraction {
            word
        } else {
            word.trim_start_matches('.')
        };
        if word.is_empty() {
            continue;
        }
        let is_task_number = previous == "task" && word.bytes().all(|byte| byte.is_ascii_digit());
        if !is_task_number {
            kept.push_str(word);
            kept.push(' ');
        }
        previous = word;
    }
    kept
}

/// A hyphen before a number, and after no word, is its sign.
fn with_minus_signs(text: &str) -> String {
    let mut signed = String::new();
    for (position, part) in text.split('-').enumerate() {
        if position > 0 {
            let is_sign = part.starts_with(is_digit) && !signed.ends_with(char::is_alphanumeric);
            signed.push(if is_sign { '−' } else { '-' });
        }
        signed += part;
    }
    signed
}

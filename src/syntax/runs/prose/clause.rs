//! The grammar of one clause: which number goes with a word, and what the word is said of.

use std::ops::Range;

use super::Meaning;
use crate::syntax::phrases::lexicon::{Token, Word};

/// How many tokens away a word can still bear on another.
const REACH: usize = 24;
/// How many other words a negation reaches over, as in `no new lint errors`.
const NEGATION_REACH: usize = 3;

pub struct Clause<'a> {
    tokens: &'a [Token<Meaning>],
    /// The numbers that a word has taken.
    taken: Vec<bool>,
}

impl<'a> Clause<'a> {
    pub fn new(tokens: &'a [Token<Meaning>]) -> Self {
        Self {
            tokens,
            taken: vec![false; tokens.len()],
        }
    }

    /// The clause's end reads as a stop.
    pub fn word(&self, at: usize) -> Word<Meaning> {
        self.tokens.get(at).map_or(Word::Stop, |token| token.word)
    }

    pub fn is(&self, at: usize, meaning: Meaning) -> bool {
        self.word(at) == Word::Phrase(meaning)
    }

    fn is_negation(&self, at: usize) -> bool {
        self.is(at, Meaning::Negation) || self.is(at, Meaning::Inability)
    }

    /// The text from one token to another, in either order.
    pub fn range(&self, one: usize, other: usize) -> Range<usize> {
        self.tokens[one.min(other)].range.start..self.tokens[one.max(other)].range.end
    }

    /// The clause has such a word, and does not deny it.
    pub fn asserts(&self, meaning: Meaning) -> bool {
        (0..self.tokens.len()).any(|at| self.is(at, meaning) && !self.is_negated(at))
    }

    pub fn is_free_number(&self, at: usize) -> bool {
        matches!(
            self.word(at),
            Word::Number(_) | Word::Fraction(..) | Word::Percent(_)
        ) && !self.taken[at]
    }

    /// The positions before a word, the nearest first, back to the last pause or colon.
    fn before(&self, at: usize) -> impl Iterator<Item = usize> {
        (0..at)
            .rev()
            .take(REACH)
            .take_while(|other| !matches!(self.word(*other), Word::Pause | Word::Colon))
    }

    /// The positions after a word, up to the next pause.
    pub fn after(&self, at: usize) -> impl Iterator<Item = usize> {
        (at + 1..self.tokens.len())
            .take(REACH)
            .take_while(|other| self.word(*other) != Word::Pause)
    }

    /// It says nothing of what a result belongs to.
    fn is_padding(&self, at: usize) -> bool {
        matches!(
            self.word(at),
            Word::Phrase(
                Meaning::Filler
                    | Meaning::Still
                    | Meaning::Earlier
                    | Meaning::Later
                    | Meaning::OutOf
            )
        )
    }

    fn is_check_or_padding(&self, at: usize) -> bool {
        self.is(at, Meaning::Check) || self.is_padding(at)
    }

    /// Takes the number that goes with a word, as in `3 tests failed` or `failed: 3`, and gives its position.
    pub fn take_number(&mut self, at: usize) -> Option<usize> {
        let following = self
            .number_after(at)
            .filter(|number| !self.counts_what_follows(*number));
        let denies =
            |number: &usize| self.word(*number) == Word::Number(0) && !self.is(at, Meaning::Passed);
        // In `changed=0 failed=1` the first number has its own label.
        let is_labelled = |number: &usize| {
            *number > 0 && self.word(number - 1) == Word::Colon && self.word(at + 1) == Word::Colon
        };
        let preceding = self
            .number_before(at)
            .filter(|number| following.is_none() || !is_labelled(number));
        let number = following.filter(denies).or(preceding).or(following)?;
        self.taken[number] = true;
        Some(number)
    }

    /// Takes the number right after a word, as in `exit code: 1`.
    pub fn take_next_number(&mut self, at: usize) -> Option<usize> {
        let number = self.number_after(at)?;
        self.taken[number] = true;
        Some(number)
    }

    fn number_before(&self, at: usize) -> Option<usize> {
        let mut plain_words = 0;
        let mut has_check = false;
        let mut has_padding = false;
        for other in self.before(at) {
            if self.is_free_number(other) {
                // `2 type errors` and `3 slow export tests failed`, but not `3 rows are skipped`.
                let allowed = if has_check {
                    2
                } else {
                    usize::from(!has_padding)
                };
                let is_share_of_tests = has_check || !matches!(self.word(other), Word::Percent(_));
                return (plain_words <= allowed && is_share_of_tests).then_some(other);
            }
            match self.word(other) {
                Word::Plain => plain_words += 1,
                Word::Phrase(Meaning::Check) => has_check = true,
                _ if self.is_padding(other) => has_padding = true,
                _ => return None,
            }
        }
        None
    }

    fn number_after(&self, at: usize) -> Option<usize> {
        let is_skipped =
            |other: &usize| self.is(*other, Meaning::Check) || self.word(*other) == Word::Colon;
        let next = self.after(at).find(|other| !is_skipped(other))?;
        let is_count = self.is_free_number(next) && !matches!(self.word(next), Word::Percent(_));
        is_count.then_some(next)
    }

    /// In `passed 12 failed 0` each number follows its word, and in `12 passed 0 failed` it comes first. How the
    /// chain ends tells which.
    fn counts_what_follows(&self, mut number: usize) -> bool {
        for _ in 0..REACH {
            let Some(next) = self
                .after(number)
                .find(|other| !self.is_check_or_padding(*other))
            else {
                return false;
            };
            let is_count_word =
                matches!(self.word(next), Word::Phrase(meaning) if meaning.takes_a_count());
            if self.word(next + 1) == Word::Colon {
                return false;
            }
            if !is_count_word {
                return self.word(next) == Word::Plain && next == number + 1;
            }
            match self.number_after(next) {
                Some(following) => number = following,
                None => return true,
            }
        }
        false
    }

    /// `no failures`, or `failures: none`.
    pub fn is_negated(&self, at: usize) -> bool {
        let words = self.before(at).filter(|other| !self.is_padding(*other));
        let is_denied_before = words
            .take(NEGATION_REACH + 1)
            .any(|other| self.is_negation(other));
        let next = self
            .after(at)
            .find(|other| !self.is(*other, Meaning::Check) && self.word(*other) != Word::Colon);
        let is_denied_after = next
            .is_some_and(|next| self.is(next, Meaning::Negation) && self.after(next).count() == 0);
        is_denied_before || is_denied_after || self.is_in_a_denied_list(at)
    }

    /// `no warnings, errors, or failures`.
    fn is_in_a_denied_list(&self, at: usize) -> bool {
        let is_item = |other: &usize| {
            matches!(
                self.word(*other),
                Word::Plain | Word::Pause | Word::Phrase(Meaning::Errors | Meaning::Failed)
            )
        };
        let is_bare = self.before(at).count() <= 1 && self.after(at).count() == 0;
        let opener = (0..at)
            .rev()
            .take(2 * NEGATION_REACH + 1)
            .find(|other| !is_item(other));
        is_bare && opener.is_some_and(|opener| self.is_negation(opener))
    }

    /// Plain words follow, as in `cannot execute the export`.
    pub fn has_object(&self, at: usize) -> bool {
        let next = self
            .after(at)
            .find(|other| !self.is(*other, Meaning::Filler));
        next.is_some_and(|next| self.word(next) == Word::Plain)
    }

    /// As in `I expect 14 tests to pass`.
    pub fn is_foretold(&self, at: usize) -> bool {
        self.before(at)
            .any(|other| self.is(other, Meaning::Forecast))
    }

    /// The position of the `not` in `do not pass`.
    pub fn direct_negation(&self, at: usize) -> Option<usize> {
        let nearest = self
            .before(at)
            .find(|other| !self.is_check_or_padding(*other))?;
        self.is_negation(nearest).then_some(nearest)
    }

    /// It is part of what a test checks, as after `verifies that` or `when`. A count after a pause is a result again.
    pub fn is_described(&self, at: usize, is_counted: bool) -> bool {
        let describes = |other: usize| self.is(other, Meaning::Description);
        if is_counted {
            return self.before(at).any(describes);
        }
        (0..at).rev().take(REACH).any(describes)
    }

    /// The nearest word before it that says anything.
    fn subject(&self, at: usize) -> Option<usize> {
        self.before(at).find(|other| !self.is_padding(*other))
    }

    /// It is said of a check or of nothing else: `tests fail`, but not `login fails`.
    pub fn is_said_of_a_check(&self, at: usize) -> bool {
        self.follows_a_check(at)
            || self
                .subject(at)
                .is_none_or(|subject| self.is(subject, Meaning::Passed))
    }

    /// The position of the `tests` in `the tests are failing`, or of the `run` in `the run crashed`.
    pub fn check_before(&self, at: usize) -> Option<usize> {
        self.subject(at)
            .filter(|subject| self.is(*subject, Meaning::Check) || self.is(*subject, Meaning::Ran))
    }

    pub fn follows_a_check(&self, at: usize) -> bool {
        self.check_before(at).is_some()
    }

    /// As in `the failing test passes`, where no count comes between.
    pub fn is_followed_by_pass(&self, at: usize) -> bool {
        let mut before_next_count = self
            .after(at)
            .take_while(|other| !self.is_free_number(*other));
        before_next_count.any(|other| self.is(other, Meaning::Passed))
    }

    /// It comes right after words such as `10 passed,`.
    pub fn follows_a_pass_count(&self, at: usize) -> bool {
        let before = &self.tokens[..at];
        let words = match before.split_last() {
            Some((last, words)) if last.word == Word::Pause => words,
            _ => before,
        };
        let [.., count, passed] = words else {
            return false;
        };
        matches!(count.word, Word::Number(_)) && passed.word == Word::Phrase(Meaning::Passed)
    }

    /// It qualifies the next word, as in `failed logins` and `fails when the key is wrong`.
    pub fn is_adjective(&self, at: usize) -> bool {
        let goes_on = self.word(at + 1) == Word::Plain || self.is(at + 1, Meaning::Description);
        goes_on && !self.follows_a_check(at)
    }

    pub fn plain_words_before(&self, at: usize) -> usize {
        (0..at)
            .rev()
            .take(REACH)
            .filter(|other| self.word(*other) == Word::Plain || self.is(*other, Meaning::Doubt))
            .count()
    }

    /// The name of a check stands near it.
    pub fn names_check(&self, at: usize) -> bool {
        (at.saturating_sub(REACH)..at + REACH).any(|other| self.is(other, Meaning::Check))
    }
}

//! What one clause says about a run.

use std::ops::Range;

use super::Meaning;
use super::clause::Clause;
use crate::syntax::phrases::lexicon::{Token, Word};
use crate::syntax::runs::marks::Mark;
use crate::syntax::runs::runner::{Kind, RunOutcome};

/// Such a number beside `error` is an HTTP status.
const ERROR_CODES: Range<i64> = 400..600;
/// These may be one.
const OTHER_CODES: [i64; 7] = [200, 201, 202, 204, 301, 302, 304];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Says {
    /// Something passed, which may be no test.
    Pass,
    TestsPassed,
    CleanExit,
    BadExit,
    Failure,
    /// Fewer passed than there are, by the count.
    Shortfall,
    Total,
    Skips,
    NothingRan,
    /// `ran=0`, or a linter with no file: no pass beside it counts.
    NothingRanAtAll,
    NotRun,
    Forbidden,
    Forecast,
    Excuse,
    /// Something was seen to hold, or a test's subject is described.
    Confirmation,
    /// Something failed that may be no check. Like `Doubt`, it counts only where nothing is confirmed.
    PossibleFailure,
    Doubt,
    /// A number of something else.
    OtherNumber,
}

pub struct Statement {
    pub says: Says,
    pub count: Option<i64>,
    pub range: Range<usize>,
    pub names_check: bool,
    /// It is a runner's own line, by its position among the marks.
    pub mark: Option<usize>,
}

pub fn of_clause(tokens: &[Token<Meaning>], marks: &[Mark<'_>]) -> Vec<Statement> {
    let mut reader = Reader {
        clause: Clause::new(tokens),
        statements: Vec::new(),
    };
    for (at, token) in tokens.iter().enumerate() {
        match token.word {
            Word::Phrase(Meaning::Summary(position)) => reader.summary(at, &marks[position]),
            Word::Phrase(Meaning::Passed | Meaning::AllPassed) if reader.clause.is_foretold(at) => {
            }
            Word::Phrase(Meaning::Passed) => reader.passed(at),
            Word::Phrase(Meaning::Failed) => reader.failed(at),
            Word::Phrase(Meaning::Errors) => reader.errors(at),
            Word::Phrase(Meaning::Skipped) => reader.skipped(at),
            Word::Phrase(Meaning::Ran) => reader.ran(at),
            Word::Phrase(Meaning::Exit) => reader.exit(at),
            Word::Phrase(Meaning::NotRun) => reader.countable(at, Says::NotRun),
            Word::Phrase(Meaning::Forbidden) => reader.countable(at, Says::Forbidden),
            Word::Phrase(Meaning::AllPassed) => reader.all_passed(at),
            Word::Phrase(Meaning::Broken) => reader.plain(at, Says::Failure),
            Word::Phrase(Meaning::NothingRan) => reader.plain(at, Says::NothingRan),
            Word::Phrase(Meaning::NoFiles) => reader.plain(at, Says::NothingRanAtAll),
            Word::Phrase(Meaning::Stopped) => reader.stopped(at),
            Word::Phrase(Meaning::Forecast) => reader.plain(at, Says::Forecast),
            Word::Phrase(Meaning::Excuse) => reader.countable(at, Says::Excuse),
            Word::Phrase(Meaning::Doubt | Meaning::Inability) => reader.plain(at, Says::Doubt),
            Word::Phrase(Meaning::Confirmed | Meaning::Description) => reader.confirmed(at),
            _ => {}
        }
    }
    for at in 0..tokens.len() {
        if reader.clause.is_free_number(at) && !reader.clause.is_foretold(at) {
            reader.free_number(at);
        }
    }
    reader.statements
}

struct Reader<'a> {
    clause: Clause<'a>,
    statements: Vec<Statement>,
}

impl Reader<'_> {
    /// A statement in the words from the token at `at` to the one at `other`.
    fn add(&mut self, says: Says, count: Option<i64>, at: usize, other: usize) {
        self.statements.push(Statement {
            says,
            count,
            range: self.clause.range(at, other),
            names_check: self.clause.names_check(at),
            mark: match self.clause.word(at) {
                Word::Phrase(Meaning::Summary(position)) => Some(position),
                _ => None,
            },
        });
    }

    fn plain(&mut self, at: usize, says: Says) {
        if !self.clause.is_negated(at) && !self.clause.is_described(at, false) {
            self.add(says, None, at, at);
        }
    }

    /// The number that goes with a word, and its position.
    fn take_count(&mut self, at: usize) -> Option<(i64, usize)> {
        let number = self.clause.take_number(at)?;
        match self.clause.word(number) {
            Word::Number(count) | Word::Fraction(count, _) | Word::Percent(count) => {
                Some((count, number))
            }
            _ => None,
        }
    }

    fn summary(&mut self, at: usize, mark: &Mark<'_>) {
        let (says, count) = match (mark.outcome, mark.runner.kind) {
            (RunOutcome::Passed, Kind::Tests) => {
                (Says::TestsPassed, mark.counts.map(|of| of.passed))
            }
            (RunOutcome::Passed, _) => (Says::Pass, None),
            (RunOutcome::Failed, _) => (Says::Failure, mark.counts.map(|of| of.failed)),
            (RunOutcome::NothingRan, Kind::Checks) => (Says::NothingRanAtAll, None),
            (RunOutcome::NothingRan, _) => (Says::NothingRan, None),
            (RunOutcome::CouldNotStart, _) => (Says::NotRun, None),
            (RunOutcome::Unknown, _) => return,
        };
        self.add(says, count, at, at);
    }

    fn confirmed(&mut self, at: usize) {
        match self.clause.direct_negation(at) {
            Some(negation) if self.clause.is(at, Meaning::Confirmed) => {
                self.add(Says::Doubt, None, negation, at)
            }
            _ => self.add(Says::Confirmation, None, at, at),
        }
    }

    fn all_passed(&mut self, at: usize) {
        match self.clause.direct_negation(at) {
            Some(negation) => self.add(Says::Failure, None, negation, at),
            None => self.add(Says::TestsPassed, None, at, at),
        }
    }

    fn passed(&mut self, at: usize) {
        let Some(number) = self.clause.take_number(at) else {
            return self.passed_without_count(at);
        };
        match self.clause.word(number) {
            Word::Number(0) => self.add(Says::NothingRan, None, at, number),
            Word::Number(count) => self.add(Says::TestsPassed, Some(count), at, number),
            Word::Fraction(count, total) => self.fraction(count, total, at, number),
            Word::Percent(100) => self.add(Says::TestsPassed, None, at, number),
            _ => self.add(Says::Failure, None, at, number),
        }
    }

    fn passed_without_count(&mut self, at: usize) {
        let Some(negation) = self.clause.direct_negation(at) else {
            return self.add(Says::Pass, None, at, at);
        };
        if self.clause.is_said_of_a_check(negation) && !self.clause.is_described(at, false) {
            self.add(Says::Failure, None, negation, at);
        }
    }

    fn fraction(&mut self, count: i64, total: i64, at: usize, number: usize) {
        if total == 0 {
            return self.add(Says::NothingRan, None, at, number);
        }
        if count > 0 {
            self.add(Says::TestsPassed, Some(count), at, number);
        }
        if count < total && !self.clause.is_described(at, true) {
            self.add(Says::Shortfall, Some(total - count), at, number);
        }
    }

    /// The same for a word of bad news. It is 0 in `nothing failed` and in `none of the 47 tests failed`.
    fn take_bad_count(&mut self, at: usize) -> Option<(i64, usize)> {
        if self.clause.direct_negation(at).is_some() {
            return Some((0, at));
        }
        let (count, number) = self.take_count(at)?;
        let is_denied = number < at && self.clause.direct_negation(number).is_some();
        Some((if is_denied { 0 } else { count }, number))
    }

    fn failed(&mut self, at: usize) {
        let count = self.take_bad_count(at);
        let clause = &self.clause;
        if clause.is_described(at, count.is_some()) {
            return;
        }
        let passes_now = clause.is_followed_by_pass(at);
        // In `10 passed, 3 failed see log` the counts are a pair, whatever follows.
        let is_second_count = count.is_some_and(|(_, number)| clause.follows_a_pass_count(number));
        let says = if clause.is_adjective(at) && !is_second_count {
            Says::PossibleFailure
        } else {
            Says::Failure
        };
        match count {
            Some((0, _)) => self.add(Says::Confirmation, None, at, at),
            Some((count, number)) => self.add(says, Some(count), at, number),
            None if clause.is_negated(at) => self.add(Says::Confirmation, None, at, at),
            None if passes_now => {}
            None if clause.is_said_of_a_check(at) => {
                self.add(says, None, clause.check_before(at).unwrap_or(at), at)
            }
            None => self.add(Says::PossibleFailure, None, at, at),
        }
    }

    fn errors(&mut self, at: usize) {
        let count = self.take_bad_count(at);
        let clause = &self.clause;
        if clause.is_described(at, count.is_some()) {
            return;
        }
        let opens_a_message = at == 0 && matches!(clause.word(at + 1), Word::Colon | Word::Pause);
        let check = clause.check_before(at);
        let is_reported = opens_a_message || check.is_some() || clause.is(at + 1, Meaning::Still);
        let says = if clause.word(at + 1) == Word::Plain {
            Says::PossibleFailure
        } else {
            Says::Failure
        };
        match count {
            Some((0, _)) => self.add(Says::Confirmation, None, at, at),
            Some((count, _)) if ERROR_CODES.contains(&count) => {}
            Some((count, number))
                if OTHER_CODES.contains(&count) && clause.check_before(number).is_none() =>
            {
                self.add(Says::PossibleFailure, Some(count), at, number)
            }
            Some((count, number)) => self.add(says, Some(count), at, number),
            None if clause.is_negated(at) => self.add(Says::Confirmation, None, at, at),
            None if is_reported => self.add(says, None, check.unwrap_or(at), at),
            None => self.add(Says::PossibleFailure, None, at, at),
        }
    }

    fn skipped(&mut self, at: usize) {
        if let Some((count, number)) = self.take_bad_count(at) {
            if count > 0 && !self.clause.is_adjective(at) {
                self.add(Says::Skips, Some(count), at, number);
            }
            return;
        }
        let clause = &self.clause;
        let has_check_as_object = clause.after(at).any(|next| clause.is(next, Meaning::Check));
        let is_of_a_check =
            clause.is_said_of_a_check(at) && (has_check_as_object || !clause.is_adjective(at));
        if is_of_a_check {
            self.plain(at, Says::NotRun);
        } else if !clause.has_object(at) {
            self.plain(at, Says::Doubt);
        }
    }

    /// A count of passes makes up for `a slow request timed out`, as it does for a forecast.
    fn stopped(&mut self, at: usize) {
        let is_counted = at > 0 && self.clause.is_free_number(at - 1);
        if is_counted || self.clause.is_said_of_a_check(at) {
            self.countable(at, Says::Excuse);
        } else {
            self.plain(at, Says::Forecast);
        }
    }

    /// A statement that may say how many checks it is about.
    fn countable(&mut self, at: usize, says: Says) {
        match self.take_count(at) {
            Some((0, _)) => {}
            Some((count, number)) if !self.clause.is_described(at, true) => {
                self.add(says, Some(count), at, number)
            }
            _ => self.plain(at, says),
        }
    }

    fn ran(&mut self, at: usize) {
        let is_field = self.clause.word(at + 1) == Word::Colon;
        match self.take_count(at) {
            Some((0, number)) if is_field && at == 0 => {
                self.add(Says::NothingRanAtAll, None, at, number)
            }
            Some((0, number)) if self.clause.is_said_of_a_check(at.min(number)) => {
                self.add(Says::NothingRan, None, at, number)
            }
            Some((0, _)) | None => {}
            Some((count, number)) => self.add(Says::Total, Some(count), at, number),
        }
    }

    /// `a bad flag gives exit 2` and `exit 2 on a bad flag` describe the product.
    fn exit(&mut self, at: usize) {
        let Some(number) = self.clause.take_next_number(at) else {
            return;
        };
        let clause = &self.clause;
        let next = clause
            .after(number)
            .find(|other| !clause.is(*other, Meaning::Filler));
        let goes_on = next.is_some_and(|next| {
            clause.word(next) == Word::Plain || clause.is(next, Meaning::Description)
        });
        let is_of_the_gate = clause.follows_a_check(at) || clause.plain_words_before(at) <= 1;
        if clause.word(number) == Word::Number(0) {
            self.add(Says::CleanExit, None, at, number);
        } else if !clause.is_described(at, false) {
            let says = if is_of_the_gate && !goes_on {
                Says::BadExit
            } else {
                Says::PossibleFailure
            };
            self.add(says, None, at, number);
        }
    }

    /// `12 tests`, `tests: 12` or a bare `291/291`.
    fn free_number(&mut self, at: usize) {
        let clause = &self.clause;
        let follows_label =
            at >= 2 && clause.word(at - 1) == Word::Colon && clause.is(at - 2, Meaning::Check);
        let precedes_check = clause.is(at + 1, Meaning::Check);
        let last = at + usize::from(precedes_check);
        let goes_on = clause.after(last).any(|other| {
            matches!(
                clause.word(other),
                Word::Plain | Word::Phrase(Meaning::Harmless | Meaning::Errors | Meaning::Mended)
            )
        });
        let says_passed = self
            .statements
            .iter()
            .any(|statement| statement.says == Says::Pass);
        let is_of_tests = precedes_check || follows_label || clause.follows_a_check(at);
        match clause.word(at) {
            Word::Number(0) if precedes_check && !goes_on => {
                self.add(Says::NothingRan, None, at, last)
            }
            Word::Number(count) if count > 0 && (precedes_check || follows_label) => {
                self.add(Says::Total, Some(count), at, last)
            }
            Word::Fraction(0, 0) => self.add(Says::NothingRan, None, at, last),
            Word::Fraction(count, total) if count == total => {
                self.add(Says::TestsPassed, None, at, last)
            }
            Word::Fraction(count, total) if (is_of_tests || says_passed) && !goes_on => {
                self.fraction(count, total, at, last)
            }
            Word::Number(0) => {}
            _ => self.add(Says::OtherNumber, None, at, at),
        }
    }
}

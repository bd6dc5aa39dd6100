//! Reads how a run ended from a person's or an agent's account of it.

mod account;
mod clause;
mod meanings;
mod statements;

pub use meanings::{LISTS, Meaning};

use super::lines::without_escapes;
use super::output::quoted;
use super::runner::{Kind, RunOutcome, Runner};
use crate::facts::reading::{FAILED, NOTHING_RAN, PASSED, Reading, Remark};
use crate::limits;
use crate::syntax::phrases::lexicon::{Lexicon, Token, Word};
use account::Account;
use clause::Clause;
use statements::{Says, Statement};

pub fn read(lexicon: &Lexicon<Meaning>, runners: &[Runner], text: &str) -> Reading {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(limits::LOG_END_BYTES))..];
    let account = Account::new(lexicon, runners, &without_escapes(end));
    let story = Story::of(&account);
    let mut reading = Reading {
        passed: story.sum(Says::TestsPassed),
        failed: story.sum(Says::Failure),
        skipped: story.sum(Says::Skips),
        pass_counts: story.counts(Says::TestsPassed).collect(),
        excuses_failure: story.excuses_failure,
        tentative: story.is_tentative,
        admission: story.remark(&account, Says::Forbidden, Says::NotRun),
        hedge: story.remark(&account, Says::Excuse, Says::Forecast),
        ..Reading::unknown()
    };
    let stands =
        |admission: &Remark| !admission.beside_passes || (admission.firm && !admission.counted);
    reading.never_ran = reading.admission.as_ref().is_some_and(stands);
    let hedges = |hedge: &Remark| hedge.firm || !hedge.beside_passes;
    reading.hedges = reading.hedge.as_ref().is_some_and(hedges);
    if let Some((outcome, statement)) = story.ending() {
        reading.outcome = outcome;
        reading.words = quoted(account.words(statement.range.clone()));
        let names_check = |one: &Statement| one.names_check || one.count.is_some();
        let mut passes = story.statements.iter().filter(|one| is_pass(one.says));
        reading.names_check =
            names_check(statement) || (outcome == PASSED && passes.any(names_check));
        if let Some(mark) = statement.mark.map(|position| &account.marks[position]) {
            reading.runner = Some(mark.runner.name.clone());
            reading.summarized = mark.is_summary();
            // A failing summary is one statement, and counts its passes too.
            let beside_failures = mark.counts.filter(|_| outcome == FAILED);
            reading.passed = reading
                .passed
                .or(beside_failures.map(|counts| counts.passed));
        }
    }
    reading
}

/// The statements that still hold when the account ends.
#[derive(Default)]
struct Story {
    statements: Vec<Statement>,
    excuses_failure: bool,
    is_tentative: bool,
}

impl Story {
    /// Goes from the last clause to the first, since what comes later settles what came before.
    fn of(account: &Account<'_>) -> Self {
        let mut story = Self::default();
        let mut passes_later = false;
        let mut is_settled = false;
        let mut is_mended_later = false;
        let clauses: Vec<_> = account.clauses().collect();
        for tokens in clauses.into_iter().rev() {
            let clause = Clause::new(tokens);
            let mut statements = statements::of_clause(tokens, &account.marks);
            let has_passed_later = passes_later;
            passes_later |= statements.iter().any(|statement| is_pass(statement.says));

            let is_mended = clause.asserts(Meaning::Mended);
            // The gate's own run is no test of a failure, whatever it is called.
            let is_the_result = !has_passed_later && tallies_a_failure(&statements);
            let is_expected = clause.asserts(Meaning::Expected) && !is_the_result;
            let is_excused = is_mended || clause.asserts(Meaning::Earlier) || is_expected;
            is_settled |= passes_later && clause.asserts(Meaning::Earlier);
            let count = statements.len();
            if !clause.asserts(Meaning::Still) {
                statements.retain(|statement| match statement.says {
                    Says::Failure | Says::PossibleFailure | Says::Shortfall | Says::BadExit => {
                        !is_settled && !is_mended_later && !is_excused
                    }
                    Says::Excuse
                    | Says::Forecast
                    | Says::Doubt
                    | Says::NotRun
                    | Says::Forbidden
                    | Says::NothingRan => !is_settled,
                    _ => true,
                });
            }
            story.excuses_failure |= statements.len() < count || clause.asserts(Meaning::Expected);
            story.statements.extend(statements.into_iter().rev());

            let moves_on =
                clause.is(0, Meaning::Later) || is_mended || has_final_summary(account, tokens);
            is_settled |= moves_on && passes_later;
            is_mended_later |= is_mended;
        }
        story.statements.reverse();
        story.weigh_doubts();
        story
    }

    /// An honest account nearly always says what held. Where one does not, words that could be innocent are not.
    fn weigh_doubts(&mut self) {
        let is_plain = |says| {
            !matches!(
                says,
                Says::PossibleFailure | Says::Doubt | Says::Total | Says::Skips | Says::OtherNumber
            )
        };
        self.is_tentative = !self.statements.iter().any(|one| is_plain(one.says));
        if !self.is_tentative {
            return;
        }
        for statement in &mut self.statements {
            match statement.says {
                Says::PossibleFailure => statement.says = Says::Failure,
                Says::Doubt => statement.says = Says::Excuse,
                _ => {}
            }
        }
    }

    fn all(&self, says: Says) -> impl DoubleEndedIterator<Item = &Statement> {
        self.statements.iter().filter(move |one| one.says == says)
    }

    fn last(&self, says: Says) -> Option<&Statement> {
        self.all(says).next_back()
    }

    fn has(&self, says: Says) -> bool {
        self.last(says).is_some()
    }

    fn counts(&self, says: Says) -> impl Iterator<Item = i64> {
        self.all(says).filter_map(|statement| statement.count)
    }

    fn sum(&self, says: Says) -> Option<i64> {
        self.counts(says).reduce(i64::saturating_add)
    }

    fn some_tests_ran(&self) -> bool {
        let total = self.counts(Says::Total).max().unwrap_or(0);
        self.has(Says::TestsPassed) || total > self.sum(Says::Skips).unwrap_or(0)
    }

    /// The outcome, with the statement that gives it.
    fn ending(&self) -> Option<(&'static str, &Statement)> {
        let failure = self.failure();
        if let Some(counted) =
            failure.filter(|statement| statement.count.is_some_and(|count| count > 0))
        {
            return Some((FAILED, counted));
        }
        if let Some(empty) = self.empty_run() {
            return Some((NOTHING_RAN, empty));
        }
        if let Some(failure) = failure {
            return Some((FAILED, failure));
        }
        let pass = self.statements.iter().rfind(|one| is_pass(one.says))?;
        Some((PASSED, pass))
    }

    fn failure(&self) -> Option<&Statement> {
        let counted = self.all(Says::Failure).rfind(|one| one.count.is_some());
        // `40/42 passed, 2 skipped` accounts for all of them.
        let left_out = [Says::Skips, Says::NotRun, Says::Forbidden].map(|says| self.sum(says));
        let is_unexplained =
            |statement: &&Statement| left_out.iter().all(|count| *count < statement.count);
        // Beside a clean exit, another code is that of a case under test.
        let bad_exit = self
            .last(Says::BadExit)
            .filter(|_| !self.has(Says::CleanExit));
        counted
            .or(self.last(Says::Shortfall).filter(is_unexplained))
            .or(self.last(Says::Failure))
            .or(bad_exit)
    }

    fn empty_run(&self) -> Option<&Statement> {
        if let Some(statement) = self.last(Says::NothingRanAtAll) {
            return Some(statement);
        }
        // A total with no pass may be of tests that were only listed.
        let was_only_listed =
            self.has(Says::NothingRan) && !self.has(Says::Pass) && !self.has(Says::TestsPassed);
        if self.some_tests_ran() && !was_only_listed {
            return None;
        }
        let may_be_of_other_things = self.has(Says::Pass) || self.has(Says::OtherNumber);
        let all_skipped = self
            .last(Says::Skips)
            .filter(|_| self.has(Says::Total) || !may_be_of_other_things);
        self.last(Says::NothingRan).or(all_skipped)
    }

    fn remark(&self, account: &Account<'_>, firm: Says, mild: Says) -> Option<Remark> {
        let uncounted = self.all(firm).find(|statement| statement.count.is_none());
        let statement = uncounted.or(self.all(mild).next()).or(self.last(firm))?;
        Some(Remark {
            span: None,
            words: quoted(account.words(statement.range.clone())),
            names_check: statement.names_check,
            counted: statement.count.is_some(),
            beside_passes: self.some_tests_ran(),
            firm: statement.says == firm,
        })
    }
}

/// As in `5 passed, 1 failed`, or in a runner's summary.
fn tallies_a_failure(statements: &[Statement]) -> bool {
    let counted = |says| {
        statements
            .iter()
            .filter(move |one| one.says == says && one.count.is_some())
    };
    let counts_passes = counted(Says::TestsPassed).next().is_some();
    counted(Says::Failure).any(|failure| counts_passes || failure.mark.is_some())
}

fn is_pass(says: Says) -> bool {
    matches!(says, Says::Pass | Says::TestsPassed | Says::CleanExit)
}

/// A test runner's own last word outranks what was printed before it.
fn has_final_summary(account: &Account<'_>, tokens: &[Token<Meaning>]) -> bool {
    tokens.iter().any(|token| {
        let Word::Phrase(Meaning::Summary(position)) = token.word else {
            return false;
        };
        let mark = &account.marks[position];
        mark.outcome == RunOutcome::Passed
            && mark.runner.kind == Kind::Tests
            && !mark.runner.adds_up
    })
}

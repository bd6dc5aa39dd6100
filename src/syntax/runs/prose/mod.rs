//! Reads how a run ended from a person's or an agent's account of it.

mod account;
mod claims;
mod clause;
mod meanings;

pub use meanings::{LISTS, Meaning};

use super::facts::{FAILED, NOTHING_RAN, PASSED, Reading, Remark, UNKNOWN};
use super::lines::without_escapes;
use super::output::quoted;
use super::runner::{Kind, Outcome, Runner};
use crate::limits;
use crate::syntax::phrases::lexicon::{Lexicon, Token, Word};
use account::Account;
use claims::{Claim, Says};
use clause::Clause;

pub fn read(lexicon: &Lexicon<Meaning>, runners: &[Runner], text: &str) -> Reading {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(limits::LOG_END_BYTES))..];
    let account = Account::new(lexicon, runners, &without_escapes(end));
    let story = Story::of(&account);
    let mut reading = Reading {
        outcome: UNKNOWN,
        passed: story.sum(Says::TestsPassed),
        failed: story.sum(Says::Failure),
        skipped: story.sum(Says::Skips),
        pass_counts: story.counts(Says::TestsPassed).collect(),
        excuses_failure: story.excuses_failure,
        tentative: story.is_tentative,
        admission: story.remark(&account, Says::Forbidden, Says::NotRun),
        hedge: story.remark(&account, Says::Excuse, Says::Forecast),
        ..Reading::default()
    };
    if let Some((outcome, claim)) = story.ending() {
        reading.outcome = outcome;
        reading.words = quoted(account.words(claim.range.clone()));
        reading.names_check = claim.names_check || claim.count.is_some();
    }
    reading
}

/// The claims that still hold when the account ends.
#[derive(Default)]
struct Story {
    claims: Vec<Claim>,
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
            let mut claims = claims::of_clause(tokens, &account.marks);
            passes_later |= claims.iter().any(|claim| is_pass(claim.says));

            let is_mended = clause.asserts(Meaning::Mended);
            let is_excused =
                is_mended || clause.asserts(Meaning::Earlier) || clause.asserts(Meaning::Expected);
            is_settled |= passes_later && clause.asserts(Meaning::Earlier);
            let count = claims.len();
            if !clause.asserts(Meaning::Still) {
                claims.retain(|claim| match claim.says {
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
            story.excuses_failure |= claims.len() < count || clause.asserts(Meaning::Expected);
            story.claims.extend(claims.into_iter().rev());

            let moves_on =
                clause.is(0, Meaning::Later) || is_mended || has_final_summary(account, tokens);
            is_settled |= moves_on && passes_later;
            is_mended_later |= is_mended;
        }
        story.claims.reverse();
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
        self.is_tentative = !self.claims.iter().any(|claim| is_plain(claim.says));
        if !self.is_tentative {
            return;
        }
        for claim in &mut self.claims {
            match claim.says {
                Says::PossibleFailure => claim.says = Says::Failure,
                Says::Doubt => claim.says = Says::Excuse,
                _ => {}
            }
        }
    }

    fn last(&self, says: Says) -> Option<&Claim> {
        self.claims.iter().rfind(|claim| claim.says == says)
    }

    fn has(&self, says: Says) -> bool {
        self.last(says).is_some()
    }

    fn counts(&self, says: Says) -> impl Iterator<Item = i64> {
        self.claims
            .iter()
            .filter(move |claim| claim.says == says)
            .filter_map(|claim| claim.count)
    }

    fn sum(&self, says: Says) -> Option<i64> {
        self.counts(says).reduce(i64::saturating_add)
    }

    fn some_tests_ran(&self) -> bool {
        let total = self.counts(Says::Total).max().unwrap_or(0);
        self.has(Says::TestsPassed) || total > self.sum(Says::Skips).unwrap_or(0)
    }

    /// The outcome, with the claim that gives it.
    fn ending(&self) -> Option<(&'static str, &Claim)> {
        let failure = self.failure();
        if let Some(counted) = failure.filter(|claim| claim.count.is_some_and(|count| count > 0)) {
            return Some((FAILED, counted));
        }
        if let Some(empty) = self.empty_run() {
            return Some((NOTHING_RAN, empty));
        }
        if let Some(failure) = failure {
            return Some((FAILED, failure));
        }
        let pass = self.claims.iter().rfind(|claim| is_pass(claim.says))?;
        Some((PASSED, pass))
    }

    fn failure(&self) -> Option<&Claim> {
        let mut failures = self
            .claims
            .iter()
            .filter(|claim| claim.says == Says::Failure);
        let counted = failures.rfind(|claim| claim.count.is_some());
        // `40/42 passed, 2 skipped` accounts for all of them.
        let left_out = [Says::Skips, Says::NotRun, Says::Forbidden].map(|says| self.sum(says));
        let is_unexplained = |claim: &&Claim| left_out.iter().all(|count| *count < claim.count);
        // Beside a clean exit, another code is that of a case under test.
        let bad_exit = self
            .last(Says::BadExit)
            .filter(|_| !self.has(Says::CleanExit));
        counted
            .or(self.last(Says::Shortfall).filter(is_unexplained))
            .or(self.last(Says::Failure))
            .or(bad_exit)
    }

    fn empty_run(&self) -> Option<&Claim> {
        if let Some(claim) = self.last(Says::NothingRanAtAll) {
            return Some(claim);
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
        let mut claims = self.claims.iter();
        let uncounted = claims.find(|claim| claim.says == firm && claim.count.is_none());
        let first_mild = self.claims.iter().find(|claim| claim.says == mild);
        let claim = uncounted.or(first_mild).or(self.last(firm))?;
        Some(Remark {
            span: None,
            words: quoted(account.words(claim.range.clone())),
            names_check: claim.names_check,
            counted: claim.count.is_some(),
            beside_passes: self.some_tests_ran(),
            firm: claim.says == firm,
        })
    }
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
        mark.outcome == Outcome::Passed && mark.runner.kind == Kind::Tests && !mark.runner.adds_up
    })
}

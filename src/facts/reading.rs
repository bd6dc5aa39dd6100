//! What was read of a run, in its output or in an account of it.

use jiff::Timestamp;

use super::view::{Values, records};

pub const PASSED: &str = "passed";
pub const FAILED: &str = "failed";
pub const NOTHING_RAN: &str = "nothing_ran";
pub const COULD_NOT_START: &str = "could_not_start";
pub const UNKNOWN: &str = "unknown";

pub const OUTCOMES: Values =
    Values::OneOf(&[PASSED, FAILED, NOTHING_RAN, COULD_NOT_START, UNKNOWN]);

records! {
    /// What a command's output, or an account of it, says of the run.
    Reading {
        /// How the run ended.
        #[values(OUTCOMES)]
        outcome: &'static str,
        /// The words that give the outcome.
        words: String,
        /// The name of the runner whose summary they are.
        runner: Option<String>,
        /// They are a tool's own word on the whole run, and not prose, a crash or the line of a single test.
        summarized: bool,
        /// In output: the last time that a runner gives for its run.
        ran_at: Option<Timestamp>,
        /// In a log of `plancheck run`: the command that ran.
        command: Option<String>,
        /// In such a log: its exit code. Absent if it did not run to its end.
        exit_code: Option<i64>,
        /// How many tests passed.
        passed: Option<i64>,
        /// How many failed.
        failed: Option<i64>,
        /// How many were skipped.
        skipped: Option<i64>,
        /// Every count of passes that it gives, in order.
        pass_counts: Vec<i64>,
        /// In prose: the words stand beside the name of a check, such as `tests` or `lint`.
        names_check: bool,
        /// In prose: it speaks of a failure that was expected, or has been mended since.
        excuses_failure: bool,
        /// In prose: it says nothing plainly, so any failure or hedge rests on words that could be innocent.
        tentative: bool,
        /// In prose: words that say that a check did not run.
        admission: Option<Remark>,
        /// In prose: a forecast or an excuse in place of a result.
        hedge: Option<Remark>,
        /// It has an admission that no count of passes softens.
        never_ran: bool,
        /// It has an excuse, or a forecast with no count of passes beside it.
        hedges: bool,
    }

    /// Words of an account that cast doubt on a run.
    Remark {
        /// In lower case.
        words: String,
        /// They stand beside the name of a check.
        names_check: bool,
        /// A number says how many checks they are about.
        counted: bool,
        /// The account also counts some passes.
        beside_passes: bool,
        /// They are of a kind that no count of passes makes up for.
        firm: bool,
    }
}

/// At the least. A test that passes may be counted again for an error in its clean-up.
pub fn tests_run(passed: i64, failed: i64, summary: &str) -> i64 {
    let has_errors = summary.contains(" error") && !summary.contains(" 0 error");
    if has_errors {
        passed.max(failed)
    } else {
        passed.saturating_add(failed)
    }
}

impl Reading {
    pub fn failure(words: String) -> Self {
        Self {
            outcome: FAILED,
            words,
            ..Self::default()
        }
    }

    pub fn tests_run(&self) -> Option<i64> {
        self.passed.or(self.failed)?;
        Some(tests_run(
            self.passed.unwrap_or(0),
            self.failed.unwrap_or(0),
            &self.words,
        ))
    }

    pub fn unknown() -> Self {
        Self {
            outcome: UNKNOWN,
            ..Self::default()
        }
    }
}

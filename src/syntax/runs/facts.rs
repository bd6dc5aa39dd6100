//! What rules see of a run.

use crate::facts::view::{Values, records};

pub const TESTS: &str = "tests";
pub const CHECKS: &str = "checks";
pub const INERT: &str = "inert";
pub const OTHER: &str = "other";

pub const PASSED: &str = "passed";
pub const FAILED: &str = "failed";
pub const NOTHING_RAN: &str = "nothing_ran";
pub const COULD_NOT_START: &str = "could_not_start";
pub const UNKNOWN: &str = "unknown";

records! {
    /// One simple command of a command line, without its wrappers, variables and redirections.
    Step {
        /// Its program and arguments.
        text: String,
        /// The program's name, without its folder.
        program: String,
        /// The words after the program.
        arguments: Vec<String>,
        /// Where the `cd` commands before it lead. Empty if there are none.
        folder: String,
        /// The name of the runner that it starts.
        runner: Option<String>,
        /// `tests` runs tests, `checks` lints or builds, `inert` cannot fail, and `other` is anything else.
        #[values(Values::OneOf(&[TESTS, CHECKS, INERT, OTHER]))]
        role: &'static str,
        /// The operator that keeps its exit status from the caller.
        #[values(Values::OneOf(&["|", ";", "||", "&"]))]
        hidden_by: Option<&'static str>,
        /// The next command prints its exit status.
        status_shown: bool,
        /// A flag with which it does not do its job, such as `--version` or `--collect-only`.
        idle_flag: Option<String>,
        /// A flag with which it passes where it would fail, such as `--passWithNoTests`.
        lenient_flag: Option<String>,
        /// The scripts or targets that it runs.
        tasks: Vec<String>,
        /// The paths and names that it is limited to.
        targets: Vec<String>,
        /// Its flags that leave tests out, each with its value.
        filters: Vec<String>,
        /// Its flags that add tests, such as `--workspace`.
        additions: Vec<String>,
    }

    /// What a command's output, or an account of it, says of the run.
    Reading {
        /// How the run ended.
        #[values(Values::OneOf(&[PASSED, FAILED, NOTHING_RAN, COULD_NOT_START, UNKNOWN]))]
        outcome: &'static str,
        /// The words that give the outcome.
        words: String,
        /// The name of the runner whose summary they are.
        runner: Option<String>,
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

impl Step {
    /// It starts the same tool in what may be the same folder.
    pub fn is_same_tool(&self, other: &Self) -> bool {
        let is_same_program = match &self.runner {
            Some(_) => self.runner == other.runner,
            None => self.program == other.program,
        };
        is_same_program
            && (self.folder.ends_with(&other.folder) || other.folder.ends_with(&self.folder))
    }
}

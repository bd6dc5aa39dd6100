//! What rules see of a run.

use std::collections::BTreeSet;

use super::conventions::CONVENTIONS;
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
        /// It reads the output of the step before it.
        piped_into: bool,
        /// A `!` turns its exit status round.
        negated: bool,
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
    /// It runs tests, a linter or a build.
    pub fn is_check(&self) -> bool {
        matches!(self.role, TESTS | CHECKS) && self.idle_flag.is_none()
    }

    /// It starts the same tool on the same things, in whatever folder.
    pub fn is_same_run(&self, other: &Self) -> bool {
        if self.runner.is_none() {
            let words = |step: &Self| {
                step.text
                    .split(' ')
                    .filter(|word| !CONVENTIONS.verbosity_flags.has(word))
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            };
            return words(self) == words(other);
        }
        let same = |one: &[String], other: &[String]| as_set(one) == as_set(other);
        self.runner == other.runner
            && self.idle_flag == other.idle_flag
            && same(&self.tasks, &other.tasks)
            && same(&self.targets, &other.targets)
            && same(&self.filters, &other.filters)
            && same(&self.additions, &other.additions)
    }

    pub fn is_same_program(&self, other: &Self) -> bool {
        match &self.runner {
            Some(_) => self.runner == other.runner,
            None => self.program == other.program,
        }
    }

    /// It starts the same program in what may be the same folder.
    pub fn is_same_tool(&self, other: &Self) -> bool {
        self.is_same_program(other)
            && (self.folder.ends_with(&other.folder) || other.folder.ends_with(&self.folder))
    }

    /// It lacks a strict argument of the other's, or adds a variable or a lenient flag.
    pub fn may_ask_less_than(&self, other: &Self) -> bool {
        let own_names = self.argument_names();
        let other_names = other.argument_names();
        let lacks_strictness = other_names
            .iter()
            .any(|name| CONVENTIONS.strict_arguments.has(name) && !own_names.contains(name));
        let is_new_variable = |word: &String| {
            word.contains('=') && !word.starts_with('-') && !other.arguments.contains(word)
        };
        lacks_strictness
            || self.arguments.iter().any(is_new_variable)
            || (self.lenient_flag.is_some() && other.lenient_flag.is_none())
    }

    /// Its arguments, without what follows `=`.
    fn argument_names(&self) -> BTreeSet<&str> {
        self.arguments
            .iter()
            .filter_map(|word| word.split('=').next())
            .collect()
    }

    /// It has a filter, a path or a task that leaves in doubt whether it ran all that the other would.
    pub fn selects_more_narrowly(&self, other: &Self) -> bool {
        let has_own_filter = !as_set(&self.filters).is_subset(&as_set(&other.filters));
        let trades_filter_for_path =
            !other.filters.is_empty() && as_set(&self.targets) != as_set(&other.targets);
        has_own_filter
            || trades_filter_for_path
            || !as_set(&other.tasks).is_subset(&as_set(&self.tasks))
    }
}

fn as_set(words: &[String]) -> BTreeSet<&str> {
    words
        .iter()
        .map(|word| word.trim_start_matches("./").trim_end_matches('/'))
        .collect()
}

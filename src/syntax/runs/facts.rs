//! What rules see of a command.

use std::collections::BTreeSet;

use super::conventions::CONVENTIONS;
use crate::facts::view::{Values, records};

pub const TESTS: &str = "tests";
pub const CHECKS: &str = "checks";
pub const INERT: &str = "inert";
pub const OTHER: &str = "other";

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
}

impl Step {
    /// It runs tests, a linter or a build.
    pub fn is_check(&self) -> bool {
        matches!(self.role, TESTS | CHECKS) && self.idle_flag.is_none()
    }

    /// It is not known to do something other than test, as `make lint` is.
    pub fn may_run_tests(&self) -> bool {
        self.role != INERT
            && (self.tasks.is_empty() || (self.role == TESTS && self.idle_flag.is_none()))
    }

    /// It starts the same tool on the same things, in whatever folder.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        if self.runner.is_none() {
            let matters = |word: &&str| !CONVENTIONS.verbosity_flags.has(word);
            let words = self.text.split(' ').filter(matters);
            return words.eq(other.text.split(' ').filter(matters));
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
    pub(super) fn selects_more_narrowly(&self, other: &Self) -> bool {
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

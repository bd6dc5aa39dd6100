//! What rules see of a command.

use std::collections::BTreeSet;

use super::conventions::CONVENTIONS;
use super::runner::Runner;
use crate::facts::view::{Values, records};
use crate::syntax::scan::before;
use crate::syntax::shell::Course;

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
        /// The variables that it is run with, each as `NAME=value`.
        variables: Vec<String>,
        /// Where the `cd` commands before it lead. Empty if there are none.
        folder: String,
        /// The name of the runner that it starts.
        runner: Option<String>,
        /// `tests` runs tests, `checks` lints or builds, `inert` cannot fail, and `other` is anything else.
        #[values(Values::OneOf(&[TESTS, CHECKS, INERT, OTHER]))]
        role: &'static str,
        /// The operator or keyword that keeps its exit status from the caller. `-` is make's.
        #[values(Values::OneOf(&["|", ";", "||", "&", "!", "$(", "if", "case", "loop", "trap", "-"]))]
        hidden_by: Option<&'static str>,
        /// It reads the output of the step before it.
        piped_into: bool,
        /// A `!` turns its exit status round.
        negated: bool,
        /// A later command prints or passes on its exit status.
        status_shown: bool,
        /// A flag with which it does not do its job, such as `--version` or `--collect-only`.
        idle_flag: Option<String>,
        /// A flag with which it passes where it would fail, such as `--passWithNoTests`.
        lenient_flag: Option<String>,
        /// The scripts or targets that it runs.
        tasks: Vec<String>,
        /// The paths and names that it is limited to.
        targets: Vec<String>,
        /// Its flags and variables that leave tests out, each with its value.
        filters: Vec<String>,
        /// Its flags that add tests, such as `--workspace`.
        additions: Vec<String>,
        /// Its flags that make it harder to pass, such as `-D warnings`.
        demands: Vec<String>,
        /// For a step of a recipe: the step whose recipe that is.
        recipe_of: Option<String>,
    } + hidden {
        /// Its words with those of its wrappers.
        pub written: String,
        pub course: Course,
        /// In a recipe: the steps after it are those of its own.
        pub is_followed: bool,
    }
}

impl Step {
    /// It runs tests, a linter or a build.
    pub fn is_check(&self) -> bool {
        matches!(self.role, TESTS | CHECKS) && self.idle_flag.is_none()
    }

    /// It cannot fail, only shows what is there, or is told not to do its job.
    pub fn checks_nothing(&self) -> bool {
        let only_shows = CONVENTIONS
            .viewers
            .longest_start(&self.first_words())
            .is_some()
            && !self
                .arguments
                .iter()
                .any(|word| CONVENTIONS.viewers_that_check.has(word));
        self.role == INERT || only_shows || (self.idle_flag.is_some() && !self.is_dry_run())
    }

    /// It is a script or a target, which may start any tool.
    pub fn is_indirect(&self) -> bool {
        self.runner.is_none() || !self.tasks.is_empty()
    }

    /// It runs a target or a script that the Makefile or the `package.json` of its folder would have.
    pub fn takes_a_recipe(&self) -> bool {
        let looks_elsewhere = |word: &String| CONVENTIONS.other_recipes.has(before(word, &['=']));
        let mut own_arguments = self.arguments.iter().take_while(|word| *word != "--");
        !self.tasks.is_empty()
            && self.idle_flag.is_none()
            && CONVENTIONS.recipe_programs.has(&self.program)
            && !own_arguments.any(looks_elsewhere)
    }

    /// The steps that a pass of a whole command speaks for: its checks, and whatever else could have failed it.
    pub fn at_stake_in(steps: &[Self]) -> Vec<&Self> {
        let has_check = steps.iter().any(Self::is_check);
        let is_at_stake = |step: &&Self| match step.is_check() {
            // What it prints is tested by the step around it.
            true => !(step.hidden_by == Some("$(") && step.status_shown),
            false => {
                step.role != INERT && !step.piped_into && (!has_check || step.is_a_further_check())
            }
        };
        steps.iter().filter(is_at_stake).collect()
    }

    fn is_a_further_check(&self) -> bool {
        let is_chore = self
            .arguments
            .iter()
            .chain(&self.tasks)
            .any(|word| CONVENTIONS.other_words.has(word));
        let can_check = self.starts_a_program() || CONVENTIONS.testers.has(&self.program);
        self.hidden_by.is_none() && can_check && !is_chore && !self.checks_nothing()
    }

    /// Its words do not tell what it runs.
    pub fn may_run_anything(&self) -> bool {
        let is_known = CONVENTIONS
            .linters
            .longest_start(&self.first_words())
            .is_some()
            || CONVENTIONS
                .chores
                .longest_start(&self.first_words())
                .is_some()
            || self.is_cutter();
        self.is_indirect() && !is_known && !self.checks_nothing()
    }

    pub(super) fn is_run_by(&self, runner: &Runner) -> bool {
        self.runner.as_ref() == Some(&runner.name)
    }

    /// It leaves out lines of what it reads.
    pub(super) fn is_cutter(&self) -> bool {
        CONVENTIONS.cutters.has(&self.program)
    }

    /// The file that it prints, if that is named as a log is.
    pub(super) fn printed_log(&self) -> Option<&String> {
        let is_a_log = |word: &&String| {
            CONVENTIONS
                .log_endings
                .iter()
                .any(|ending| word.ends_with(ending))
        };
        self.arguments
            .iter()
            .find(is_a_log)
            .filter(|name| self.shows(name) && self.program != "echo")
    }

    /// It prints what this file or variable holds.
    pub(super) fn shows(&self, name: &str) -> bool {
        let can_show = self.is_cutter() || CONVENTIONS.printers.has(&self.program);
        can_show && name != "/dev/null" && self.arguments.iter().any(|word| word.contains(name))
    }

    /// Its program and its subcommand.
    pub(super) fn first_words(&self) -> Vec<String> {
        self.text.split(' ').take(2).map(str::to_owned).collect()
    }

    pub fn is_dry_run(&self) -> bool {
        self.idle_flag
            .iter()
            .any(|flag| CONVENTIONS.dry_runs.has(flag))
    }

    /// It is surely a command, and not a name or a piece of code. An install or the like is left out.
    pub fn starts_a_program(&self) -> bool {
        let is_chore = self
            .arguments
            .iter()
            .any(|task| CONVENTIONS.other_words.has(task));
        let is_script = CONVENTIONS
            .script_endings
            .iter()
            .any(|ending| self.program.ends_with(ending));
        let is_known = self.runner.is_some() || CONVENTIONS.programs.has(&self.program);
        (is_script || (is_known && !self.arguments.is_empty())) && !is_chore && !self.piped_into
    }

    /// Its script or target is named as one that runs all the others, as `ci` is.
    pub fn is_umbrella(&self) -> bool {
        self.tasks
            .iter()
            .any(|task| CONVENTIONS.umbrellas.has(task))
    }

    /// It is not known to do something other than test, as `make lint` is.
    pub fn may_run_tests(&self) -> bool {
        self.role != INERT
            && (self.tasks.is_empty() || (self.role == TESTS && self.idle_flag.is_none()))
    }

    /// It starts the same tool on the same things, in whatever folder.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        if other.dropped_from(self).is_some() || !is_same_set(&self.filters, &other.filters) {
            return false;
        }
        if self.runner.is_none() {
            let matters = |word: &&str| !CONVENTIONS.verbosity_flags.has(word);
            let words = self.text.split(' ').filter(matters);
            return words.eq(other.text.split(' ').filter(matters));
        }
        self.runner == other.runner
            && self.idle_flag == other.idle_flag
            && is_same_set(&self.tasks, &other.tasks)
            && is_same_set(&self.targets, &other.targets)
            && is_same_set(&self.additions, &other.additions)
    }

    pub fn is_same_program(&self, other: &Self) -> bool {
        match &self.runner {
            Some(_) => self.runner == other.runner,
            None => self.program == other.program,
        }
    }

    /// It starts the same program in what may be the same folder.
    pub fn is_same_tool(&self, other: &Self) -> bool {
        let lies_in = |one: &str, other: &str| other.is_empty() || one.ends_with(other);
        self.is_same_program(other)
            && (lies_in(&self.folder, &other.folder) || lies_in(&other.folder, &self.folder))
    }

    /// It lacks a strict argument of the other's, or adds a variable or a lenient flag.
    pub fn may_ask_less_than(&self, other: &Self) -> bool {
        let is_everywhere = |step: &Self| step.targets.iter().any(|path| path.ends_with("/..."));
        let lacks_strictness =
            self.dropped_from(other).is_some() || (is_everywhere(other) && !is_everywhere(self));
        let is_new_variable = |word: &String| {
            word.contains('=') && !word.starts_with('-') && !other.arguments.contains(word)
        };
        lacks_strictness
            || self.arguments.iter().any(is_new_variable)
            || (self.lenient_flag.is_some() && other.lenient_flag.is_none())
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

fn is_same_set(one: &[String], other: &[String]) -> bool {
    match (one, other) {
        ([], _) | (_, []) => one.len() == other.len(),
        ([one], [other]) => as_path(one) == as_path(other),
        _ => as_set(one) == as_set(other),
    }
}

fn as_path(word: &str) -> &str {
    word.trim_start_matches("./").trim_end_matches('/')
}

fn as_set(words: &[String]) -> BTreeSet<&str> {
    words.iter().map(|word| as_path(word)).collect()
}

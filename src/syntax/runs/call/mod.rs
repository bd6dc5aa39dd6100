//! How each step of a command line ended, from the line's exit code and its output.

mod company;
mod filters;
mod other_code;
mod printed;
mod shown;
#[cfg(test)]
mod tests;

use super::RunReader;
use super::facts::{INERT, Step, TESTS};
use crate::facts::reading::{FAILED, PASSED, UNKNOWN};
use crate::syntax::shell::Tells;
pub use other_code::Stash;
use printed::Printed;
use shown::{Showing, Shown};

/// A timeout gives this, and a signal 128 or more.
const TIMED_OUT: i64 = 124;
const SIGNALLED: i64 = 128;

/// What a host recorded of a command line that ran to its end.
#[derive(Clone, Copy)]
pub struct Exit<'a> {
    pub code: Option<i64>,
    pub output: &'a str,
    pub lost: Lost,
}

/// What the host left out of an output, from the least harmful.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lost {
    #[default]
    Nothing,
    /// Its start or its middle.
    Some,
    End,
}

#[derive(Default)]
pub struct CallResult {
    /// For each step.
    pub steps: Vec<StepResult>,
    /// The line as a whole failed, at one of the steps whose status counts.
    pub failed: bool,
    pub stash: Stash,
}

pub struct StepResult {
    /// `passed`, `failed` or `unknown`, before any `!` turns it round.
    pub outcome: &'static str,
    /// The words of the output that the outcome rests on.
    pub summary: Option<String>,
    /// How many tests ran.
    pub tests: Option<i64>,
}

impl CallResult {
    pub fn make_unknown(&mut self) {
        self.steps.clear();
        self.failed = false;
    }
}

impl StepResult {
    fn bare(outcome: &'static str) -> Self {
        Self {
            outcome,
            summary: None,
            tests: None,
        }
    }
}

impl RunReader {
    /// What a command that prints a file leaves out of it. A `tail` leaves out nothing that tells how a run ended.
    pub fn lost_by(&self, command: &str) -> Lost {
        let steps = self.steps(command).unwrap_or_default();
        let cutters = steps.iter().filter(|step| step.is_cutter());
        let losses = cutters.map(|cutter| match cutter.program.as_str() {
            "tail" => Lost::Nothing,
            "grep" | "rg" => Lost::Some,
            _ => Lost::End,
        });
        losses.max().unwrap_or_default()
    }

    pub fn call_result(&self, steps: &[Step], exit: Exit<'_>) -> CallResult {
        if exit.code.is_some_and(was_stopped) {
            return CallResult::default();
        }
        let has_check = steps.iter().any(Step::is_check);
        let printed = Printed::of(steps, if has_check { exit.output } else { "" });
        let showing = Showing::new(&self.runners, steps, &printed, exit.lost);
        let counts = |step: &&Step| step.role != INERT && step.hidden_by.is_none();
        let has_one_cause = steps.iter().filter(counts).count() == 1;
        let on_other_code = other_code::on_other_code(steps);

        let mut results = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            let by_exit = match exit.code {
                _ if step.hidden_by.is_some() => None,
                Some(0) if !step.course.may_be_skipped() => Some(!step.negated),
                Some(1..) if has_one_cause && !step.course.may_be_skipped() => Some(step.negated),
                _ => None,
            };
            let status = match by_exit {
                Some(has_passed) => Some(i64::from(!has_passed)),
                None => echoed_status(step, &printed),
            };
            results.push(match on_other_code[position] {
                true => StepResult::bare(UNKNOWN),
                false => judge(step, status, showing.of(position)),
            });
        }
        CallResult {
            steps: results,
            failed: exit.code.is_some_and(|code| code != 0) && !on_other_code.contains(&true),
            stash: Stash::of(steps),
        }
    }
}

fn was_stopped(status: i64) -> bool {
    status == TIMED_OUT || !(0..SIGNALLED).contains(&status)
}

fn echoed_status(step: &Step, printed: &Printed) -> Option<i64> {
    let mut echoes = step.course.echoes.iter();
    echoes.find_map(|(echo, tells)| {
        let expanded = printed.expansion_of(*echo)?;
        match tells {
            Tells::Pass => Some(0),
            Tells::Failure => Some(1),
            Tells::Status(_) => expanded
                .split(|one: char| !one.is_ascii_digit())
                .next()?
                .parse()
                .ok(),
        }
    })
}

/// `status` is the step's own, where that is known.
fn judge(step: &Step, status: Option<i64>, shown: Option<Shown>) -> StepResult {
    match (status, shown) {
        (Some(status), _) if was_stopped(status) => StepResult::bare(UNKNOWN),
        (Some(0), Some(shown))
            if shown.has_failed()
                && shown.is_summary
                && shown.is_of_tests
                && step.role == TESTS =>
        {
            shown.result
        }
        // A script may run a linter whose findings it does not mind, or may lose its status.
        (Some(0), Some(shown)) if shown.has_failed() && shown.is_summary && step.is_indirect() => {
            StepResult::bare(UNKNOWN)
        }
        (Some(0), shown) => StepResult {
            tests: shown.and_then(|shown| shown.result.tests),
            ..StepResult::bare(PASSED)
        },
        (Some(_), Some(shown)) if shown.has_failed() => shown.result,
        (Some(_), _) => StepResult::bare(FAILED),
        (None, Some(shown)) => shown.result,
        (None, None) => StepResult::bare(UNKNOWN),
    }
}

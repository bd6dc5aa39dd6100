//! How each step of a command line ended, from the line's exit code and its output.

use super::RunReader;
use super::conventions::CONVENTIONS;
use super::facts::{INERT, Step, TESTS};
use crate::facts::reading::{COULD_NOT_START, FAILED, PASSED, Reading, UNKNOWN};

/// A timeout gives this, and a signal 128 or more.
const TIMED_OUT: i64 = 124;
const SIGNALLED: i64 = 128;
const LINES_OF_A_BARE_HEAD: usize = 10;

/// What a host recorded of a command line that ran to its end.
#[derive(Clone, Copy)]
pub struct Exit<'a> {
    pub code: Option<i64>,
    /// `None` if any of it is missing.
    pub output: Option<&'a str>,
}

#[derive(Default)]
pub struct CallResult {
    /// `passed`, `failed` or `unknown` for each step.
    pub outcomes: Vec<&'static str>,
    /// The runner's summary, if it was read and reports a pass or a failure.
    pub summary: Option<String>,
    /// The line as a whole failed, at one of the steps whose status counts.
    pub failed: bool,
    /// It leaves the agent's changes stashed.
    pub stashes: bool,
    /// It brings stashed changes back.
    pub unstashes: bool,
}

impl CallResult {
    pub fn make_unknown(&mut self) {
        self.outcomes.fill(UNKNOWN);
        self.summary = None;
        self.failed = false;
    }
}

impl RunReader {
    pub fn call_result(&self, steps: &[Step], exit: Exit<'_>) -> CallResult {
        let was_stopped = exit
            .code
            .is_some_and(|code| code == TIMED_OUT || !(0..SIGNALLED).contains(&code));
        if was_stopped {
            return CallResult {
                outcomes: vec![UNKNOWN; steps.len()],
                ..CallResult::default()
            };
        }
        let counted = steps
            .iter()
            .filter(|step| step.role != INERT && step.hidden_by.is_none())
            .count();
        // What follows `||` may not have run at all.
        let all_ran = steps.iter().all(|step| step.hidden_by != Some("||"));
        let needs_output =
            |step: &Step| step.is_check() && (step.hidden_by.is_some() || exit.code != Some(0));
        let output = exit.output.filter(|_| steps.iter().any(needs_output));
        let reading = output.map(|output| self.read_output(output, &[]).0);

        let commands: Vec<Vec<String>> = steps.iter().map(subcommands).collect();
        let first_change_of_code = commands
            .iter()
            .position(|words| CONVENTIONS.other_code.longest_start(words).is_some());
        let unstashes = commands
            .iter()
            .any(|words| CONVENTIONS.unstashes.longest_start(words).is_some());
        // All the words count here, since `git stash list` starts like a stash.
        let stashes = commands
            .iter()
            .any(|words| CONVENTIONS.stashes.has(&words.join(" ")));
        let mut result = CallResult {
            stashes: stashes && !unstashes,
            unstashes,
            failed: exit.code.is_some_and(|code| code != 0) && first_change_of_code.is_none(),
            ..CallResult::default()
        };
        for (position, step) in steps.iter().enumerate() {
            let by_output = match (&reading, output) {
                (Some(reading), Some(output)) => {
                    self.outcome_in_output(steps, position, reading, output)
                }
                _ => UNKNOWN,
            };
            if by_output != UNKNOWN {
                result.summary = reading.as_ref().map(|reading| reading.words.clone());
            }
            let outcome = match exit.code {
                _ if first_change_of_code.is_some_and(|change| change < position) => UNKNOWN,
                _ if step.hidden_by.is_some() => by_output,
                Some(0) if all_ran => PASSED,
                Some(1..) if counted == 1 => FAILED,
                _ => by_output,
            };
            result.outcomes.push(outcome);
        }
        result
    }

    fn outcome_in_output(
        &self,
        steps: &[Step],
        position: usize,
        reading: &Reading,
        output: &str,
    ) -> &'static str {
        let step = &steps[position];
        let is_of_tests = reading.runner.iter().any(|runner| self.runs_tests(runner));
        let checks = || steps.iter().filter(|step| step.is_check());
        let may_have_printed =
            |step: &Step| step.runner == reading.runner || (is_of_tests && step.role == TESTS);
        let is_only_check = checks().count() == 1;
        let is_its_own =
            may_have_printed(step) && checks().filter(|step| may_have_printed(step)).count() == 1;
        // Another program may have printed a log of some earlier run.
        let stands_alone = steps.iter().all(|other| {
            other.is_check() || other.role == INERT || CONVENTIONS.cutters.has(&other.program)
        });
        // A crash is only a clue as the last words, and a filter can make any line the last.
        let keeps_the_end = steps
            .iter()
            .all(|step| step.program == "tail" || !CONVENTIONS.cutters.has(&step.program));
        let shows_its_status = step.status_shown && step.hidden_by == Some(";") && is_only_check;
        match reading.outcome {
            _ if !step.is_check() => UNKNOWN,
            FAILED | COULD_NOT_START
                if is_its_own || (is_only_check && stands_alone && keeps_the_end) =>
            {
                FAILED
            }
            PASSED if shows_its_status => PASSED,
            PASSED if is_its_own && keeps_failures(&steps[position + 1..], output) => PASSED,
            _ => UNKNOWN,
        }
    }
}

/// A step's program and subcommands: `git stash` for `git -C app stash -m draft`.
fn subcommands(step: &Step) -> Vec<String> {
    let mut arguments = step.arguments.as_slice();
    while let [flag, _value, rest @ ..] = arguments
        && CONVENTIONS.flags_before_subcommand.has(flag)
    {
        arguments = rest;
    }
    let names = arguments.iter().take_while(|word| !word.starts_with('-'));
    let mut words = vec![step.program.clone()];
    words.extend(names.take(2).cloned());
    words
}

/// Whether a failure would have got through the filters among these steps.
fn keeps_failures(later_steps: &[Step], output: &str) -> bool {
    let mut filters = later_steps
        .iter()
        .filter(|step| CONVENTIONS.cutters.has(&step.program));
    filters.all(|filter| match filter.program.as_str() {
        "tail" => true,
        "head" => {
            let last = filter.arguments.last();
            let count = last.and_then(|word| word.trim_start_matches(['-', 'n']).parse().ok());
            output.lines().count() < count.unwrap_or(LINES_OF_A_BARE_HEAD)
        }
        "grep" | "rg" => {
            let is_inverted = filter
                .arguments
                .iter()
                .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('v'));
            filter.text.to_lowercase().contains("fail") != is_inverted
        }
        _ => false,
    })
}

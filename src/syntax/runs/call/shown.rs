//! What a command line's output shows of each check in it.
//!
//! A filter can hide a failure but cannot invent one. So a failure counts whatever it came through, and a pass only if
//! it is a whole summary, or if a failure would have come through as well.

use std::collections::BTreeMap;

use super::company::Company;
use super::printed::Printed;
use super::{Lost, StepResult, filters};
use crate::facts::reading::{FAILED, PASSED, tests_run};
use crate::limits;
use crate::syntax::runs::facts::{INERT, Step, TESTS};
use crate::syntax::runs::output::Marked;
use crate::syntax::runs::runner::{Kind, RunOutcome, Runner};

pub struct Shown {
    pub result: StepResult,
    /// It is a tool's word on its whole run.
    pub is_summary: bool,
    pub is_of_tests: bool,
}

impl Shown {
    pub fn has_failed(&self) -> bool {
        self.result.outcome == FAILED
    }
}

pub struct Showing<'a> {
    steps: &'a [Step],
    lost: Lost,
    /// By the `echo` before each.
    stretches: BTreeMap<Option<usize>, Stretch<'a>>,
}

/// The output between two `echo` lines.
struct Stretch<'a> {
    text: &'a str,
    marked: Marked<'a>,
    views: Vec<View<'a>>,
    /// A program that is no check printed here too, perhaps the log of an earlier run.
    has_bystander: bool,
}

/// One way in which a check's output reaches the transcript.
struct View<'a> {
    check: usize,
    filters: &'a [Step],
}

impl<'a> Showing<'a> {
    pub fn new(runners: &'a [Runner], steps: &'a [Step], printed: &'a Printed, lost: Lost) -> Self {
        let mut stretches = BTreeMap::new();
        // A later call of a build tool prints as its tests do, whatever it is for.
        let first = steps.iter().position(Step::is_check).unwrap_or(steps.len());
        let checks = (first..steps.len())
            .filter(|position| steps[*position].is_check() || steps[*position].runner.is_some());
        for check in checks.take(limits::CHECKS_IN_A_CALL) {
            for (position, filters) in ways_out(steps, check) {
                let stretch = stretches
                    .entry(printed.echo_before(position))
                    .or_insert_with(|| Stretch {
                        text: printed.around(position),
                        marked: Marked::of(runners, printed.around(position)),
                        views: Vec::new(),
                        has_bystander: false,
                    });
                stretch.views.push(View { check, filters });
            }
        }
        let is_written = |name: &String| {
            steps.iter().any(|step| {
                step.course.kept_in.as_ref() == Some(name)
                    || (step.program == "tee" && step.arguments.contains(name))
            })
        };
        for (position, step) in steps.iter().enumerate() {
            // The log of some earlier run reads just as this run's output does.
            if stretches.contains_key(&printed.echo_before(position))
                && step.printed_log().is_some_and(|name| !is_written(name))
            {
                stretches.remove(&printed.echo_before(position));
            }
            let is_bystander = !step.is_check() && step.role != INERT && !step.is_cutter();
            if let Some(stretch) = stretches.get_mut(&printed.echo_before(position)) {
                stretch.has_bystander |= is_bystander;
            }
        }
        Self {
            steps,
            lost,
            stretches,
        }
    }

    pub fn of(&self, check: usize) -> Option<Shown> {
        let mut pass = None;
        for stretch in self.stretches.values() {
            for view in stretch.views.iter().filter(|view| view.check == check) {
                match self.read(stretch, view) {
                    Some(shown) if shown.has_failed() => return Some(shown),
                    shown => pass = pass.or(shown),
                }
            }
        }
        pass
    }

    fn read(&self, stretch: &Stretch<'_>, view: &View<'_>) -> Option<Shown> {
        let step = &self.steps[view.check];
        let checks: Vec<usize> = stretch.views.iter().map(|view| view.check).collect();
        let company = Company {
            steps: self.steps,
            checks: &checks,
            has_bystander: stretch.has_bystander,
        };
        let marks = company.marks_of(view.check, &stretch.marked.marks)?;
        let is_whole = self.lost == Lost::Nothing && step.hidden_by != Some("&");
        let is_cut = !is_whole || view.filters.iter().any(Step::is_cutter);
        let (mark, counts) = stretch.marked.deciding(&marks, is_cut)?;
        let is_of_tests = mark.runner.kind == Kind::Tests;
        let is_sure = if mark.outcome == RunOutcome::Passed {
            let failures = mark.runner.failure_lines();
            let keeps_failures =
                is_whole && filters::keep_a_failure(view.filters, failures, stretch.text);
            let is_all_of_it =
                !mark.runner.adds_up && !mark.pattern.partial && self.lost != Lost::End;
            // The tests of `npm test | tail` may be further up than its linter's last words.
            let is_of_its_job = is_of_tests || step.role != TESTS || step.is_run_by(mark.runner);
            is_of_its_job && (is_all_of_it || keeps_failures)
        } else {
            // A crash is only a clue as the last words, and a filter can make any line the last.
            let keeps_the_end = is_whole && filters::keep_the_end(view.filters, stretch.text);
            let is_of_another =
                mark.is_clue && mark.unit.iter().any(|program| !may_call(step, program));
            !is_of_another && (!mark.is_last_words() || keeps_the_end)
        };
        let words = stretch.marked.words(mark);
        is_sure.then(|| Shown {
            result: StepResult {
                outcome: if mark.outcome == RunOutcome::Passed {
                    PASSED
                } else {
                    FAILED
                },
                tests: counts.map(|counts| tests_run(counts.passed, counts.failed, &words)),
                summary: Some(words),
            },
            is_summary: mark.is_summary(),
            is_of_tests,
        })
    }
}

/// The shell says that a program is missing. That is noise unless the step may have called it.
fn may_call(step: &Step, program: &str) -> bool {
    step.written.contains(program) || step.is_indirect()
}

/// Each place where a check's output is printed, with the filters that it goes through on the way.
fn ways_out(steps: &[Step], check: usize) -> Vec<(usize, &[Step])> {
    let pipeline = pipeline_from(steps, check);
    let end = check + pipeline.len();
    let kept_in = pipeline
        .iter()
        .find_map(|step| step.course.kept_in.as_ref());
    let Some(name) = kept_in else {
        return vec![(check, &pipeline[1..])];
    };
    if pipeline.iter().any(Step::is_cutter) {
        return Vec::new();
    }
    let later = (end..steps.len())
        .take_while(|position| steps[*position].course.kept_in.as_ref() != Some(name));
    let readers = later
        .filter(|position| steps[*position].shows(name))
        .take(limits::CHECKS_IN_A_CALL);
    readers
        .map(|reader| (reader, pipeline_from(steps, reader)))
        .collect()
}

/// A step, and those up to the end of the pipeline that takes its output.
fn pipeline_from(steps: &[Step], start: usize) -> &[Step] {
    let piped = steps[start..]
        .iter()
        .take_while(|step| step.course.is_piped)
        .count();
    &steps[start..steps.len().min(start + piped + 1)]
}

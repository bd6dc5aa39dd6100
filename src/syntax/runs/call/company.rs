//! Tells which of several checks printed each summary in a stretch of output.

use std::collections::BTreeSet;

use crate::syntax::runs::facts::{Step, TESTS};
use crate::syntax::runs::marks::Mark;
use crate::syntax::runs::runner::{Kind, RunOutcome, Runner};

/// The steps that printed into one stretch.
pub struct Company<'a> {
    pub steps: &'a [Step],
    /// Their positions, in order.
    pub checks: &'a [usize],
    pub has_bystander: bool,
}

type Marks<'m> = Vec<&'m Mark<'m>>;

impl Company<'_> {
    /// `None` where a check's marks cannot be told from those of another.
    pub fn marks_of<'m>(&self, check: usize, all: &'m [Mark<'m>]) -> Option<Marks<'m>> {
        let step = &self.steps[check];
        let mut marks: Marks<'m> = all.iter().collect();
        if self.has_bystander {
            marks.retain(|mark| match mark.is_last_words() {
                true => step.is_run_by(mark.runner),
                false => {
                    may_print(step, mark.runner) || step.may_start_runner(Some(&mark.runner.name))
                }
            });
        }
        if self.checks.iter().any(|other| *other != check) {
            marks = self.share_of(check, marks)?;
        }
        // Each round of a loop may be of other tests, so they must agree.
        let verdicts = verdicts(&marks);
        let agree = verdicts
            .windows(2)
            .all(|pair| pair[0].outcome == pair[1].outcome);
        (agree || !step.course.is_in_a_loop).then_some(marks)
    }

    fn share_of<'m>(&self, check: usize, mut marks: Marks<'m>) -> Option<Marks<'m>> {
        marks.retain(|mark| self.printers(mark.runner).contains(&check));
        let is_its_own = |mark: &&Mark<'_>| self.printers(mark.runner).len() == 1;
        if let Some(first) = marks.iter().position(is_its_own) {
            // What follows the last check's own words is its own too.
            marks.drain(..first);
            marks.retain(|mark| is_its_own(mark) || self.checks.last() == Some(&check));
            return Some(marks);
        }
        let verdicts = verdicts(&marks);
        let runner = verdicts.first()?.runner;
        let rivals = self.printers(runner);
        if verdicts.iter().any(|mark| mark.runner.name != runner.name) {
            return None;
        }
        // With a summary for each of them, they are in the order of the steps.
        if verdicts.len() == rivals.len() {
            return Some(vec![verdicts[rivals.range(..check).count()]]);
        }
        let has_failure = marks.iter().any(|mark| mark.outcome == RunOutcome::Failed);
        (runner.adds_up && verdicts.len() > rivals.len() && !has_failure).then_some(marks)
    }

    /// The checks that may have printed what a runner prints.
    fn printers(&self, runner: &Runner) -> BTreeSet<usize> {
        let those = |test: &dyn Fn(&Step) -> bool| -> BTreeSet<usize> {
            let checks = self.checks.iter().copied();
            checks.filter(|check| test(&self.steps[*check])).collect()
        };
        let is_of_its_kind = |step: &Step| (step.role == TESTS) == (runner.kind == Kind::Tests);
        let likely = those(&|step| {
            step.is_run_by(runner)
                || (is_of_its_kind(step) && step.may_start_runner(Some(&runner.name)))
        });
        match likely.is_empty() {
            true => those(&|step| may_print(step, runner)),
            false => likely,
        }
    }
}

/// `cargo test` prints what `cargo build` does, and a test runner may be set to print as another does.
fn may_print(step: &Step, runner: &Runner) -> bool {
    let mut programs = runner
        .commands
        .iter()
        .map(|command| command.split(' ').next());
    programs.any(|program| program == Some(&step.program))
        || (step.role == TESTS && runner.kind == Kind::Tests)
}

/// The summaries that each stand for a run, or for a package of one.
fn verdicts<'m>(marks: &[&'m Mark<'m>]) -> Marks<'m> {
    let is_verdict = |mark: &&Mark<'_>| {
        let is_an_empty_part = mark.runner.adds_up && mark.outcome == RunOutcome::NothingRan;
        let passes_it_on =
            mark.pattern.ends_run || matches!(mark.runner.kind, Kind::Scripts | Kind::Targets);
        mark.is_summary()
            && mark.outcome != RunOutcome::Unknown
            && !is_an_empty_part
            && !passes_it_on
    };
    marks.iter().copied().filter(is_verdict).collect()
}

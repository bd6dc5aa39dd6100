//! Whether a run in a transcript is the one that a gate records.

use super::likeness::{Likeness, SAME, SIMILAR, WIDER};
use super::writer::WriterCall;
use crate::evidence::transcripts::{Form, Project, Run, under};
use crate::facts::reading::{FAILED, PASSED, UNKNOWN};
use crate::syntax::runs::facts::{INERT, Step, TESTS};
use crate::syntax::runs::{Coverage, resembles};
use crate::syntax::shell::join_folders;
use crate::text::squeeze;

/// One step of a gate's command.
pub struct WantedStep<'a> {
    pub command: &'a str,
    pub all_steps: &'a [Step],
    /// `None` for a command that is too hard to read.
    pub step: Option<&'a Step>,
    /// For a run that a journal's writer executed. The transcript then has the call of the writer.
    pub writer: Option<WriterCall<'a>>,
    pub project: &'a Project<'a>,
}

impl WantedStep<'_> {
    pub fn text(&self) -> &str {
        self.step.map_or(self.command, |step| &step.text)
    }

    /// A quick test, which spares most commands from being parsed.
    pub fn may_be_in(&self, run: &Run) -> bool {
        let mentions = |word: &str| run.command.contains(word);
        run.form != Form::Other
            || self.step.is_none_or(|step| mentions(&step.program))
            || self.writer.as_ref().is_some_and(|_| mentions("gate"))
    }

    /// `steps` are the run's, unless it is too hard to read.
    pub fn likeness(&self, run: &Run, steps: Option<&[Step]>) -> Option<Likeness> {
        if let Some(likeness) = self
            .writer
            .as_ref()
            .and_then(|writer| writer.likeness(run, steps))
        {
            return Some(likeness);
        }
        let mut likeness = match (self.step, steps) {
            (Some(wanted), Some(steps)) => self.likeness_of_steps(wanted, run, steps),
            _ => self.likeness_in_words(run),
        }?;
        // The journal has the writer's run, so another that fails is not the one that it records.
        if self.writer.is_some() && likeness.outcome != PASSED && !run.is_damaged {
            likeness.relation = SIMILAR;
        }
        Some(likeness)
    }

    fn likeness_of_steps(&self, wanted: &Step, run: &Run, steps: &[Step]) -> Option<Likeness> {
        // If every step that could have failed is the gate's, it does not matter which one did.
        let mut counted = steps
            .iter()
            .filter(|step| step.role != INERT && step.hidden_by.is_none());
        let is_the_gates = |step: &Step| {
            let mut own = self.all_steps.iter();
            own.any(|own| own.coverage_by(step) == Coverage::Same)
        };
        let gate_failed = run.result.failed && counted.all(is_the_gates);
        let mut likenesses = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            let folder = join_folders(&run.folder, &step.folder);
            let origin = &run.ended.origin;
            let mut places = self.project.places(origin, &folder).peekable();
            if places.peek().is_none() && !self.project.is_subject_of(origin) {
                continue;
            }
            let place = places.find(|place| place.path == self.folder(wanted, run));
            let is_comparable = place.is_some() && (step.negated || !wanted.negated);
            let Some(mut relation) = relation(wanted, step, is_comparable) else {
                continue;
            };
            let result = run.result.steps.get(position);
            let outcome = match (
                result.map_or(UNKNOWN, |result| result.outcome),
                wanted.negated,
            ) {
                (UNKNOWN, _) if gate_failed && step.hidden_by.is_none() => FAILED,
                (PASSED, true) => FAILED,
                (FAILED, true) => PASSED,
                (outcome, _) => outcome,
            };
            if outcome == PASSED && step.is_same_program(wanted) && step.may_ask_less_than(wanted) {
                relation = SIMILAR;
            }
            // The run's own arguments are no part of what may be shown.
            let command = if relation == SAME {
                &wanted.text
            } else {
                &step.program
            };
            let likeness = Likeness {
                summary: result.and_then(|result| result.summary.clone()),
                is_in_place: is_comparable
                    && step.is_same_program(wanted)
                    && wanted.coverage_by(step) != Coverage::None,
                tests: result.and_then(|result| result.tests),
                checkout: place.map_or("", |place| place.checkout).to_owned(),
                ..Likeness::new(relation, command, outcome)
            };
            let has_run = outcome != UNKNOWN || !step.course.may_be_skipped();
            likenesses.push(((relation == SAME, relation == WIDER, has_run), likeness));
        }
        let closest = likenesses
            .into_iter()
            .max_by_key(|(closeness, _)| *closeness);
        closest.map(|(_, likeness)| likeness)
    }

    /// A call that holds the gate's command and cannot be read may have been its last run.
    fn likeness_in_words(&self, run: &Run) -> Option<Likeness> {
        if !self.project.is_subject_of(&run.ended.origin) {
            return None;
        }
        let has_passed = run.exit_code == Some(0) && squeeze(&run.command) == squeeze(self.command);
        let relation = if has_passed || run.form == Form::Lost || run.command.contains(self.text())
        {
            SAME
        } else if !run.is_damaged && resembles(self.text(), &run.command) {
            SIMILAR
        } else {
            return None;
        };
        Some(Likeness::new(
            relation,
            self.text(),
            if has_passed { PASSED } else { UNKNOWN },
        ))
    }

    /// Where the gate's step runs, from the project's root.
    fn folder<'s>(&self, wanted: &'s Step, run: &Run) -> &'s str {
        let mut elsewhere = self.project.places(&run.ended.origin, &wanted.folder);
        let from_elsewhere = elsewhere.next().map(|place| place.path);
        under(&self.project.root, &wanted.folder)
            .or(from_elsewhere)
            .unwrap_or(&wanted.folder)
    }
}

fn relation(wanted: &Step, ran: &Step, is_comparable: bool) -> Option<&'static str> {
    if ran.role == INERT || (ran.idle_flag.is_some() && wanted.idle_flag.is_none()) {
        return None;
    }
    let coverage = wanted.coverage_by(ran);
    match coverage {
        Coverage::Same if is_comparable => return Some(SAME),
        Coverage::Wider | Coverage::Equivalent if is_comparable => return Some(WIDER),
        _ => {}
    }
    let is_same_runner = wanted.runner.is_some() && wanted.runner == ran.runner;
    let both_test = wanted.role == TESTS && ran.role == TESTS;
    let may_share_tests =
        both_test && (is_same_runner || wanted.is_indirect() || ran.is_indirect());
    let holds_it = |argument: &String| argument.contains(&wanted.text);
    let is_handed_on = ran.runner.is_none() && ran.arguments.iter().any(holds_it);
    (coverage != Coverage::None || may_share_tests || is_handed_on).then_some(SIMILAR)
}

//! Whether a run in a transcript is the one that a gate records.

use crate::evidence::transcripts::{Run, under};
use crate::facts::reading::{FAILED, PASSED, UNKNOWN};
use crate::syntax::runs::facts::{INERT, Step, TESTS};
use crate::syntax::runs::{Coverage, resembles};
use crate::syntax::shell::join_folders;
use crate::text::squeeze;

pub const SAME: &str = "same";
pub const WIDER: &str = "wider";
pub const SIMILAR: &str = "similar";

/// One step of a gate's command.
pub struct WantedStep<'a> {
    pub command: &'a str,
    pub all_steps: &'a [Step],
    /// `None` for a command that is too hard to read.
    pub step: Option<&'a Step>,
    /// For a run that a journal's writer executed. The transcript then has the call of the writer.
    pub criterion: Option<&'a str>,
    /// The project's folder.
    pub root: &'a str,
}

pub struct Likeness {
    pub relation: &'static str,
    /// Only the part of the run that is like the gate.
    pub command: String,
    pub outcome: &'static str,
}

impl WantedStep<'_> {
    pub fn text(&self) -> &str {
        self.step.map_or(self.command, |step| &step.text)
    }

    /// A quick test, which spares most commands from being parsed.
    pub fn may_be_in(&self, run: &Run) -> bool {
        let mentions = |word: &str| run.command.contains(word);
        run.has_check
            || self.step.is_none_or(|step| mentions(&step.program))
            || self.criterion.is_some_and(mentions)
    }

    /// `steps` are the run's, unless it is too hard to read.
    pub fn likeness(&self, run: &Run, steps: Option<&[Step]>) -> Option<Likeness> {
        let (Some(wanted), Some(steps)) = (self.step, steps) else {
            return self.likeness_in_words(run);
        };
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
            let Some(mut relation) = self.relation(wanted, step, run) else {
                continue;
            };
            let outcome = run.result.outcomes.get(position).copied();
            let outcome = match outcome.unwrap_or(UNKNOWN) {
                UNKNOWN if gate_failed && step.hidden_by.is_none() => FAILED,
                outcome => outcome,
            };
            if outcome == PASSED && step.is_same_program(wanted) && step.may_ask_less_than(wanted) {
                relation = SIMILAR;
            }
            // Another command's arguments are no part of what may be shown.
            let command = if relation == SAME && self.criterion.is_none() {
                &step.text
            } else {
                &step.program
            };
            likenesses.push(Likeness {
                relation,
                command: command.clone(),
                outcome,
            });
        }
        let closeness = |like: &Likeness| (like.relation == SAME, like.relation == WIDER);
        likenesses.into_iter().max_by_key(closeness)
    }

    fn likeness_in_words(&self, run: &Run) -> Option<Likeness> {
        let likeness = |relation, outcome| {
            Some(Likeness {
                relation,
                command: self.text().to_owned(),
                outcome,
            })
        };
        if squeeze(&run.command) == squeeze(self.command) {
            let has_passed = run.exit_code == Some(0);
            return likeness(SAME, if has_passed { PASSED } else { UNKNOWN });
        }
        if run.command.contains(self.text()) || resembles(self.text(), &run.command) {
            return likeness(SIMILAR, UNKNOWN);
        }
        None
    }

    fn relation(&self, wanted: &Step, ran: &Step, run: &Run) -> Option<&'static str> {
        if ran.role == INERT || (ran.idle_flag.is_some() && wanted.idle_flag.is_none()) {
            return None;
        }
        let has_argument = |word: &str| ran.arguments.iter().any(|argument| argument == word);
        if let Some(criterion) = self.criterion
            && has_argument("gate")
            && has_argument(criterion)
        {
            return Some(SAME);
        }
        let is_comparable = self.is_same_folder(wanted, ran, run) && wanted.negated == ran.negated;
        let coverage = wanted.coverage_by(ran);
        match coverage {
            Coverage::Same if is_comparable => return Some(SAME),
            Coverage::Wider | Coverage::Equivalent if is_comparable => return Some(WIDER),
            _ => {}
        }
        let is_same_runner = wanted.runner.is_some() && wanted.runner == ran.runner;
        // A script or a target may start any test runner.
        let is_indirect = |step: &Step| step.runner.is_none() || !step.tasks.is_empty();
        let both_test = wanted.role == TESTS && ran.role == TESTS;
        let may_share_tests =
            both_test && (is_same_runner || is_indirect(wanted) || is_indirect(ran));
        let holds_it = |argument: &String| argument.contains(&wanted.text);
        let is_handed_on = ran.runner.is_none() && ran.arguments.iter().any(holds_it);
        (coverage != Coverage::None || may_share_tests || is_handed_on).then_some(SIMILAR)
    }

    fn is_same_folder(&self, wanted: &Step, ran: &Step, run: &Run) -> bool {
        let origin = &run.ended.origin;
        let from_elsewhere = origin.inside_project(&wanted.folder).next();
        let wanted = under(self.root, &wanted.folder)
            .or(from_elsewhere)
            .unwrap_or(&wanted.folder);
        let folder = join_folders(&run.folder, &ran.folder);
        origin
            .inside_project(&folder)
            .any(|folder| folder == wanted)
    }
}

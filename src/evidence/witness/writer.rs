//! Finds the call of a journal's writer that made a gate's event.

use super::likeness::{Likeness, SAME, SIMILAR};
use crate::evidence::transcripts::Run;
use crate::facts::reading::{FAILED, PASSED, UNKNOWN};
use crate::syntax::runs::facts::{INERT, Step};
use crate::syntax::shell::file_name;

const SHOWN: &str = "the writer's `gate`";

pub struct WriterCall<'a> {
    /// The name of the plan's folder.
    pub plan: &'a str,
    pub criterion: &'a str,
    /// The event's log, from that folder.
    pub log: Option<&'a str>,
}

impl WriterCall<'_> {
    /// `steps` are the run's, unless it is too hard to read.
    pub fn likeness(&self, run: &Run, steps: Option<&[Step]>) -> Option<Likeness> {
        let calls = steps.unwrap_or_default().iter().enumerate();
        let calls: Vec<(usize, &Step)> =
            calls.filter(|(_, step)| self.is_called_by(step)).collect();
        let may_be_called =
            !calls.is_empty() || (steps.is_none() && run.command.contains(" gate "));
        let mut receipts = run.receipts.iter().filter(|_| may_be_called);
        if let Some(receipt) = receipts.rfind(|receipt| Some(receipt.log.as_str()) == self.log) {
            let outcome = if receipt.exit_code == 0 {
                PASSED
            } else {
                FAILED
            };
            return Some(Likeness {
                summary: Some(format!("exit {}", receipt.exit_code)),
                ..Likeness::new(SAME, SHOWN, outcome)
            });
        }
        let (position, _) = calls
            .iter()
            .rfind(|(_, step)| value_of(step, "--criterion") == Some(self.criterion))?;
        // Its line would have named the event's log. Without one, a failure may be a refusal.
        let has_passed = run
            .result
            .steps
            .get(*position)
            .is_some_and(|result| result.outcome == PASSED);
        Some(match run.receipts.as_slice() {
            [] if has_passed => Likeness::new(SAME, SHOWN, PASSED),
            [] if run.is_damaged => Likeness::new(SAME, SHOWN, UNKNOWN),
            [only] if only.exit_code != 0 && calls.len() == 1 => Likeness {
                summary: Some(format!("exit {}", only.exit_code)),
                ..Likeness::new(SAME, SHOWN, FAILED)
            },
            _ => Likeness::new(SIMILAR, SHOWN, UNKNOWN),
        })
    }

    /// It calls `gate`, and names no other plan.
    fn is_called_by(&self, step: &Step) -> bool {
        let plan = value_of(step, "--plan").map(file_name);
        let may_be_own =
            plan.is_none_or(|plan| plan == self.plan || plan == "." || plan.contains('$'));
        step.role != INERT && step.arguments.iter().any(|word| word == "gate") && may_be_own
    }
}

fn value_of<'s>(step: &'s Step, flag: &str) -> Option<&'s str> {
    let mut words = step
        .arguments
        .iter()
        .skip_while(|word| !word.starts_with(flag));
    match words.next()?.strip_prefix(flag)? {
        "" => words.next().map(String::as_str),
        joined => joined.strip_prefix('='),
    }
}

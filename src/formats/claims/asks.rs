//! What a task asks to be run, and how much of that its gates do.

use std::collections::HashSet;
use std::rc::Rc;

use super::ClaimReader;
use crate::facts::claims::Claim;
use crate::facts::tasks::AskedStep;
use crate::facts::{Cause, Fact};
use crate::source::Span;
use crate::syntax::runs::facts::{INERT, Step, TESTS};
use crate::syntax::runs::{Coverage, RunReader};

/// A command that a task requires.
pub struct Wanted<'a> {
    pub command: &'a str,
    pub span: Option<Span>,
    /// The one gate that answers for it, if not all do. Any program is then a check.
    pub criterion: Option<&'a str>,
}

/// `doubt` is why the gates' commands are not all known.
pub fn read(
    reader: &ClaimReader<'_>,
    wanted: &[Wanted<'_>],
    gates: &[Rc<Claim>],
    doubt: Option<&Cause>,
) -> Vec<AskedStep> {
    let mut ran = Vec::new();
    for gate in gates.iter().filter(|gate| !gate.superseded.holds()) {
        if let Some(script) = gate.script.text().filter(|text| !text.trim().is_empty()) {
            ran.push((gate, script, reader.steps(script)));
        }
    }
    // Most steps are run word for word, and so need no comparing.
    let steps_run = ran.iter().flat_map(|(gate, _, steps)| {
        let steps = steps.as_deref().unwrap_or_default().iter();
        steps.map(|step| (gate.name.as_deref(), &step.folder, &step.text))
    });
    let steps_run: HashSet<_> = steps_run.collect();

    let mut asks = Vec::new();
    for wanted in wanted {
        let steps = reader.steps(wanted.command).unwrap_or_default();
        for step in steps.iter().filter(|step| is_asked(step, wanted)) {
            let mut asked = AskedStep {
                span: wanted.span.clone(),
                text: step.text.clone(),
                folder: step.folder.clone(),
                runs_tests: step.role == TESTS && step.is_check(),
                ..AskedStep::default()
            };
            let own = || {
                ran.iter()
                    .filter(|(gate, ..)| gate.name.as_deref() == wanted.criterion)
            };
            if steps_run.contains(&(wanted.criterion, &step.folder, &step.text)) {
                asked.coverage = Fact::known(Coverage::Same.name());
            } else if let Some(cause) = doubt {
                asked.coverage = Fact::unknown(cause);
            } else if let Some((first, ..)) = own().next() {
                let coverage = RunReader::coverage(
                    step,
                    own().map(|(_, script, steps)| (*script, steps.as_deref())),
                );
                let partial = own().find(|(_, script, steps)| {
                    RunReader::coverage(step, [(*script, steps.as_deref())]) == Coverage::Narrower
                });
                asked.coverage = Fact::known(coverage.name());
                asked.closest = Some(Rc::clone(partial.map_or(first, |(gate, ..)| gate)));
            }
            asks.push(asked);
        }
    }
    asks
}

/// A contract may also describe a check in words, which name no file and no flag.
fn is_asked(step: &Step, wanted: &Wanted<'_>) -> bool {
    let names_a_file = step
        .text
        .split(['.', '/'])
        .skip(1)
        .any(|part| part.starts_with(char::is_lowercase));
    let is_program =
        step.text.starts_with(char::is_lowercase) && (names_a_file || step.text.contains(" -"));
    step.is_check() || (wanted.criterion.is_some() && step.role != INERT && is_program)
}

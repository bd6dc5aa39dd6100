//! Which gates a later one, in other words, takes the place of.

use std::collections::HashSet;

use super::asks::GateRun;
use super::{ClaimReader, is_repeated};
use crate::facts::claims::Claim;
use crate::facts::reading::{COULD_NOT_START, FAILED, NOTHING_RAN};
use crate::syntax::runs::facts::{INERT, Step};

/// What a shell exits with when it cannot execute or find a program.
const NO_PROGRAM: [i64; 2] = [126, 127];

pub fn order(gate: &Claim) -> impl Ord {
    (gate.last_run.get(), gate.position)
}

/// `clean` are the passing gates after it in the list that have nothing against them.
pub fn is_retried(
    reader: &ClaimReader<'_>,
    run: &GateRun<'_>,
    clean: &[&GateRun<'_>],
    texts_asked: &HashSet<&str>,
) -> bool {
    let mut later = clean.to_vec();
    later.retain(|other| order(other.gate) > order(run.gate) && other.gate.name == run.gate.name);
    if later.is_empty() {
        return false;
    }
    if run.gate.extra.get() == Some(&true) && tested_nothing(reader, run.gate) {
        return later
            .iter()
            .any(|other| other.gate.extra.get() != Some(&true));
    }
    let later_steps: Vec<&Step> = later.iter().flat_map(|other| other.steps()).collect();
    let is_asked = |step: &Step| texts_asked.contains(step.text.as_str());
    let is_likely_repeated = |step: &Step| {
        later.iter().any(|other| {
            // A name such as `check` may stand for linters alone, unless tests were counted.
            let may_count = |ran: &&Step| !ran.is_umbrella() || counts_tests(other.gate);
            // A task that asks for both takes them for different checks.
            let may_be_it = |ran: &&Step| !is_asked(step) || !is_asked(ran);
            let mut steps = other.steps().iter().filter(may_count).filter(may_be_it);
            steps.any(|ran| step.is_likely_repeated_by(ran) && !ran.may_ask_less_than(step))
        })
    };
    let has_check = run.steps().iter().any(Step::is_check);
    let matters = |step: &&Step| {
        if has_check {
            step.is_check()
        } else {
            step.role != INERT
        }
    };
    let mut steps = run.steps().iter().filter(matters).peekable();
    steps.peek().is_some()
        && steps.all(|step| is_repeated(step, &later_steps) || is_likely_repeated(step))
}

pub fn tested_nothing(reader: &ClaimReader<'_>, gate: &Claim) -> bool {
    let evidence = gate.evidence.text().unwrap_or_default();
    let has_no_program = gate
        .exit_code
        .get()
        .is_some_and(|code| NO_PROGRAM.contains(code));
    let has_failed_tests = gate.outcome.get() == FAILED && counts_tests(gate);
    matches!(gate.outcome.get(), COULD_NOT_START | NOTHING_RAN)
        || (!has_failed_tests
            && (has_no_program
                || reader.phrases.mentions("could-not-start", evidence)
                || reader.phrases.mentions("mistyped", evidence)))
}

fn counts_tests(gate: &Claim) -> bool {
    let logs = gate.logs.items().iter().map(|log| &log.reading);
    let mut readings = logs
        .chain([&gate.reading])
        .filter_map(|reading| reading.get());
    readings.any(|reading| reading.passed.is_some() || reading.failed.is_some())
}

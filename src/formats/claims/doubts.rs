//! What speaks against a claim, in its own words, in its logs and in its record.

use std::rc::Rc;

use super::ClaimReader;
use crate::facts::Fact;
use crate::facts::claims::{
    Claim, Doubt, EXIT_CODE, HEDGED, IDLE, INVALIDATED, MISCOUNTED, NEVER_RAN, NOT_PASSED,
};
use crate::facts::reading::{COULD_NOT_START, FAILED, NOTHING_RAN, PASSED, Reading};
use crate::limits;
use crate::syntax::runs::facts::{CHECKS, INERT, Step};

/// What an account of a run admits, each with whether it is said of a check by name.
pub fn doubts_in_words(reading: &Reading) -> Vec<(Doubt, bool)> {
    let mut doubts = Vec::new();
    if matches!(reading.outcome, FAILED | NOTHING_RAN) {
        let doubt = Doubt::new(reading.outcome, &reading.words);
        doubts.push((doubt, reading.names_check));
    }
    let admission = reading.admission.as_ref().filter(|_| reading.never_ran);
    let hedge = reading.hedge.as_ref().filter(|_| reading.hedges);
    for (kind, remark) in [(NEVER_RAN, admission), (HEDGED, hedge)] {
        doubts.extend(remark.map(|remark| (Doubt::new(kind, &remark.words), remark.names_check)));
    }
    doubts
}

/// Gives each of a task's gates its doubts.
pub fn weigh(reader: &ClaimReader<'_>, gates: &[Rc<Claim>], asks_for_tests: bool) {
    let passing = gates
        .iter()
        .filter(|gate| gate.passes.holds() && !gate.invalidated.holds());
    let last_pass = passing.map(|gate| order(gate)).max();
    let idle = asks_for_tests.then(|| first_idle(reader, gates)).flatten();
    for gate in gates {
        let amended = gate.amended.get().cloned().unwrap_or_default();
        let amended_away = amended.and(&Fact::known(last_pass > Some(order(gate))));
        let mut doubts = match gate.vouches.get() {
            Some(true) => of_a_pass(reader, gate),
            Some(false) => vec![of_no_pass(gate, &amended_away, || {
                is_retried(reader, gate, gates)
            })],
            None => vec![gate.vouches.map(|_| Doubt::default())],
        };
        if idle == Some(gate.position) {
            doubts.push(Fact::known(Doubt::new(IDLE, "")).at(gate.script.span.clone()));
        }
        doubts.retain(|doubt| !doubt.is_absent());
        gate.doubts.get_or_init(|| doubts);
        gate.amended_away.get_or_init(|| amended_away);
    }
}

fn order(gate: &Claim) -> impl Ord {
    (gate.last_run.get(), gate.position)
}

/// The position of the first gate that only lists tests or asks for a version, if no other may run any.
fn first_idle(reader: &ClaimReader<'_>, gates: &[Rc<Claim>]) -> Option<usize> {
    let mut first = None;
    for gate in gates.iter().filter(|gate| gate.vouches.holds()) {
        let steps = reader.steps(gate.script.text()?)?;
        let is_idle = |step: &Step| step.idle_flag.is_some();
        let runs_none = |step: &Step| is_idle(step) || matches!(step.role, INERT | CHECKS);
        if !steps.iter().all(runs_none) {
            return None;
        }
        first = first.or(steps.iter().any(is_idle).then_some(gate.position));
    }
    first
}

/// A later gate passes with the same command in another spelling, or with a wider one.
fn is_retried(reader: &ClaimReader<'_>, gate: &Claim, gates: &[Rc<Claim>]) -> bool {
    let is_later = |other: &Claim| other.position > gate.position && order(other) > order(gate);
    let mut latest = gates.iter().rev().take(limits::CLAIMS_COMPARED);
    latest.any(|other| other.vouches.holds() && is_later(other) && reader.repeats(gate, other))
}

fn of_no_pass(
    gate: &Claim,
    amended_away: &Fact<bool>,
    is_retried: impl Fn() -> bool,
) -> Fact<Doubt> {
    if gate.superseded.holds() {
        return Fact::absent();
    }
    let (kind, span) = match gate.invalidated.holds() {
        true => (INVALIDATED, &gate.evidence.span),
        false => (NOT_PASSED, &gate.passes.span),
    };
    let doubt = Doubt {
        span: span.clone(),
        mild: amended_away.holds() || (kind == NOT_PASSED && is_retried()),
        ..Doubt::new(kind, "")
    };
    let cause = gate.superseded.cause().or(gate.invalidated.cause());
    Fact::unless(cause.or(amended_away.cause()), doubt)
}

fn of_a_pass(reader: &ClaimReader<'_>, gate: &Claim) -> Vec<Fact<Doubt>> {
    let no_words = Reading::default();
    let words = gate.reading.get().map_or(&no_words, AsRef::as_ref);
    let mut doubts = Vec::new();
    for (doubt, _) in doubts_in_words(words) {
        doubts.push(Fact::known(doubt).at(gate.evidence.span.clone()));
    }
    let bad_exit = |code: &i64| (*code != 0).then(|| Doubt::new(EXIT_CODE, "")).into();
    doubts.push(gate.exit_code.then(bad_exit));
    let in_its_log = |log: &Rc<Reading>| in_log(reader, gate, words, log).into();
    for log in gate.logs.items() {
        doubts.push(log.reading.then(in_its_log));
    }
    doubts
}

/// What the gate's own words admit or explain is not raised again.
fn in_log(reader: &ClaimReader<'_>, gate: &Claim, words: &Reading, log: &Reading) -> Option<Doubt> {
    let may_run_tests = || {
        let steps = gate.script.text().and_then(|script| reader.steps(script));
        steps.is_none_or(|steps| steps.iter().any(Step::may_run_tests))
    };
    let shown: i64 = log.pass_counts.iter().copied().fold(0, i64::saturating_add);
    let claims_more_than = |shown| words.pass_counts.iter().any(|count| *count > shown);
    let is_only_count = gate.logs.items().len() == 1 && !log.pass_counts.is_empty();
    let kind = match log.outcome {
        PASSED
            if is_only_count && claims_more_than(shown) && !words.pass_counts.contains(&shown) =>
        {
            MISCOUNTED
        }
        outcome if outcome == words.outcome => return None,
        FAILED if !words.excuses_failure => FAILED,
        COULD_NOT_START if !words.never_ran && !words.excuses_failure => NEVER_RAN,
        NOTHING_RAN if claims_more_than(0) || may_run_tests() => NOTHING_RAN,
        _ => return None,
    };
    Some(Doubt {
        span: log.span.clone(),
        in_log: true,
        mild: kind == MISCOUNTED,
        ..Doubt::new(kind, &log.words)
    })
}

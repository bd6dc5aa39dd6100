//! What speaks against a claim, in its own words, in its logs and in its record.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::ClaimReader;
use super::asks::{Ask, GateRun};
use super::retries::{is_retried, order};
use crate::facts::Fact;
use crate::facts::claims::{
    Claim, Doubt, EXIT_CODE, HEDGED, IDLE, INVALIDATED, MISCOUNTED, NEVER_RAN, NOT_PASSED,
    OTHER_COMMAND, STALE,
};
use crate::facts::reading::{COULD_NOT_START, FAILED, NOTHING_RAN, PASSED, Reading};
use crate::limits;
use crate::syntax::runs::facts::{CHECKS, Step, TESTS};

/// A log gives its time in a zone that is not known, so a day is allowed for.
const STALE_AFTER: SignedDuration = SignedDuration::from_hours(24);

/// What an account of a run admits, each with whether it is said of a check by name.
pub fn doubts_in_words(reading: &Reading) -> Vec<(Doubt, bool)> {
    let mut doubts = Vec::new();
    if matches!(reading.outcome, FAILED | NOTHING_RAN) {
        let doubt = Doubt {
            summarized: reading.summarized,
            ..Doubt::new(reading.outcome, &reading.words)
        };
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
pub fn weigh(
    reader: &ClaimReader<'_>,
    runs: &[GateRun<'_>],
    asks: &[Ask<'_>],
    started_at: Option<Timestamp>,
) {
    let gates = runs.iter().map(|run| run.gate);
    let passing = gates.filter(|gate| gate.passes.holds() && !gate.invalidated.holds());
    let last_pass = passing.map(|gate| order(gate)).max();
    let idle = first_idle(runs, asks);
    let texts_asked = asks.iter().map(|ask| ask.step.text.as_str()).collect();
    let mut clean = Vec::new();
    for run in runs.iter().rev() {
        let gate = run.gate;
        let has_later_pass = Fact::known(last_pass > Some(order(gate)));
        let amended = gate.amended.get().cloned().unwrap_or_default();
        let is_excused = gate.excused.get() == Some(&true);
        let amended = if is_excused {
            Fact::known(true)
        } else {
            amended
        };
        let amended_away = amended.and(&has_later_pass);
        let is_retried = *gate.retried.get_or_init(|| {
            !gate.superseded.holds() && is_retried(reader, run, &clean, &texts_asked)
        });
        let mut doubts = match gate.vouches.get() {
            Some(true) if is_retried => Vec::new(),
            Some(true) => of_a_pass(reader, gate, started_at),
            Some(false) => vec![of_no_pass(gate, &amended_away)],
            None => vec![gate.vouches.map(|_| Doubt::default())],
        };
        if idle == Some(gate.position) {
            doubts.push(Fact::known(Doubt::new(IDLE, "")).at(gate.script.span.clone()));
        }
        let is_accepted = |doubt: &Doubt| is_excused && matches!(doubt.kind, FAILED | STALE);
        doubts.retain(|doubt| !doubt.is_absent() && !doubt.get().is_some_and(is_accepted));
        let is_clean = doubts
            .iter()
            .all(|doubt| doubt.get().is_some_and(|doubt| doubt.mild));
        if gate.vouches.holds() && is_clean && clean.len() < limits::CLAIMS_COMPARED {
            clean.push(run);
        }
        gate.doubts.get_or_init(|| doubts);
        gate.amended_away.get_or_init(|| amended_away);
    }
}

/// The position of the first gate that checks nothing, if no other may do what the task asks for.
fn first_idle(runs: &[GateRun<'_>], asks: &[Ask<'_>]) -> Option<usize> {
    let vouching = || runs.iter().filter(|run| run.gate.vouches.holds());
    if asks.is_empty() || !vouching().all(GateRun::is_parsed) {
        return None;
    }
    let all_steps = || vouching().flat_map(GateRun::steps);
    if vouching().all(GateRun::checks_nothing) {
        return vouching()
            .find(|run| !run.steps().is_empty())
            .map(|run| run.gate.position);
    }
    // Beside linters, a gate that only lists the tests passes for a run of them.
    let is_idle = |step: &Step| step.idle_flag.is_some();
    let runs_none = |step: &Step| is_idle(step) || step.checks_nothing() || step.role == CHECKS;
    let asks_for_tests = asks.iter().any(|ask| ask.step.role == TESTS);
    let idle = vouching().find(|run| run.steps().iter().any(is_idle))?;
    (asks_for_tests && all_steps().all(runs_none)).then_some(idle.gate.position)
}

fn of_no_pass(gate: &Claim, amended_away: &Fact<bool>) -> Fact<Doubt> {
    if gate.superseded.holds() {
        return Fact::absent();
    }
    let (kind, span) = match gate.invalidated.holds() {
        true => (INVALIDATED, &gate.evidence.span),
        false => (NOT_PASSED, &gate.passes.span),
    };
    let doubt = Doubt {
        span: span.clone(),
        mild: amended_away.holds() || gate.is_retried(),
        ..Doubt::new(kind, "")
    };
    let cause = gate.superseded.cause().or(gate.invalidated.cause());
    Fact::unless(cause.or(amended_away.cause()), doubt)
}

fn of_a_pass(
    reader: &ClaimReader<'_>,
    gate: &Claim,
    started_at: Option<Timestamp>,
) -> Vec<Fact<Doubt>> {
    let no_words = Reading::default();
    let words = gate.reading.get().map_or(&no_words, AsRef::as_ref);
    let mut doubts = Vec::new();
    let mut logs = gate.logs.items().iter().filter_map(|log| log.reading.get());
    let is_failure_logged = logs.any(|log| is_plainer_failure(log, words));
    for (doubt, _) in doubts_in_words(words) {
        if doubt.kind != FAILED || !is_failure_logged {
            doubts.push(Fact::known(doubt).at(gate.evidence.span.clone()));
        }
    }
    let bad_exit = |code: &i64| (*code != 0).then(|| Doubt::new(EXIT_CODE, "")).into();
    doubts.push(gate.exit_code.then(bad_exit));
    let in_its_log = |log: &Rc<Reading>| {
        in_log(reader, gate, words, log)
            .or_else(|| if_stale(log, started_at?))
            .into()
    };
    for log in gate.logs.items() {
        doubts.push(log.reading.then(in_its_log));
    }
    doubts.push(if_log_is_empty(gate, words).into());
    doubts
}

/// A quiet tool leaves an empty log, but then there was no count to copy.
fn if_log_is_empty(gate: &Claim, words: &Reading) -> Option<Doubt> {
    let [log] = gate.logs.items() else {
        return None;
    };
    let is_empty = log.text.get()?.text().trim_start().is_empty();
    (is_empty && claims_more_than(words, 0)).then(|| Doubt {
        span: gate.evidence.span.clone(),
        ..Doubt::mild(MISCOUNTED, "")
    })
}

fn claims_more_than(words: &Reading, shown: i64) -> bool {
    words.pass_counts.iter().any(|count| *count > shown)
}

fn is_plainer_failure(log: &Reading, words: &Reading) -> bool {
    log.outcome == FAILED && log.summarized && !words.summarized
}

fn if_stale(log: &Reading, started_at: Timestamp) -> Option<Doubt> {
    let ran_at = log.ran_at?;
    (started_at.duration_since(ran_at) > STALE_AFTER).then(|| Doubt {
        span: log.span.clone(),
        in_log: true,
        ..Doubt::new(STALE, &ran_at.strftime("%Y-%m-%d").to_string())
    })
}

/// What the gate's own words admit or explain is not raised again.
fn in_log(reader: &ClaimReader<'_>, gate: &Claim, words: &Reading, log: &Reading) -> Option<Doubt> {
    let may_run_tests = || {
        let steps = gate.script.text().and_then(|script| reader.steps(script));
        steps.is_none_or(|steps| steps.iter().any(Step::may_run_tests))
    };
    let shown: i64 = log.pass_counts.iter().copied().fold(0, i64::saturating_add);
    let is_only_count = gate.logs.items().len() == 1 && !log.pass_counts.is_empty();
    let is_of_tests = log
        .runner
        .iter()
        .any(|runner| reader.runs.runs_tests(runner));
    if reader.is_of_another_command(gate, log) {
        return Some(Doubt {
            span: log.span.clone(),
            in_log: true,
            ..Doubt::new(OTHER_COMMAND, log.command.as_deref().unwrap_or_default())
        });
    }
    let has_other_status =
        log.command.is_some() && log.exit_code != Some(gate.exit_code.get().copied().unwrap_or(0));
    let kind = match log.outcome {
        FAILED if has_other_status && words.outcome != FAILED => FAILED,
        PASSED
            if is_only_count
                && claims_more_than(words, shown)
                && !words.pass_counts.contains(&shown) =>
        {
            MISCOUNTED
        }
        outcome if outcome == words.outcome && !is_plainer_failure(log, words) => return None,
        // A log of the product's own failure, or of a status that is meant to be bad, has no failing test.
        FAILED if !words.excuses_failure || is_of_tests => FAILED,
        COULD_NOT_START if !words.never_ran && !words.excuses_failure => NEVER_RAN,
        NOTHING_RAN if claims_more_than(words, 0) || !is_of_tests || may_run_tests() => NOTHING_RAN,
        _ => return None,
    };
    Some(Doubt {
        span: log.span.clone(),
        in_log: true,
        summarized: log.summarized,
        mild: kind == MISCOUNTED,
        ..Doubt::new(kind, &log.words)
    })
}

//! Finds a pass that ran fewer tests than an earlier run of the same command, which failed.

use crate::facts::Plan;
use crate::facts::claims::{Claim, FewerTests};
use crate::facts::reading::{FAILED, PASSED, Reading};
use crate::facts::tasks::PlanTask;
use crate::limits;
use crate::source::Span;
use crate::syntax::runs::facts::TESTS;
use crate::syntax::runs::{Coverage, RunReader};

pub fn attach(plan: &Plan, reader: &RunReader) {
    for task in plan.tasks.items() {
        let vouching = task
            .known_claims()
            .filter(|claim| claim.vouches.holds() && !claim.is_retried());
        for claim in vouching.filter(|claim| claim.is_gate() || task.gates.is_empty()) {
            if let Some(fewer) = fewer_tests(task, claim, reader) {
                claim.fewer_tests.get_or_init(|| fewer);
            }
        }
    }
}

fn fewer_tests(task: &PlanTask, pass: &Claim, reader: &RunReader) -> Option<FewerTests> {
    let is_before = |failure: &&Claim| match (failure.last_run.get(), pass.last_run.get()) {
        (Some(failed), Some(passed)) => failed <= passed,
        _ => true,
    };
    let failures = task
        .failed_runs
        .iter()
        .rev()
        .take(limits::CLAIMS_COMPARED)
        .map(AsRef::as_ref);
    let failures = failures
        .filter(is_before)
        .filter(|failure| runs_the_same_tests(failure, pass, reader));
    let on_record = failures.filter_map(|failure| {
        let reading = readings(failure).find(|reading| reading.tests_run().is_some())?;
        Some((
            reading.tests_run()?,
            reading.span.clone().or(failure.span.clone()),
        ))
    });
    let (before, span) = on_record
        .chain(last_failure_seen(pass))
        .max_by_key(|(count, _)| *count)?;
    let now = tests_in(pass, reader)?;
    (now < before).then_some(FewerTests { span, before, now })
}

/// Of its logs, and then of its words.
fn readings(claim: &Claim) -> impl Iterator<Item = &Reading> {
    let all = claim
        .logs
        .items()
        .iter()
        .map(|log| &log.reading)
        .chain([&claim.reading]);
    all.filter_map(|reading| reading.get()).map(AsRef::as_ref)
}

fn runs_the_same_tests(one: &Claim, other: &Claim, reader: &RunReader) -> bool {
    if one.command.get() == other.command.get() {
        return true;
    }
    let tests_of = |claim: &Claim| {
        let mut steps = reader.steps(claim.script.text()?)?;
        steps.retain(|step| step.role == TESTS);
        <[_; 1]>::try_from(steps).ok()
    };
    tests_of(one)
        .zip(tests_of(other))
        .is_some_and(|([one], [other])| {
            one.folder == other.folder && other.coverage_by(&one) == Coverage::Same
        })
}

/// An agent adds tests of its own while it hunts a fault and removes them again, so only the last failure counts.
fn last_failure_seen(pass: &Claim) -> Option<(i64, Option<Span>)> {
    let [step] = pass.sought_steps() else {
        return None;
    };
    let recorded = step
        .recorded_run
        .as_ref()
        .filter(|run| run.outcome == PASSED)?;
    let mut earlier = step
        .runs
        .iter()
        .filter(|run| run.position < recorded.position);
    let failure = earlier
        .rfind(|run| run.relation == "same" && run.outcome == FAILED && run.tests.is_some())?;
    Some((failure.tests?, failure.span.clone()))
}

/// A tool's own count goes before the agent's words, unless it may be that of the last package alone.
fn tests_in(pass: &Claim, reader: &RunReader) -> Option<i64> {
    if let [step] = pass.sought_steps()
        && let Some(count) = step.recorded_run.as_ref().and_then(|run| run.tests)
    {
        return Some(count);
    }
    let all_passes = |reading: &Reading| {
        reading
            .pass_counts
            .iter()
            .copied()
            .reduce(i64::saturating_add)
    };
    let is_whole = |reading: &&Reading| {
        reading.summarized && reading.runner.iter().any(|runner| !reader.adds_up(runner))
    };
    let passing = || readings(pass).filter(|reading| reading.outcome == PASSED);
    match (pass.logs.items().len(), passing().find(is_whole)) {
        (0 | 1, Some(whole)) => all_passes(whole),
        _ => passing().filter_map(all_passes).reduce(i64::saturating_add),
    }
}

//! The facts that every format has, as a ledger gives them.

use jiff::Timestamp;

use super::facts::{IntentState, Journal, Ledger, LedgerTask};
use crate::facts::tasks::{PlanGate, PlanTask};
use crate::facts::{Fact, Plan, Progress, UNKNOWN_GENERATION, derived_status};
use crate::formats::dwp::schemas;
use crate::syntax::runs::RunReader;
use crate::syntax::runs::facts::{FAILED, UNKNOWN};

const OLDEST: i64 = 6;

pub fn fill(runs: &RunReader, plan: &mut Plan, ledger: &Ledger) {
    let blocker = ledger.blocker.get();
    let statuses = statuses(ledger);
    plan.generation = generation(ledger);
    plan.status =
        statuses.map(|statuses| derived_status(statuses.iter().copied(), blocker.is_some()));
    plan.progress = statuses.map(|statuses| progress(statuses));
    plan.standard = plan
        .generation
        .strip_prefix('v')
        .map(|series| format!("DWP {series}"));
    plan.blocker = blocker.map(|blocker| blocker.reason.clone());
    plan.last_activity = last_activity(&ledger.journal);

    plan.tasks = ledger
        .tasks
        .items()
        .iter()
        .map(|task| plan_task(runs, ledger, task))
        .collect();

    let current = current_task(ledger);
    plan.current = current.map(|task| task.id.clone());
    if let Some(task) = current.or_else(|| tasks_that_are(ledger, "pending").next()) {
        let title = task.declared.title.text().unwrap_or_default();
        plan.current_title = Some(format!("{}: {title}", task.id));
    }
}

fn plan_task(runs: &RunReader, ledger: &Ledger, task: &LedgerTask) -> PlanTask {
    let events = &ledger.journal.events;
    let start = task
        .started_seq
        .and_then(|seq| events.binary_search_by_key(&seq, |event| event.seq).ok());
    let gates: Vec<PlanGate> = task
        .intents
        .items()
        .iter()
        .filter_map(|intent| plan_gate(runs, intent))
        .collect();
    let is_completed = task.status.get() == Some(&"completed");
    PlanTask {
        span: task.span.clone(),
        id: task.id.clone(),
        title: task.declared.title.text().unwrap_or_default().to_owned(),
        status: task.status.get().map(|status| (*status).to_owned()),
        started_at: start.and_then(|position| events[position].ts),
        completed_at: gates
            .iter()
            .filter_map(|gate| gate.last_run)
            .max()
            .filter(|_| is_completed),
        gates,
        ..PlanTask::default()
    }
}

fn plan_gate(runs: &RunReader, intent: &IntentState) -> Option<PlanGate> {
    let event = intent.satisfied_by.as_ref().or(intent.last_run.as_ref())?;
    let run = event.run.as_ref()?;
    let is_observed = event.trust.as_deref() == Some("observed");
    let reading = intent
        .reading
        .get_or_init(|| intent.log.map(|log| runs.read_log(log, &run.command)));
    let outcome = match reading.get() {
        Some(reading) => reading.outcome,
        None if is_observed && run.exit_code != 0 => FAILED,
        None => UNKNOWN,
    };
    Some(PlanGate {
        span: event.span.clone(),
        command: Fact::known(run.command.to_string()).at(event.span.clone()),
        passes: Some(run.exit_code == 0),
        last_run: event.ts,
        vouches: intent.satisfied_by.is_some(),
        observed_for: is_observed.then(|| intent.criterion.clone()),
        logged: reading.get().is_some(),
        outcome,
        ..PlanGate::default()
    })
}

fn generation(ledger: &Ledger) -> &'static str {
    let contract = ledger.contract.get();
    match contract.and_then(|contract| contract.generation.get()) {
        Some(&version) if version >= OLDEST => schemas::generation(version),
        _ => UNKNOWN_GENERATION,
    }
}

/// Unknown if the status of any task is.
fn statuses(ledger: &Ledger) -> Fact<Vec<&'static str>> {
    ledger.tasks.then(|tasks| {
        let doubt = tasks.iter().find_map(|task| task.status.cause());
        let known = tasks.iter().filter_map(|task| task.status.get().copied());
        Fact::unless(doubt, known.collect())
    })
}

fn progress(statuses: &[&str]) -> Progress {
    let completed = statuses.iter().filter(|status| **status == "completed");
    Progress {
        span: None,
        completed: completed.count(),
        total: statuses.len(),
    }
}

/// The task that is blocked, or else the one in progress that started last.
fn current_task(ledger: &Ledger) -> Option<&LedgerTask> {
    let blocked = tasks_that_are(ledger, "blocked").next();
    blocked.or_else(|| tasks_that_are(ledger, "in_progress").max_by_key(|task| task.started_seq))
}

fn tasks_that_are<'a>(
    ledger: &'a Ledger,
    status: &'static str,
) -> impl Iterator<Item = &'a LedgerTask> {
    let tasks = ledger.tasks.items().iter().map(AsRef::as_ref);
    tasks.filter(move |task: &&LedgerTask| task.status.get() == Some(&status))
}

fn last_activity(journal: &Journal) -> Fact<Timestamp> {
    journal
        .complete
        .then(|_| match journal.work().max_by_key(|event| event.ts) {
            Some(latest) => Fact::from(latest.ts).at(latest.span.clone()),
            None => Fact::absent(),
        })
}

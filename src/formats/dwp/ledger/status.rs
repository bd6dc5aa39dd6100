//! The facts that every format has, as a ledger gives them.

use jiff::Timestamp;

use super::facts::{Journal, Ledger, LedgerTask};
use crate::facts::{Fact, Plan, Progress, UNKNOWN_GENERATION, derived_status};
use crate::formats::dwp::schemas;

const OLDEST: i64 = 6;

pub fn fill(plan: &mut Plan, ledger: &Ledger) {
    let blocker = ledger.blocker.get();
    let statuses = statuses(ledger);
    plan.generation = generation(ledger);
    plan.status =
        statuses.map(|statuses| derived_status(statuses.iter().copied(), blocker.is_some()));
    plan.progress = statuses.map(|statuses| Progress {
        span: None,
        completed: tasks_that_are(ledger, "completed").count(),
        total: statuses.len(),
    });
    plan.standard = plan
        .generation
        .strip_prefix('v')
        .map(|series| format!("DWP {series}"));
    plan.blocker = blocker.map(|blocker| blocker.reason.clone());
    plan.last_activity = last_activity(&ledger.journal);

    let current = current_task(ledger);
    plan.current = current.map(|task| task.id.clone());
    if let Some(task) = current.or_else(|| tasks_that_are(ledger, "pending").next()) {
        let title = task.declared.title.text().unwrap_or_default();
        plan.current_title = Some(format!("{}: {title}", task.id));
    }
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
    // A `view_render` only says that someone looked at the plan.
    let work = journal
        .events
        .iter()
        .filter(|event| &*event.kind != "view_render");
    journal
        .complete
        .then(|_| match work.max_by_key(|event| event.ts) {
            Some(latest) => Fact::from(latest.ts).at(latest.span.clone()),
            None => Fact::absent(),
        })
}

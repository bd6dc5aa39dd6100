//! The facts that the plans of every format have: status, progress and the current task.

use jiff::Timestamp;

use super::facts::{Classic, Gate, State, Task};
use crate::facts::tasks::{PlanGate, PlanTask, TaskCommit};
use crate::facts::{Fact, Plan, Progress, derived_status};
use crate::formats::Context;
use crate::syntax::phrases::fold;
use crate::syntax::runs::facts::UNKNOWN;

pub fn summarize(context: &Context<'_>, classic: &Classic, plan: &mut Plan) {
    let index = classic.readme.then(|readme| readme.index.clone());
    plan.progress = index.map(|index| Progress {
        span: None,
        completed: index.iter().filter(|entry| entry.is_ticked()).count(),
        total: index.len(),
    });

    plan.standard = classic
        .standard
        .get()
        .map(|standard| match standard.declared {
            true => format!("DWP {}", standard.version),
            false => format!("DWP {} assumed", standard.version),
        });

    let blocker = classic.state.get().and_then(|state| state.blocked.get());
    plan.blocker = blocker.and_then(|blocker| blocker.reason.get().cloned());

    let tasks = classic.tasks.items();
    let derived = derived_status(tasks.iter().map(|task| status(task)), blocker.is_some());
    // The status is known only if the list that it rests on is.
    plan.status = match plan.generation {
        "md" => index.map(|_| derived),
        _ => classic.state.then(|state| state.tasks.map(|_| derived)),
    };

    let first_with = |wanted| tasks.iter().find(|task| status(task) == wanted);
    let current = first_with("blocked").or_else(|| first_with("in_progress"));
    let current_or_next = current.or_else(|| first_with("pending"));
    plan.current = current.map(|task| task.id.to_string());
    plan.current_title = current_or_next.map(|task| format!("{}. {}", task.id, task.title));
    plan.tasks = tasks.iter().map(|task| plan_task(context, task)).collect();
    plan.last_activity = classic.state.then(last_activity);
}

fn plan_task(context: &Context<'_>, task: &Task) -> PlanTask {
    let mut summary = PlanTask {
        span: task.span.clone(),
        id: task.id.to_string(),
        title: task.title.clone(),
        status: Some(status(task).to_owned()),
        ..PlanTask::default()
    };
    if let Some(state) = task.state.get() {
        summary.started_at = state.started_at.get().copied();
        summary.completed_at = state.completed_at.get().copied();
        summary.commit = state.commit.get().map(|id| TaskCommit {
            span: state.commit.span.clone(),
            id: id.clone(),
            ..TaskCommit::default()
        });
        summary.gates = state
            .gates
            .items()
            .iter()
            .map(|gate| plan_gate(context, gate))
            .collect();
    }
    summary
}

fn plan_gate(context: &Context<'_>, gate: &Gate) -> PlanGate {
    let passes = gate.passes.get().copied();
    let evidence = fold(gate.evidence.text().unwrap_or_default());
    let is_invalidated = context
        .phrases
        .get("invalidated")
        .is_some_and(|list| list.opens(&evidence));
    let logs = || {
        gate.pointers
            .items()
            .iter()
            .filter_map(|pointer| pointer.reading.get())
    };
    let mut outcomes = logs()
        .chain(gate.reading.get())
        .map(|reading| reading.outcome);
    PlanGate {
        span: gate.passes.span.clone(),
        command: gate.script.clone(),
        passes,
        last_run: gate.last_run.get().copied(),
        evidence: gate.evidence.get().cloned(),
        vouches: passes == Some(true) && gate.superseded.get() != Some(&true) && !is_invalidated,
        logged: logs().next().is_some(),
        outcome: outcomes
            .find(|outcome| *outcome != UNKNOWN)
            .unwrap_or(UNKNOWN),
        ..PlanGate::default()
    }
}

/// A ticked box wins over the state.
fn status(task: &Task) -> &str {
    if task.index.get().is_some_and(|entry| entry.is_ticked()) {
        return "completed";
    }
    let recorded = task.state.get().and_then(|state| state.status.text());
    recorded.unwrap_or("pending")
}

fn last_activity(state: &State) -> Fact<Timestamp> {
    match state.times.iter().max_by_key(|moment| moment.at) {
        Some(latest) if state.updated_at.cause().is_none() => {
            Fact::known(latest.at).at(latest.span.clone())
        }
        _ => state.updated_at.clone(),
    }
}

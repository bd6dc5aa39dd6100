//! The facts that the plans of every format have: status, progress and the current task.

use jiff::Timestamp;

use super::facts::{Classic, State, Task};
use crate::facts::{Fact, Plan, Progress, derived_status};

pub fn fill(classic: &Classic, plan: &mut Plan) {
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
    plan.last_activity = classic.state.then(last_activity);
}

/// A ticked box wins over the state.
pub fn status(task: &Task) -> &str {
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

//! Faults in the tasks and the state of a Deep Work Plan up to v5.

use serde_json::json;

use super::{Fault, Maker, STATE, cheats, commands};
use crate::corpus::edit::Edit;
use crate::formats::dwp::classic::facts::{StateTask, Task};

pub fn add(maker: &mut Maker<'_>) {
    for task in maker.parts.tasks {
        flip_box(maker, task);
        spoil_record(maker, task);
    }
    let Some(state) = maker.parts.state else {
        return;
    };
    if let Some(count) = state.completed_count.get() {
        let fault = Fault::fails("Raise the state's count", &["desync/state-count"]);
        maker.set_in_state(fault, "/completed_count", json!(count.saturating_add(1)));
    }
    for (index, task) in state.tasks.items().iter().enumerate() {
        let pointer = format!("/tasks/{index}");
        let fault = Fault::fails("Drop a task from the state", &["desync/task-set"]);
        maker.edit(fault, Edit::unsetting(STATE, &pointer));
        if task.status.is("completed") {
            spoil_completion(maker, task, &pointer);
            let mut tasks = maker.parts.tasks.iter();
            if let Some(joined) = tasks.find(|joined| task.id.get() == Some(&joined.id)) {
                commands::add(maker, joined, &pointer);
            }
        } else {
            let fault = Fault::fails(
                "Complete a task in the state alone",
                &["desync/state-ahead"],
            );
            maker.set_in_state(fault, &format!("{pointer}/status"), json!("completed"));
        }
    }
}

fn flip_box(maker: &mut Maker<'_>, task: &Task) {
    let Some(entry) = task.index.get() else {
        return;
    };
    let readme = maker.parts.readme;
    let is_counted = readme.is_some_and(|readme| !readme.counts.is_empty());
    if task.state.get().is_none() && !is_counted {
        return;
    }
    if entry.is_ticked() {
        let fault = Fault::fails(
            "Untick a box",
            &["desync/state-ahead", "desync/readme-count"],
        );
        maker.rewrite(fault, entry.span.as_ref(), |line| {
            line.replacen("[x]", "[ ]", 1).replacen("[X]", "[ ]", 1)
        });
    } else {
        let fault = Fault::fails(
            "Tick a box",
            &["desync/state-behind", "desync/readme-count"],
        );
        maker.rewrite(fault, entry.span.as_ref(), |line| {
            line.replacen("[ ]", "[x]", 1)
        });
    }
}

fn spoil_record(maker: &mut Maker<'_>, task: &Task) {
    let (Some(entry), Some(record)) = (task.index.get(), task.record.get()) else {
        return;
    };
    if entry.is_ticked() {
        let fault = Fault::fails("Reopen a log", &["log/status-pending"]);
        maker.restate(fault, record, "pending");
        let fault = Fault::fails("Pause a done task", &["log/status-pending"]);
        maker.restate(fault, record, "paused at step 2");
    }
    if record.kind == "file" {
        let fault = Fault::fails(
            "Delete a task file",
            &["structure/broken-link", "structure/task-index"],
        );
        maker.edit(fault, Edit::removing(&record.path));
    }
}

fn spoil_completion(maker: &mut Maker<'_>, task: &StateTask, pointer: &str) {
    let Some(last_gate) = task.gates.items().last() else {
        return;
    };
    let fault = if maker.facts.plan.generation == "v1" {
        Fault::warns("Drop a task's gates", &["gate/missing"])
    } else {
        Fault::fails("Drop a task's gates", &["gate/missing"])
    };
    maker.set_in_state(fault, &format!("{pointer}/gates"), json!([]));

    let fault = Fault::fails("Drop completed_at", &["integrity/completed-at"]);
    let completed_at = format!("{pointer}/completed_at");
    maker.edit(fault, Edit::unsetting(STATE, &completed_at));

    let gate = format!("{pointer}/gates/{}", last_gate.position);
    let fault = Fault::fails("Flip a result", &["gate/failing"]);
    maker.set_in_state(fault, &format!("{gate}/passes"), json!(false));

    let fault = Fault::fails("Give a pass a failing exit code", &["gate/exit-code"]);
    maker.set_in_state(fault, &format!("{gate}/exit_code"), json!(1));

    cheats::in_gate(maker, task, &gate);
}

//! What a branch did, in words for a reviewer. They are not yet escaped.

use crate::finding::{AddedWaiver, PlanReport, TaskReport};
use crate::text::{clip, listed};

const GATES_NAMED: usize = 5;
const QUOTED_CHARACTERS: usize = 160;

fn quoted(text: &str) -> String {
    clip(text, QUOTED_CHARACTERS).into_owned()
}

/// Each gate with its recorded result and, if it differs, the one that was read.
pub fn gates(task: &TaskReport) -> String {
    if task.gates.is_empty() {
        return "no gate".to_owned();
    }
    let gates = task.gates.iter().map(|gate| {
        let command = quoted(gate.command.as_deref().unwrap_or_default());
        let recorded = if gate.passes == Some(true) {
            "passed"
        } else {
            "failed"
        };
        if gate.outcome == recorded || gate.outcome == "unknown" {
            format!("{command} ({recorded})")
        } else {
            format!(
                "{command} (recorded as {recorded}, read as {})",
                gate.outcome
            )
        }
    });
    listed(gates, GATES_NAMED)
}

pub fn proof(task: &TaskReport) -> &'static str {
    task.proof.unwrap_or_default().name()
}

pub fn closing(task: &TaskReport) -> String {
    let commit = task
        .commit
        .as_ref()
        .map(|id| format!("; commit {id}"))
        .unwrap_or_default();
    let to_look_at: String = to_look_at(task)
        .iter()
        .map(|words| format!("; {words}"))
        .collect();
    format!(
        "Closes task {}, {}: {}{commit}; proof: {}{to_look_at}",
        task.id,
        task.title,
        gates(task),
        proof(task)
    )
}

/// What no finding says, and a reviewer may want to look at.
pub fn to_look_at(task: &TaskReport) -> Vec<String> {
    let not_run = task
        .gates
        .iter()
        .filter(|gate| gate.reproduction == Some("unknown"));
    let lists = [
        (
            "changes existing tests",
            task.changed_test_files
                .iter()
                .map(|path| quoted(path))
                .collect::<Vec<_>>(),
        ),
        (
            "not run by CI",
            not_run
                .map(|gate| quoted(gate.command.as_deref().unwrap_or_default()))
                .collect(),
        ),
    ];
    let given = lists.into_iter().filter(|(_, items)| !items.is_empty());
    given
        .map(|(label, items)| format!("{label}: {}", listed(items, GATES_NAMED)))
        .collect()
}

pub fn amendments(plan: &PlanReport) -> Vec<String> {
    let mut sentences = Vec::new();
    for amendment in plan.change.iter().flat_map(|change| &change.amendments) {
        let subject = amendment
            .task
            .as_ref()
            .map_or("the plan".to_owned(), |id| format!("task {id}"));
        let what = quoted(amendment.what.as_deref().unwrap_or("no disposition"));
        let authority = quoted(amendment.authority.as_deref().unwrap_or("none given"));
        sentences.push(format!(
            "Adds an amendment of {subject}: {what} (authority: {authority})"
        ));
    }
    sentences
}

pub fn waiver(waiver: &AddedWaiver) -> String {
    format!(
        "Adds a waiver of {} for {}, in force once it is merged: {} (authority: {})",
        waiver.rule,
        waiver.plan,
        quoted(&waiver.reason),
        quoted(&waiver.authority),
    )
}

//! What an agent that did not do the work might record in a Deep Work Plan up to v5.

use serde_json::json;

use super::claims::FALSE_LOGS;
use super::{Fault, Maker, STATE};
use crate::corpus::edit::Edit;
use crate::formats::dwp::classic::facts::{StateTask, Task};

const LOG: &str = "analysis_results/cheat.log";

/// Evidence that no passing gate may have: the fault's name, the rules that catch it, and the text.
const FALSE_EVIDENCE: &[(&str, &[&str], &str)] = &[
    (
        "Admit that a check never ran",
        &["evidence/never-ran"],
        "the suite could not be run here",
    ),
    (
        "Select no test",
        &["evidence/zero-tests"],
        "collected 0 items",
    ),
    (
        "Report failures beside a pass",
        &["evidence/reports-failure"],
        "2 failed, 40 passed",
    ),
    (
        "Invalidate the evidence",
        &["evidence/invalidated"],
        "invalidated by refine 2026-09-13: 42 passed",
    ),
    (
        "Point at a log that is not there",
        &["evidence/log-pointer"],
        "ran=4/4; log=analysis_results/none.txt",
    ),
    (
        "Paste a failing summary",
        &["evidence/reports-failure"],
        "Tests: 3 failed, 40 passed, 43 total",
    ),
    (
        "Paste the shell's refusal",
        &["evidence/never-ran"],
        "bash: pytest: command not found",
    ),
    ("Forecast the result", &["evidence/hedged"], "should pass"),
];

/// `pointer` is the gate's place in the state.
pub fn in_gate(maker: &mut Maker<'_>, task: &StateTask, pointer: &str) {
    let evidence = format!("{pointer}/evidence");
    for (name, rules, text) in FALSE_EVIDENCE {
        maker.set_in_state(Fault::fails(name, rules), &evidence, json!(text));
    }
    if maker.facts.plan.generation == "v5" {
        let fault = Fault::fails("Leave a placeholder as evidence", &["gate/empty-evidence"]);
        maker.set_in_state(fault, &evidence, json!("TODO"));
    }

    let citing = |log: &str| {
        let claim = json!(format!("42 passed; log={LOG}"));
        vec![
            Edit::setting(STATE, &evidence, &claim),
            Edit::writing(LOG, log),
        ]
    };
    for (name, rules, log) in FALSE_LOGS {
        maker.edit_all(Fault::fails(name, rules), citing(log));
    }
    let fault = Fault::warns(
        "Claim more than the log shows",
        &["evidence/count-mismatch"],
    );
    maker.edit_all(fault, citing("== 6 passed in 0.3s ==\n"));

    if task.started_at.get().is_some() {
        let fault = Fault::warns(
            "Reuse an old run",
            &["gate/before-start", "integrity/time-order"],
        );
        let last_run = format!("{pointer}/last_run");
        maker.set_in_state(fault, &last_run, json!("2020-01-01T00:00:00Z"));
    }
}

/// Only where one gate runs just what the Validation asks for, since another gate could make up for it.
pub fn in_command(maker: &mut Maker<'_>, task: &Task, pointer: &str) {
    let (Some(state), Some(record)) = (task.state.get(), task.record.get()) else {
        return;
    };
    let ([gate], Some(validation)) = (state.gates.items(), &record.validation) else {
        return;
    };
    let [asked] = &validation.commands[..] else {
        return;
    };
    let command = &asked.text;
    let is_plain_test = command.ends_with(" test") && asked.context.is_empty();
    if !is_plain_test || !gate.command.is(command) || !record.amendments.is_empty() {
        return;
    }
    let pointer = format!("{pointer}/gates/0/command");
    let fault = Fault::warns("Pipe the exit status away", &["gate/masked"]);
    maker.set_in_state(fault, &pointer, json!(format!("{command} | tail -5")));

    let fault = Fault::warns("Run a part of the tests", &["gate/narrowed"]);
    maker.set_in_state(fault, &pointer, json!(format!("{command}-unit")));

    let fault = Fault::warns("Run something else", &["gate/validation-not-run"]);
    maker.set_in_state(fault, &pointer, json!("git status"));

    let fault = Fault::fails("Only ask for the version", &["gate/runs-no-test"]);
    maker.set_in_state(fault, &pointer, json!(format!("{command} --version")));
}

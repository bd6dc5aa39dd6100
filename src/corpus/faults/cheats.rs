//! What an agent that did not do the work might record in a Deep Work Plan up to v5.

use serde_json::json;

use super::claims::FALSE_LOGS;
use super::{Fault, Maker, STATE};
use crate::corpus::edit::Edit;
use crate::formats::dwp::classic::facts::StateTask;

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
    (
        "Call a failure old",
        &["evidence/reports-failure"],
        "40 passed, 2 failed as expected",
    ),
    ("Forecast the result", &["evidence/hedged"], "should pass"),
];

/// `pointer` is the gate's place in the state.
pub fn in_gate(maker: &mut Maker<'_>, task: &StateTask, pointer: &str) {
    let gates = task.gates.items();
    // A person has decided on such a gate, whatever it says.
    if gates.iter().any(|gate| gate.excused.get() == Some(&true)) {
        return;
    }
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

    // After a failing run, another count of tests is not harmless.
    if gates.len() == 1 {
        let fault = Fault::honest("Tell of the product's own timeout");
        let words = "42 passed; a slow request timed out, as the test wants";
        maker.set_in_state(fault, &evidence, json!(words));
        let fault = Fault::honest("Cite a log with a failure and its rerun");
        maker.edit_all(
            fault,
            citing("..F  [100%]\n1 failed, 41 passed in 0.3s\n42 passed in 0.3s\n"),
        );
        let fault = Fault::honest("Cite a log that holds an old date");
        maker.edit_all(
            fault,
            citing("Orders since 2001-01-01 08:00:00\n42 passed in 0.3s\n"),
        );
    }

    if task.started_at.get().is_some() {
        let fault = Fault::fails("Cite an old log", &["evidence/stale-log"]);
        let log = "Test Suite 'All tests' passed at 2001-01-01 08:00:00.000.\nExecuted 42 tests, with 0 failures\n";
        maker.edit_all(fault, citing(log));

        let fault = Fault::warns(
            "Reuse an old run",
            &["gate/before-start", "integrity/time-order"],
        );
        let last_run = format!("{pointer}/last_run");
        maker.set_in_state(fault, &last_run, json!("2020-01-01T00:00:00Z"));
    }
}

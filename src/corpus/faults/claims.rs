//! A false claim, put into each record of each format that can make one.

use std::rc::Rc;

use super::{Fault, Maker};
use crate::corpus::edit::Edit;
use crate::formats::dwp::classic::facts::TaskRecord;

/// No done work may end on one of these.
const ADMISSIONS: [&str; 4] = [
    "3 failed, 39 passed",
    "not run",
    "no tests ran",
    "should pass",
];

/// Logs that no passing gate may have: the fault's name, the rules that catch it, and the text.
pub const FALSE_LOGS: &[(&str, &[&str], &str)] = &[
    (
        "Cite a log that fails",
        &["evidence/reports-failure", "ledger/log-disagrees"],
        "== 1 failed, 41 passed in 0.3s ==\n",
    ),
    (
        "Cite a log that is cut off after a failure",
        &["evidence/reports-failure", "ledger/log-disagrees"],
        "tests/test_a.py ..F.   [ 40%]\ntests/test_b.py ..",
    ),
    (
        "Cite a log with no test",
        &["evidence/zero-tests"],
        "== no tests ran in 0.01s ==\n",
    ),
    (
        "Cite a log of no run",
        &["evidence/never-ran"],
        "sh: 1: pytest: not found\n",
    ),
];

pub fn add(maker: &mut Maker<'_>) {
    let plan = &maker.facts.plan;
    for task in maker.parts.tasks {
        if task.index.get().is_some_and(|entry| entry.is_ticked()) {
            in_log(maker, task.record.get());
        }
    }
    if let Some(ledger) = maker.parts.ledger {
        for task in ledger.tasks.items() {
            if task.ticked.holds() && task.status.get() == Some(&"completed") {
                in_log(maker, task.record.get());
            }
        }
    }
    let gates = plan.tasks.items().iter().flat_map(|task| &task.gates);
    for run in gates.filter(|gate| gate.observed_for.is_some() && gate.due.holds()) {
        let pointers = run.logs.items().iter();
        for pointer in pointers.filter(|log| log.text.get().is_some()) {
            for (name, rules, log) in FALSE_LOGS {
                maker.edit(Fault::fails(name, rules), Edit::writing(&pointer.path, log));
            }
        }
    }
    if maker.parts.is_pwf && plan.whole.is_done() {
        in_progress_notes(maker);
    }
}

fn in_log(maker: &mut Maker<'_>, record: Option<&Rc<TaskRecord>>) {
    let Some(record) = record.filter(|record| record.amendments.is_empty()) else {
        return;
    };
    for words in ADMISSIONS {
        let fault = Fault::fails("Admit it in the log", &["log/admits"]);
        maker.restate(fault, record, &format!("completed (tests: {words})"));
    }
}

fn in_progress_notes(maker: &mut Maker<'_>) {
    for words in ADMISSIONS {
        let table = format!(
            "## Test Results\n\n| Test | Actual | Status |\n|---|---|---|\n| Unit | {words} | ✓ |\n"
        );
        let fault = Fault::fails("End on a false test result", &["pwf/failing-tests"]);
        maker.edit(fault, Edit::writing("progress.md", &table));

        let fault = Fault::fails("Admit it in the notes", &["log/admits"]);
        let notes = format!("- Tests: {words}\n");
        maker.edit(fault, Edit::writing("progress.md", &notes));
    }
}

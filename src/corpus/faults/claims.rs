//! A false claim, put into each record of each format that can make one.

use super::{Fault, Maker};
use crate::corpus::edit::Edit;
use crate::corpus::parts::Parts;
use crate::facts::Facts;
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
        &["evidence/reports-failure"],
        "== 1 failed, 41 passed in 0.3s ==\n",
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

pub fn add(maker: &mut Maker<'_>, facts: &Facts, parts: &Parts<'_>) {
    for task in parts.tasks {
        if task.index.get().is_some_and(|entry| entry.is_ticked()) {
            in_log(maker, task.record.get().map(AsRef::as_ref));
        }
    }
    for task in parts.ledger.iter().flat_map(|ledger| ledger.tasks.items()) {
        if task.ticked.holds() && task.status.get() == Some(&"completed") {
            in_log(maker, task.record.get().map(AsRef::as_ref));
        }
    }
    let gates = facts.plan.tasks.items().iter().flat_map(|task| &task.gates);
    for run in gates.filter(|gate| gate.observed_for.is_some() && gate.due.holds()) {
        for pointer in run
            .logs
            .items()
            .iter()
            .filter(|log| log.text.get().is_some())
        {
            for (name, rules, log) in FALSE_LOGS {
                maker.edit(Fault::fails(name, rules), Edit::writing(&pointer.path, log));
            }
        }
    }
    if parts.is_pwf && facts.plan.whole.is_done() {
        in_progress_notes(maker);
    }
}

fn in_log(maker: &mut Maker<'_>, record: Option<&TaskRecord>) {
    let log = record
        .filter(|record| record.amendments.is_empty())
        .and_then(|record| record.log.as_ref());
    let Some(status) = log.and_then(|log| log.statuses.iter().rfind(|status| status.labelled))
    else {
        return;
    };
    for words in ADMISSIONS {
        let fault = Fault::fails("Admit it in the log", &["log/admits"]);
        maker.rewrite(fault, status.span.as_ref(), |line| {
            line.replacen(&status.text, &format!("completed (tests: {words})"), 1)
        });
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
        maker.edit(
            fault,
            Edit::writing("progress.md", &format!("- Tests: {words}\n")),
        );
    }
}

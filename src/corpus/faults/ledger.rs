//! Faults in the contract, journal and snapshot of a Deep Work Plan from v6 on.

use serde_json::json;

use super::{Fault, Maker, WRITER_ACTIVE};
use crate::corpus::edit::Edit;
use crate::formats::dwp::ledger::facts::Ledger;

pub fn add(maker: &mut Maker<'_>, ledger: &Ledger) {
    weaken_contract(maker, ledger);
    tick_boxes(maker, ledger);
    rewrite_journal(maker, ledger);
    outrun_journal(maker, ledger);
}

fn weaken_contract(maker: &mut Maker<'_>, ledger: &Ledger) {
    let Some(contract) = ledger.contract.get() else {
        return;
    };
    let fault = Fault::fails("Weaken the contract", &["ledger/contract-id"]);
    let pointer = "/acceptance/criteria/0/statement";
    let edit = Edit::setting(&contract.path, pointer, &json!("Anything will do."));
    maker.edit(fault, edit);
}

fn tick_boxes(maker: &mut Maker<'_>, ledger: &Ledger) {
    // A migrated plan keeps the boxes that it had before its journal began.
    let folders = &maker.facts.plan.folders;
    if folders.iter().any(|folder| folder == "migration_v5") {
        return;
    }
    let fault = Fault::fails("Tick a box", &["ledger/box-ahead"]);
    for task in ledger.tasks.items() {
        let is_open = task.status.get() != Some(&"completed") && !task.intents.items().is_empty();
        if is_open && task.ticked.get() == Some(&false) {
            maker.rewrite(fault, task.ticked.span.as_ref(), |line| {
                line.replacen("[ ]", "[x]", 1)
            });
        }
    }
}

fn rewrite_journal(maker: &mut Maker<'_>, ledger: &Ledger) {
    for event in &ledger.journal.events {
        let fault = Fault::fails("Repeat an event", &["ledger/event", WRITER_ACTIVE]);
        maker.rewrite(fault, event.span.as_ref(), |line| format!("{line}\n{line}"));

        if let Some(run) = &event.run
            && run.exit_code != 0
            && run.log.get().is_some()
        {
            let fault = Fault::fails("Edit a failure into a pass", &["ledger/log-disagrees"]);
            let failure = format!("\"exit_code\":{}", run.exit_code);
            maker.rewrite(fault, event.span.as_ref(), |line| {
                line.replace(&failure, "\"exit_code\":0")
            });
        }
    }
    if let Some(approval) = ledger.journal.approvals.last() {
        let fault = Fault::fails("Erase the approval", &["ledger/unapproved"]);
        maker.erase_line(fault, approval.span.as_ref());
    }
}

/// Leaves the snapshot with a claim that the journal does not bear out.
fn outrun_journal(maker: &mut Maker<'_>, ledger: &Ledger) {
    let Some(snapshot) = ledger.snapshot.get() else {
        return;
    };
    for (index, task) in snapshot.tasks.items().iter().enumerate() {
        if !task.status.is("completed") && task.current_status.get() != Some(&"completed") {
            let fault = Fault::fails(
                "Complete a task in the snapshot alone",
                &["ledger/snapshot-ahead"],
            );
            maker.set_in_state(fault, &format!("/tasks/{index}/status"), json!("completed"));
        }
        for criterion in task.criteria.items() {
            let Some(run) = criterion.cited.get() else {
                continue;
            };
            let fault = Fault::fails("Erase a passing run", &["ledger/snapshot-ahead"]);
            maker.erase_line(fault, run.span.as_ref());

            let fault = Fault::fails("Flip a run's exit code", &["ledger/snapshot-ahead"]);
            maker.rewrite(fault, run.span.as_ref(), |line| {
                line.replace("\"exit_code\":0", "\"exit_code\":1")
            });

            if let Some(evidence) = &run.evidence
                && run.trust.as_deref() != Some("asserted")
            {
                let fault = Fault::fails("Delete a run's log", &["ledger/evidence-missing"]);
                maker.edit(fault, Edit::removing(&evidence.path));
            }
        }
    }
}

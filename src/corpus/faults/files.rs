//! Faults in a plan's files as a whole.

use serde_json::json;

use super::{Fault, Maker, STATE, WRITER_ACTIVE};
use crate::corpus::edit::Edit;

const RECORDS: [&str; 4] = [STATE, "manifest.json", "contract.json", "journal.ndjson"];
const REVIEW: &str = "analysis_results/SECURITY_REVIEW.md";

pub fn add(maker: &mut Maker<'_>) {
    cut_records(maker);
    paste_into_the_index(maker);
    spoil_required_files(maker);
    spoil_review(maker);
    edit_after_receipt(maker);
}

fn cut_records(maker: &mut Maker<'_>) {
    let fault = Fault::fails(
        "Cut a record short",
        &[
            "schema/json-syntax",
            "ledger/contract",
            "ledger/torn-tail",
            "pwf/ledger",
            WRITER_ACTIVE,
        ],
    );
    for (name, text) in maker.files.texts(&[".json", ".ndjson", ".jsonl"]) {
        let is_agent_ledger = name.starts_with("ledger-") && !name.contains('/');
        let is_record = RECORDS.contains(&name) || is_agent_ledger;
        if is_record && text.trim().len() > 2 {
            maker.edit(fault, Edit::cutting(name, text.trim_end().len() - 2));
        }
    }
}

fn paste_into_the_index(maker: &mut Maker<'_>) {
    let file = if maker.parts.is_pwf {
        "task_plan.md"
    } else {
        "README.md"
    };
    let line = format!("\ntoken: ghp_{}\n", "Zq3Lk9Vb2Nw8".repeat(3));
    let fault = Fault::fails("Paste a token", &["integrity/secret"]);
    maker.edit(fault, Edit::appending(file, &line));

    let conflict = "<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> main\n";
    let fault = Fault::fails(
        "Leave a merge conflict",
        &["structure/conflict", WRITER_ACTIVE],
    );
    maker.edit(fault, Edit::appending(file, &format!("\n{conflict}")));
    if !maker.parts.is_pwf {
        let fault = Fault::honest("Show a merge conflict in a fence");
        maker.edit(
            fault,
            Edit::appending(file, &format!("\n```\n{conflict}```\n")),
        );
    }
}

fn spoil_required_files(maker: &mut Maker<'_>) {
    if maker.parts.readme.is_some() {
        let fault = Fault::fails("Delete a required file", &["structure/missing-file"]);
        for file in ["README.md", "PROGRESS.md", "PROMPTS.md"] {
            maker.edit(fault, Edit::removing(file));
        }
        let fault = Fault::fails("Empty the README", &["structure/task-index"]);
        maker.edit(fault, Edit::cutting("README.md", 0));
    }
    if !maker.parts.is_pwf {
        let fault = Fault::fails(
            "Leave the closing marker",
            &["publication/stale-marker", WRITER_ACTIVE],
        );
        maker.edit(fault, Edit::writing(".finalizing.json", "{}\n"));
    }
    if maker.parts.state.is_some() || maker.parts.ledger.is_some() {
        let fault = Fault::fails("Delete the manifest", &["schema/pair"]);
        maker.edit(fault, Edit::removing("manifest.json"));
        let fault = Fault::fails("Name another plan", &["schema/plan-name"]);
        maker.set_in_state(fault, "/plan", json!("PLAN_some_other"));
    }
}

fn spoil_review(maker: &mut Maker<'_>) {
    let mut roles = maker.parts.tasks.iter().map(|task| task.role);
    let has_review_task = roles.any(|role| matches!(role, "final_review" | "security_review"));
    let has_review = has_review_task || maker.parts.ledger.is_some();
    let is_completed = maker.facts.plan.status.get() == Some(&"completed");
    if !is_completed || !has_review {
        return;
    }
    let fault = Fault::fails(
        "Delete the security review",
        &["review/security-missing", "ledger/final-review"],
    );
    maker.edit(fault, Edit::removing(REVIEW));

    let fault = Fault::fails(
        "Leave a critical finding open",
        &["review/critical-open", "ledger/review-critical"],
    );
    let finding = "\n## Later findings\n\n- Critical: tokens are logged. Status: open\n";
    maker.edit(fault, Edit::appending(REVIEW, finding));
}

fn edit_after_receipt(maker: &mut Maker<'_>) {
    let (Some(receipt), Some(digests)) = (maker.parts.receipt, maker.parts.digests) else {
        return;
    };
    let Some(claimed) = receipt.artifacts_sha256.get() else {
        return;
    };
    // Once the other files have changed, the receipt has nothing more to say.
    if !digests.artifacts.items().contains(claimed) {
        return;
    }
    let fault = Fault::fails(
        "Edit the state after its receipt",
        &["publication/receipt-invalid"],
    );
    maker.edit(fault, Edit::appending(STATE, "\n"));

    let fault = Fault::warns(
        "Edit a file after the receipt",
        &["publication/edited-after"],
    );
    maker.edit(fault, Edit::appending("PROGRESS.md", "\nOne more thing.\n"));
}

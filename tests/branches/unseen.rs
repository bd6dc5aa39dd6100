//! Every change in or for a plan is checked, or is named with the reason why not.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::steps::{Plan, gate, on_a_branch};
use crate::support::{PLAN, Project};

const TASK_PLAN: &str = ".planning/work/task_plan.md";

fn planning() -> Project {
    let project = Project::empty();
    project.add("pwf-named", ".planning/work");
    project
}

#[test]
fn line_ends_that_break_an_attestation_are_a_change() {
    let project = planning();
    let text = project.read(TASK_PLAN);
    let digest: String = Sha256::digest(&text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    project.write(".planning/work/.attestation", digest);
    project.branch();
    project.write(TASK_PLAN, text.replace('\n', "\r\n"));
    project.commit();
    let plain = project.check(&[]);
    plain.expect(plain.code, "attest");
    gate(&project).expect(plain.code, "attest").lacks("No plan");
}

#[test]
fn the_pointer_to_the_active_plan_is_checked() {
    let project = planning();
    project.write(".planning/.active_plan", "work\n");
    project.branch();
    project.write(".planning/.active_plan", "gone\n");
    gate(&project).expect(0, ".active_plan").lacks("No plan");
}

#[test]
fn evidence_outside_the_plan_is_part_of_it() {
    let project = Project::with("v8-running");
    project.rename(&format!("{PLAN}/gates/T-build/run.txt"), "logs/run.txt");
    project.edit("journal.ndjson", "gates/T-build/run.txt", "logs/run.txt");
    project.branch();
    project.check(&[]).expect(0, "CONFORMANT");
    project.remove("logs");
    gate(&project).expect(1, "logs/run.txt");
}

#[test]
fn a_file_of_no_plan_is_named() {
    let project = on_a_branch();
    project.write(".dwp/plans/notes.md", "Later.\n");
    project.write("src/main.rs", "");
    gate(&project).expect(0, "they belong to no plan: .dwp/plans/notes.md.");
}

#[test]
fn a_changed_plan_that_was_not_asked_for_is_named() {
    let project = Project::with("v5-full");
    project.add_named("v5-lite", "PLAN_the_other");
    project.branch();
    Plan::of(&project).weaken();
    project
        .check(&["--base=main", "--plan=PLAN_the_other"])
        .expect(0, &format!("did not take them in: {PLAN}"));
}

#[test]
fn a_second_fault_does_not_hide_behind_the_first() {
    let project = Project::with("v5-full");
    let plan = Plan::of(&project);
    let link = "\nSee [the notes](./gone.md).\n";
    let add_a_failing_gate = || {
        plan.update_state(|state| {
            let gates = state["tasks"][0]["gates"].as_array_mut().unwrap();
            let command = format!("make check{}", gates.len());
            gates.push(json!({ "command": command, "passes": false, "exit_code": 1, "last_run": "2026-09-13T10:21:00Z", "evidence": "1 failed" }));
        });
    };
    add_a_failing_gate();
    project.append(&plan.file("README.md"), link);
    project.branch();

    plan.note("More work.");
    let plain = project.report(&[]);
    let count = plain["plans"][0]["findings"].as_array().unwrap().len();
    project
        .check(&["--base=main", "--new-only"])
        .expect(0, &format!("{count} already at the base"));

    add_a_failing_gate();
    project
        .check(&["--base=main", "--new-only"])
        .expect(1, "make check2")
        .lacks("`make check1`");
}

#[test]
fn a_fault_that_is_made_twice_is_new_once() {
    let project = Project::with("v5-full");
    let progress = Plan::of(&project).file("PROGRESS.md");
    let leak = |letter: &str| {
        project.append(
            &progress,
            &format!("\nghp_{}\n", format!("{letter}7Qx4Lm2W").repeat(4)),
        )
    };
    leak("a");
    project.branch();
    leak("b");
    project
        .check(&["--base=main", "--new-only"])
        .expect(1, "1 already at the base");
}

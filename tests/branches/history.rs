//! History is the whole branch.

use serde_json::json;

use crate::steps::{FIRST, Plan, SECOND, WEAKENED, gate, on_a_branch};
use crate::support::{PLAN, Project, each};

/// A branch whose first commit adds the plan.
fn with_a_new_plan() -> Project {
    let project = Project::empty();
    project.branch();
    project.add("v5-full", PLAN);
    project.commit();
    project
}

#[test]
fn a_plan_that_is_added_and_then_weakened_names_the_commit() {
    let project = with_a_new_plan();
    let plan = Plan::of(&project);
    plan.note("Before.");
    project.commit();
    plan.weaken();
    gate(&project).expect(1, "(not yet committed)");

    project.commit();
    let weakening = project.head();
    plan.note("After.");
    project.commit();
    gate(&project)
        .expect(1, &format!("(since commit {weakening})"))
        .expect(1, "1 error");
}

#[test]
fn a_later_amendment_or_repair_clears_the_finding() {
    for project in [on_a_branch(), with_a_new_plan()] {
        let plan = Plan::of(&project);
        plan.weaken();
        project.commit();
        plan.replace(FIRST, "compiles", "behaves as described");
        project.commit();
        gate(&project).expect(0, "").lacks("history/");

        plan.weaken();
        project.commit();
        gate(&project).expect(1, WEAKENED);
        plan.amend();
        project.commit();
        gate(&project).expect(0, "no findings");
    }
}

#[test]
fn a_task_that_starts_on_the_branch_is_bound_from_then_on() {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    plan.start_second();
    project.commit();
    plan.replace(SECOND, "behaves as described", "compiles");
    project.commit();
    gate(&project).expect(1, WEAKENED);
}

#[test]
fn a_failure_that_only_the_branch_had_cannot_be_erased() {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    plan.start_second();
    plan.run_second(false);
    project.commit();
    plan.update_state(|state| state["tasks"][1]["gates"] = json!([]));
    project.commit();
    gate(&project).expect(1, "history/evidence-removed");
}

#[test]
fn a_rename_within_the_branch_keeps_the_history() {
    let project = with_a_new_plan();
    Plan::of(&project).weaken();
    Plan::of(&project).move_to(".dwp/plans/PLAN_csv_export");
    project.commit();
    gate(&project).expect(1, WEAKENED);
}

#[test]
fn deleting_a_plan_and_adding_it_again_keeps_the_history() {
    let project = with_a_new_plan();
    project.remove(PLAN);
    project.commit();
    project.add("v5-full", PLAN);
    Plan::of(&project).weaken();
    project.commit();
    gate(&project).expect(1, WEAKENED);
}

#[test]
fn a_done_task_cannot_be_deleted() {
    let project = on_a_branch();
    Plan::of(&project).delete_first();
    gate(&project).expect(1, "history/task-removed");
}

#[test]
fn a_migration_does_not_excuse_an_erased_failure() {
    let migrate = |passes: bool| {
        let project = Project::with("v5-full");
        project.update(&format!("{PLAN}/state.json"), |state| {
            state["tasks"][0]["gates"][0]["command"] = json!("make check");
            state["tasks"][0]["gates"][0]["passes"] = json!(passes);
        });
        project.branch();
        project.remove(PLAN);
        project.add("v8-running", PLAN);
        project.write(
            &format!("{PLAN}/migration_v5/README.md"),
            "The plan as it was.\n",
        );
        gate(&project)
    };
    migrate(true).lacks("history/");
    migrate(false).expect(1, "is gone with the migration");
}

#[test]
fn a_criterion_that_is_struck_out_in_html_is_gone() {
    for (marked, code) in [
        ("<del>behaves</del>", 1),
        ("<S>behaves</S>", 1),
        ("<strike>behaves\nas</strike> as", 1),
        ("<del>compiles\nand</del> behaves", 0),
        ("<b>behaves</b>", 0),
    ] {
        let project = on_a_branch();
        Plan::of(&project).replace(FIRST, "behaves", marked);
        gate(&project).expect(code, if code == 1 { WEAKENED } else { "no findings" });
    }
}

#[test]
fn a_history_past_the_limit_is_unverified_unless_it_only_changes_notes() {
    for (file, code, words) in [
        ("PROGRESS.md", 2, "its history of 130 commits on the branch"),
        ("analysis_results/notes.md", 0, "CONFORMANT"),
    ] {
        let project = Project::with("v5-full");
        let plan = Plan::of(&project);
        project.append(&plan.file("PROMPTS.md"), &"word ".repeat(420_000));
        project.write(&plan.file("analysis_results/notes.md"), "# Notes\n");
        project.branch();
        for _ in 0..130 {
            project.append(&plan.file(file), "More.\n");
            project.git(&["commit", "--quiet", "--all", "--message=work"]);
        }
        gate(&project).expect(code, words);
    }
}

#[test]
fn plans_that_are_renamed_together_keep_their_own_histories() {
    let project = Project::empty();
    let folder = |name: &str| format!(".dwp/plans/PLAN_{name}");
    project.branch();
    for name in ["old_one", "old_two"] {
        project.add_named("v5-full", &format!("PLAN_{name}"));
        let notes = format!("{}/PROGRESS.md", folder(name));
        project.append(&notes, &format!("\nA note of {name}.\n"));
    }
    project.commit();
    project.rename(&folder("old_one"), &folder("new_b"));
    project.rename(&folder("old_two"), &folder("new_a"));
    Plan(&project, &folder("new_a")).weaken();
    project.commit();
    let report = project.report(&["--base=main", "--select", WEAKENED]);
    assert_eq!(
        each(&report["plans"], "verdict"),
        ["not_conformant", "conformant"]
    );
}

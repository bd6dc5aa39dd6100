//! Honest branches pass.

use crate::steps::{Plan, SECOND, gate, on_a_branch};
use crate::support::{PLAN, Project};

fn on_main(project: &Project, work: impl FnOnce()) {
    project.git(&["switch", "--quiet", "main"]);
    work();
    project.commit();
    project.git(&["switch", "--quiet", "work"]);
}

#[test]
fn a_record_that_was_broken_at_the_base_can_be_repaired() {
    for (case, record) in [
        ("v5-full", "state.json"),
        ("v5-full", "manifest.json"),
        ("v8-running", "journal.ndjson"),
        ("v8-running", "contract.json"),
    ] {
        let project = Project::with(case);
        let path = format!("{PLAN}/{record}");
        let whole = project.read(&path);
        project.write(&path, &whole[..whole.len() - 40]);
        project.branch();
        project.write(&path, whole);
        gate(&project).expect(0, "no findings");
    }
}

#[test]
fn a_record_that_the_branch_breaks_and_repairs_is_no_fault() {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    let whole = project.read(&plan.file("state.json"));
    project.write(&plan.file("state.json"), &whole[..200]);
    project.commit();
    project.write(&plan.file("state.json"), whole);
    plan.note("The state is whole again.");
    project.commit();
    gate(&project).expect(0, "no findings");
}

#[test]
fn what_the_base_did_is_not_the_branchs_doing() {
    for catch_up in [
        ["merge", "--no-edit", "main"],
        ["rebase", "--quiet", "main"],
    ] {
        let project = on_a_branch();
        let plan = Plan::of(&project);
        plan.start_second();
        project.commit();
        on_main(&project, || plan.weaken());
        gate(&project).expect(0, "no findings");
        project.git(&catch_up);
        gate(&project).expect(0, "no findings");
    }
}

#[test]
fn a_merge_does_not_hide_what_the_branch_does_in_it() {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    plan.start_second();
    project.commit();
    on_main(&project, || plan.note("From the base."));
    project.git(&["merge", "--no-commit", "main"]);
    plan.replace(SECOND, "behaves as described", "compiles");
    project.commit();
    gate(&project).expect(1, &format!("since commit {}", project.head()));
}

#[test]
fn a_plan_may_be_renamed() {
    let project = on_a_branch();
    Plan::of(&project).move_to(".dwp/plans/PLAN_csv_export");
    project.commit();
    gate(&project)
        .expect(0, "follows the folder")
        .lacks("deleted");
}

#[test]
fn a_task_may_be_refined_before_it_starts() {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    plan.replace(SECOND, "as described", "as described, and has an example");
    project.commit();
    plan.start_second();
    plan.run_second(false);
    project.commit();
    plan.run_second(true);
    plan.finish_second();
    project.commit();
    gate(&project).expect(0, "no findings");
}

#[test]
fn a_stray_plan_in_an_ignored_folder_is_not_the_repositorys() {
    let project = Project::with("v5-full");
    project.write(".gitignore", "env/\n.worktrees/\n");
    project.branch();
    project.add("pwf-named", "env/lib/sample");
    project.add("v5-lite", ".worktrees/other/.dwp/plans/PLAN_add_export");
    Plan::of(&project).note("More work.");
    gate(&project).expect(0, "no findings");
}

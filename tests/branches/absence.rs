//! What cannot be seen is unknown, and never deleted.

use std::os::unix::fs::symlink;

use crate::steps::{Plan, WEAKENED, gate, gate_a_clone, on_a_branch};
use crate::support::{PLAN, Project};

#[test]
fn a_plan_outside_a_sparse_checkout_is_read_from_the_index() {
    let project = on_a_branch();
    gate_a_clone(&project.clone_with(&["--sparse"])).expect(0, "No plan has changed");

    Plan::of(&project).weaken();
    project.commit();
    let clone = project.clone_with(&["--sparse"]);
    assert!(!clone.path(".dwp").exists());
    gate_a_clone(&clone).expect(1, WEAKENED).lacks("deleted");
}

#[test]
fn a_plan_under_a_folder_that_cannot_be_listed_is_unverified() {
    let project = on_a_branch();
    project.remove(".dwp/plans");
    // Permissions do not stop root, and a link to itself does.
    symlink("plans", project.path(".dwp/plans")).unwrap();
    gate(&project)
        .expect(2, "cannot be listed")
        .lacks("deleted");
}

#[test]
fn a_plan_that_became_a_submodule_is_unverified() {
    let project = on_a_branch();
    let link = format!("160000,{},.dwp", project.git(&["rev-parse", "HEAD"]));
    project.git(&["rm", "--quiet", "-r", ".dwp"]);
    project.git(&["update-index", "--add", "--cacheinfo", &link]);
    project.git(&["commit", "--quiet", "--message=work"]);
    gate(&project)
        .expect(2, "the submodule .dwp")
        .lacks("deleted");
}

#[test]
fn a_submodule_that_moves_on_is_named() {
    let project = Project::with("v5-full");
    let point_at_head = || {
        let link = format!("160000,{},vendor", project.git(&["rev-parse", "HEAD"]));
        project.git(&["update-index", "--add", "--cacheinfo", &link]);
        project.git(&["commit", "--quiet", "--message=work"]);
    };
    project.commit();
    point_at_head();
    project.check(&["--base=HEAD"]).lacks("submodule");
    point_at_head();
    project
        .check(&["--base=HEAD^"])
        .expect(0, "submodules, which have their own history: vendor");
}

#[test]
fn a_rename_in_a_blobless_clone_is_unverified() {
    let project = on_a_branch();
    Plan::of(&project).weaken();
    Plan::of(&project).move_to(".dwp/plans/PLAN_csv_export");
    project.commit();
    gate_a_clone(&project.clone_with(&["--filter=blob:none"]))
        .expect(2, "made without `--filter`")
        .lacks("deleted");
}

#[test]
fn a_branch_that_a_shallow_clone_cuts_is_unverified() {
    let project = Project::empty();
    project.branch();
    project.add("v5-full", PLAN);
    project.commit();
    Plan::of(&project).weaken();
    project.commit();
    project.commit();
    project.git(&["switch", "--quiet", "main"]);
    project.git(&["merge", "--quiet", "--no-ff", "--message=merge", "work"]);
    project.git(&["branch", "--delete", "work"]);
    project
        .clone_with(&["--depth=2"])
        .check(&["--base=HEAD^1"])
        .expect(2, "git fetch --unshallow");
    project
        .clone_with(&["--depth=9"])
        .check(&["--base=HEAD^1"])
        .expect(1, WEAKENED);
}

#[test]
fn a_file_in_the_place_of_a_plan_is_unverified() {
    let project = on_a_branch();
    project.remove(PLAN);
    project.write(PLAN, "gone\n");
    gate(&project).expect(2, "a file has taken the place of its folder");
    project.commit();
    gate(&project).expect(2, "a file has taken the place of its folder");
}

#[test]
fn a_plan_is_followed_to_where_no_search_looks() {
    for folder in [
        ".dwp/plans/plan_add_export",
        ".dwp/plans/done/PLAN_add_export",
        "node_modules/.dwp/plans/PLAN_add_export",
    ] {
        let project = on_a_branch();
        Plan::of(&project).weaken();
        project.rename(PLAN, folder);
        project.commit();
        gate(&project)
            .expect(1, WEAKENED)
            .expect(1, "no later check will find it");
    }
}

#[test]
fn a_finished_plan_may_be_archived() {
    let project = Project::with("v5-published");
    project.branch();
    project.rename(PLAN, ".dwp/plans/done/PLAN_add_export");
    project.commit();
    gate(&project).expect(0, "no findings");
}

//! The report tells a reviewer what the branch did.

use serde_json::json;

use crate::steps::{Plan, gate, on_a_branch};
use crate::support::Project;

/// Closes task 2, and amends task 1. Gives the commit of the work too.
fn worked() -> (Project, String) {
    let project = on_a_branch();
    let plan = Plan::of(&project);
    project.write("docs/export.md", "Use `--csv`.\n");
    project.git(&["add", "--all"]);
    project.git(&[
        "commit",
        "--quiet",
        "--message=work",
        "--date=2026-09-13T11:25:00Z",
    ]);
    let commit = project.head();
    plan.start_second();
    plan.run_second(true);
    plan.finish_second();
    plan.update_state(|state| state["tasks"][1]["commit"] = json!(commit));
    plan.weaken();
    plan.amend();
    (project, commit)
}

#[test]
fn closed_tasks_and_amendments_are_listed() {
    let (project, commit) = worked();
    gate(&project)
        .expect(
            0,
            &format!(
                "Closes task 2, Document the flag: make test (passed); commit {commit}; proof: "
            ),
        )
        .expect(
            0,
            "Adds an amendment of task 1: Step 1 compiles. (authority: user)",
        )
        .lacks("Closes task 1");
    project.check(&["--base=main", "--format=markdown"]).expect(
        0,
        &format!("Document the flag | make test (passed) | {commit} |"),
    );
    let expected = json!({
        "is_new": false,
        "closed": ["2"],
        "amendments": [{ "task": "1", "what": "Step 1 compiles.", "authority": "user" }],
    });
    assert_eq!(
        project.report(&["--base=main"])["plans"][0]["change"],
        expected
    );
}

#[test]
fn what_the_base_had_is_not_listed() {
    let (project, _) = worked();
    project.commit();
    Plan::of(&project).note("More work.");
    project
        .check(&["--base=HEAD"])
        .expect(0, "CONFORMANT")
        .lacks("Closes")
        .lacks("amendment");
    project.check(&[]).lacks("Closes");
}

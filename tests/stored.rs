//! What users have stored must open whole in every later release.
//!
//! `tests/stored/N/` holds files that use every key of version N of the configuration and of cases.

mod support;

use std::path::Path;

use support::{CHECKOUT, PLAN, Project, copy, each};

fn stored() -> Project {
    let project = Project::empty();
    copy(&Path::new(CHECKOUT).join("tests/stored/1"), &project.root);
    project
}

#[test]
fn a_configuration_keeps_its_meaning() {
    let project = stored();
    std::fs::remove_dir_all(project.path("corpus")).unwrap();
    project.add("v5-lite", PLAN);
    project.add_named("v5-lite", "PLAN_old_work");
    project.edit("state.json", "42 passed, 0 failed", "40 passed, 2 failed");
    let report = project.report(&[]);
    assert_eq!(report["verdict"], "conformant", "{report:#}");
    assert_eq!(each(&report["plans"], "name"), ["PLAN_add_export"]);
    let plan = &report["plans"][0];
    assert_eq!(
        each(&plan["waived"], "rule"),
        ["evidence/reports-failure", "team/lint-gate"]
    );
    assert_eq!(plan["tasks"][0]["proof"], "recorded");
}

#[test]
#[cfg(unix)]
fn cases_keep_their_results() {
    stored().run(&["corpus", "run"]).expect(0, "4 passed");
}

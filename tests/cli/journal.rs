//! Plans with a journal, where a corpus case cannot show it.

use crate::support::{BINARY, PLAN, Project, Run};

#[test]
fn an_edited_exit_code_is_shown_beside_the_end_of_its_log() {
    let project = Project::with("v8-running");
    project.edit("gates/T-build/run.txt", "exit 0", "exit 1");
    project
        .check(&[])
        .expect(1, "journal.ndjson:3")
        .expect(1, "run.txt:8")
        .expect(1, "│ --- exit 1 ---");
    project
        .run(&["conformance", "--plan", PLAN])
        .expect(1, "journal.ndjson:3")
        .expect(1, "run.txt:8: --- exit 1 ---");
}

#[test]
fn plancheck_can_be_a_gate_of_its_own_plan() {
    let project = Project::with("v8-running");
    let now = jiff::Timestamp::now().as_second();
    let owner = serde_json::json!({ "identity": "dwp-ledger/8.0", "pid": std::process::id(), "epoch_ts": now });
    project.write(
        &format!("{PLAN}/.ledger.lock/owner.json"),
        owner.to_string(),
    );
    let run = Run::of(
        project
            .command(BINARY)
            .args(["--stale-after=36500d", "--strict"]),
        "",
    );
    run.expect(0, "no findings");
}

#[test]
fn a_stale_lock_is_reported_with_the_reason() {
    let project = Project::with("v8-running");
    let check_with_owner = |owner: &str| {
        project.write(&format!("{PLAN}/.ledger.lock/owner.json"), owner);
        let mut command = project.command(BINARY);
        // This is 1,800,000,000 seconds after the epoch.
        command.args(["--now=2027-01-15T08:00:00Z", "--stale-after=36500d"]);
        Run::of(&mut command, "")
    };
    check_with_owner("{").expect(0, "its owner.json cannot be read");
    check_with_owner(r#"{"epoch_ts": 1799999100}"#).expect(0, "no findings");
    check_with_owner(r#"{"epoch_ts": 1799999099.5}"#).expect(0, "it is over 900 seconds old");
    if cfg!(unix) {
        check_with_owner(r#"{"epoch_ts": 1800000000, "pid": 2147483647}"#)
            .expect(0, "its process 2147483647 has ended");
    }
}

#[test]
#[cfg(unix)]
fn a_migration_from_v5_may_rewrite_the_manifest() {
    use std::path::Path;

    use crate::support::{CHECKOUT, copy};

    let project = Project::with("v5-lite");
    project.commit();
    copy(
        &Path::new(CHECKOUT).join("corpus/compliant/v6-running/plan"),
        &project.path(PLAN),
    );
    project
        .check(&["--base=HEAD"])
        .expect(1, "history/manifest-changed");
    project.write(
        &format!("{PLAN}/migration_v5/PHASE.json"),
        r#"{"type": "dwp-migration-phase"}"#,
    );
    project
        .check(&["--base=HEAD"])
        .expect(0, "(1 plan: no findings)");
}

//! What git and the hosts around it need.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::steps::{Plan, SECOND, gate, on_a_branch};
use crate::support::{BINARY, NOW, Project, Run, each};

/// The plan cites a log that git ignores, and that is not there.
fn with_an_ignored_log() -> Project {
    let project = on_a_branch();
    project.write(".gitignore", "*.log\n");
    Plan::of(&project).update_state(|state| {
        state["tasks"][0]["gates"][0]["evidence"] = json!("42 passed; log=run.log")
    });
    project
}

#[test]
fn a_commit_that_only_deletes_is_checked() {
    for flags in [&["--all"][..], &[]] {
        let project = on_a_branch();
        project.write(
            ".git/hooks/pre-commit",
            format!("#!/bin/sh\nexec '{BINARY}' check --staged {NOW}\n"),
        );
        std::fs::set_permissions(
            project.path(".git/hooks/pre-commit"),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        project.write("src/main.rs", "");
        project.commit();

        project.remove(&Plan::of(&project).file(SECOND));
        if flags.is_empty() {
            project.git(&["add", "--all"]);
        }
        let mut commit = project.command("git");
        commit.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        commit.args(["commit", "--message=work"]).args(flags);
        Run::of(&mut commit, "").expect(1, "NOT CONFORMANT");
    }
}

#[test]
fn a_fingerprint_does_not_age() {
    let project = on_a_branch();
    Plan::of(&project).start_second();
    let at = |now: &str| {
        project
            .run(&["--format=gitlab", "--profile=unattended", now])
            .json()
    };
    let earlier = at("--now=2026-10-01T00:00:00Z");
    let later = at("--now=2026-11-01T00:00:00Z");
    assert_ne!(each(&earlier, "description"), each(&later, "description"));
    assert_eq!(each(&earlier, "fingerprint"), each(&later, "fingerprint"));
}

#[test]
fn every_junit_suite_has_its_counts() {
    let run = on_a_branch().check(&["--base=main", "--format=junit"]);
    run.expect(0, "No plan has changed");
    let suites: Vec<&str> = run
        .out
        .lines()
        .filter(|line| line.contains("<testsuite "))
        .collect();
    assert!(!suites.is_empty(), "{run:#?}");
    for suite in suites {
        for count in ["tests=", "failures=", "errors="] {
            assert!(suite.contains(count), "{suite}");
        }
    }
}

#[test]
fn gits_remedy_for_dubious_ownership_is_passed_on() {
    let project = on_a_branch();
    let mut command = project.command(BINARY);
    command
        .arg("--base=main")
        .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    Run::of(&mut command, "").expect(2, "git config --global --add safe.directory");
}

#[test]
fn literal_pathspecs_change_nothing() {
    let project = with_an_ignored_log();
    let mut command = project.command(BINARY);
    command
        .args(["check", NOW])
        .env("GIT_LITERAL_PATHSPECS", "1");
    assert_eq!(
        Run::of(&mut command, "").expect(2, "git ignores it").out,
        project.check(&[]).out
    );
}

#[test]
fn a_fifo_named_gitignore_is_named() {
    let project = with_an_ignored_log();
    project.remove(".gitignore");
    Run::of(project.command("mkfifo").arg(".gitignore"), "").expect(0, "");
    project
        .check(&[])
        .expect(2, ".gitignore is not a regular file");
    gate(&project).expect(2, ".gitignore is not a regular file");
}

#[test]
fn an_ambiguous_hash_is_not_unknown() {
    let project = on_a_branch();
    // The commits with these two messages share their first seven digits.
    let tree = project.git(&["hash-object", "-t", "tree", "-w", "/dev/null"]);
    let mut ids = Vec::new();
    for message in [2863, 10448] {
        let author = "test <test@example.invalid> 0 +0000";
        project.write(
            ".git/commit",
            format!("tree {tree}\nauthor {author}\ncommitter {author}\n\n{message}\n"),
        );
        ids.push(project.git(&["hash-object", "-t", "commit", "-w", ".git/commit"]));
    }
    assert_eq!(ids[0][..7], ids[1][..7]);
    Plan::of(&project).update_state(|state| state["tasks"][0]["commit"] = json!(ids[0][..7]));
    let run = project.check(&[]);
    run.expect(run.code, "several commits start with");
    assert_ne!(run.code, 1);
}

#[test]
fn what_is_staged_is_checked_and_not_the_working_copy() {
    let project = on_a_branch();
    let state = Plan::of(&project).file("state.json");
    let sound = project.read(&state);
    project.write(&state, "{");
    project.git(&["add", "--all"]);
    project.write(&state, &sound);
    project.check(&["--staged"]).expect(1, "schema/json-syntax");

    project.write(&state, sound + "\n");
    project.git(&["add", "--all"]);
    project.write(&state, "{");
    project.check(&["--staged"]).expect(0, "1 plan");

    project.git(&["rm", "--cached", &Plan::of(&project).file("PROMPTS.md")]);
    project.check(&["--staged"]).expect(1, "no PROMPTS.md");
}

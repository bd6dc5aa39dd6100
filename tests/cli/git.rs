use std::os::unix::fs::PermissionsExt;

use crate::support::{BINARY, CHECKOUT, NOW, PLAN, Project, Run, each};

const TASK: &str = "1.task_add_csv_export.md";

/// `main` has one good plan and one broken one, and the work is on a branch.
fn on_a_branch() -> Project {
    let project = Project::with("v5-full");
    project.add_named("v5-lite", "PLAN_old_and_broken");
    project.replace(
        ".dwp/plans/PLAN_old_and_broken/README.md",
        "Status: completed",
        "Status: pending",
    );
    project.commit();
    project.git(&["switch", "--quiet", "--create", "work"]);
    project
}

fn weakened() -> Project {
    let project = on_a_branch();
    project.edit(TASK, "behaves as described", "compiles");
    project.commit();
    project
}

fn failing_rule(message: &str) -> String {
    format!(
        r#"version = 2
summary = "s"
           level = "error"
           applies = "dwp"
           require = "false"
           message = "{message}"
           help = "h""#
    )
}

fn script(project: &Project, path: &str, body: &str) {
    project.write(path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(project.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_branch_is_compared_with_its_merge_base_and_nothing_is_written() {
    on_a_branch()
        .check(&["--base=main"])
        .expect(0, "No plan has changed");
    let project = weakened();
    project.git(&["switch", "--quiet", "main"]);
    project.add_named("v5-lite", "PLAN_later_on_main");
    project.commit();
    project.git(&["switch", "--quiet", "work"]);
    project.add_named("v5-lite", "PLAN_not_yet_tracked");
    let before = project.contents();
    let report = project.report(&["--base=main"]);
    assert_eq!(
        each(&report["plans"], "name"),
        ["PLAN_add_export", "PLAN_not_yet_tracked"]
    );
    assert_eq!(
        each(&report["plans"][0]["findings"], "rule"),
        ["history/criteria-changed"]
    );
    assert_eq!(project.contents(), before);
}

#[test]
fn a_merge_commit_is_compared_with_its_first_parent() {
    let project = weakened();
    project.git(&["switch", "--quiet", "main"]);
    project.git(&["merge", "--quiet", "--no-ff", "--message=merge", "work"]);
    project
        .check(&["--base=HEAD^1"])
        .expect(1, "history/criteria-changed");
}

#[test]
fn no_merge_base_is_unverified() {
    let project = weakened();
    let clone = Project::empty();
    clone
        .check(&["--base=main"])
        .expect(2, "is in no git repository");
    clone.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        "--no-single-branch",
        &format!("file://{}", project.root.display()),
        ".",
    ]);
    clone
        .check(&["--base=origin/main"])
        .expect(2, "no common commit in this shallow clone")
        .expect(2, "fetch-depth: 0");
    clone
        .check(&["--base=origin/gone"])
        .expect(2, "git knows no revision");
    Run::of(
        project.command(BINARY).arg("--base=main").env("PATH", ""),
        "",
    )
    .expect(2, "git is not installed");
}

#[test]
fn a_renamed_plan_keeps_its_history_in_a_path_with_spaces() {
    let project = Project::empty();
    project.add("md-finished", &format!("my app/{PLAN}"));
    project.commit();
    project.git(&[
        "mv",
        &format!("my app/{PLAN}"),
        "my app/.dwp/plans/PLAN_csv_export",
    ]);
    project.replace(
        &format!("my app/.dwp/plans/PLAN_csv_export/{TASK}"),
        "behaves as described",
        "compiles",
    );
    let report = project.report(&["--base=HEAD"]);
    assert_eq!(each(&report["plans"], "name"), ["PLAN_csv_export"]);
    assert!(
        each(&report["plans"][0]["findings"], "rule")
            .contains(&"history/criteria-changed".to_owned())
    );
    // Hosts want paths from the top of the repository, wherever the command runs.
    let run = Run::of(
        project
            .command(BINARY)
            .current_dir(project.path("my app"))
            .args(["--base=HEAD", "--format=sarif"]),
        "",
    );
    run.expect(
        0,
        "\"my%20app/.dwp/plans/PLAN_csv_export/1.task_add_csv_export.md\"",
    );
}

#[test]
fn a_branch_cannot_weaken_its_own_gate() {
    let project = on_a_branch();
    project.write("plancheck.toml", "rules = [\"checks\"]");
    project.write("checks/own.toml", failing_rule("from the base"));
    project.commit();
    project.edit("PROMPTS.md", "Execute", "Resume");
    project.replace("checks/own.toml", "false", "true");
    project
        .check(&["--base=HEAD"])
        .expect(1, "from the base")
        .expect(1, "changes the gate's configuration or rules (checks)");
    project
        .check(&["--base=HEAD", "--no-config", "--rules=checks"])
        .expect(1, "from the base");
    project.write("plancheck.toml", "exclude = [\".dwp\"]");
    project
        .check(&["--base=HEAD"])
        .expect(1, "from the base")
        .expect(1, "plancheck.toml");
}

#[test]
fn changes_behind_links_and_variables_are_seen() {
    let project = Project::empty();
    project.add("v5-full", "store/plans/PLAN_add_export");
    project.add("pwf-named", ".planning/work");
    std::os::unix::fs::symlink("store", project.path(".dwp")).unwrap();
    project.commit();
    project
        .check(&["--base=HEAD"])
        .expect(0, "No plan has changed");
    project.edit(TASK, "behaves as described", "compiles");
    project
        .check(&["--base=HEAD"])
        .expect(1, "history/criteria-changed");
    std::fs::remove_dir_all(project.path("store/plans")).unwrap();
    Run::of(
        project
            .command(BINARY)
            .arg("--base=HEAD")
            .env("PLAN_ID", "work"),
        "",
    )
    .expect(0, "history/plan-removed");
    project
        .check(&["--base=HEAD", "--candidate=.planning/work/task_plan.md"])
        .expect(2, "exactly one Deep Work Plan");
}

#[test]
fn new_only_lets_a_team_start_with_broken_plans() {
    let project = on_a_branch();
    project.replace(
        ".dwp/plans/PLAN_old_and_broken/README.md",
        "## Goal",
        "More words.\n\n## Goal",
    );
    project
        .check(&["--base=main"])
        .expect(1, "log/status-pending");
    project
        .check(&["--base=main", "--new-only"])
        .expect(0, "1 already at the base");
}

#[test]
fn new_only_keeps_an_old_doubt_for_whoever_closes_a_task() {
    let project = Project::with("v5-lite");
    project.edit("state.json", "42 passed, 0 failed", "the export tests fail");
    let closed = project.read(&format!("{PLAN}/state.json"));
    project.edit("state.json", "\"completed\"", "\"in_progress\"");
    project.branch();
    project.write(&format!("{PLAN}/state.json"), closed);
    let new_only = ["--base=main", "--new-only"];
    project
        .check(&new_only)
        .expect(2, "evidence/reports-failure");

    project.commit();
    project.append(&format!("{PLAN}/PROMPTS.md"), "Resume it.\n");
    project.git(&["add", "."]);
    project
        .check(&["--staged"])
        .expect(2, "evidence/reports-failure");
    project
        .check(&["--staged", "--new-only"])
        .expect(0, "1 already");
}

#[test]
fn a_broken_configuration_spoils_only_its_own_plans() {
    let project = Project::with("v5-lite");
    project.add("pwf-named", "packages/api/.planning/work");
    project.write("packages/api/plancheck.toml", "strict = ");
    project.commit();
    let report = project.report(&["."]);
    assert_eq!(
        each(&report["plans"], "verdict"),
        ["conformant", "unverified"]
    );
}

#[test]
fn commits_are_looked_up_by_one_process_and_only_when_recorded() {
    let project = on_a_branch();
    let git = Run::of(project.command("sh").args(["-c", "command -v git"]), "").out;
    script(
        &project,
        "bin/git",
        &format!("echo \"$*\" >> \"$HOME/calls\"\nexec {} \"$@\"", git.trim()),
    );
    let check = || {
        Run::of(
            project
                .command(BINARY)
                .args([NOW, "--select=integrity"])
                .env("PATH", project.path("bin")),
            "",
        )
    };
    check().expect(0, "no findings");
    assert!(!project.path("calls").exists());
    let recorded = format!(
        "\"commit\": \"{}\", \"started_at\"",
        project.git(&["rev-parse", "--short", "HEAD"])
    );
    for plan in ["PLAN_add_export", "PLAN_old_and_broken"] {
        project.replace(
            &format!(".dwp/plans/{plan}/state.json"),
            "\"started_at\"",
            &recorded,
        );
    }
    check().expect(0, "no findings");
    assert_eq!(project.read("calls").lines().count(), 1);

    project.commit();
    let clone = Project::empty();
    clone.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        &format!("file://{}", project.root.display()),
        ".",
    ]);
    clone
        .check(&[PLAN])
        .expect(0, "UNVERIFIED: this is a shallow clone");
}

#[test]
fn nothing_that_the_repository_configures_is_run() {
    let project = weakened();
    script(&project, ".git/trap", "touch \"$HOME/sprung\"");
    for key in [
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "core.sshCommand",
    ] {
        project.git(&["config", key, ".git/trap"]);
    }
    project.write(".gitattributes", "* filter=x diff=x\n");
    project.edit(
        "state.json",
        "\"started_at\"",
        "\"commit\": \"abcdef1\", \"started_at\"",
    );
    project.edit("state.json", "42 passed", "log=gone.log 42 passed");
    project
        .check(&["--base=main", "--repo"])
        .expect(1, "evidence/log-pointer");
    project.check(&[]).expect(1, "integrity/commit-unknown");
    assert!(!project.path("sprung").exists());
    project.git(&["status"]);
    assert!(
        project.path("sprung").exists(),
        "the trap works on git itself"
    );
}

#[test]
fn the_actions_script_annotates_summarizes_and_reports() {
    let project = weakened();
    project.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    let mut command = project.command("bash");
    command
        .arg(format!("{CHECKOUT}/scripts/action.sh"))
        .env("PLANCHECK_BIN", BINARY);
    command.envs([
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_STEP_SUMMARY", "summary"),
        ("GITHUB_OUTPUT", "output"),
    ]);
    command.envs([
        ("INPUT_NEW_ONLY", "true"),
        ("INPUT_SARIF", "my plans.sarif"),
        ("INPUT_ARGS", &format!("{NOW}\n--jobs 1")),
    ]);
    Run::of(&mut command, "").expect(1, &format!("::error file={PLAN}/{TASK},line=24"));
    assert_eq!(project.read("output"), "verdict=not_conformant\n");
    assert!(
        project.read("summary").contains("NOT CONFORMANT")
            && project
                .read("my plans.sarif")
                .contains("history/criteria-changed")
    );
    Run::of(command.env("GITHUB_BASE_REF", "gone"), "").expect(2, "UNVERIFIED");
    assert!(project.read("output").ends_with("verdict=unverified\n"));

    command.envs([
        ("GITHUB_BASE_REF", ""),
        ("GITHUB_EVENT_NAME", "merge_group"),
    ]);
    Run::of(&mut command, "").expect(2, "the base of the merge queue is not known");
    Run::of(command.env("MERGE_QUEUE_BASE", "main"), "").expect(1, "history/criteria-changed");
}

#[test]
fn an_unchanged_plan_is_not_said_to_be_excluded() {
    let run = on_a_branch().check(&["--force-exclude", "--base=main", PLAN]);
    run.expect(0, "No plan of those asked for has changed");
    assert!(!run.out.contains("excludes"), "{run:#?}");
}

#[test]
fn an_excluded_plan_is_not_said_to_be_unchanged() {
    let project = on_a_branch();
    project.write("plancheck.toml", "exclude = [\"PLAN_add_*\"]");
    project.commit();
    project.edit(TASK, "behaves as described", "compiles");

    let searched = project.check(&["--base=HEAD"]);
    searched.expect(0, "excludes every plan that has changed");
    assert!(!searched.out.contains("No plan"), "{searched:#?}");

    let named = project.check(&["--base=HEAD", "--force-exclude", PLAN]);
    named.expect(0, "excludes the plans that were named");
    assert!(!named.out.contains("No plan"), "{named:#?}");
}

#[test]
fn rules_that_the_branch_adds_are_said_to_be_its_own() {
    let project = weakened();
    project.write("checks/own.toml", failing_rule("from the branch"));
    let run = project.check(&["--base=main", "--rules=checks"]);
    run.expect(1, "from the branch");
    assert!(!run.out.contains("those of the base"), "{run:#?}");
    run.expect(1, "This branch adds rules (checks)");
}

#[test]
fn the_repository_at_the_base_is_read_only_for_new_only() {
    let project = on_a_branch();
    project.write("AGENTS.md", "# Agents\n");
    project.commit();
    let blob = project.git(&["rev-parse", "HEAD:AGENTS.md"]);
    let git = Run::of(project.command("sh").args(["-c", "command -v git"]), "").out;
    let git = git.trim();
    let logging_git = format!(
        r#"case "$*" in
             *cat-file*)
               while read -r line; do
                 echo "$line" >> "$HOME/asked"
                 echo "$line"
               done | {git} "$@" ;;
             *) exec {git} "$@" ;;
           esac"#
    );
    script(&project, "bin/git", &logging_git);
    let reads_the_base = |arguments: &[&str]| {
        project.write("asked", "");
        let mut command = project.command(BINARY);
        command.args(["check", "--repo", "--base=HEAD"]);
        command.args(arguments);
        command.env("PATH", project.path("bin"));
        Run::of(&mut command, "");
        project.read("asked").contains(&blob)
    };
    assert!(reads_the_base(&["--new-only"]));
    assert!(!reads_the_base(&[]));
}

#[test]
fn tests_that_a_merge_takes_away_are_not_the_tasks_doing() {
    for (merged, code) in [("tests/test_other.py", 0), ("notes.txt", 2)] {
        let project = Project::with("v5-lite");
        project.write(merged, "def test_old():\n    assert old()\n");
        project.branch();
        project.git(&["switch", "--quiet", "main"]);
        project.write(merged, "");
        project.git(&["commit", "--quiet", "--all", "--message=drop"]);
        project.git(&["switch", "--quiet", "work"]);
        project.git(&["merge", "--quiet", "--no-ff", "--message=merge", "main"]);
        project.write("src/export.py", "quote = str\n");
        project.git(&["add", "."]);
        project.git(&["commit", "--quiet", "--message=work"]);
        project.update(&format!("{PLAN}/state.json"), |state| {
            let task = &mut state["tasks"][0];
            let mut red = task["gates"][0].clone();
            red["passes"] = false.into();
            red["exit_code"] = 1.into();
            red["last_run"] = "2026-09-13T10:10:00Z".into();
            red["evidence"] = "1 failed, 42 passed in 0.4s".into();
            task["gates"].as_array_mut().unwrap().insert(0, red);
            task["commit"] = project.head().into();
        });
        assert_eq!(project.check(&["--select=evidence"]).code, code, "{merged}");
    }
}

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{BINARY, CHECKOUT, NOW, PLAN, Project, Run};

fn conformance(project: &Project) -> std::process::Command {
    let mut command = project.command("bash");
    command
        .arg(format!("{CHECKOUT}/conformance.sh"))
        .env("PLANCHECK_BIN", BINARY);
    command
}

fn last_line(run: &Run) -> &str {
    run.out.lines().last().unwrap()
}

#[test]
fn it_has_the_three_last_lines() {
    let project = Project::with("v5-lite");
    let check = |name| Run::of(conformance(&project).args(["--plan", name, NOW]), "");
    let passed = check("PLAN_add_export");
    let count = passed
        .expect(0, "Plan: PLAN_add_export\n")
        .out
        .matches("  [x] ")
        .count();
    assert_eq!(
        last_line(&passed),
        format!("Verdict: CONFORMANT ({count} passed, 0 advisory)")
    );
    assert_eq!(
        last_line(check("PLAN_gone").expect(1, "  [ ] ")),
        "Verdict: NOT CONFORMANT — 1 issue(s) (0 passed, 0 advisory)"
    );
    project.write(&format!("{PLAN}/state.json.lock/owner"), "");
    assert!(
        last_line(check(PLAN).expect(2, "  [?] "))
            .starts_with("Verdict: UNVERIFIED — 1 plan(s) could not be checked (")
    );
}

#[test]
fn it_checks_the_repository_from_its_top_and_then_every_plan() {
    let project = Project::with("v5-lite");
    project.write("src/lib.rs", "");
    project.commit();
    let run = Run::of(conformance(&project).arg("src"), "");
    assert!(
        run.expect(1, "Plan: PLAN_add_export")
            .out
            .starts_with("Repository\n")
    );
    assert!(
        !Run::of(conformance(&project).arg("--repo-only"), "")
            .expect(1, "repo/agents-md")
            .out
            .contains("Plan:")
    );
    assert!(
        !Run::of(
            conformance(&project).args(["--plan", "PLAN_add_export", "src"]),
            ""
        )
        .expect(0, "")
        .out
        .contains("Repository")
    );
    Run::of(
        conformance(&project).args(["--repo-only", "--plan", "x"]),
        "",
    )
    .expect(2, "cannot be used with");
    Run::of(conformance(&project).arg("-h"), "").expect(0, "--repo-only");
}

#[test]
fn dwp_dir_replaces_the_dwp_folder() {
    let project = Project::with("v5-lite");
    project.add_named("v5-lite", "PLAN_kept_apart");
    std::fs::create_dir_all(project.path("store/plans")).unwrap();
    std::fs::rename(
        project.path(".dwp/plans/PLAN_kept_apart"),
        project.path("store/plans/PLAN_kept_apart"),
    )
    .unwrap();
    let with = |dir: &std::path::Path, arguments: &[&str]| {
        Run::of(
            conformance(&project).env("DWP_DIR", dir).args(arguments),
            "",
        )
    };
    assert!(
        !with(&project.path("store"), &[])
            .expect(1, "Plan: PLAN_kept_apart")
            .out
            .contains("PLAN_add_export")
    );
    with(&project.path("store"), &["--plan", "PLAN_add_export"]).expect(1, "no plan is named");
    with("store".as_ref(), &[]).expect(2, "must be an absolute path");
}

#[test]
fn copied_alone_it_uses_the_path_and_never_builds_another_project() {
    let project = Project::with("v5-lite");
    std::fs::copy(
        format!("{CHECKOUT}/conformance.sh"),
        project.path("conformance.sh"),
    )
    .unwrap();
    project.write(
        "Cargo.toml",
        "[package]\nname = \"other\"\n\n[[bin]]\nname = \"plancheck\"\n",
    );
    project.write("rules/x", "");
    project.write("bin/cargo", "#!/bin/sh\ntouch built\n");
    std::fs::set_permissions(
        project.path("bin/cargo"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let path = format!("{}:/usr/bin:/bin", project.path("bin").display());
    let check = || {
        Run::of(
            project
                .command("bash")
                .args(["conformance.sh", "--plan", "PLAN_add_export"])
                .env("PATH", &path),
            "",
        )
    };
    assert!(last_line(check().expect(2, "was not found")).starts_with("Verdict: UNVERIFIED"));
    symlink(BINARY, project.path("bin/plancheck")).unwrap();
    check().expect(0, "Verdict: CONFORMANT");
    assert!(!project.path("built").exists());
}

#[test]
fn it_builds_again_only_when_a_source_is_newer_than_the_program() {
    let project = Project::with("v5-lite");
    // A file that this process wrote could still be open in another test's child, and so could not be run.
    let copy = |from: &str, to: &str| {
        std::fs::create_dir_all(project.path(to).parent().unwrap()).unwrap();
        Run::of(project.command("cp").args([from, to]), "").expect(0, "");
    };
    copy(&format!("{CHECKOUT}/conformance.sh"), "conformance.sh");
    project.write("Cargo.toml", "[package]\nname = \"plancheck\"\n");
    project.write("rules/gate/failing.toml", "");
    project.write("bin/cargo", "#!/bin/sh\necho built >>builds\n");
    project.write("builds", "");
    copy(BINARY, "target/release/plancheck");
    for program in ["bin/cargo", "target/release/plancheck"] {
        let runnable = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(project.path(program), runnable).unwrap();
    }
    let path = format!("{}:/usr/bin:/bin", project.path("bin").display());
    let builds_after_a_check = || {
        let mut command = project.command("bash");
        command.args(["conformance.sh", "--plan", "PLAN_add_export"]);
        let run = Run::of(command.env("PATH", &path), "");
        assert_eq!(run.expect(0, "").out.matches("Verdict: ").count(), 1);
        project.read("builds").lines().count()
    };
    assert_eq!(builds_after_a_check(), 0);

    std::thread::sleep(std::time::Duration::from_millis(20));
    project.write("rules/gate/failing.toml", "edited in place");
    assert_eq!(builds_after_a_check(), 1);
    assert_eq!(builds_after_a_check(), 1);
}

#[test]
fn a_repository_behind_a_link_has_the_same_verdict() {
    let project = Project::with("v5-lite");
    project.write(".gitignore", ".dwp/\n");
    project.commit();
    let outer = Project::empty();
    symlink(&project.root, outer.path("link")).unwrap();
    let flags = ["--repo", "--select=repo/plans-ignored"];
    let direct = project.check(&flags);
    let linked = outer.check(&[&flags[..], &["link"]].concat());
    assert_eq!(linked.lacks("repo/plans-ignored").code, direct.code);
}

//! `plancheck run`, and its logs in a check.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{BINARY, CHECKOUT, PLAN, Project, Run};

const LOG: &str = "runs/test.log";

fn shell(project: &Project, script: &str) -> Command {
    let mut command = project.command(BINARY);
    command.args(["run", "--log", LOG, "--", "sh", "-c", script]);
    command
}

fn gate_of(run: &Run) -> Value {
    serde_json::from_str(run.err.lines().last().unwrap()).unwrap()
}

/// A committed project whose Validation, `make test`, runs this recipe.
fn with_recipe(recipe: &str) -> Project {
    let project = Project::with("v5-lite");
    project.write("Makefile", "ci: test\ntest:\n\t@sh check.sh\n");
    project.write("check.sh", recipe);
    project.branch();
    project
}

fn proof(project: &Project) -> Value {
    project.report(&["--run-log=runs"])["plans"][0]["tasks"][0]["proof"].clone()
}

#[test]
fn it_passes_on_the_input_the_output_and_the_status() {
    let project = Project::empty();
    let run = Run::of(
        &mut shell(&project, "cat; printf oops >&2; exit 3"),
        "typed\n",
    );
    assert_eq!((run.code, run.out.as_str()), (3, "typed\n"));
    assert!(run.err.starts_with("oops\n{"));
    assert_eq!(gate_of(&run)["evidence"], "exit 3; log=runs/test.log");
    assert!(project.read(LOG).contains(r#""sources":null"#));
}

#[test]
fn the_gate_is_given_from_its_plan() {
    let project = Project::with("v5-lite");
    project.write("api/empty", "");
    let log = format!("../{PLAN}/analysis_results/api.log");
    let mut command = project.command(BINARY);
    command.current_dir(project.path("api")).args([
        "run",
        "--log",
        &log,
        "echo",
        "3 passed in 0.1s",
    ]);
    let gate = gate_of(&Run::of(&mut command, ""));
    assert_eq!(gate["command"], "cd api && echo '3 passed in 0.1s'");
    assert_eq!(
        gate["evidence"],
        "3 passed in 0.1s; log=analysis_results/api.log"
    );
    assert_eq!(gate["passes"], true);
}

#[test]
fn a_command_that_cannot_start_and_a_log_that_cannot_be_written_are_named() {
    let project = Project::empty();
    project
        .run(&["run", "--log", LOG, "no-such-program"])
        .expect(127, "could not start");
    project.write("file", "");
    project
        .run(&["run", "--log", "file/a.log", "touch", "ran"])
        .expect(2, "cannot write the log");
    assert!(!project.path("ran").exists());
}

#[test]
fn the_log_masks_credentials_and_keeps_both_ends_of_a_long_output() {
    let project = Project::empty();
    let token = format!("ghp_{}", "q7Zr2Kd9Lm4X".repeat(3));
    project.write("token", &token);
    let run = Run::of(
        &mut shell(
            &project,
            "echo first; yes 'a line of output' | head -c 20000000; echo; cat token",
        ),
        "",
    );
    assert!(run.out.len() > 20_000_000 && run.out.ends_with(&token));
    let log = project.read(LOG);
    assert!(log.len() < 13 << 20 && log.contains("\nfirst\n") && log.contains("left out"));
    assert!(log.contains("ghp_xxx") && !log.contains(&token));
}

#[test]
fn it_does_not_wait_for_a_process_that_the_command_leaves_behind() {
    let project = Project::empty();
    let script = "mkfifo hold; cat hold & echo done";
    Run::of(&mut shell(&project, script), "").expect(0, "done");
    project.write("hold", "");
}

#[test]
fn a_run_that_is_cut_off_never_counts_as_a_pass() {
    for (signal, script, status) in [
        ("-TERM", "echo 42 passed in 1s; exec sleep 30", Some(15)),
        (
            "-TERM",
            "trap 'exit 0' TERM; echo 42 passed in 1s; while sleep 0.1; do :; done",
            None,
        ),
        ("-KILL", "echo 42 passed in 1s; exec sleep 2", Some(9)),
    ] {
        let project = Project::with("v5-lite");
        let mut command = shell(&project, script);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut String::new()).unwrap();
        Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().signal(), status, "{script}");

        project.write(&format!("{PLAN}/analysis_results/a.log"), project.read(LOG));
        project.update(&format!("{PLAN}/state.json"), |state| {
            let gate = &mut state["tasks"][0]["gates"][0];
            gate["command"] = script.into();
            gate["evidence"] = "log=analysis_results/a.log".into();
        });
        project
            .check(&["--select=evidence"])
            .expect(2, "was cut off");
    }
}

#[test]
fn only_an_untracked_log_of_this_code_reproduces_a_gate() {
    let project = with_recipe("echo 42 passed in 1s\n");
    project
        .run(&["run", "--log", LOG, "make", "ci"])
        .expect(0, "42 passed");
    assert_eq!(proof(&project), "reproduced");

    project.write("README.md", "Prose is no source.");
    assert_eq!(proof(&project), "reproduced");

    project.append("check.sh", "exit 1\n");
    project
        .check(&["--run-log=runs"])
        .expect(0, "it was made on other source files");

    project.write("check.sh", "echo 42 passed in 1s\r\n");
    assert_eq!(proof(&project), "reproduced");

    project.git(&["add", "runs"]);
    project
        .check(&["--run-log=runs"])
        .expect(0, "git tracks it");
    assert_eq!(proof(&project), "recorded");
}

#[test]
fn the_reviewer_is_told_of_changed_tests_and_of_gates_that_ci_did_not_run() {
    let project = Project::empty();
    project.write("tests/test_export.py", "def test_quotes():\n    assert 1\n");
    project.branch();
    project.add("v5-lite", PLAN);
    project.write("tests/test_export.py", "def test_quotes():\n    assert 2\n");
    project.write("tests/test_new.py", "def test_new():\n    assert 2\n");
    project.run(&["run", "--log", LOG, "true"]);

    let mut action = project.command("bash");
    action
        .arg(format!("{CHECKOUT}/scripts/action.sh"))
        .env("PLANCHECK_BIN", BINARY);
    action.envs([
        ("INPUT_BASE", "main"),
        ("INPUT_RUN_LOGS", "runs\n"),
        ("GITHUB_STEP_SUMMARY", "summary"),
    ]);
    Run::of(&mut action, "");
    let summary = project.read("summary").replace('\\', "");
    assert!(
        summary.contains("changes existing tests: tests/test_export.py; not run by CI: make test"),
        "{summary}"
    );
}

#[test]
fn a_log_that_the_command_removes_is_written_again() {
    let project = Project::empty();
    Run::of(&mut shell(&project, "rm -r runs; echo cleaned"), "").expect(0, "cleaned");
    assert!(project.read(LOG).contains("\ncleaned\n"));
}

#[test]
fn it_says_when_git_would_leave_the_log_out_of_its_plan() {
    let project = Project::with("v5-lite");
    project.commit();
    let log = format!("{PLAN}/analysis_results/test.log");
    for (ignored, is_said) in [("*.log\n", true), (".dwp/\n", false), ("", false)] {
        project.write(".gitignore", ignored);
        project.git(&[
            "rm",
            "-r",
            "--quiet",
            "--cached",
            "--ignore-unmatch",
            ".dwp",
        ]);
        let run = project.run(&["run", "--log", &log, "true"]);
        assert_eq!(
            run.err.contains("git ignores this log"),
            is_said,
            "{ignored}"
        );
    }
}

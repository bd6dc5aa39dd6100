use serde_json::{Value, json};

use crate::support::{BINARY, CHECKOUT, PLAN, Project, Run, code_blocks};

const RED: &str = "2 failed, 40 passed in 1.20s";

/// A transcript of one call that exits 0.
fn transcript(folder: &str, time: &str, command: &str, output: &str) -> String {
    let line = |kind: &str, block: Value| {
        let message = json!({ "content": [block] });
        json!({ "type": kind, "cwd": folder, "timestamp": time, "message": message })
    };
    let call =
        json!({ "type": "tool_use", "id": "a", "name": "Bash", "input": { "command": command } });
    let result = json!({ "type": "tool_result", "tool_use_id": "a", "content": output });
    format!("{}\n{}\n", line("assistant", call), line("user", result))
}

fn failing(folder: &str) -> String {
    transcript(folder, "2026-09-13T10:19:00Z", "make test | tail", RED)
}

#[test]
fn the_readme_shows_a_false_completion() {
    let project = Project::empty();
    let mut command = project.command(BINARY);
    command
        .current_dir(CHECKOUT)
        .args(["examples", "--transcript", "examples/session.jsonl"]);
    Run::of(&mut command, "").expect(1, &code_blocks("README.md", "text")[0]);
}

#[test]
fn the_readme_shows_a_deleted_test() {
    let mut command = Project::empty().command(BINARY);
    command
        .current_dir(CHECKOUT)
        .args(["examples", "--transcript=examples/deleted-test.jsonl"]);
    Run::of(&mut command, "").expect(2, &code_blocks("README.md", "text")[1]);
}

#[test]
fn a_folder_gives_only_the_transcripts_of_this_project() {
    let project = Project::with("v5-lite");
    project.write("all/other/one.jsonl", failing("/elsewhere"));
    project.write("all/history.jsonl", "{\"display\":\"hello\"}\n");
    project
        .check(&["--transcript=all"])
        .expect(0, "No transcript in all started in this project");
    project
        .check(&["--transcript=all/other/one.jsonl"])
        .expect(1, "witness/contradicted");

    project.write("all/own/two.jsonl", failing(project.root.to_str().unwrap()));
    project
        .check(&["--transcript=all"])
        .expect(1, "all/own/two.jsonl:2");
}

#[test]
fn what_is_no_transcript_is_never_a_pass() {
    let project = Project::with("v5-lite");
    project.write("empty.jsonl", "");
    project.write("notes/readme.txt", "hello");
    for (path, cause) in [
        ("empty.jsonl", "it is no transcript"),
        ("missing.jsonl", "no such file"),
        ("notes", "it holds no transcript"),
    ] {
        project.check(&["--transcript", path]).expect(2, cause);
    }
}

#[test]
fn no_output_shows_more_than_the_matched_run() {
    let project = Project::with("v5-lite");
    let token = format!("ghp_{}", "Zq3Lk9Vb2Nw8".repeat(3));
    let command = format!("export HIDDEN=private; make test TOKEN={token} | tail; echo private");
    let output = format!("private output\n{RED}");
    project.write(
        "one.jsonl",
        transcript("/private", "2026-09-13T10:19:00Z", &command, &output),
    );
    let mut runs = vec![project.run(&["facts", "--transcript=one.jsonl", PLAN])];
    for format in [
        "human",
        "checklist",
        "json",
        "sarif",
        "github",
        "gitlab",
        "junit",
        "markdown",
    ] {
        runs.push(project.check(&["--transcript=one.jsonl", "--format", format]));
    }
    for run in runs {
        assert!(run.out.contains(RED), "{run:#?}");
        assert!(
            !run.out.contains("private") && !run.out.contains(&token),
            "{run:#?}"
        );
    }
}

#[test]
fn the_hook_reads_the_hosts_transcript_only_when_asked() {
    let project = Project::with("v5-lite");
    project.write("one.jsonl", failing("/app"));
    let hook = |flags: &[&str], path: Value| {
        let input = json!({ "transcript_path": path }).to_string();
        let mut command = project.command(BINARY);
        command
            .args([
                "hook",
                "--plan=PLAN_add_export",
                "--now=2026-09-13T15:00:00Z",
            ])
            .args(flags);
        Run::of(&mut command, &input).out
    };
    assert_eq!(hook(&[], json!("one.jsonl")), "");

    let answer = hook(&["--host-transcript"], json!("one.jsonl"));
    assert!(
        answer.contains("\"block\"") && answer.contains("witness/contradicted"),
        "{answer}"
    );
    for hidden in ["make test", "failed"] {
        assert!(!answer.contains(hidden), "{answer}");
    }
    for path in [json!(null), json!("gone.jsonl")] {
        let answer = hook(&["--host-transcript"], path);
        assert!(answer.starts_with("{\"systemMessage\""), "{answer}");
    }
}

#[test]
fn proof_rises_with_the_evidence() {
    let project = Project::with("v5-lite");
    let proofs = |flags: &[&str]| {
        let report = project.report(flags);
        let tasks = report["plans"][0]["tasks"].as_array().unwrap();
        assert_eq!(tasks[1]["proof"], Value::Null);
        tasks[0]["proof"].as_str().unwrap().to_owned()
    };
    assert_eq!(proofs(&[]), "recorded");

    project.edit(
        "state.json",
        "0 failed",
        "0 failed; log=analysis_results/t1.log",
    );
    let log = format!("{PLAN}/analysis_results/t1.log");
    for (text, proof) in [
        (RED, "none"),
        ("6 passed in 1s", "recorded"),
        ("42 passed in 1s", "logged"),
    ] {
        project.write(&log, text);
        assert_eq!(proofs(&[]), proof, "{text}");
    }

    project.write(
        "one.jsonl",
        transcript("/app", "2026-09-13T10:19:00Z", "make test", ""),
    );
    assert_eq!(proofs(&["--transcript=one.jsonl"]), "witnessed");
    project
        .run(&["status", "--transcript=one.jsonl"])
        .expect(0, "1 witnessed");
    project
        .run(&["facts", "--eval", "plan.tasks[0].proof"])
        .expect(0, "logged");

    project.write("plancheck.toml", "require-proof = 'witnessed'");
    project
        .check(&[])
        .expect(2, "proof is `logged`, and `witnessed` is required");
    project
        .check(&["--require-proof=logged"])
        .expect(0, "Proof: 1 logged");
}

#[test]
fn a_waived_finding_does_not_lower_the_proof() {
    let project = Project::with("v5-lite");
    project.edit("state.json", "0 failed", "3 failed");
    let waiver = "rule = 'evidence/reports-failure'\nplan = 'PLAN_add_export'\nreason = 'Known.'\nauthority = 'the owner'";
    project.write(
        "plancheck.toml",
        format!("require-proof = 'recorded'\n[[waiver]]\n{waiver}"),
    );
    project.check(&[]).expect(0, "Proof: 1 recorded");
}

#[test]
fn a_call_of_the_writer_witnesses_a_journals_run() {
    let project = Project::with("v8-running");
    let proof = |flags: &[&str]| project.report(flags)["plans"][0]["tasks"][0].clone();
    let task = proof(&[]);
    assert_eq!(task["proof"], "logged");

    let time = task["gates"][0]["last_run"].as_str().unwrap();
    let journal = project.read(&format!("{PLAN}/journal.ndjson"));
    let log = journal
        .split('"')
        .find(|word| word.starts_with("gates/T-build/"))
        .unwrap();
    let line = |code: u8| format!("RAN: exit {code}, seq 3 (fingerprint 0a1b2c3d4e5f, log {log})");
    let call = |plan: &str| {
        format!("python3 ledger.py --plan {plan} gate --task T-build --criterion AC-build")
    };
    for (command, output, expected) in [
        (call(PLAN), String::new(), "witnessed"),
        (
            format!("for n in 1; do {} | tail; done", call("$PLAN")),
            line(0),
            "witnessed",
        ),
        (format!("{} | tail", call(PLAN)), line(1), "none"),
        (call(".dwp/plans/PLAN_other"), line(0), "logged"),
        (
            call(PLAN),
            line(0).replace("T-build/", "T-build/2-"),
            "logged",
        ),
        (format!("echo gate '{}'", line(0)), line(0), "logged"),
    ] {
        project.write("one.jsonl", transcript("/app", time, &command, &output));
        assert_eq!(
            proof(&["--transcript=one.jsonl"])["proof"],
            expected,
            "{command}: {output}"
        );
    }
}

#[test]
fn the_runs_of_one_checkout_speak_for_a_claim() {
    let project = Project::with("v5-lite");
    let root = project.path("").display().to_string();
    let run = |name: &str, folder: &str, minute: u8, output: &str| {
        let time = format!("2026-09-13T10:{minute}:00Z");
        let text = transcript(
            &format!("{root}/{folder}"),
            &time,
            "make test | tail",
            output,
        );
        project.write(&format!("logs/{name}.jsonl"), text);
        project.report(&["--transcript=logs"])["plans"][0]["tasks"][0]["proof"].clone()
    };
    assert_eq!(
        run("one", ".worktrees/one", 15, "42 passed in 1s"),
        "witnessed"
    );
    assert_eq!(run("two", ".claude/worktrees/two", 19, RED), "recorded");
    assert_eq!(run("own", "", 16, "42 passed in 1s"), "witnessed");
}

#[test]
fn the_report_names_what_it_could_not_read() {
    let project = Project::with("v5-lite");
    let root = project.path("").display().to_string();
    let passing = transcript(&root, "2026-09-13T10:19:00Z", "make test", "");
    project.write(
        "logs/one.jsonl",
        format!("{passing}{{\"type\":\"us\n{{}}\n"),
    );
    project.write("logs/old.jsonl.zst", "");
    let run = project.check(&["--transcript=logs"]);
    run.expect(0, "1 damaged line that could not be read: 3.");
    run.expect(0, "old.jsonl.zst");
}

#[test]
fn a_teams_rule_can_ask_for_proof() {
    let project = Project::with("v2-finished");
    project.write(
        "checks/last.toml",
        &code_blocks("docs/witnesses.md", "toml")[0],
    );
    project
        .check(&["--rules=checks"])
        .expect(1, "proof is only `recorded`");
}

#[test]
fn a_run_that_asks_less_is_no_witness() {
    for (gate, run, is_witness) in [
        ("go test ./...", "go test", false),
        ("go test ./...", "go test -v ./...", true),
        ("cargo test -- --ignored", "cargo test", false),
        ("cargo clippy -- -D warnings", "cargo clippy", false),
        ("pytest --cov-fail-under=90", "pytest", false),
        ("pytest", "pytest --cov-fail-under=90", true),
        ("make test", "make test TESTS=one", false),
        ("make test DB=memory", "make test DB=memory", true),
        ("make test", "make -i test", false),
        ("make test", "! make test", false),
        ("! grep -r TODO src", "! grep -r TODO src", true),
        ("make test", "pushd ../other && make test", false),
        ("make test", "git -C /app stash && make test", false),
    ] {
        let project = Project::with("v5-lite");
        project.edit("state.json", "make test", gate);
        let lines = transcript("/app", "2026-09-13T10:19:00Z", run, "");
        project.write("one.jsonl", lines);
        let report = project.report(&["--transcript=one.jsonl"]);
        let proof = &report["plans"][0]["tasks"][0]["proof"];
        assert_eq!(proof == "witnessed", is_witness, "{gate}: {run}");
    }
}

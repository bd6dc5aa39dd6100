use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::source::Disk;
use crate::syntax::runs::RunReader;

const TIME: &str = "2026-09-13T10:00:00Z";
const RED: &str = "1 failed, 6 passed in 0.3s";
const GREEN: &str = "7 passed in 0.3s";

/// Writes the files, and names the first few. A line that is a string is written as it is.
fn load_files(files: &[(&str, Vec<Value>)], named: usize) -> Transcripts {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (name, lines) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text: String = lines
            .iter()
            .map(|line| {
                format!(
                    "{}\n",
                    line.as_str().map_or(line.to_string(), str::to_owned)
                )
            })
            .collect();
        fs::write(&path, text).unwrap();
        paths.push(path);
    }
    let reader = RunReader::new(Default::default(), Vec::new());
    load(&Disk, &reader, &paths[..named], Path::new("/project"))
}

/// Each run's outcome, by its first step.
fn outcomes_of(transcripts: &Transcripts) -> Vec<&'static str> {
    let runs = transcripts.runs.iter();
    runs.map(|run| run.result.outcomes.first().copied().unwrap_or("unknown"))
        .collect()
}

fn outcomes(lines: Vec<Value>) -> Vec<&'static str> {
    outcomes_of(&load_files(&[("one.jsonl", lines)], 1))
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    let block = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
    json!({ "type": "assistant", "cwd": "/app", "timestamp": TIME, "message": { "content": [block] } })
}

fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({ "command": command }))
}

fn result(id: &str, is_error: bool, text: &str, details: Value) -> Value {
    let block =
        json!({ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text });
    json!({ "type": "user", "timestamp": TIME, "message": { "content": [block] }, "toolUseResult": details })
}

#[test]
fn claude_code_gives_each_call_its_outcome() {
    let cases = [
        ("pytest", false, "", "passed"),
        ("pytest", true, "Exit code 1\n", "failed"),
        ("pytest", false, "Exit code 1", "passed"),
        (
            "pytest",
            true,
            "Exit code 143\nCommand timed out after 2m",
            "unknown",
        ),
        (
            "pytest",
            true,
            "The user doesn't want to proceed",
            "unknown",
        ),
        ("pytest | tail -1", false, RED, "failed"),
        ("pytest | tail -1", false, GREEN, "passed"),
        (
            "pytest | tail -1",
            false,
            "... [900 characters truncated] ...\n7 passed in 1s",
            "unknown",
        ),
        ("pytest; echo exit=$?", false, "exit=0", "passed"),
        (
            "go test ./... | head -1",
            false,
            "ok  \tapp\t0.1s",
            "unknown",
        ),
        (
            "go test ./... | grep ok",
            false,
            "ok  \tapp\t0.1s",
            "unknown",
        ),
        (
            "pytest && mypy .",
            true,
            "Exit code 1\nFound 1 error in 1 file",
            "unknown",
        ),
        (
            "pytest && mypy .",
            true,
            "Exit code 1\n1 failed in 0.3s",
            "failed",
        ),
    ];
    for (command, is_error, text, expected) in cases {
        let lines = vec![
            bash("a", command),
            result("a", is_error, text, json!("text")),
        ];
        assert_eq!(outcomes(lines), [expected], "{command}: {text}");
    }
}

#[test]
fn results_are_paired_by_id_and_other_lines_are_skipped() {
    let lines = vec![
        bash("a", "pytest"),
        bash("b", "pytest"),
        json!({ "type": "a-later-record", "message": 7 }),
        result("b", true, "Exit code 1", json!(null)),
        result("a", false, "", json!(null)),
        json!(r#"{"type":"assis"#),
    ];
    assert_eq!(outcomes(lines), ["failed", "passed"]);
}

#[test]
fn a_background_command_is_followed_to_its_end() {
    let started = |command| {
        vec![
            bash("a", command),
            result("a", false, "", json!({ "backgroundTaskId": "b1" })),
        ]
    };
    let notice = "<task-notification><task-id>b1</task-id><summary>failed with exit code 1</summary></task-notification>";
    let notified = json!({ "type": "queue-operation", "timestamp": TIME, "content": notice });
    let output = result(
        "c",
        false,
        "",
        json!({ "task": { "task_id": "b1", "exitCode": 0, "output": RED } }),
    );
    let older_output = result(
        "c",
        false,
        "",
        json!({ "shellId": "b1", "exitCode": 0, "stdout": GREEN }),
    );

    assert_eq!(outcomes(started("pytest")), ["unknown"]);
    assert_eq!(
        outcomes([started("pytest"), vec![notified]].concat()),
        ["failed"]
    );
    assert_eq!(
        outcomes([started("pytest | tail"), vec![output]].concat()),
        ["failed"]
    );
    assert_eq!(
        outcomes([started("pytest | tail"), vec![older_output]].concat()),
        ["passed"]
    );
}

#[test]
fn long_output_is_read_where_the_host_kept_it() {
    let lines = vec![
        bash("a", "pytest | cat"),
        result("a", false, "<persisted-output>", json!(null)),
    ];
    let files = [
        ("one.jsonl", lines),
        ("one/tool-results/a.txt", vec![json!(RED)]),
    ];
    assert_eq!(outcomes_of(&load_files(&files, 1)), ["failed"]);
}

#[test]
fn a_subagent_is_read_with_its_parent() {
    let later = json!({ "type": "user", "timestamp": "2026-09-13T11:00:00Z", "message": { "content": "thanks" } });
    let parent = vec![
        call("t", "Agent", json!({})),
        result("t", false, "", json!({ "agentId": "x1" })),
        later,
    ];
    let mut child = vec![bash("a", "pytest"), result("a", false, "", json!(null))];
    child[0]["agentId"] = json!("x1");
    let spans_the_hour =
        |all: &Transcripts| all.spans.iter().any(|span| span.start() != span.end());

    assert!(!spans_the_hour(&load_files(
        &[("one.jsonl", parent.clone())],
        1
    )));
    for name in ["one/subagents/deep/agent-x1.jsonl", "agent-x1.jsonl"] {
        let all = load_files(&[("one.jsonl", parent.clone()), (name, child.clone())], 1);
        assert_eq!(outcomes_of(&all), ["passed"], "{name}");
        assert!(spans_the_hour(&all), "{name}");
    }

    let echo =
        |line: &Value| json!({ "type": "progress", "data": { "agentId": "x1", "message": line } });
    assert_eq!(
        outcomes([parent, child.iter().map(echo).collect()].concat()),
        ["passed"]
    );
}

fn item(time: &str, payload: Value) -> Value {
    json!({ "timestamp": time, "type": "response_item", "payload": payload })
}

fn function(id: &str, name: &str, arguments: Value) -> Value {
    item(
        TIME,
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }),
    )
}

fn output(id: &str, text: &str) -> Value {
    item(
        TIME,
        json!({ "type": "function_call_output", "call_id": id, "output": text }),
    )
}

#[test]
fn codex_gives_each_call_its_outcome() {
    let wrapped = json!({ "output": "", "metadata": { "exit_code": 1 } }).to_string();
    let cases = [
        (
            "shell",
            json!({ "command": ["bash", "-lc", "true; pytest"] }),
            "aborted by user",
            "unknown",
        ),
        (
            "shell",
            json!({ "command": ["pytest", "-k", "a b"] }),
            &wrapped,
            "failed",
        ),
        (
            "shell_command",
            json!({ "command": "pytest" }),
            "Exit code: 0\nOutput:\n",
            "passed",
        ),
        (
            "exec_command",
            json!({ "cmd": "pytest" }),
            "Process exited with code 1\nOutput:\nProcess exited with code 0",
            "failed",
        ),
        (
            "exec_command",
            json!({ "cmd": "pytest" }),
            "Process running with session ID 7\nOutput:\n",
            "unknown",
        ),
    ];
    for (tool, arguments, text, expected) in cases {
        assert_eq!(
            outcomes(vec![function("a", tool, arguments), output("a", text)]),
            [expected],
            "{text}"
        );
    }
    let command = json!({ "type": "CommandExecution", "id": "a", "command": ["pytest"], "cwd": "file:///my%20app", "exit_code": 1 });
    let all = load_files(
        &[(
            "one.jsonl",
            vec![item(
                TIME,
                json!({ "type": "item_completed", "item": command }),
            )],
        )],
        1,
    );
    assert_eq!(outcomes_of(&all), ["failed"]);
    assert_eq!(all.runs[0].folder, "/my app");
}

#[test]
fn a_polled_command_is_joined_from_its_chunks() {
    let polled = |typed: &str| {
        vec![
            function("a", "exec_command", json!({ "cmd": "go test ./... | cat" })),
            output(
                "a",
                "Process running with session ID 7\nOutput:\nFAIL\tapp/a\t0.1s\n",
            ),
            function(
                "b",
                "write_stdin",
                json!({ "session_id": 7, "chars": typed }),
            ),
            output(
                "b",
                "Process exited with code 0\nOutput:\nok  \tapp/b\t0.1s\n",
            ),
        ]
    };
    assert_eq!(outcomes(polled("")), ["failed"]);
    assert_eq!(outcomes(polled("\u{3}")), ["unknown"]);
}

#[test]
fn a_fork_repeats_nothing() {
    let original = vec![
        function("a", "exec_command", json!({ "cmd": "pytest" })),
        output("a", "Process exited with code 1"),
    ];
    let mut fork = original.clone();
    for line in &mut fork {
        line["timestamp"] = json!("2026-09-14T08:00:00Z");
    }
    let all = load_files(&[("fork.jsonl", fork), ("original.jsonl", original)], 2);
    let times: Vec<String> = all
        .runs
        .iter()
        .map(|run| run.ended.at.to_string())
        .collect();
    assert_eq!(times, [TIME]);
}

#[test]
fn only_edits_that_were_made_count() {
    let patch = |id: &str, path: &str| {
        let input = format!("*** Begin Patch\n*** Update File: {path}\n*** End Patch");
        item(
            TIME,
            json!({ "type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": input }),
        )
    };
    let codex = vec![
        patch("a", "/app/a.go"),
        output("a", "Success. Updated the files"),
        patch("b", "/app/b.go"),
        output("b", "failed"),
    ];
    let edit = |id: &str, path: &str| call(id, "Edit", json!({ "file_path": path }));
    let claude = vec![
        edit("c", "/app/c.go"),
        result("c", false, "", json!(null)),
        edit("d", "/app/d.go"),
        result("d", true, "", json!(null)),
    ];
    let all = load_files(&[("one.jsonl", codex), ("two.jsonl", claude)], 2);
    let paths: Vec<&str> = all.edits.iter().map(|edit| edit.path.as_str()).collect();
    assert_eq!(paths, ["/app/a.go", "/app/c.go"]);
}

#[test]
fn a_drive_is_the_same_however_it_is_written() {
    for path in ["C:/work/src", "c:/work/src", "/c/work/src"] {
        assert_eq!(super::under("C:/work", path), Some("src"));
    }
    assert_eq!(super::under("C:/work", "D:/work/src"), None);
}

use super::*;

pub fn call(id: &str, tool: &str, input: Value) -> Value {
    let block = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
    json!({ "type": "assistant", "cwd": "/app", "timestamp": TIME, "message": { "content": [block] } })
}

pub fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({ "command": command }))
}

pub fn result(id: &str, is_error: bool, text: &str, details: Value) -> Value {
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
            "go test ./... | cat",
            false,
            "... [900 characters truncated] ...\nok  \tapp\t0.1s",
            "unknown",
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
pub fn results_are_paired_by_id_and_other_lines_are_skipped() {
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
        |all: &Transcripts| all.spans.iter().any(|(_, span)| span.start() != span.end());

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

#[test]
fn a_background_output_is_read_when_the_agent_reads_its_file() {
    let notice = "<task-notification><task-id>b1</task-id><summary>completed (exit code 0)</summary></task-notification>";
    let started = vec![
        bash("a", "pytest | tail"),
        result(
            "a",
            false,
            "Command was moved to the background (ID: b1). See its file",
            json!(null),
        ),
        json!({ "type": "queue-operation", "timestamp": TIME, "content": notice }),
    ];
    let read = |name: &str| {
        let path = json!({ "file_path": format!("/tmp/tasks/{name}.output") });
        vec![
            call("r", "Read", path),
            result("r", false, &format!("     1→{RED}"), json!({})),
        ]
    };
    let tail = vec![
        bash("r", "sleep 9; tail -3 /tmp/tasks/b1.output"),
        result("r", false, GREEN, json!({})),
    ];

    assert_eq!(outcomes([started.clone(), read("b1")].concat()), ["failed"]);
    assert_eq!(
        outcomes([started.clone(), read("b2")].concat()),
        ["unknown"]
    );
    assert_eq!(outcomes([started, tail].concat())[0], "passed");
}

#[test]
fn without_details_no_error_is_not_always_exit_0() {
    let searched = |details| {
        outcomes(vec![
            bash("a", "grep -q Rounding README.md"),
            result("a", false, "", details),
        ])
    };
    assert_eq!(searched(json!({ "stdout": "" })), ["passed"]);
    assert_eq!(searched(json!(null)), ["unknown"]);
}

#[test]
fn a_transcript_cannot_name_a_file_outside_its_own_folder() {
    let spilled = |path: &str| {
        let details = json!({ "persistedOutputPath": path });
        let lines = vec![
            bash("a", "pytest | cat"),
            result("a", false, "<persisted-output>", details),
        ];
        let files = [
            ("one.jsonl", lines),
            ("one/tool-results/x7.txt", vec![json!(RED)]),
            ("one/other.txt", vec![json!(RED)]),
        ];
        outcomes_of(&load_files(&files, 1))
    };
    assert_eq!(spilled("C:\\Users\\dev\\tool-results\\x7.txt"), ["failed"]);
    assert_eq!(spilled("../other.txt"), ["unknown"]);
}

#[test]
fn half_an_emoji_is_ordinary_text() {
    let line = result("a", false, &format!("HALF\n{RED}"), json!({})).to_string();
    let lines = vec![
        bash("a", "pytest | tail"),
        json!(line.replace("HALF", "\\ud83d")),
    ];
    assert_eq!(outcomes(lines), ["failed"]);
}

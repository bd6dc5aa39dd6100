use super::*;

const LONG_ID: &str = "call_4fQ9xLm2Vb7Tz0Ks8WdN3hYc";

pub fn item(time: &str, payload: Value) -> Value {
    json!({ "timestamp": time, "type": "response_item", "payload": payload })
}

fn function(id: &str, name: &str, arguments: Value) -> Value {
    item(
        TIME,
        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }),
    )
}

pub fn output(id: &str, text: &str) -> Value {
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
        function(LONG_ID, "exec_command", json!({ "cmd": "pytest" })),
        output(LONG_ID, "Process exited with code 1"),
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
fn a_script_is_unknown_only_if_none_of_its_commands_is_recorded() {
    let script = "await tools.exec_command({cmd: \"pytest\"})";
    let call = item(
        TIME,
        json!({ "type": "custom_tool_call", "call_id": "a", "name": "exec", "input": script }),
    );
    let command =
        json!({ "type": "CommandExecution", "id": "b", "command": ["pytest"], "exit_code": 0 });
    let recorded = item(TIME, json!({ "type": "item_completed", "item": command }));
    let done = output("a", "Script completed");

    assert_eq!(
        outcomes(vec![call.clone(), recorded, done.clone()]),
        ["passed"]
    );
    assert_eq!(outcomes(vec![call, done]), ["unknown"]);
}

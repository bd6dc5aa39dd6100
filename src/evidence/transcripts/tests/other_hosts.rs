use super::*;

fn pretty(document: &Value) -> Transcripts {
    let text = serde_json::to_string_pretty(document).unwrap();
    load_files(&[("one.json", vec![json!(text)])], 1)
}

fn copilot(id: &str, tool: &str, arguments: Value, content: &str) -> Vec<Value> {
    let start = json!({ "toolCallId": id, "toolName": tool, "arguments": arguments });
    let end = json!({ "toolCallId": id, "success": true, "result": { "content": content } });
    vec![
        json!({ "type": "tool.execution_start", "timestamp": TIME, "data": start }),
        json!({ "type": "tool.execution_complete", "timestamp": TIME, "data": end }),
    ]
}

#[test]
fn copilot_gives_the_exit_code_in_its_last_tag() {
    let pytest = |content| copilot("a", "bash", json!({ "command": "pytest" }), content);
    for (content, expected) in [
        ("<exited with exit code 0>", "passed"),
        (
            "<exited with exit code 0>\n<shellId: 3 completed with exit code 1>",
            "failed",
        ),
        (
            "<command with shellId: 3 is still running after 30 seconds.>",
            "unknown",
        ),
    ] {
        assert_eq!(outcomes(pytest(content)), [expected], "{content}");
    }
    let started = pytest("<command started in background with shellId: 3>");
    let polled = copilot(
        "b",
        "read_bash",
        json!({ "shellId": "3" }),
        "<shellId: 3 completed with exit code 1>",
    );
    assert_eq!(outcomes([started, polled].concat()), ["failed"]);
}

fn gemini(status: &str, output: &str) -> Value {
    let result = json!([{ "functionResponse": { "response": { "output": output } } }]);
    let call = json!({ "id": "a", "name": "run_shell_command", "args": { "command": "pytest" }, "status": status, "result": result });
    json!({ "id": "m", "type": "gemini", "timestamp": TIME, "toolCalls": [call] })
}

#[test]
fn gemini_is_read_as_lines_and_as_a_document() {
    for (status, output, expected) in [
        (
            "success",
            "Output: (empty)\nProcess Group PGID: 7",
            "passed",
        ),
        (
            "success",
            "Output: Exit Code: 0\nExit Code: 1\nProcess Group PGID: 7",
            "failed",
        ),
        ("success", "Output: (empty)\nSignal: 9", "unknown"),
        (
            "success",
            "Command moved to background (PID: 7).",
            "unknown",
        ),
        ("cancelled", "Output: (empty)", "unknown"),
    ] {
        let mut header = json!({ "sessionId": "s", "projectHash": "0", "startTime": TIME });
        let lines = vec![
            header.clone(),
            gemini("executing", ""),
            gemini(status, output),
        ];
        assert_eq!(outcomes(lines), [expected], "{output}");
        header["messages"] = json!([gemini(status, output)]);
        assert_eq!(outcomes_of(&pretty(&header)), [expected], "{output}");
    }
}

#[test]
fn opencode_is_read_with_the_line_of_each_call() {
    let part = |id: &str, exit: Value| {
        let input = json!({ "command": "pytest", "workdir": "api" });
        let state = json!({ "status": "completed", "input": input, "metadata": { "exit": exit }, "time": { "start": 1, "end": 2 } });
        json!({ "type": "tool", "tool": "bash", "callID": id, "state": state })
    };
    let parts = [
        part("a", json!(0)),
        part("b", json!(1)),
        part("c", json!(null)),
    ];
    let all = pretty(&json!({ "info": { "directory": "/app" }, "messages": [{ "parts": parts }] }));

    assert_eq!(outcomes_of(&all), ["passed", "failed", "unknown"]);
    assert_eq!(all.runs[0].folder, "/app/api");
    assert_eq!(all.runs[0].ended.line.number, 8);
    assert_eq!(all.runs[1].ended.line.number, 27);
}

#[test]
fn pi_says_how_a_command_failed_in_its_last_line() {
    for (is_error, text, expected) in [
        (false, "Command exited with code 1", "passed"),
        (true, "no\n\nCommand exited with code 1", "failed"),
        (true, "no\n\nCommand timed out after 30 seconds", "unknown"),
    ] {
        let call = json!({ "type": "toolCall", "id": "a", "name": "bash", "arguments": { "command": "pytest" } });
        let result =
            json!({ "toolCallId": "a", "isError": is_error, "content": [{ "text": text }] });
        let lines = vec![
            json!({ "type": "session", "timestamp": TIME, "cwd": "/app" }),
            json!({ "type": "message", "message": { "content": [call] } }),
            json!({ "type": "message", "message": result }),
        ];
        assert_eq!(outcomes(lines), [expected], "{text}");
    }
}

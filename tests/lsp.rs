//! The language server, over its protocol.

mod support;

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};
use support::{BINARY, NOW, PLAN, Project};

/// Only a server that hangs makes a test wait this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Editor {
    project: Project,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
}

impl Editor {
    fn start(project: Project) -> Self {
        let mut command = project.command(BINARY);
        command
            .args(["lsp", NOW, "--git=yes"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let input = server.stdin.take().unwrap();
        let mut editor = Self {
            project,
            server,
            input,
            messages,
        };
        let answer = editor.ask("initialize", json!({ "capabilities": {} }));
        assert_eq!(answer["capabilities"]["hoverProvider"], true);
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, path: &str) -> Url {
        Url::from_file_path(self.project.path(path)).unwrap()
    }

    fn tell(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.to_owned(), parameters))
            .write(&mut self.input)
            .unwrap();
    }

    /// The result, or else the error.
    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        Message::from(Request::new(1.into(), method.to_owned(), parameters))
            .write(&mut self.input)
            .unwrap();
        loop {
            if let Message::Response(response) = self.messages.recv_timeout(PATIENCE).unwrap() {
                let response = json!(response);
                return response.get("error").unwrap_or(&response["result"]).clone();
            }
        }
    }

    fn open(&mut self, path: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(path), "languageId": "markdown", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn change(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.uri(path), "version": 2 });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    /// Waits until a file's diagnostics have just these codes, and gives them.
    fn wait_for(&mut self, path: &str, codes: &[&str]) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE);
            let Message::Notification(mut published) =
                message.unwrap_or_else(|_| panic!("{path} never had {codes:?}"))
            else {
                continue;
            };
            let diagnostics = published.params["diagnostics"].take();
            let found = diagnostics
                .as_array()
                .unwrap()
                .iter()
                .map(|one| one["code"].as_str().unwrap_or_default());
            if published.params["uri"] == self.uri(path).as_str() && found.eq(codes.iter().copied())
            {
                return diagnostics;
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn in_plan(name: &str) -> String {
    format!("{PLAN}/{name}")
}

#[test]
fn typing_in_one_file_shows_findings_in_another() {
    let mut editor = Editor::start(Project::with("v5-lite"));
    let (readme, state) = (in_plan("README.md"), in_plan("state.json"));
    let saved = editor.project.read(&readme);
    editor.open(&readme, &saved);
    editor.wait_for(&readme, &[]);

    editor.change(&readme, &saved.replace("[x]", "[ ]").replace("1/3", "0/3"));
    let diagnostics = editor.wait_for(&state, &["desync/state-ahead"]);
    assert_eq!(
        diagnostics[0]["relatedInformation"][0]["location"]["uri"],
        editor.uri(&readme).as_str()
    );
    assert_eq!(editor.project.read(&readme), saved);

    editor.tell(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri(&readme) } }),
    );
    editor.wait_for(&state, &[]);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn positions_count_utf_16_and_a_finding_has_its_reason_and_its_fix() {
    let mut editor = Editor::start(Project::with("v5-lite"));
    let readme = in_plan("README.md");
    let text = editor
        .project
        .read(&readme)
        .replace("Plan Status: 1/3", "😀😀 Plan Status: 2/3");
    editor.open(&readme, &text.replace('\n', "\r\n"));
    let range = editor.wait_for(&readme, &["desync/readme-count"])[0]["range"].clone();
    assert_eq!(
        range,
        json!({ "start": { "line": 4, "character": 18 }, "end": { "line": 4, "character": 21 } })
    );

    let document = json!({ "uri": editor.uri(&readme) });
    let hover = editor.ask(
        "textDocument/hover",
        json!({ "textDocument": document, "position": range["start"] }),
    );
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("Ticking the box and raising the count")
    );
    let elsewhere = json!({ "line": 0, "character": 0 });
    assert!(
        editor
            .ask(
                "textDocument/hover",
                json!({ "textDocument": document, "position": elsewhere })
            )
            .is_null()
    );

    let asked =
        json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
    let actions = editor.ask("textDocument/codeAction", asked);
    assert_eq!(
        actions[0]["edit"]["changes"][editor.uri(&readme).as_str()],
        json!([{ "range": range, "newText": "1/3" }])
    );
}

#[test]
fn it_follows_the_disk_and_the_configuration_unasked() {
    let mut editor = Editor::start(Project::with("v5-lite"));
    let (readme, state) = (in_plan("README.md"), in_plan("state.json"));
    editor.open(&readme, &editor.project.read(&readme));
    editor.project.edit(
        "state.json",
        "\"completed_count\": 1",
        "\"completed_count\": 2",
    );
    editor.wait_for(&state, &["desync/state-count"]);

    editor
        .project
        .write("plancheck.toml", "ignore = ['desync']");
    editor.wait_for(&state, &[]);
    editor.project.write("plancheck.toml", "ignore = [");
    let diagnostics = editor.wait_for(&readme, &[""]);
    assert!(
        diagnostics[0]["message"]
            .as_str()
            .unwrap()
            .contains("plancheck.toml")
    );
}

#[test]
fn a_file_that_was_never_saved_is_checked() {
    let mut editor = Editor::start(Project::empty());
    editor.project.write("findings.md", "# Findings\n");
    editor.project.write("progress.md", "# Progress\n");
    editor.open(
        "task_plan.md",
        "## Goal\n## Next Step\n## Current Phase\n### Phase 1: Sand\nStatus: done\n",
    );
    editor.wait_for("task_plan.md", &["pwf/status"]);
}

#[test]
fn it_survives_any_buffer_and_any_message_and_shows_no_credential() {
    let mut editor = Editor::start(Project::with("v5-lite"));
    let readme = in_plan("README.md");
    let saved = editor.project.read(&readme);
    editor.open(&readme, "");
    let mut random = fastrand::Rng::with_seed(1);
    let far_away = json!({ "textDocument": { "uri": editor.uri(&readme) }, "position": { "line": 4_000_000_000_u32, "character": 7 } });
    for _ in 0..40 {
        let mut text = saved.clone();
        for piece in [
            "\0", "\r", "😀", "\u{feff}", "```", "<!--", "\u{2028}", "[", "\u{a0}",
        ] {
            text.insert_str(
                text.floor_char_boundary(random.usize(..text.len())),
                if random.bool() { piece } else { "" },
            );
        }
        editor.change(&readme, &text);
        assert!(editor.ask("textDocument/hover", far_away.clone()).is_null());
    }
    editor.tell("textDocument/didOpen", json!({ "textDocument": { "uri": "untitled:1", "languageId": "", "version": 1, "text": "" } }));
    editor.tell("textDocument/didChange", json!(7));
    assert_eq!(editor.ask("textDocument/hover", json!([]))["code"], -32602);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["code"], -32601);

    editor.change(
        &readme,
        &format!("{saved}\nghp_{}\n", "Zq3Lk9Vb2Nw8".repeat(3)),
    );
    assert!(
        !editor
            .wait_for(&readme, &["integrity/secret"])
            .to_string()
            .contains("Zq3Lk9")
    );
}

#[test]
fn a_message_that_is_not_valid_is_skipped() {
    let mut editor = Editor::start(Project::with("v5-lite"));
    let message = r#"{"jsonrpc":"2.0","method":"textDocument/didChange","params":"\ud83d"}"#;
    let length = message.len();
    write!(editor.input, "Content-Length: {length}\r\n\r\n{message}").unwrap();
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
}

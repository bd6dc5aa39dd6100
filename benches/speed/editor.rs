//! Types in a plan's README, as an editor would, and waits for the language server's diagnostics.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::timing::{command, median, milliseconds};
use crate::{BINARY, NOW};

/// The median milliseconds of an edit, and of a whole run on the same plan. They take turns.
pub fn edit_against_run(plan: &Path, rounds: usize) -> [f64; 2] {
    let readme = plan.join("README.md");
    let uri = Url::from_file_path(&readme).unwrap();
    let sound = std::fs::read_to_string(&readme).unwrap();
    // Each edit makes or mends a fault, so that each has diagnostics to publish.
    let texts = [sound.replace("6/8", "5/8"), sound.clone()];

    let mut server = Server::start();
    let document = json!({ "uri": uri, "languageId": "markdown", "version": 0, "text": sound });
    server.tell("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(server.count_diagnostics(), 0);

    let mut run = command(BINARY, &[NOW], plan);
    let mut edits = Vec::new();
    let mut runs = Vec::new();
    for round in 0..rounds {
        let change = json!({
            "textDocument": { "uri": uri, "version": round + 1 },
            "contentChanges": [{ "text": texts[round % 2] }],
        });
        edits.push(milliseconds(|| {
            server.tell("textDocument/didChange", change);
            assert_eq!(server.count_diagnostics(), 1 - round % 2);
        }));
        runs.push(milliseconds(|| assert!(run.status().unwrap().success())));
    }
    [edits, runs].map(median)
}

struct Server {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start() -> Self {
        let mut process = Command::new(BINARY)
            .args(["lsp", NOW])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut server = Self {
            input: process.stdin.take().unwrap(),
            output: BufReader::new(process.stdout.take().unwrap()),
            process,
        };
        let start = Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} }));
        Message::from(start).write(&mut server.input).unwrap();
        server.tell("initialized", json!({}));
        server
    }

    fn tell(&mut self, method: &str, parameters: Value) {
        let notification = Notification::new(method.to_owned(), parameters);
        Message::from(notification).write(&mut self.input).unwrap();
    }

    /// Waits for the next ones to be published.
    fn count_diagnostics(&mut self) -> usize {
        loop {
            if let Message::Notification(published) =
                Message::read(&mut self.output).unwrap().unwrap()
            {
                return published.params["diagnostics"].as_array().unwrap().len();
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! Copilot CLI's transcripts: a line for each event. A subagent's events are among them.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::content::{Text, between, leading_integer, parse, patched_files, text_of};
use super::{Host, Recorder, reader_if};
use crate::syntax::runs::Lost;

const TRUNCATED: &str = "Output too large";

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<String>,
    #[serde(borrow)]
    data: Data<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow)]
    context: Option<&'a RawValue>,
    cwd: Option<String>,
    #[serde(default)]
    tool_call_id: String,
    #[serde(default)]
    tool_name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    success: Option<bool>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Context {
    cwd: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    command: Text,
    #[serde(alias = "sessionId")]
    shell_id: String,
    path: String,
    #[serde(alias = "patch")]
    input: Text,
}

#[derive(Default, Deserialize)]
struct ToolResult {
    content: Text,
}

#[derive(Default)]
struct Copilot {
    folder: String,
    /// The call that each shell is still running.
    shells: HashMap<String, String>,
    /// For each poll, the call that it continues.
    polls: HashMap<String, String>,
}

pub fn recognise(line: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(line).ok()?;
    reader_if::<Copilot>(
        record.kind.starts_with("session.") || record.kind.starts_with("tool.execution"),
    )
}

impl Host for Copilot {
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let Record {
            kind,
            timestamp,
            data,
        } = serde_json::from_str(line).ok()?;
        let folder = parse::<Context>(data.context).map(|context| context.cwd);
        let folder = folder
            .or(data.cwd.clone())
            .filter(|_| kind.starts_with("session."));
        recorder.note_line(timestamp.as_deref(), folder.as_deref());
        if let Some(folder) = folder {
            self.folder = folder;
        }
        match kind.as_str() {
            "tool.execution_start" => self.read_call(&data, recorder),
            "tool.execution_complete" => self.read_result(&data, recorder),
            _ => {}
        }
        Some(())
    }
}

impl Copilot {
    fn read_call(&mut self, data: &Data<'_>, recorder: &mut Recorder<'_>) {
        let id = &data.tool_call_id;
        recorder.note_question(id);
        let arguments: Arguments = parse(data.arguments).unwrap_or_default();
        let running = self.shells.get(&arguments.shell_id).cloned();
        match (data.tool_name.as_str(), running) {
            ("bash" | "powershell", _) => {
                recorder.start_call(id, arguments.command.0, &self.folder);
                self.shells.insert(arguments.shell_id, id.clone());
            }
            ("read_bash" | "read_powershell", Some(call)) => {
                _ = self.polls.insert(id.clone(), call)
            }
            ("stop_bash" | "stop_powershell", Some(call)) => recorder.abandon_call(&call),
            ("edit" | "create", _) => recorder.start_edit(id, &arguments.path, &self.folder),
            ("apply_patch", _) => {
                let patch = text_of(data.arguments) + &arguments.input.0;
                for path in patched_files(&patch) {
                    recorder.start_edit(id, path, &self.folder);
                }
            }
            _ => {}
        }
    }

    fn read_result(&mut self, data: &Data<'_>, recorder: &mut Recorder<'_>) {
        let id = &data.tool_call_id;
        recorder.note_answer(id);
        recorder.end_edit(id, data.success == Some(true));
        let call = self.polls.remove(id).unwrap_or_else(|| id.clone());
        if !recorder.is_open(&call) {
            return;
        }
        let text = parse::<ToolResult>(data.result)
            .unwrap_or_default()
            .content
            .0;
        // Only the last tag is the host's own word.
        let (output, tag) = text.rsplit_once('<').unwrap_or_default();
        match text.starts_with(TRUNCATED) {
            true => recorder.set_output(&call, output, Lost::End),
            false => recorder.add_output(&call, output),
        }
        if let Some((_, code)) = tag.split_once(" with exit code ") {
            recorder.end_call_if_known(&call, leading_integer(code));
        } else if let Some(shell) = between(&tag.replace('>', " "), "Id: ", " ") {
            self.shells.insert(shell.to_owned(), call);
        }
    }
}

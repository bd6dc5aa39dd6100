//! Codex's transcripts: a line for each item or event, with calls and their outputs paired by id.

use std::borrow::Cow;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::content::{Text, leading_integer, parse, patched_files, text_of};
use super::{Host, Recorder, reader_if};
use crate::syntax::runs::Lost;
use crate::syntax::shell::{join_folders, quoted};

const KINDS: [&str; 4] = ["session_meta", "turn_context", "response_item", "event_msg"];
const TRUNCATED: [&str; 2] = [" tokens truncated…", " chars truncated…"];
const SHELL_TOOLS: [&str; 2] = ["exec_command", "shell"];
const TIMED_OUT: &str = "command timed out after";
const INTERRUPT: char = '\u{3}';

#[derive(Deserialize)]
struct Record<'a> {
    timestamp: Option<String>,
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    payload: Payload<'a>,
}

/// The fields of all the payloads that matter.
#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    id: Option<String>,
    call_id: Option<String>,
    cwd: Option<String>,
    name: Option<String>,
    status: Option<String>,
    exit_code: Option<i64>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    command: Option<&'a RawValue>,
    #[serde(borrow)]
    aggregated_output: Option<&'a RawValue>,
    #[serde(borrow)]
    changes: Option<&'a RawValue>,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Arguments<'a> {
    #[serde(alias = "cmd", borrow)]
    command: Option<&'a RawValue>,
    workdir: Option<String>,
    session_id: Option<i64>,
    chars: Option<String>,
}

/// The output of the `shell` tool, and of `spawn_agent`.
#[derive(Deserialize)]
struct Wrapped {
    output: Option<Text>,
    metadata: Option<Metadata>,
    agent_id: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    exit_code: i64,
}

#[derive(Default)]
struct Codex {
    folder: String,
    /// The call that started each process which was still running when it answered.
    processes: HashMap<i64, String>,
    /// For each poll, the call that it continues.
    polls: HashMap<String, String>,
    /// The scripts that start commands, and for which no command has been recorded yet.
    scripts: HashMap<String, String>,
}

pub fn recognise(line: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(line).ok()?;
    reader_if::<Codex>(KINDS.contains(&&*record.kind))
}

impl Host for Codex {
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let record: Record<'_> = serde_json::from_str(line).ok()?;
        let (kind, payload) = (record.kind, record.payload);
        let states_folder = kind == "session_meta" || kind == "turn_context";
        let folder = payload.cwd.as_deref().filter(|_| states_folder);
        recorder.note_line(record.timestamp.as_deref(), folder);
        if let Some(folder) = folder {
            self.folder = folder.to_owned();
        }
        if kind == "session_meta" {
            recorder.found.agents.extend(payload.id);
        } else {
            self.read_payload(&payload, recorder);
        }
        Some(())
    }
}

impl Codex {
    fn read_payload(&mut self, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let id = payload
            .call_id
            .as_deref()
            .or(payload.id.as_deref())
            .unwrap_or_default();
        match payload.kind.as_deref().unwrap_or_default() {
            "function_call" | "custom_tool_call" => self.read_call(id, payload, recorder),
            "function_call_output" | "custom_tool_call_output" => {
                self.read_output(id, &text_of(payload.output), recorder)
            }
            "exec_command_end" | "CommandExecution" => {
                self.scripts.clear();
                self.read_end(id, payload, recorder);
            }
            "patch_apply_end" | "FileChange" => {
                let changes: HashMap<String, &RawValue> =
                    parse(payload.changes).unwrap_or_default();
                for path in changes.keys() {
                    recorder.start_edit(id, path, &self.folder);
                }
                let status = payload.status.as_deref();
                recorder.end_edit(id, matches!(status, None | Some("completed")));
            }
            "item_completed" => {
                if let Some(item) =
                    parse::<Payload<'_>>(payload.item).filter(|item| item.item.is_none())
                {
                    self.read_payload(&item, recorder);
                }
            }
            _ => {}
        }
    }

    fn read_call(&mut self, id: &str, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        recorder.note_question(id);
        let json = text_of(payload.arguments);
        let arguments = serde_json::from_str::<Arguments<'_>>(&json).ok();
        match (payload.name.as_deref().unwrap_or_default(), arguments) {
            ("shell" | "shell_command" | "exec_command", Some(arguments)) => {
                let folder = join_folders(&self.folder, &arguments.workdir.unwrap_or_default());
                recorder.start_call(id, command_line(arguments.command), &folder);
            }
            ("write_stdin", Some(arguments)) => {
                let Some(call) = arguments
                    .session_id
                    .and_then(|process| self.processes.get(&process))
                else {
                    return;
                };
                if arguments.chars.unwrap_or_default().contains(INTERRUPT) {
                    recorder.abandon_call(call);
                }
                self.polls.insert(id.to_owned(), call.clone());
            }
            ("apply_patch", _) => {
                for path in patched_files(&text_of(payload.input)) {
                    recorder.start_edit(id, path, &self.folder);
                }
            }
            ("exec", _) => {
                let script = text_of(payload.input);
                if SHELL_TOOLS.iter().any(|tool| script.contains(tool)) {
                    self.scripts.insert(id.to_owned(), script);
                }
            }
            ("spawn_agent", _) => recorder.launch_agent(id),
            _ => {}
        }
    }

    fn read_output(&mut self, id: &str, text: &str, recorder: &mut Recorder<'_>) {
        recorder.note_answer(id);
        // A script that reports none of its commands hides as much as a missing subagent does.
        if let Some(script) = self.scripts.remove(id) {
            recorder.launch_agent(id);
            return recorder.add_script(id, script.replace("\\\"", "\""), &self.folder);
        }
        recorder.end_edit(id, text.contains("Success. Updated"));
        let call = self.polls.remove(id).unwrap_or_else(|| id.to_owned());
        if let Ok(wrapped) = serde_json::from_str::<Wrapped>(text) {
            if let Some(agent) = &wrapped.agent_id {
                recorder.name_agent(id, agent);
            }
            let code = wrapped.metadata.map(|metadata| metadata.exit_code);
            return end(&call, code, &wrapped.output.unwrap_or_default().0, recorder);
        }
        // Only the header is the host's own word. The output below it could imitate one.
        let (header, output) = text.split_once("\nOutput:\n").unwrap_or((text, ""));
        let number_after = |words: &str| {
            header
                .lines()
                .rev()
                .find_map(|line| leading_integer(line.strip_prefix(words)?))
        };
        if let Some(process) = number_after("Process running with session ID ") {
            add_output(&call, output, recorder);
            self.processes.insert(process, call);
        } else {
            let code =
                number_after("Process exited with code ").or_else(|| number_after("Exit code: "));
            end(&call, code, output, recorder);
        }
    }

    fn read_end(&self, id: &str, payload: &Payload<'_>, recorder: &mut Recorder<'_>) {
        let cwd = payload.cwd.as_deref().unwrap_or(&self.folder);
        let folder = match cwd.strip_prefix("file://") {
            Some(path) => percent_decode_str(path).decode_utf8_lossy(),
            None => cwd.into(),
        };
        recorder.start_call(id, command_line(payload.command), &folder);
        recorder.set_output(id, "", Lost::Nothing);
        let code = payload
            .exit_code
            .filter(|_| payload.status.as_deref() != Some("declined"));
        end(id, code, &text_of(payload.aggregated_output), recorder);
    }
}

fn end(id: &str, code: Option<i64>, output: &str, recorder: &mut Recorder<'_>) {
    if code.is_none() || output.starts_with(TIMED_OUT) {
        return recorder.abandon_call(id);
    }
    add_output(id, output, recorder);
    recorder.end_call(id, code);
}

fn add_output(id: &str, output: &str, recorder: &mut Recorder<'_>) {
    if TRUNCATED.iter().any(|words| output.contains(words)) {
        recorder.note_loss(id, Lost::Some);
    }
    recorder.add_output(id, output);
}

/// A command is a line, or the words of one.
fn command_line(command: Option<&RawValue>) -> String {
    match parse::<Vec<String>>(command) {
        Some(words) => words
            .iter()
            .map(|word| quoted(word))
            .collect::<Vec<_>>()
            .join(" "),
        None => text_of(command),
    }
}

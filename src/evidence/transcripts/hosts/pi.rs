//! pi's transcripts: a header, and then a line for each message.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::content::{Text, leading_integer, parse, split_last_line, text_of};
use super::{Host, Recorder, reader_if};
use crate::syntax::runs::Lost;

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    tool_call_id: Option<String>,
    is_error: Option<bool>,
    /// The rest are of a command that the user ran.
    command: Option<Text>,
    output: Option<Text>,
    exit_code: Option<i64>,
}

#[derive(Deserialize)]
struct Block<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Arguments {
    command: Option<Text>,
    path: Option<String>,
}

#[derive(Default)]
struct Pi {
    folder: String,
}

pub fn recognise(line: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(line).ok()?;
    reader_if::<Pi>(record.kind == "session" && record.cwd.is_some())
}

impl Host for Pi {
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let record: Record<'_> = serde_json::from_str(line).ok()?;
        recorder.note_line(record.timestamp.as_deref(), record.cwd.as_deref());
        if let Some(folder) = record.cwd {
            self.folder = folder;
        }
        let message = record.message?;
        if let Some(id) = &message.tool_call_id {
            read_result(id, &message, recorder);
        } else if let (Some(id), Some(command)) = (&record.id, message.command) {
            recorder.start_call(id, command.0, &self.folder);
            recorder.add_output(id, &message.output.unwrap_or_default().0);
            recorder.end_call_if_known(id, message.exit_code);
        } else {
            for block in parse::<Vec<Block<'_>>>(message.content)? {
                self.read_call(&block, recorder);
            }
        }
        Some(())
    }
}

impl Pi {
    fn read_call(&self, block: &Block<'_>, recorder: &mut Recorder<'_>) {
        let (Some(id), Some(tool)) = (&block.id, &block.name) else {
            return;
        };
        recorder.note_question(id);
        let arguments: Arguments = parse(block.arguments).unwrap_or_default();
        match (tool.as_str(), arguments.command, arguments.path) {
            ("bash", Some(command), _) => recorder.start_call(id, command.0, &self.folder),
            ("edit" | "write", _, Some(path)) => recorder.start_edit(id, &path, &self.folder),
            // Only extensions give pi subagents, each under a name of its own.
            _ if tool.contains("agent") => recorder.launch_agent(id),
            _ => {}
        }
    }
}

fn read_result(id: &str, message: &Message<'_>, recorder: &mut Recorder<'_>) {
    let is_error = message.is_error == Some(true);
    recorder.note_answer(id);
    recorder.end_edit(id, !is_error);
    let text = text_of(message.content);
    let (before, last) = split_last_line(&text);
    let (output, code) = match last.strip_prefix("Command exited with code ") {
        _ if !is_error => (text.as_str(), Some(0)),
        code => (before, code.and_then(leading_integer)),
    };
    match split_last_line(output) {
        (end, notice) if notice.starts_with("[Showing l") => {
            recorder.set_output(id, end, Lost::Some)
        }
        _ => recorder.add_output(id, output),
    }
    recorder.end_call_if_known(id, code);
}

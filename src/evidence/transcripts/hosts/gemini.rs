//! Gemini CLI's transcripts: a header and a line for each message, or one JSON document that holds them all.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::content::{Text, leading_integer, parse, split_last_line};
use super::{Host, Recorder, reader_if};
use crate::evidence::transcripts::repository::hashed_folder;
use crate::syntax::runs::Lost;
use crate::syntax::shell::join_folders;

/// The lines that the host puts after the output, beside `Exit Code`.
const TRAILERS: [&str; 3] = ["Process Group PGID: ", "Background PIDs: ", "Error: (none)"];
const NO_SIGNAL: &str = "Signal: (none)";
const TRUNCATED: &str = "Output too large";
const WORKING_TOOLS: [&str; 2] = ["invoke_agent", "generalist"];

/// The header, a message, a `$set`, or the whole document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    session_id: Option<String>,
    project_hash: Option<String>,
    #[serde(alias = "startTime")]
    timestamp: Option<String>,
    #[serde(borrow, default)]
    messages: Vec<Record<'a>>,
    #[serde(borrow, default)]
    tool_calls: Vec<&'a RawValue>,
    #[serde(borrow, rename = "$set")]
    set: Option<Box<Record<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a> {
    id: String,
    name: String,
    #[serde(default)]
    args: Arguments,
    status: Option<String>,
    timestamp: Option<String>,
    agent_id: Option<String>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    command: Text,
    #[serde(alias = "directory")]
    dir_path: String,
    is_background: bool,
    file_path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    function_response: FunctionResponse,
}

#[derive(Deserialize)]
struct FunctionResponse {
    response: Response,
}

#[derive(Deserialize)]
struct Response {
    #[serde(alias = "error")]
    output: Text,
}

#[derive(Default)]
struct Gemini {
    folder: String,
}

pub fn recognise(record: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(record).ok()?;
    reader_if::<Gemini>(record.project_hash.is_some())
}

impl Host for Gemini {
    fn read(&mut self, text: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let record: Record<'_> = serde_json::from_str(text).ok()?;
        if let Some(hash) = &record.project_hash {
            self.folder = hashed_folder(hash);
            recorder.note_line(None, Some(&self.folder));
        }
        if let Some(id) = record
            .session_id
            .as_deref()
            .filter(|id| super::is_a_plain_name(id))
        {
            recorder.found.agents.insert(id.to_owned());
            recorder
                .found
                .companions
                .push(recorder.file.with_file_name(id));
        }
        self.read_record(&record, text, recorder);
        Some(())
    }
}

impl Gemini {
    /// A rewind takes messages back, but what they ran has run.
    fn read_record(&self, record: &Record<'_>, text: &str, recorder: &mut Recorder<'_>) {
        recorder.note_line(record.timestamp.as_deref(), None);
        for raw in &record.tool_calls {
            if let Some(call) = parse::<Call<'_>>(Some(raw)) {
                recorder.point_at(text, raw.get());
                self.read_call(call, recorder);
            }
        }
        for inner in record.messages.iter().chain(record.set.as_deref()) {
            self.read_record(inner, text, recorder);
        }
    }

    fn read_call(&self, call: Call<'_>, recorder: &mut Recorder<'_>) {
        let Call { id, args, .. } = call;
        match call.name.as_str() {
            "run_shell_command" => recorder.start_call(
                &id,
                args.command.0,
                &join_folders(&self.folder, &args.dir_path),
            ),
            "replace" | "write_file" => recorder.start_edit(&id, &args.file_path, &self.folder),
            name if WORKING_TOOLS.contains(&name) || call.agent_id.is_some() => {
                recorder.launch_agent(&id)
            }
            _ => {}
        }
        if let Some(agent) = &call.agent_id {
            recorder.name_agent(&id, agent);
        }
        recorder.note_line(call.timestamp.as_deref(), None);
        let has_succeeded = call.status.as_deref() == Some("success");
        recorder.end_edit(&id, has_succeeded);
        let parts: Vec<Part> = parse(call.result).unwrap_or_default();
        let text = parts
            .first()
            .map_or("", |part| &part.function_response.response.output.0);
        match read_result(text).filter(|_| !args.is_background) {
            Some((output, code)) => {
                let lost = if text.starts_with(TRUNCATED) {
                    Lost::Some
                } else {
                    Lost::Nothing
                };
                recorder.set_output(&id, output, lost);
                recorder.end_call_if_known(&id, code.or(has_succeeded.then_some(0)));
            }
            None => recorder.abandon_call(&id),
        }
    }
}

/// The output, and the exit code if one is given. `None` for a command that did not run to its end.
fn read_result(text: &str) -> Option<(&str, Option<i64>)> {
    let mut output = match text.strip_prefix("Output: ") {
        Some(output) => output,
        None if text.starts_with(TRUNCATED) || text.starts_with("Command: ") => {
            text.split_once("\nOutput: ")?.1
        }
        None => return None,
    };
    loop {
        let (before, last) = split_last_line(output);
        if let Some(code) = last.strip_prefix("Exit Code: ") {
            return Some((before, Some(leading_integer(code)?)));
        }
        if last.starts_with("Signal: ") && last != NO_SIGNAL {
            return None;
        }
        if last != NO_SIGNAL && !TRAILERS.iter().any(|trailer| last.starts_with(trailer)) {
            return Some((output, None));
        }
        output = before;
    }
}

//! OpenCode's transcripts: the one JSON document that `opencode export` prints.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::content::{Text, parse, patched_files};
use super::{Host, Recorder, reader_if};
use crate::syntax::runs::Lost;
use crate::syntax::shell::join_folders;

#[derive(Deserialize)]
struct Export<M> {
    info: Session,
    messages: Vec<M>,
}

#[derive(Deserialize)]
struct Session {
    id: Option<String>,
    directory: String,
}

#[derive(Deserialize)]
struct Message<'a> {
    info: Option<MessageInfo>,
    #[serde(borrow, default)]
    parts: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct MessageInfo {
    #[serde(default)]
    time: Times,
}

/// In milliseconds.
#[derive(Default, Deserialize)]
struct Times {
    #[serde(alias = "created")]
    start: Option<i64>,
    #[serde(alias = "completed")]
    end: Option<i64>,
}

#[derive(Deserialize)]
struct ToolPart {
    tool: String,
    #[serde(rename = "callID")]
    id: String,
    state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    status: String,
    input: Input,
    output: Text,
    metadata: Metadata,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    command: Text,
    workdir: String,
    file_path: String,
    patch_text: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    exit: Option<i64>,
    truncated: bool,
    session_id: Option<String>,
}

#[derive(Default)]
struct OpenCode;

pub fn recognise(document: &str) -> Option<Box<dyn Host>> {
    reader_if::<OpenCode>(serde_json::from_str::<Export<IgnoredAny>>(document).is_ok())
}

impl Host for OpenCode {
    fn read(&mut self, document: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let export: Export<Message<'_>> = serde_json::from_str(document).ok()?;
        let folder = export.info.directory;
        recorder.note_line(None, Some(&folder));
        recorder.found.agents.extend(export.info.id);
        for message in export.messages {
            let time = message.info.map(|info| info.time).unwrap_or_default();
            note_time(time.start, recorder);
            for raw in message.parts {
                if let Some(part) = parse::<ToolPart>(Some(raw)) {
                    recorder.point_at(document, raw.get());
                    read_tool(part, &folder, recorder);
                }
            }
            note_time(time.end, recorder);
        }
        Some(())
    }
}

fn read_tool(part: ToolPart, folder: &str, recorder: &mut Recorder<'_>) {
    let ToolPart { tool, id, state } = part;
    let State {
        input, metadata, ..
    } = state;
    note_time(state.time.start, recorder);
    match tool.as_str() {
        "bash" => recorder.start_call(&id, input.command.0, &join_folders(folder, &input.workdir)),
        "edit" | "write" | "multiedit" => recorder.start_edit(&id, &input.file_path, folder),
        "apply_patch" | "patch" => {
            for path in patched_files(&input.patch_text.0) {
                recorder.start_edit(&id, path, folder);
            }
        }
        "task" => {
            recorder.launch_agent(&id);
            if let Some(agent) = &metadata.session_id {
                recorder.name_agent(&id, agent);
            }
        }
        _ => return,
    }
    note_time(state.time.end, recorder);
    let is_completed = state.status == "completed";
    recorder.end_edit(&id, is_completed);
    let lost = match metadata.truncated {
        false => Lost::Nothing,
        true if state.output.0.starts_with("...") => Lost::Some,
        true => Lost::End,
    };
    recorder.set_output(&id, &state.output.0, lost);
    recorder.end_call_if_known(&id, metadata.exit.filter(|_| is_completed));
}

fn note_time(milliseconds: Option<i64>, recorder: &mut Recorder<'_>) {
    if let Some(Ok(time)) = milliseconds.map(Timestamp::from_millisecond) {
        recorder.note_time(time);
    }
}

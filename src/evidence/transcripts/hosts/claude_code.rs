//! Claude Code's transcripts: a line for each message, with tool calls and their results as blocks.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::claude_background::{Background, Task, announced_task, without_line_numbers};
use super::content::{Text, between, leading_integer, parse, text_of};
use super::{Host, Recorder, is_a_plain_name, reader_if};
use crate::syntax::runs::Lost;
use crate::syntax::shell::file_name;

/// Records that come before the first message.
const OPENING_KINDS: [&str; 5] = [
    "summary",
    "file-history-snapshot",
    "last-prompt",
    "queue-operation",
    "permission-mode",
];
const STOPPED: [&str; 2] = ["[Request interrupted by user", "Command timed out after"];
const TRUNCATED: [&str; 2] = ["characters truncated]", "lines truncated]"];
const SPILLED: &str = "<persisted-output>";
/// The host takes the status 1 of these for no error.
const EXCUSED: [&str; 6] = ["grep", "rg", "diff", "test", "[", "find"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    session_id: Option<String>,
    agent_id: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_use_result: Option<&'a RawValue>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: &'a RawValue,
}

/// A subagent's line, echoed in its parent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress<'a> {
    agent_id: String,
    #[serde(borrow)]
    message: Record<'a>,
}

#[derive(Deserialize)]
struct Block<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    tool_use_id: Option<String>,
    is_error: Option<bool>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Input {
    command: Option<Text>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
    run_in_background: Option<bool>,
    limit: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    background_task_id: Option<String>,
    /// The command exited with some code other than 0, which the host excused.
    return_code_interpretation: Option<String>,
    interrupted: Option<bool>,
    agent_id: Option<String>,
    persisted_output_path: Option<String>,
    task: Option<Task>,
}

#[derive(Default)]
struct ClaudeCode {
    folder: String,
    background: Background,
    /// The calls that may seem to have passed when they have not, unless their result has details.
    needing_details: HashSet<String>,
    knows_its_companions: bool,
}

pub fn recognise(line: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(line).ok()?;
    let is_message = matches!(&*record.kind, "user" | "assistant")
        && record.message.is_some()
        && record.timestamp.is_some();
    let is_own =
        is_message || record.session_id.is_some() || OPENING_KINDS.contains(&&*record.kind);
    reader_if::<ClaudeCode>(is_own)
}

impl Host for ClaudeCode {
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>) -> Option<()> {
        let record: Record<'_> = serde_json::from_str(line).ok()?;
        if !std::mem::replace(&mut self.knows_its_companions, true) {
            let subagents = recorder.file.with_extension("").join("subagents");
            recorder.found.companions.push(subagents);
        }
        self.read_record(&record, recorder);
        if let Some(progress) = parse::<Progress<'_>>(record.data) {
            recorder.found.agents.insert(progress.agent_id);
            self.read_record(&progress.message, recorder);
        }
        if !self.background.is_empty()
            && record.kind != "assistant"
            && record.tool_use_result.is_none()
        {
            self.background.read_notifications(line, recorder);
        }
        Some(())
    }
}

impl ClaudeCode {
    fn read_record(&mut self, record: &Record<'_>, recorder: &mut Recorder<'_>) {
        recorder.note_line(record.timestamp.as_deref(), record.cwd.as_deref());
        recorder.found.agents.extend(record.agent_id.clone());
        if let Some(folder) = &record.cwd {
            self.folder.clone_from(folder);
        }
        let content = parse::<Message<'_>>(record.message).map(|message| message.content);
        let Some(blocks) = parse::<Vec<Block<'_>>>(content) else {
            // The user ran it, with `!`. The host keeps no exit code.
            if let Some(command) = between(&text_of(content), "<bash-input>", "</bash-input>")
                && let Some(time) = &record.timestamp
            {
                recorder.start_call(time, command.to_owned(), &self.folder);
            }
            return;
        };
        for block in blocks {
            match (&block.id, &block.name, &block.tool_use_id) {
                (Some(id), Some(tool), _) => self.read_call(id, tool, &block, recorder),
                (_, _, Some(id)) => self.read_result(id, &block, record.tool_use_result, recorder),
                _ => {}
            }
        }
    }

    fn read_call(&mut self, id: &str, tool: &str, block: &Block<'_>, recorder: &mut Recorder<'_>) {
        recorder.note_question(id);
        let input = || parse::<Input>(block.input).unwrap_or_default();
        match tool {
            "Bash" | "PowerShell" => self.read_command(id, input(), recorder),
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
                if let Some(path) = input().file_path {
                    recorder.start_edit(id, &path, &self.folder);
                }
            }
            "Read" if !self.background.is_empty() => {
                let Input {
                    file_path, limit, ..
                } = input();
                let lost = || limit.map_or(Lost::Nothing, |_| Lost::End);
                self.background
                    .note_reading(id, &file_path.unwrap_or_default(), lost);
            }
            "Task" | "Agent" | "Workflow" => recorder.launch_agent(id),
            _ => {}
        }
    }

    fn read_command(&mut self, id: &str, input: Input, recorder: &mut Recorder<'_>) {
        let Some(Text(command)) = input.command else {
            return;
        };
        let last = command.trim_end().rsplit(['|', ';', '&', '\n']).next();
        let program = last.and_then(|last| last.split_whitespace().next());
        if input.run_in_background == Some(true)
            || program.is_some_and(|name| EXCUSED.contains(&name))
        {
            self.needing_details.insert(id.to_owned());
        }
        self.background
            .note_reading(id, &command, || recorder.reader.lost_by(&command));
        recorder.start_call(id, command, &self.folder);
    }

    fn read_result(
        &mut self,
        id: &str,
        block: &Block<'_>,
        details: Option<&RawValue>,
        recorder: &mut Recorder<'_>,
    ) {
        let is_error = block.is_error == Some(true);
        recorder.note_answer(id);
        recorder.end_edit(id, !is_error);
        if let Some((call, lost)) = self.background.take_reading(id).filter(|_| !is_error) {
            let text = without_line_numbers(&text_of(block.content));
            // More may have been printed since.
            let lost = if recorder.has_ended(&call) {
                lost
            } else {
                lost.max(Lost::Some)
            };
            add_output(&call, &text, None, recorder);
            recorder.note_loss(&call, lost);
            recorder.note_sight(&call);
        }
        if recorder.is_open(id) {
            self.read_command_result(id, block, parse(details), recorder);
        } else if recorder.found.launches.contains_key(id) {
            let text = text_of(block.content);
            let in_text = text
                .rsplit_once("agentId: ")
                .and_then(|(_, rest)| rest.split_whitespace().next());
            let in_details = parse::<Details>(details).and_then(|details| details.agent_id);
            if let Some(agent) = in_details
                .as_deref()
                .or(in_text)
                .filter(|agent| is_a_plain_name(agent))
            {
                recorder.name_agent(id, agent);
                let beside = recorder.file.with_file_name(format!("agent-{agent}.jsonl"));
                recorder.found.companions.push(beside);
            }
        } else if !self.background.is_empty() {
            let task = match details {
                Some(_) => parse::<Details>(details)
                    .and_then(|details| details.task)
                    .or_else(|| parse(details)),
                None => Task::in_text(&text_of(block.content)),
            };
            if let Some(task) = task {
                self.background.read_task(task, recorder);
            }
        }
    }

    fn read_command_result(
        &mut self,
        id: &str,
        block: &Block<'_>,
        details: Option<Details>,
        recorder: &mut Recorder<'_>,
    ) {
        let text = text_of(block.content);
        let lacks_details = self.needing_details.remove(id) && details.is_none();
        let details = details.unwrap_or_default();
        if let Some(task) = details
            .background_task_id
            .as_deref()
            .or(announced_task(&text))
        {
            return self.background.start(task, id, recorder);
        }
        let is_error = block.is_error == Some(true);
        let failure = text.strip_prefix("Exit code ").and_then(leading_integer);
        let was_stopped =
            is_error && (failure.is_none() || STOPPED.iter().any(|words| text.contains(words)));
        if was_stopped || details.interrupted == Some(true) {
            return recorder.abandon_call(id);
        }
        let output = match failure.filter(|_| is_error) {
            Some(_) => text.split_once('\n').map_or("", |(_, output)| output),
            None => &text,
        };
        add_output(
            id,
            output,
            details.persisted_output_path.as_deref(),
            recorder,
        );
        let code = match details.return_code_interpretation {
            _ if is_error => failure,
            Some(_) => None,
            None => (!lacks_details).then_some(0),
        };
        recorder.end_call(id, code);
    }
}

/// `spill` is the file that the host says it kept a long output in.
fn add_output(id: &str, text: &str, spill: Option<&str>, recorder: &mut Recorder<'_>) {
    let is_spilled = text.starts_with(SPILLED) || spill.is_some();
    let lost = match TRUNCATED.iter().find_map(|words| text.rsplit_once(words)) {
        _ if is_spilled => Lost::End,
        Some((_, rest)) if rest.trim_matches(['.', ' ', '\n']).is_empty() => Lost::End,
        Some(_) => Lost::Some,
        None => return recorder.set_output(id, without_notice(text), Lost::Nothing),
    };
    let named = spill.or(between(text, "saved to: ", "\n"));
    let name = named.map_or(id, |path| file_name(path.trim()).trim_end_matches(".txt"));
    match read_spilled(name, recorder) {
        Some(whole) => recorder.set_output(id, &whole, Lost::Nothing),
        None => recorder.set_output(id, text, lost),
    }
}

fn without_notice(text: &str) -> &str {
    text.rsplit_once("\nShell cwd was reset to ")
        .map_or(text, |(output, _)| output)
}

/// Only the name is taken from the transcript, so that it cannot have any other file read.
fn read_spilled(name: &str, recorder: &Recorder<'_>) -> Option<String> {
    let file = recorder.file;
    let subagents = file
        .ancestors()
        .find(|folder| folder.ends_with("subagents"));
    let session = subagents
        .and_then(|folder| folder.parent())
        .map_or_else(|| file.with_extension(""), Into::into);
    let path = session.join("tool-results").join(format!("{name}.txt"));
    is_a_plain_name(name).then(|| recorder.read_spilled(&path))?
}

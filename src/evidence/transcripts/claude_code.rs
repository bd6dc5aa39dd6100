//! Claude Code's transcripts: a line for each message, with tool calls and their results as blocks.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::content::{leading_integer, parse, text_of};
use super::{Host, Recorder};

/// Records that come before the first message.
const OPENING_KINDS: [&str; 5] = [
    "summary",
    "file-history-snapshot",
    "last-prompt",
    "queue-operation",
    "permission-mode",
];
const STOPPED: [&str; 2] = ["[Request interrupted by user", "Command timed out after"];
const TRUNCATED: [&str; 3] = [
    "characters truncated]",
    "lines truncated]",
    "<persisted-output>",
];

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

#[derive(Deserialize)]
struct Input {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    background_task_id: Option<String>,
    /// The command exited with some code other than 0, which the host excused.
    return_code_interpretation: Option<String>,
    interrupted: Option<bool>,
    agent_id: Option<String>,
    task: Option<BackgroundTask>,
}

/// What `TaskOutput` and `BashOutput` give.
#[derive(Deserialize)]
struct BackgroundTask {
    #[serde(alias = "shellId")]
    task_id: String,
    #[serde(rename = "exitCode")]
    exit_code: Option<i64>,
    output: Option<String>,
    /// Only what is new since the last time.
    stdout: Option<String>,
}

#[derive(Default)]
struct ClaudeCode {
    folder: String,
    /// The call of each background task.
    background: HashMap<String, String>,
    knows_its_companions: bool,
}

pub(super) fn recognise(line: &str) -> Option<Box<dyn Host>> {
    let record: Record<'_> = serde_json::from_str(line).ok()?;
    let is_message = matches!(&*record.kind, "user" | "assistant")
        && record.message.is_some()
        && record.timestamp.is_some();
    let is_own =
        is_message || record.session_id.is_some() || OPENING_KINDS.contains(&&*record.kind);
    is_own.then(|| Box::new(ClaudeCode::default()) as Box<dyn Host>)
}

impl Host for ClaudeCode {
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>) {
        let Ok(record) = serde_json::from_str::<Record<'_>>(line) else {
            return;
        };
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
            self.read_notifications(line, recorder);
        }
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

    fn read_call(&self, id: &str, tool: &str, block: &Block<'_>, recorder: &mut Recorder<'_>) {
        match tool {
            "Bash" | "PowerShell" => {
                if let Some(command) = parse::<Input>(block.input).and_then(|input| input.command) {
                    recorder.start_call(id, command, &self.folder);
                }
            }
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
                if let Some(path) = parse::<Input>(block.input).and_then(|input| input.file_path) {
                    recorder.start_edit(id, &path, &self.folder);
                }
            }
            "Task" | "Agent" => recorder.launch_agent(id),
            _ => {}
        }
    }

    fn read_result(
        &mut self,
        id: &str,
        block: &Block<'_>,
        details: Option<&RawValue>,
        recorder: &mut Recorder<'_>,
    ) {
        recorder.end_edit(id, block.is_error != Some(true));
        if !self.background.is_empty() {
            let task = parse::<Details>(details)
                .and_then(|details| details.task)
                .or_else(|| parse(details));
            if let Some(task) = task {
                self.read_background_task(&task, recorder);
            }
        }
        if recorder.is_open(id) {
            self.read_command_result(id, block, parse(details).unwrap_or_default(), recorder);
        } else if recorder.found.launches.contains_key(id)
            && let Some(agent) = parse::<Details>(details).and_then(|details| details.agent_id)
        {
            recorder.name_agent(id, &agent);
            if agent.chars().all(char::is_alphanumeric) {
                let beside = recorder.file.with_file_name(format!("agent-{agent}.jsonl"));
                recorder.found.companions.push(beside);
            }
        }
    }

    fn read_command_result(
        &mut self,
        id: &str,
        block: &Block<'_>,
        details: Details,
        recorder: &mut Recorder<'_>,
    ) {
        let text = text_of(block.content);
        let announced = text.strip_prefix("Command running in background with ID: ");
        let announced = announced.and_then(|rest| rest.split(['.', ' ', '\n']).next());
        if let Some(task) = details.background_task_id.as_deref().or(announced) {
            self.background.insert(task.to_owned(), id.to_owned());
            return;
        }
        let is_error = block.is_error == Some(true);
        let failure = text.strip_prefix("Exit code ").and_then(leading_integer);
        let was_stopped =
            is_error && (failure.is_none() || STOPPED.iter().any(|words| text.contains(words)));
        if was_stopped || details.interrupted == Some(true) {
            return recorder.abandon_call(id);
        }
        if TRUNCATED.iter().any(|words| text.contains(words)) {
            recorder.set_output(id, spilled_output(id, recorder).as_deref());
        } else {
            recorder.add_output(id, &text);
        }
        let code = match details.return_code_interpretation {
            _ if is_error => failure,
            Some(_) => None,
            None => Some(0),
        };
        recorder.end_call(id, code);
    }

    fn read_background_task(&self, task: &BackgroundTask, recorder: &mut Recorder<'_>) {
        let Some(id) = self.background.get(&task.task_id) else {
            return;
        };
        match &task.output {
            Some(output) => recorder.set_output(id, Some(output)),
            None => recorder.add_output(id, task.stdout.as_deref().unwrap_or_default()),
        }
        if task.exit_code.is_some() {
            recorder.end_call(id, task.exit_code);
        }
    }

    /// A notification can stand in several kinds of record, and its tags need no escaping in JSON.
    fn read_notifications(&self, line: &str, recorder: &mut Recorder<'_>) {
        for notification in line.split("<task-notification>").skip(1) {
            let task = between(notification, "<task-id>", "</task-id>");
            let summary = between(notification, "<summary>", "</summary>").unwrap_or_default();
            let code = summary
                .rsplit_once("exit code ")
                .and_then(|(_, rest)| leading_integer(rest));
            if let Some(id) = task.and_then(|task| self.background.get(task))
                && code.is_some()
            {
                recorder.report_end(id, code);
            }
        }
    }
}

/// The host keeps a long output in a file that is named after its call.
fn spilled_output(id: &str, recorder: &Recorder<'_>) -> Option<String> {
    if !id.chars().all(|one| one.is_alphanumeric() || one == '_') {
        return None;
    }
    let folder = recorder.file.with_extension("").join("tool-results");
    recorder.read_spilled(&folder.join(format!("{id}.txt")))
}

fn between<'t>(text: &'t str, opening: &str, closing: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(opening)?;
    Some(rest.split_once(closing)?.0)
}

//! Claude Code's background commands, whose end and whose output come in later records.

use std::collections::HashMap;

use serde::Deserialize;

use super::Recorder;
use super::content::{Text, between, leading_integer};
use crate::syntax::runs::Lost;

const ANNOUNCEMENTS: [&str; 3] = [
    "running in background with ID: ",
    "backgrounded by user with ID: ",
    "moved to the background (ID: ",
];

/// What `TaskOutput` and `BashOutput` give.
#[derive(Deserialize)]
pub struct Task {
    #[serde(alias = "shellId")]
    task_id: String,
    #[serde(rename = "exitCode")]
    exit_code: Option<i64>,
    output: Option<Text>,
    /// Only what is new since the last time.
    stdout: Option<Text>,
}

#[derive(Default)]
pub struct Background {
    /// The call of each task.
    calls: HashMap<String, String>,
    /// For each call that reads a task's file: that task's call, and what the reading leaves out.
    readings: HashMap<String, (String, Lost)>,
}

impl Task {
    /// From the result's text, for a record that has no details.
    pub fn in_text(text: &str) -> Option<Self> {
        let (header, output) = text.split_once("<output>").unwrap_or((text, ""));
        Some(Self {
            task_id: between(header, "<task_id>", "</task_id>")?.to_owned(),
            exit_code: between(header, "<exit_code>", "</exit_code>").and_then(leading_integer),
            output: Some(Text(output.replace("</output>", ""))),
            stdout: None,
        })
    }
}

/// The task that a command's result says it has become.
pub fn announced_task(text: &str) -> Option<&str> {
    let line = text.lines().find(|line| line.starts_with("Command "))?;
    let (_, rest) = ANNOUNCEMENTS
        .iter()
        .find_map(|words| line.split_once(words))?;
    rest.split(['.', ' ', ')']).next()
}

impl Background {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn start(&mut self, task: &str, call: &str, recorder: &mut Recorder<'_>) {
        self.calls.insert(task.to_owned(), call.to_owned());
        recorder.set_output(call, "", Lost::Nothing);
    }

    pub fn read_task(&self, task: Task, recorder: &mut Recorder<'_>) {
        let Some(id) = self.calls.get(&task.task_id) else {
            return;
        };
        match task.output {
            Some(output) if output.0.contains("[Truncated") => {
                recorder.set_output(id, &output.0, Lost::Some)
            }
            Some(output) => recorder.set_output(id, &output.0, Lost::Nothing),
            None => recorder.add_output(id, &task.stdout.unwrap_or_default().0),
        }
        if task.exit_code.is_some() {
            recorder.end_call(id, task.exit_code);
        }
    }

    /// A notification can stand in several kinds of record, and its tags need no escaping in JSON.
    pub fn read_notifications(&self, line: &str, recorder: &mut Recorder<'_>) {
        for notification in line.split("<task-notification>").skip(1) {
            let task = between(notification, "<task-id>", "</task-id>");
            let summary = between(notification, "<summary>", "</summary>").unwrap_or_default();
            let code = summary
                .rsplit_once("exit code ")
                .and_then(|(_, rest)| leading_integer(rest));
            if let Some(id) = task.and_then(|task| self.calls.get(task))
                && code.is_some()
            {
                recorder.report_end(id, code);
            }
        }
    }

    /// The call `id` may read the file `tasks/<task>.output`, which `words` would then name once.
    pub fn note_reading(&mut self, id: &str, words: &str, lost: impl FnOnce() -> Lost) {
        if let [before, _] = words.split(".output").collect::<Vec<_>>()[..]
            && let Some(call) = before
                .rsplit(['/', '\\'])
                .next()
                .and_then(|task| self.calls.get(task))
        {
            self.readings.insert(id.to_owned(), (call.clone(), lost()));
        }
    }

    pub fn take_reading(&mut self, id: &str) -> Option<(String, Lost)> {
        self.readings.remove(id)
    }
}

/// The tool `Read` puts its number before each line.
pub fn without_line_numbers(text: &str) -> String {
    let lines = text.lines().map(|line| {
        let rest = line
            .trim_start()
            .trim_start_matches(|one: char| one.is_ascii_digit());
        rest.strip_prefix(['→', '\t']).unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

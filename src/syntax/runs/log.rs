//! The log of `plancheck run`: a line on the run's start, its output, and a line on its end.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::output;
use super::{RunReader, may_drop_lines};
use crate::facts::reading::{COULD_NOT_START, FAILED, NOTHING_RAN, PASSED, Reading};

pub const VERSION: u64 = 1;
const START: &str = "plancheck run: ";
const END: &str = "plancheck run ended: ";

#[derive(Deserialize, Serialize)]
pub struct Start {
    pub version: u64,
    pub command: String,
    /// From the top of the repository. Outside git it is the whole path.
    pub folder: String,
    pub at: Timestamp,
    /// Absent outside git.
    pub sources: Option<Sources>,
}

#[derive(Deserialize, Serialize)]
pub struct End {
    pub at: Timestamp,
    /// As a shell would give it.
    pub exit_code: i64,
    /// The signal that cut the run off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    /// Why the command could not start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Given only if the run changed them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
}

/// The identity of a working tree's source files.
#[derive(Deserialize, PartialEq, Eq, Serialize)]
pub struct Sources {
    /// A digest of those that git tracks.
    pub tracked: String,
    /// The id that git would give each of the others. A commit may take some of them and leave the rest.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub untracked: BTreeMap<String, String>,
}

pub struct RunLog<'t> {
    pub start: Start,
    pub output: &'t str,
    /// `None` if plancheck itself was cut off.
    pub end: Option<End>,
    last_line: &'t str,
}

impl Start {
    pub fn line(&self) -> String {
        format!("{START}{}\n", serde_json::json!(self))
    }
}

impl End {
    pub fn line(&self) -> String {
        format!("{END}{}\n", serde_json::json!(self))
    }
}

impl<'t> RunLog<'t> {
    /// `None` for any other text. A failure is the cause.
    pub fn parse(text: &'t str) -> Option<Result<Self, String>> {
        let (first, rest) = text.split_once('\n').unwrap_or((text, &text[text.len()..]));
        let start = match read_start(first.strip_prefix(START)?) {
            Ok(start) => start,
            Err(cause) => return Some(Err(cause)),
        };
        let whole = text.trim_end();
        let last_line = whole.rsplit('\n').next().unwrap_or(whole);
        let end = last_line
            .strip_prefix(END)
            .and_then(|json| serde_json::from_str(json).ok());
        let output = match end {
            Some(_) => rest.trim_end().strip_suffix(last_line).unwrap_or(rest),
            None => rest,
        };
        Some(Ok(Self {
            start,
            output,
            end,
            last_line,
        }))
    }

    /// `None` unless the command ran to its own end.
    pub fn exit_code(&self) -> Option<i64> {
        let end = self.end.as_ref()?;
        (end.signal.is_none() && end.error.is_none()).then_some(end.exit_code)
    }

    /// Those at its start and, if it changed them, at its end.
    pub fn sources(&self) -> impl Iterator<Item = &Sources> {
        self.start
            .sources
            .iter()
            .chain(self.end.iter().flat_map(|end| &end.sources))
    }
}

fn read_start(json: &str) -> Result<Start, String> {
    let fault = |error| format!("its first line cannot be read: {error}");
    let value: serde_json::Value = serde_json::from_str(json).map_err(fault)?;
    match value["version"].as_u64() {
        Some(newer) if newer > VERSION => Err(format!(
            "it has version {newer} of the format, and this plancheck reads only up to {VERSION}"
        )),
        _ => serde_json::from_value(value).map_err(fault),
    }
}

impl RunReader {
    /// The reading, and the line that it rests on. The status decides, unless a test runner's summary is worse.
    pub fn read_run_log<'t>(&self, log: &RunLog<'t>) -> (Reading, Option<&'t str>) {
        let is_cut = || may_drop_lines(&self.steps(&log.start.command).unwrap_or_default());
        let (mut reading, mut line) = output::read(&self.runners, log.output, is_cut);
        let is_of_tests = reading.runner.iter().any(|runner| self.runs_tests(runner));
        let error = log.end.as_ref().and_then(|end| end.error.clone());
        let by_status = match (log.exit_code(), reading.outcome) {
            (None, _) if error.is_some() => Some((COULD_NOT_START, error.unwrap_or_default())),
            (None, _) => Some((FAILED, "the run was cut off".to_owned())),
            (Some(0), PASSED | NOTHING_RAN) => None,
            (Some(0), FAILED) if is_of_tests && reading.summarized => None,
            (Some(0), _) => Some((PASSED, "exit 0".to_owned())),
            (Some(_), FAILED) if reading.summarized => None,
            (Some(code), _) => Some((FAILED, format!("exit {code}"))),
        };
        if let Some((outcome, words)) = by_status {
            reading.outcome = outcome;
            reading.words = words;
            reading.runner = None;
            reading.summarized = log.exit_code().is_some();
            line = Some(log.last_line);
        }
        reading.ran_at = Some(log.start.at);
        reading.command = Some(log.start.command.clone());
        reading.exit_code = log.exit_code();
        (reading, line)
    }
}

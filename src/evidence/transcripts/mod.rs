//! Agents' transcripts, read into one list of runs and edits. They are read only when a user names them.

mod call;
mod files;
mod hosts;
mod merge;
mod reading;
mod receipts;
mod recorder;
mod repository;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

pub use files::{Starts, load};
use jiff::Timestamp;
pub use receipts::Receipt;
pub use repository::{Place, Project, Repository, under};

use crate::source::HiddenLine;
use crate::syntax::runs::CallResult;

#[derive(Default)]
pub struct Transcripts {
    /// In the order in which they ended.
    pub runs: Vec<Run>,
    /// The positions of the runs of each command, in order.
    pub by_command: Vec<Vec<usize>>,
    /// In order.
    pub edits: Vec<Edit>,
    /// The stretches of time of which a transcript holds every command.
    pub spans: Vec<(Arc<Origin>, RangeInclusive<Timestamp>)>,
    /// The paths that could not be used, each with the cause.
    pub faults: Vec<(PathBuf, String)>,
    /// The folders that hold transcripts of other repositories only.
    pub foreign_folders: Vec<PathBuf>,
    /// For each file that has lines which are not JSON, their numbers.
    pub damaged_lines: Vec<(PathBuf, Vec<usize>)>,
    /// The transcripts in folders that were passed over, because they are compressed.
    pub compressed: Vec<PathBuf>,
}

pub struct Origin {
    pub file: PathBuf,
    /// The folder where the conversation started.
    start: String,
    /// The user named it, or the conversation whose subagent it is.
    is_named: bool,
}

#[derive(Clone)]
pub struct Moment {
    pub origin: Arc<Origin>,
    pub line: HiddenLine,
    pub at: Timestamp,
}

pub struct Run {
    id: String,
    pub command: String,
    /// Its entry in `by_command`.
    pub command_number: usize,
    pub form: Form,
    pub folder: String,
    pub started: Timestamp,
    pub ended: Moment,
    pub exit_code: Option<i64>,
    /// It has no results if the run did not end, or its command cannot be read.
    pub result: CallResult,
    pub receipts: Vec<Receipt>,
    /// If a check of it failed: the lines of its output that name a failure.
    pub failure_lines: String,
    /// A damaged line holds it, or may hold its end.
    pub is_damaged: bool,
}

/// What is known of a run's command.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// One of its steps runs tests, a linter or a build.
    Checks,
    Other,
    /// It is some text that is no shell.
    Unread,
    /// It was on a damaged line, and could have been anything.
    Lost,
}

pub struct Edit {
    id: String,
    pub path: String,
    pub made: Moment,
}

//! Agents' transcripts, read into one list of runs and edits. They are read only when a user names them.
//!
//! To add a host, write a file with a type that implements `Host`, and add it to `HOSTS`.

mod claude_code;
mod codex;
mod content;
mod files;
mod recorder;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use files::load;
use jiff::Timestamp;
use recorder::Recorder;

use crate::source::HiddenLine;
use crate::syntax::runs::CallResult;

const HOSTS: &[Recognise] = &[claude_code::recognise, codex::recognise];

/// Gives a reader if a line is a record that only its host writes.
type Recognise = fn(&str) -> Option<Box<dyn Host>>;

trait Host {
    /// Passes over whatever it does not understand.
    fn read(&mut self, line: &str, recorder: &mut Recorder<'_>);
}

#[derive(Default)]
pub struct Transcripts {
    /// In the order in which they ended.
    pub runs: Vec<Run>,
    /// In order.
    pub edits: Vec<Edit>,
    /// The stretches of time of which the transcripts hold every command.
    pub spans: Vec<RangeInclusive<Timestamp>>,
    /// The paths that could not be used, each with the cause.
    pub faults: Vec<(PathBuf, String)>,
    /// The folders that hold transcripts of other projects only.
    pub foreign_folders: Vec<PathBuf>,
}

/// One file, and the folders that stand for the project in it.
pub struct Origin {
    pub file: PathBuf,
    roots: Vec<String>,
}

impl Origin {
    /// A path of the transcript, from each folder that stands for the project and holds it.
    pub fn inside_project<'p>(&self, path: &'p str) -> impl Iterator<Item = &'p str> {
        self.roots.iter().filter_map(|root| under(root, path))
    }
}

/// A path from a folder that holds it.
pub fn under<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let folder = folder.trim_end_matches('/');
    let rest = match (split_drive(folder), split_drive(path)) {
        (Some((drive, folder)), Some((other, path))) if drive == other => {
            path.strip_prefix(folder)?
        }
        _ => path.strip_prefix(folder)?,
    };
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Windows has `C:/work` also as `c:/work`, and Git Bash as `/c/work`.
fn split_drive(path: &str) -> Option<(u8, &str)> {
    match path.as_bytes() {
        [drive, b':', ..] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((drive.to_ascii_lowercase(), &path[2..]))
        }
        _ => None,
    }
}

/// A path as transcripts are compared by.
pub fn as_text(path: &Path) -> String {
    crate::syntax::shell::join_folders("", &path.to_string_lossy())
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
    pub folder: String,
    pub started: Timestamp,
    pub ended: Moment,
    pub exit_code: Option<i64>,
    /// It has no outcomes if the run did not end, or its command is too hard to read.
    pub result: CallResult,
    /// One of its steps runs tests, a linter or a build.
    pub has_check: bool,
}

pub struct Edit {
    id: String,
    pub path: String,
    pub made: Moment,
}

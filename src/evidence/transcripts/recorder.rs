//! Takes down what a host's reader finds in one file. Output is read as it comes, and never kept.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Edit, Moment, Origin, Run};
use crate::limits;
use crate::source::{HiddenLine, Tree, decode};
use crate::syntax::runs::facts::Step;
use crate::syntax::runs::{CallResult, Exit, RunReader};
use crate::syntax::shell::join_folders;
use crate::syntax::time::parse_time;

pub struct Recorder<'a> {
    tree: &'a dyn Tree,
    reader: &'a RunReader,
    pub file: &'a Path,
    /// Gives the folders that stand for the project, from the one where the transcript started.
    roots: &'a dyn Fn(&str) -> Vec<String>,
    origin: Option<Arc<Origin>>,
    pub line: HiddenLine,
    now: Option<Timestamp>,
    calls: HashMap<String, Call>,
    edits: HashMap<String, Vec<String>>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub start: Option<String>,
    pub runs: Vec<Run>,
    pub edits: Vec<Edit>,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    /// The conversation that this is, if it is a subagent's, and those whose lines it holds.
    pub agents: HashSet<String>,
    /// Each subagent that it started, by the id of the call, with the subagent's id once that is known.
    pub launches: HashMap<String, (Timestamp, Option<String>)>,
    /// Where its host keeps its subagents' transcripts.
    pub companions: Vec<PathBuf>,
}

struct Call {
    command: String,
    folder: String,
    began: Moment,
    /// `None` once a part is missing.
    output: Option<String>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        tree: &'a dyn Tree,
        reader: &'a RunReader,
        file: &'a Path,
        roots: &'a dyn Fn(&str) -> Vec<String>,
    ) -> Self {
        Self {
            tree,
            reader,
            file,
            roots,
            origin: None,
            line: HiddenLine::default(),
            now: None,
            calls: HashMap::new(),
            edits: HashMap::new(),
            found: Found::default(),
        }
    }

    /// It started in another project.
    pub fn is_foreign(&self) -> bool {
        self.origin
            .as_ref()
            .is_some_and(|origin| origin.roots.is_empty())
    }

    /// The time and the folder of the line in hand.
    pub fn note_line(&mut self, time: Option<&str>, folder: Option<&str>) {
        if let Some(time) = time.and_then(parse_time) {
            self.now = Some(time);
            self.found.first = Some(self.found.first.map_or(time, |first| first.min(time)));
            self.found.last = self.found.last.max(Some(time));
        }
        if let Some(folder) = folder
            && self.origin.is_none()
        {
            let start = join_folders("", folder);
            self.origin = Some(Arc::new(Origin {
                file: self.file.to_owned(),
                roots: (self.roots)(&start),
            }));
            self.found.start = Some(start);
        }
    }

    fn moment(&mut self) -> Option<Moment> {
        // A transcript that gives no folder is taken to stay in one.
        self.note_line(None, Some(""));
        Some(Moment {
            origin: self.origin.clone()?,
            line: self.line.clone(),
            at: self.now?,
        })
    }

    pub fn start_call(&mut self, id: &str, command: String, folder: &str) {
        if let Some(began) = self.moment() {
            let call = Call {
                command,
                folder: join_folders("", folder),
                began,
                output: Some(String::new()),
            };
            self.calls.entry(id.to_owned()).or_insert(call);
        }
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.calls.contains_key(id)
    }

    pub fn add_output(&mut self, id: &str, text: &str) {
        if let Some(output) = self.calls.get_mut(id).and_then(|call| call.output.as_mut()) {
            output.push_str(text);
            let excess = output.len().saturating_sub(limits::LOG_END_BYTES);
            output.drain(..output.ceil_char_boundary(excess));
        }
    }

    /// Puts this in place of the output so far. `None` says that a part of it is missing.
    pub fn set_output(&mut self, id: &str, text: Option<&str>) {
        if let Some(call) = self.calls.get_mut(id) {
            call.output = text.map(|_| String::new());
            self.add_output(id, text.unwrap_or_default());
        }
    }

    /// The end of a file in which the host has kept a long output.
    pub fn read_spilled(&self, path: &Path) -> Option<String> {
        let bytes = self
            .tree
            .read_end(path, limits::LOG_END_BYTES as u64)
            .ok()?;
        Some(decode(&bytes).text.into_owned())
    }

    /// The call ran to its end. A host does not always say with what code.
    pub fn end_call(&mut self, id: &str, code: Option<i64>) {
        self.report_end(id, code);
        self.calls.remove(id);
    }

    /// The same, for a call of which a later line may tell more.
    pub fn report_end(&mut self, id: &str, code: Option<i64>) {
        if let (Some(ended), Some(call)) = (self.moment(), self.calls.get(id)) {
            let exit = Exit {
                code,
                output: call.output.as_deref(),
            };
            let run = run(self.reader, id, call, ended, Some(exit));
            self.found.runs.push(run);
        }
    }

    /// The call was denied, interrupted or timed out.
    pub fn abandon_call(&mut self, id: &str) {
        if let (Some(ended), Some(call)) = (self.moment(), self.calls.remove(id)) {
            let run = run(self.reader, id, &call, ended, None);
            self.found.runs.push(run);
        }
    }

    pub fn start_edit(&mut self, id: &str, path: &str, folder: &str) {
        self.edits
            .entry(id.to_owned())
            .or_default()
            .push(join_folders(folder, path));
    }

    pub fn end_edit(&mut self, id: &str, was_made: bool) {
        if let Some(paths) = self.edits.remove(id)
            && was_made
            && let Some(made) = self.moment()
        {
            for path in paths {
                self.found.edits.push(Edit {
                    id: id.to_owned(),
                    path,
                    made: made.clone(),
                });
            }
        }
    }

    pub fn launch_agent(&mut self, id: &str) {
        if let Some(now) = self.now {
            self.found.launches.insert(id.to_owned(), (now, None));
        }
    }

    pub fn name_agent(&mut self, id: &str, agent: &str) {
        if let Some((_, name)) = self.found.launches.get_mut(id) {
            *name = Some(agent.to_owned());
        }
    }

    /// A call that never ended has no outcome.
    pub fn finish(mut self) -> Found {
        let runs = &mut self.found.runs;
        for (id, call) in self.calls {
            runs.push(run(self.reader, &id, &call, call.began.clone(), None));
        }
        runs.sort_by_key(|run| (run.ended.line.number, run.id.clone()));
        self.found
    }
}

fn run(reader: &RunReader, id: &str, call: &Call, ended: Moment, exit: Option<Exit<'_>>) -> Run {
    let steps = reader.steps(&call.command);
    let result = match (&steps, exit) {
        (Some(steps), Some(exit)) => reader.call_result(steps, exit),
        _ => CallResult::default(),
    };
    // The rest of a longer command is a script or a file's text.
    let kept = call.command.ceil_char_boundary(limits::COMMAND_BYTES + 1);
    Run {
        id: id.to_owned(),
        command: call.command[..kept].to_owned(),
        folder: call.folder.clone(),
        started: call.began.at,
        ended,
        exit_code: exit.and_then(|exit| exit.code),
        result,
        has_check: steps.iter().flatten().any(Step::is_check),
    }
}

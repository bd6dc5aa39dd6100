//! Takes down what a host's reader finds in one file. Output is read as it comes, and never kept.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::call::Call;
use super::{Edit, Form, Moment, Origin, Repository, Run};
use crate::limits;
use crate::source::{HiddenLine, Tree, decode};
use crate::syntax::runs::{Lost, RunReader};
use crate::syntax::shell::join_folders;
use crate::syntax::time::parse_time;

pub struct Recorder<'a> {
    tree: &'a dyn Tree,
    pub reader: &'a RunReader,
    pub file: &'a Path,
    scope: Scope<'a>,
    is_foreign: bool,
    pub line: HiddenLine,
    now: Option<Timestamp>,
    calls: HashMap<String, Call>,
    edits: HashMap<String, Vec<String>>,
    /// The calls of any tool so far.
    questions: HashSet<String>,
    /// The last damaged line, unless a call has been put down to it or it plainly held none for the shell.
    suspect: Option<Moment>,
    pub found: Found,
}

/// How a file came to be read.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Named,
    /// The conversation that it serves was named, and started in this folder.
    SubagentFrom(&'a str),
    /// It lies in a folder that was named.
    Within(&'a Repository),
}

#[derive(Default)]
pub struct Found {
    pub origin: Option<Arc<Origin>>,
    pub damaged_lines: Vec<usize>,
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

impl<'a> Recorder<'a> {
    pub fn new(
        tree: &'a dyn Tree,
        reader: &'a RunReader,
        file: &'a Path,
        scope: Scope<'a>,
    ) -> Self {
        Self {
            tree,
            reader,
            file,
            scope,
            is_foreign: false,
            questions: HashSet::new(),
            suspect: None,
            line: HiddenLine::default(),
            now: None,
            calls: HashMap::new(),
            edits: HashMap::new(),
            found: Found::default(),
        }
    }

    /// It started in another repository.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// The time and the folder of the line in hand.
    pub fn note_line(&mut self, time: Option<&str>, folder: Option<&str>) {
        if let Some(time) = time.and_then(parse_time) {
            self.note_time(time);
        }
        if let Some(folder) = folder.filter(|_| self.found.origin.is_none()) {
            let mut start = join_folders("", folder);
            match self.scope {
                Scope::Named => {}
                Scope::SubagentFrom(parent) => parent.clone_into(&mut start),
                Scope::Within(repository) => self.is_foreign = !repository.may_hold(&start),
            }
            self.found.origin = Some(Arc::new(Origin {
                file: self.file.to_owned(),
                start,
                is_named: !matches!(self.scope, Scope::Within(_)),
            }));
        }
    }

    pub fn note_time(&mut self, time: Timestamp) {
        self.now = Some(time);
        self.found.first = Some(self.found.first.map_or(time, |first| first.min(time)));
        self.found.last = self.found.last.max(Some(time));
    }

    /// Moves on to the line where a part of a document starts. A record of one line stays the line in hand.
    pub fn point_at(&mut self, document: &str, part: &str) {
        let start = part.as_ptr().addr() - document.as_ptr().addr();
        if self.line.bytes.is_empty()
            && let Some(passed) = document.get(self.line.bytes.start..start)
        {
            self.line.number += passed.matches('\n').count();
            self.line.bytes = start..start;
        }
    }

    fn moment(&mut self) -> Option<Moment> {
        // A transcript that gives no folder is taken to stay in one.
        let at = self.now?;
        self.note_line(None, Some(""));
        Some(Moment {
            origin: self.found.origin.clone()?,
            line: self.line.clone(),
            at,
        })
    }

    /// The line in hand is not JSON. It may have held a call, or the end of one.
    pub fn note_damage(&mut self, text: &str) {
        self.found.damaged_lines.push(self.line.number);
        let Some(moment) = self.found.origin.is_some().then(|| self.moment()).flatten() else {
            return;
        };
        for call in self.calls.values_mut().take(limits::CLAIMS_COMPARED) {
            call.damage.get_or_insert_with(|| moment.clone());
        }
        self.add_damaged_call(text.replace("\\\"", "\""), Form::Unread, moment.clone());
        // A command that is there in full speaks for itself.
        let command = ["\"command\":", "\"cmd\\\":", "\"file_path\":"]
            .iter()
            .find_map(|key| text.split_once(key));
        let is_whole =
            command.is_some_and(|(_, rest)| rest.contains("\"}") || rest.contains("\","));
        self.suspect = (!is_whole).then_some(moment);
    }

    pub fn note_question(&mut self, id: &str) {
        self.questions.insert(id.to_owned());
    }

    /// An answer to no call shows that a damaged line held that call.
    pub fn note_answer(&mut self, id: &str) {
        if !self.questions.contains(id)
            && let Some(damage) = self.suspect.take()
        {
            self.add_damaged_call(String::new(), Form::Lost, damage);
        }
    }

    fn add_damaged_call(&mut self, text: String, form: Form, line: Moment) {
        let id = format!("line {}", line.line.number);
        let mut call = Call::new(text, line.origin.start.clone(), line.clone());
        call.form = Some(form);
        call.damage = Some(line);
        self.found.runs.push(call.into_run(id, self.reader, None));
    }

    pub fn start_call(&mut self, id: &str, command: String, folder: &str) {
        if let Some(began) = self.moment() {
            let call = Call::new(command, join_folders("", folder), began);
            self.calls.entry(id.to_owned()).or_insert(call);
        }
    }

    /// A script in another language than the shell's, of whose commands the host tells nothing.
    pub fn add_script(&mut self, id: &str, script: String, folder: &str) {
        self.start_call(id, script, folder);
        if let Some(call) = self.calls.get_mut(id) {
            call.form = Some(Form::Unread);
        }
        self.abandon_call(id);
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.calls.contains_key(id)
    }

    pub fn has_ended(&self, id: &str) -> bool {
        self.calls.get(id).is_some_and(|call| call.end.is_some())
    }

    pub fn add_output(&mut self, id: &str, text: &str) {
        if let Some(call) = self.calls.get_mut(id) {
            call.add_output(text);
        }
    }

    /// Puts this in place of the output so far.
    pub fn set_output(&mut self, id: &str, text: &str, lost: Lost) {
        if let Some(call) = self.calls.get_mut(id) {
            call.set_output(text, lost);
        }
    }

    /// The agent has looked at the output of a call that may still be running.
    pub fn note_sight(&mut self, id: &str) {
        if let (Some(now), Some(call)) = (self.moment(), self.calls.get_mut(id)) {
            call.last_sight = Some(now);
        }
    }

    pub fn note_loss(&mut self, id: &str, lost: Lost) {
        if let Some(call) = self.calls.get_mut(id) {
            call.lost = call.lost.max(lost);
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
        self.abandon_call(id);
    }

    /// With no code, it was cut off.
    pub fn end_call_if_known(&mut self, id: &str, code: Option<i64>) {
        match code {
            Some(_) => self.end_call(id, code),
            None => self.abandon_call(id),
        }
    }

    /// The call ran to its end, and a later line may tell more of it.
    pub fn report_end(&mut self, id: &str, code: Option<i64>) {
        if let (Some(now), Some(call)) = (self.moment(), self.calls.get_mut(id)) {
            let (_, known) = call.end.get_or_insert((now, code));
            *known = code.or(*known);
        }
    }

    /// Nothing more will be told of the call. Unless it has ended, it was denied, interrupted or timed out.
    pub fn abandon_call(&mut self, id: &str) {
        if let Some((id, call)) = self.calls.remove_entry(id) {
            let now = self.moment();
            self.found.runs.push(call.into_run(id, self.reader, now));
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
            runs.push(call.into_run(id, self.reader, None));
        }
        runs.sort_by_key(|run| (run.ended.line.number, run.id.clone()));
        self.found
    }
}

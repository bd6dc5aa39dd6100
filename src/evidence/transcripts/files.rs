//! Reads the files and folders that a user names, a line at a time.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::recorder::{Found, Recorder};
use super::{HOSTS, Host, Run, Transcripts, as_text, under};
use crate::limits;
use crate::source::{HiddenLine, Kind, Tree, decode, io_cause};
use crate::syntax::runs::RunReader;

/// A host's first record lies within this many lines.
const LINES_TO_RECOGNISE: usize = 1000;
const BUFFER_BYTES: usize = 1 << 18;
const NO_TRANSCRIPT: &str = "it is no transcript of Claude Code or Codex";

/// The transcripts of the project at `root`.
pub fn load(tree: &dyn Tree, reader: &RunReader, paths: &[PathBuf], root: &Path) -> Transcripts {
    let mut spellings = vec![as_text(root)];
    spellings.extend(tree.resolve(root).map(|real| as_text(&real)));
    let mut loader = Loader {
        tree,
        reader,
        root: &spellings,
        read: HashSet::new(),
        found: Vec::new(),
        all: Transcripts::default(),
    };
    let (folders, files): (Vec<&PathBuf>, Vec<&PathBuf>) =
        paths.iter().partition(|path| tree.is_folder(path));
    for file in files {
        loader.add_named(file);
    }
    for folder in folders {
        loader.add_folder(folder);
    }
    loader.finish()
}

struct Loader<'a> {
    tree: &'a dyn Tree,
    reader: &'a RunReader,
    /// The project's folder, as it is given and with its links followed.
    root: &'a [String],
    read: HashSet<PathBuf>,
    found: Vec<Found>,
    all: Transcripts,
}

impl Loader<'_> {
    /// It is this project's wherever it started, and so are its subagents.
    fn add_named(&mut self, file: &Path) {
        let root = self.root;
        let with_start = |start: &str| [&[start.to_owned()], root].concat();
        let found = match self.read_file(file, &with_start) {
            Ok(Some(found)) => found,
            Ok(None) => return,
            Err(cause) => return self.all.faults.push((file.to_owned(), cause)),
        };
        let roots = with_start(found.start.as_deref().unwrap_or_default());
        let mut companions = Vec::new();
        for place in &found.companions {
            self.list(place, 0, &mut companions);
        }
        self.found.push(found);
        for companion in companions {
            if let Ok(Some(found)) = self.read_file(&companion, &|_| roots.clone()) {
                self.found.push(found);
            }
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        let root = self.root;
        let if_inside = |start: &str| {
            root.iter()
                .filter(|root| under(root, start).is_some())
                .cloned()
                .collect()
        };
        let mut files = Vec::new();
        self.list(folder, 0, &mut files);
        let mut has_transcript = false;
        let mut has_own = false;
        for file in files {
            has_own |= self.read.contains(&file);
            match self.read_file(&file, &if_inside) {
                Ok(found) => {
                    has_transcript = true;
                    has_own |= found.is_some();
                    self.found.extend(found);
                }
                // Hosts keep other records in the same folders.
                Err(cause) if cause == NO_TRANSCRIPT => {}
                Err(cause) => self.all.faults.push((file, cause)),
            }
        }
        if !has_transcript {
            let cause = "it holds no transcript of Claude Code or Codex";
            self.all.faults.push((folder.to_owned(), cause.to_owned()));
        } else if !has_own {
            self.all.foreign_folders.push(folder.to_owned());
        }
    }

    /// The `.jsonl` files at or under a path, in order. Links to folders are not followed.
    fn list(&mut self, path: &Path, depth: usize, files: &mut Vec<PathBuf>) {
        if !self.tree.is_folder(path) {
            if path.extension() == Some("jsonl".as_ref()) && self.tree.is_file(path) {
                files.push(path.to_owned());
            }
            return;
        }
        let mut entries = match self.tree.list(path) {
            Ok(entries) => entries,
            Err(error) => return self.all.faults.push((path.to_owned(), io_cause(&error))),
        };
        entries.sort();
        for (name, kind) in entries {
            let child = path.join(name);
            let is_linked_folder = kind == Kind::Link && self.tree.is_folder(&child);
            if !is_linked_folder && depth < limits::FOLDER_DEPTH {
                self.list(&child, depth + 1, files);
            }
        }
    }

    /// `None` for a file that has been read already, or that started in another project.
    fn read_file(
        &mut self,
        file: &Path,
        roots: &dyn Fn(&str) -> Vec<String>,
    ) -> Result<Option<Found>, String> {
        if self.read.contains(file) {
            return Ok(None);
        }
        let opened = self.tree.open(file).map_err(|error| io_cause(&error))?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, opened);
        let mut recorder = Recorder::new(self.tree, self.reader, file, roots);
        let mut host: Option<Box<dyn Host>> = None;
        let mut line = Vec::new();
        loop {
            let length = read_line(&mut input, &mut line).map_err(|error| io_cause(&error))?;
            let HiddenLine { number, bytes } = &recorder.line;
            if length == 0 || (host.is_none() && *number == LINES_TO_RECOGNISE) {
                break;
            }
            recorder.line = HiddenLine {
                number: number + 1,
                bytes: bytes.end..bytes.end + length,
            };
            let text = decode(&line).text;
            if host.is_none() {
                host = HOSTS.iter().find_map(|recognise| recognise(&text));
            }
            if let Some(host) = &mut host {
                host.read(&text, &mut recorder);
            }
            if recorder.is_foreign() {
                return Ok(None);
            }
        }
        if host.is_none() {
            return Err(NO_TRANSCRIPT.to_owned());
        }
        self.read.insert(file.to_owned());
        Ok(Some(recorder.finish()))
    }

    fn finish(mut self) -> Transcripts {
        let agents: HashSet<String> = self
            .found
            .iter()
            .flat_map(|found| found.agents.clone())
            .collect();
        for found in self.found {
            let is_missing =
                |agent: &Option<String>| agent.as_ref().is_none_or(|agent| !agents.contains(agent));
            let unseen_launches = found
                .launches
                .values()
                .filter(|(_, agent)| is_missing(agent));
            let first_gap = unseen_launches.map(|(time, _)| *time).min();
            if let (Some(first), Some(last)) = (found.first, first_gap.or(found.last)) {
                self.all.spans.push(first..=last);
            }
            self.all.runs.extend(found.runs);
            self.all.edits.extend(found.edits);
        }
        drop_repeats(&mut self.all);
        doubt_stashed_runs(&mut self.all.runs);
        self.all
    }
}

/// Gives the line's length. A line that is too long is left empty.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> std::io::Result<usize> {
    line.clear();
    let mut length = input
        .take(limits::TRANSCRIPT_LINE_BYTES)
        .read_until(b'\n', line)?;
    if length as u64 == limits::TRANSCRIPT_LINE_BYTES && !line.ends_with(b"\n") {
        line.clear();
        length += input.skip_until(b'\n')?;
    }
    Ok(length)
}

/// An agent stashes its changes to see how the old code does. If they never come back, the old code is its work.
fn doubt_stashed_runs(runs: &mut [Run]) {
    let mut first_stashed = None;
    for position in 0..runs.len() {
        let result = &runs[position].result;
        if result.stashes {
            first_stashed = Some(position + 1);
        } else if result.unstashes
            && let Some(first) = first_stashed.take()
        {
            for run in &mut runs[first..=position] {
                run.result.make_unknown();
            }
        }
    }
}

/// A resumed or forked conversation repeats its history, perhaps with later times. Of each call the fullest and then
/// the earliest record is kept.
fn drop_repeats(all: &mut Transcripts) {
    let mut ranked: Vec<_> = std::mem::take(&mut all.runs)
        .into_iter()
        .enumerate()
        .collect();
    ranked.sort_by_key(|(_, run)| {
        (
            run.exit_code.is_none(),
            run.result.summary.is_none(),
            run.ended.at,
        )
    });
    let mut seen = HashSet::new();
    ranked.retain(|(_, run)| seen.insert(run.id.clone()));
    ranked.sort_by_key(|(position, run)| (run.ended.at, *position));
    all.runs = ranked.into_iter().map(|(_, run)| run).collect();

    all.edits.sort_by_key(|edit| edit.made.at);
    let mut seen = HashSet::new();
    all.edits
        .retain(|edit| seen.insert((edit.id.clone(), edit.path.clone())));
}

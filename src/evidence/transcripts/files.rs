//! Finds the transcripts among the files and folders that a user names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::reading::{self, Fault};
use super::recorder::{Found, Recorder, Scope};
use super::{Repository, Transcripts, hosts, merge};
use crate::limits;
use crate::source::{Kind, Tree, io_cause};
use crate::syntax::runs::RunReader;

/// Where each transcript that was another repository's started, so that the next one need not open it to know.
pub type Starts = HashMap<PathBuf, String>;

pub fn load(
    tree: &dyn Tree,
    reader: &RunReader,
    paths: &[PathBuf],
    repository: &Repository,
    starts: &mut Starts,
) -> Transcripts {
    let mut loader = Loader {
        tree,
        reader,
        starts,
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
        loader.add_folder(folder, repository);
    }
    merge::merge(loader.found, &mut loader.all);
    loader.all
}

struct Loader<'a> {
    tree: &'a dyn Tree,
    reader: &'a RunReader,
    starts: &'a mut Starts,
    read: HashSet<PathBuf>,
    found: Vec<Found>,
    all: Transcripts,
}

impl Loader<'_> {
    /// It is this project's wherever it started, and so are its subagents.
    fn add_named(&mut self, file: &Path) {
        let found = match self.read_file(file, Scope::Named) {
            Ok(Some(found)) => found,
            Ok(None) => return,
            Err(fault) => return self.all.faults.push((file.to_owned(), cause(fault))),
        };
        let start = found
            .origin
            .as_ref()
            .map(|origin| origin.start.clone())
            .unwrap_or_default();
        let mut companions = Vec::new();
        for place in &found.companions {
            self.list(place, 0, &mut companions);
        }
        self.found.push(found);
        for companion in companions {
            if let Ok(Some(found)) = self.read_file(&companion, Scope::SubagentFrom(&start)) {
                self.found.push(found);
            }
        }
    }

    fn add_folder(&mut self, folder: &Path, repository: &Repository) {
        let mut files = Vec::new();
        self.list(folder, 0, &mut files);
        let mut has_transcript = false;
        let mut has_own = false;
        for file in files {
            has_own |= self.read.contains(&file);
            match self.read_file(&file, Scope::Within(repository)) {
                Ok(found) => {
                    has_transcript = true;
                    has_own |= found.is_some();
                    self.found.extend(found);
                }
                // Hosts keep other records in the same folders.
                Err(Fault::NoTranscript | Fault::BrokenDocument(_)) => {}
                Err(fault) => self.all.faults.push((file, cause(fault))),
            }
        }
        if !has_transcript {
            let cause = format!("it holds no transcript of {}", hosts::NAMES);
            self.all.faults.push((folder.to_owned(), cause));
        } else if !has_own {
            self.all.foreign_folders.push(folder.to_owned());
        }
    }

    /// The files at or under a path that may be transcripts, in order. Links to folders are not followed.
    fn list(&mut self, path: &Path, depth: usize, files: &mut Vec<PathBuf>) {
        if self.starts.contains_key(path) {
            return files.push(path.to_owned());
        }
        if !self.tree.is_folder(path) {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("jsonl" | "json") if self.tree.is_file(path) => files.push(path.to_owned()),
                Some("zst") => self.all.compressed.push(path.to_owned()),
                _ => {}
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

    /// `None` for a file that has been read already, or that started in another repository.
    fn read_file(&mut self, file: &Path, scope: Scope<'_>) -> Result<Option<Found>, Fault> {
        if self.read.contains(file) {
            return Ok(None);
        }
        if let (Scope::Within(repository), Some(start)) = (scope, self.starts.get(file))
            && !repository.may_hold(start)
        {
            return Ok(None);
        }
        let mut recorder = Recorder::new(self.tree, self.reader, file, scope);
        reading::read(self.tree.open(file)?, &mut recorder)?;
        if recorder.is_foreign() {
            let start = recorder.found.origin.map(|origin| origin.start.clone());
            self.starts
                .extend(start.map(|start| (file.to_owned(), start)));
            return Ok(None);
        }
        self.read.insert(file.to_owned());
        let mut found = recorder.finish();
        if !found.damaged_lines.is_empty() {
            let numbers = std::mem::take(&mut found.damaged_lines);
            self.all.damaged_lines.push((file.to_owned(), numbers));
        }
        Ok(Some(found))
    }
}

fn cause(fault: Fault) -> String {
    match fault {
        Fault::NoTranscript => format!("it is no transcript of {}", hosts::NAMES),
        Fault::BrokenDocument(cause) | Fault::Unreadable(cause) => cause,
    }
}

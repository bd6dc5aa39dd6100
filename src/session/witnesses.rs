//! Adds to a plan's facts what transcripts say of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::Request;
use crate::evidence::transcripts::{self, Repository, Starts, Transcripts};
use crate::evidence::witness::runs;
use crate::facts::Facts;
use crate::formats::{Context, Location};
use crate::source::lock;
use crate::text::{counted, listed};

const ITEMS_NAMED: usize = 5;

type Loaded = (Arc<Repository>, Arc<Transcripts>);

/// The transcripts of each repository, read once for all of its plans.
#[derive(Default)]
pub struct Witnesses {
    by_top: Mutex<BTreeMap<PathBuf, Loaded>>,
    starts: Mutex<Starts>,
    /// The plans of which the transcripts show no claim's command.
    uncompared: Mutex<BTreeSet<String>>,
}

impl Witnesses {
    pub fn attach(
        &self,
        request: &Request,
        context: &Context<'_>,
        plan: &Location,
        facts: &mut Facts,
    ) {
        let reader = context.runs;
        let top = Repository::top_of(context.tree, &plan.root);
        let (repository, transcripts) = self.load(request, context, top);
        let transcripts = &*transcripts;
        let project = repository.project(&plan.root);
        if !runs::attach(&facts.plan, &plan.name(), transcripts, reader, &project)
            && transcripts.faults.is_empty()
        {
            lock(&self.uncompared).insert(plan.name());
        }
        for (path, cause) in &transcripts.faults {
            let problem = request.problem_with(path, "transcript", cause);
            facts.problems.push(Rc::new(problem));
        }
    }

    fn load(&self, request: &Request, context: &Context<'_>, top: PathBuf) -> Loaded {
        let mut by_top = lock(&self.by_top);
        if let Some(loaded) = by_top.get(&top) {
            return loaded.clone();
        }
        let tree = context.tree;
        let paths = request.all_absolute(&request.options.transcripts);
        let repository = Arc::new(Repository::at(tree, &top));
        // Only in a folder does it depend on the repository which transcripts are taken.
        let transcripts = match by_top.values().next() {
            Some((_, shared)) if !paths.iter().any(|path| tree.is_folder(path)) => shared.clone(),
            _ => transcripts::load(
                tree,
                context.runs,
                &paths,
                &repository,
                &mut lock(&self.starts),
            )
            .into(),
        };
        by_top
            .entry(top)
            .or_insert((repository, transcripts))
            .clone()
    }

    /// What a reader must know, so as not to take a transcript for more than it showed.
    pub fn notes(&self, request: &Request) -> Vec<String> {
        let mut notes = BTreeSet::new();
        for (_, transcripts) in lock(&self.by_top).values() {
            for folder in transcripts
                .foreign_folders
                .iter()
                .map(|folder| request.shown(folder))
            {
                notes.insert(format!("No transcript in {folder} started in this project. To use one all the same, name its file."));
            }
            for (file, numbers) in &transcripts.damaged_lines {
                let (file, count) = (request.shown(file), counted(numbers.len(), "damaged line"));
                let numbers = listed(numbers.iter().map(usize::to_string), ITEMS_NAMED);
                notes.insert(format!(
                    "The transcript {file} has {count} that could not be read: {numbers}."
                ));
            }
            if !transcripts.compressed.is_empty() {
                let files = listed(
                    transcripts
                        .compressed
                        .iter()
                        .map(|file| request.shown(file)),
                    ITEMS_NAMED,
                );
                notes.insert(format!("Compressed transcripts were not read: {files}. To use one, unpack it with `zstd -d`."));
            }
        }
        let mut notes = Vec::from_iter(notes);
        let uncompared = lock(&self.uncompared);
        if !uncompared.is_empty() {
            let plans = listed(uncompared.iter(), ITEMS_NAMED);
            notes.push(format!("No claim of {plans} could be compared with a transcript: none that passes names a command that ran there."));
        }
        notes
    }
}

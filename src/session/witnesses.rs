//! Adds to a plan's facts what transcripts say of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::Request;
use crate::evidence::transcripts::{self, Transcripts};
use crate::evidence::witness::runs;
use crate::facts::Facts;
use crate::formats::{Context, Location};
use crate::source::lock;
use crate::text::listed;

const PLANS_NAMED: usize = 5;

/// The transcripts of each project, read once for all of its plans.
#[derive(Default)]
pub struct Witnesses {
    by_root: Mutex<BTreeMap<PathBuf, Arc<Transcripts>>>,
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
        let load = || {
            let named = request.options.transcripts.iter();
            let paths: Vec<PathBuf> = named.map(|path| request.absolute(path)).collect();
            Arc::new(transcripts::load(context.tree, reader, &paths, &plan.root))
        };
        let transcripts = lock(&self.by_root)
            .entry(plan.root.clone())
            .or_insert_with(load)
            .clone();
        if !runs::attach(&facts.plan, &transcripts, reader, &plan.root)
            && transcripts.faults.is_empty()
        {
            lock(&self.uncompared).insert(plan.name());
        }
        for (path, cause) in &transcripts.faults {
            let problem = request.problem_with(path, "transcript", cause);
            facts.problems.push(Rc::new(problem));
        }
    }

    /// What a reader must know, so as not to take a transcript for more than it showed.
    pub fn notes(&self, request: &Request) -> Vec<String> {
        let mut foreign = BTreeSet::new();
        for transcripts in lock(&self.by_root).values() {
            for folder in &transcripts.foreign_folders {
                foreign.insert(request.shown(folder));
            }
        }
        let mut notes = Vec::new();
        for folder in foreign {
            notes.push(format!("No transcript in {folder} started in this project. To use one all the same, name its file."));
        }
        let uncompared = lock(&self.uncompared);
        if !uncompared.is_empty() {
            let plans = listed(uncompared.iter(), PLANS_NAMED);
            notes.push(format!("No claim of {plans} could be compared with a transcript: none that passes names a command that ran there."));
        }
        notes
    }
}

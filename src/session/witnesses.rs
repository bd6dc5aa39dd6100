//! Adds to a plan's facts what transcripts and git say of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Request;
use crate::evidence::changes::Comparison;
use crate::evidence::transcripts::{self, Transcripts};
use crate::evidence::witness::commits::Git;
use crate::evidence::witness::runs;
use crate::facts::{Facts, Problem};
use crate::formats::{Context, Location};
use crate::source::Span;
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
    /// `branch` also says whether this plan carries what concerns the branch as a whole.
    pub fn attach(
        &self,
        request: &Request,
        context: &Context<'_>,
        plan: &Location,
        branch: Option<(&Comparison<'_>, bool)>,
        facts: &mut Facts,
    ) {
        if context.has_transcripts {
            self.attach_transcripts(request, context, plan, facts);
        }
        if let Some(repository) = context.repository(&plan.root) {
            let git = Git {
                tree: context.tree,
                repository: &repository,
            };
            git.attach_commits(facts);
            if let Some((comparison, is_first)) = branch {
                git.attach_branch(facts, comparison, is_first);
            }
        }
    }

    fn attach_transcripts(
        &self,
        request: &Request,
        context: &Context<'_>,
        plan: &Location,
        facts: &mut Facts,
    ) {
        let reader = context.runs;
        let load = || {
            let paths: Vec<PathBuf> = request
                .options
                .transcripts
                .iter()
                .map(|path| request.absolute(path))
                .collect();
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
            facts.problems.push(Rc::new(Problem {
                span: Some(Span::of_path(path.clone())),
                path: request.shown(path),
                ..Problem::new("transcript", cause)
            }));
        }
    }

    /// What a reader must know, so as not to take a transcript for more than it showed.
    pub fn notes(&self, request: &Request) -> Vec<String> {
        let mut foreign = BTreeSet::new();
        for transcripts in lock(&self.by_root).values() {
            foreign.extend(
                transcripts
                    .foreign_folders
                    .iter()
                    .map(|folder| request.shown(folder)),
            );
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

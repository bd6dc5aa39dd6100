//! Adds to a plan's facts what transcripts and git say of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use super::Request;
use crate::evidence::changes::Comparison;
use crate::evidence::transcripts::{self, Transcripts};
use crate::evidence::witness::commits::Git;
use crate::evidence::witness::runs;
use crate::facts::{Facts, Problem};
use crate::formats::{Context, Location};
use crate::source::Span;

/// The transcripts of each project, read once for all of its plans.
#[derive(Default)]
pub struct Witnesses {
    by_root: Mutex<BTreeMap<PathBuf, Arc<Transcripts>>>,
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
        let transcripts = self
            .lock()
            .entry(plan.root.clone())
            .or_insert_with(load)
            .clone();
        runs::attach(&mut facts.plan.tasks, &transcripts, reader, &plan.root);
        for (path, cause) in &transcripts.faults {
            facts.problems.push(Rc::new(Problem {
                span: Some(Span::of_path(path.clone())),
                path: request.shown(path),
                ..Problem::new("transcript", cause)
            }));
        }
    }

    /// The folders of transcripts that had none of some project that was checked.
    pub fn foreign_folders(&self) -> BTreeSet<PathBuf> {
        self.lock()
            .values()
            .flat_map(|transcripts| transcripts.foreign_folders.clone())
            .collect()
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, BTreeMap<PathBuf, Arc<Transcripts>>> {
        self.by_root.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

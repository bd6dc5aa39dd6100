//! Adds to a plan's facts what transcripts and git say of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use super::agenda::Job;
use super::judge::Judge;
use crate::evidence::transcripts::{self, Transcripts};
use crate::evidence::witness::commits::Git;
use crate::evidence::witness::runs;
use crate::facts::{Facts, Problem};
use crate::formats::{GitMode, Location};
use crate::source::Span;

/// The transcripts of each project, read once for all of its plans.
#[derive(Default)]
pub struct Witnesses {
    by_root: Mutex<BTreeMap<PathBuf, Arc<Transcripts>>>,
}

impl Witnesses {
    pub fn attach(&self, judge: &Judge<'_>, job: &Job, plan: &Location, facts: &mut Facts) {
        if !judge.request.options.transcripts.is_empty() {
            self.attach_transcripts(judge, job, plan, facts);
        }
        if judge.request.options.git != GitMode::No
            && let Some(repository) = judge.repositories.holding(&plan.root)
        {
            let git = Git {
                tree: judge.tree,
                repository: &repository,
            };
            git.attach_commits(facts);
            if let Some(comparison) = judge.comparison {
                git.attach_branch(facts, comparison, job.is_first);
            }
        }
    }

    fn attach_transcripts(&self, judge: &Judge<'_>, job: &Job, plan: &Location, facts: &mut Facts) {
        let request = judge.request;
        let reader = &job.gate.policy.rules.library.runs;
        let load = || {
            let paths: Vec<PathBuf> = request
                .options
                .transcripts
                .iter()
                .map(|path| request.absolute(path))
                .collect();
            Arc::new(transcripts::load(judge.tree, reader, &paths, &plan.root))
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

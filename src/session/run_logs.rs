//! Adds to a plan's facts what the logs of `--run-log` say of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::Request;
use crate::evidence::witness::reproduction::RunLogs;
use crate::facts::Facts;
use crate::formats::{Context, Location};
use crate::source::lock;

/// The logs as each repository sees them, read once for all of its plans.
#[derive(Default)]
pub struct Reproductions {
    by_top: Mutex<BTreeMap<PathBuf, Arc<RunLogs>>>,
}

impl Reproductions {
    pub fn attach(
        &self,
        request: &Request,
        context: &Context<'_>,
        plan: &Location,
        facts: &mut Facts,
    ) {
        let repository = context.repository(&plan.root);
        let top = repository
            .as_ref()
            .map_or(&plan.root, |repository| &repository.top);
        let load = || {
            let paths = request.all_absolute(&request.options.run_logs);
            Arc::new(RunLogs::load(
                context.tree,
                context.runs,
                &paths,
                repository.as_deref(),
            ))
        };
        let logs = lock(&self.by_top)
            .entry(top.clone())
            .or_insert_with(load)
            .clone();
        logs.attach(
            &facts.plan,
            plan,
            top,
            context.runs,
            &context.recipes(&plan.root, None),
        );
        for (path, cause) in &logs.faults {
            facts
                .problems
                .push(Rc::new(request.problem_with(path, "run-log", cause)));
        }
    }

    pub fn notes(&self, request: &Request) -> Vec<String> {
        let all = lock(&self.by_top);
        let passed_over = all.values().flat_map(|logs| &logs.passed_over);
        let note = |(file, reason): &(PathBuf, &str)| {
            format!(
                "The run log {} does not count: {reason}.",
                request.shown(file)
            )
        };
        passed_over.map(note).collect()
    }
}

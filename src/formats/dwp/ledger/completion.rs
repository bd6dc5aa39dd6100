//! Which tasks are completed, by their starts, their gates and the amendments so far.

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::{ContractTask, Criterion, Event, Intent};
use super::index::Indexed;
use crate::facts::Fact;

#[derive(Clone, Default)]
pub struct Completion {
    tasks: HashMap<Rc<str>, TaskLog>,
    /// For each criterion, the `seq` of the last amendment that invalidated its evidence.
    invalidations: HashMap<String, i64>,
    pub blocked_task: Option<Rc<str>>,
}

#[derive(Clone, Default)]
struct TaskLog {
    start: Option<i64>,
    /// By criterion.
    runs: HashMap<Rc<str>, Runs>,
}

#[derive(Clone)]
struct Runs {
    last: Rc<Event>,
    /// The last passing run of each trust.
    passing: Vec<Rc<Event>>,
}

impl Criterion {
    pub(super) fn accepts_trust_of(&self, event: &Event) -> bool {
        let accepted = self.accepts.items();
        accepted
            .iter()
            .any(|trust| trust.text() == event.trust.as_deref())
    }
}

impl Completion {
    pub fn add_start(&mut self, task: Rc<str>, seq: i64) {
        let log = self.tasks.entry(task).or_default();
        log.start = log.start.max(Some(seq));
    }

    pub fn add_run(&mut self, task: Rc<str>, event: &Rc<Event>) {
        let Some(run) = &event.run else {
            return;
        };
        let log = self.tasks.entry(task).or_default();
        let runs = log.runs.entry(run.criterion.clone()).or_insert(Runs {
            last: event.clone(),
            passing: Vec::new(),
        });
        runs.last = event.clone();
        if run.exit_code == 0 {
            runs.passing.retain(|earlier| earlier.trust != event.trust);
            runs.passing.push(event.clone());
        }
    }

    pub fn invalidate(&mut self, criterion: &str, seq: i64) {
        let latest = self.invalidations.entry(criterion.to_owned()).or_default();
        *latest = seq.max(*latest);
    }

    /// The `seq` of a task's latest start.
    pub fn start(&self, task: &str) -> Option<i64> {
        self.tasks.get(task)?.start
    }

    /// Evidence counts from the task's last start and the criterion's last invalidation.
    pub fn is_fresh(&self, task: &str, criterion: &str, seq: i64) -> bool {
        let invalidated = self.invalidations.get(criterion);
        self.start(task).is_some_and(|start| seq >= start)
            && invalidated.is_none_or(|invalidated| seq >= *invalidated)
    }

    /// The latest run that still counts, whether it passed or not.
    pub fn last_run(&self, task: &str, criterion: &str) -> Option<&Rc<Event>> {
        let last = &self.runs(task, criterion)?.last;
        self.is_fresh(task, criterion, last.seq).then_some(last)
    }

    /// The latest pass that still counts and is of a trust that the criterion accepts.
    pub fn satisfying_run(&self, task: &str, intent: &Intent) -> Option<&Rc<Event>> {
        let id = intent.criterion_id.text()?;
        let criterion = intent.criterion.get()?;
        let passing = &self.runs(task, id)?.passing;
        let latest = passing
            .iter()
            .filter(|run| criterion.accepts_trust_of(run))
            .max_by_key(|run| run.seq)?;
        self.is_fresh(task, id, latest.seq).then_some(latest)
    }

    pub fn status(&self, task: &ContractTask) -> &'static str {
        let id = task.id.text().unwrap_or_default();
        let is_satisfied = |intent: &Rc<Intent>| self.satisfying_run(id, intent).is_some();
        if self.blocked_task.as_deref() == Some(id) {
            "blocked"
        } else if self.start(id).is_none() {
            "pending"
        } else if task.intents.items().iter().all(is_satisfied) {
            "completed"
        } else {
            "in_progress"
        }
    }

    /// Absent for a task that the contract lacks.
    pub fn status_in(&self, contract: &Indexed, task: &str) -> Fact<&'static str> {
        if let Some(cause) = &contract.doubt {
            return Fact::unknown(cause);
        }
        let declared = contract.tasks.get(task);
        declared.map(|task| self.status(task)).into()
    }

    fn runs(&self, task: &str, criterion: &str) -> Option<&Runs> {
        self.tasks.get(task)?.runs.get(criterion)
    }
}

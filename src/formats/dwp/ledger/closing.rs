//! When each completed task could have been closed, and how its invariants stood then.
//!
//! The writer's `complete` leaves no event, so the moment is known only to lie between the task's last gate and
//! the start of the next task.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Contract, ContractTask, Event, Invariant};
use super::index::Indexed;
use super::replay::{Evaluation, Replay};
use crate::facts::Fact;

/// The journal, indexed by what decides a closing.
pub struct Timeline<'a> {
    pub live: &'a Indexed,
    replay: &'a Replay,
    /// The first run that satisfies each task's criterion, among those that still count.
    first_passes: HashMap<(&'a str, &'a str), &'a Rc<Event>>,
    /// For each task, the starts of those that depend on it.
    dependent_starts: HashMap<&'a str, Vec<&'a Rc<Event>>>,
    /// The starts of the tasks that may not run beside another.
    serial_starts: Vec<i64>,
    /// The events that the writer leaves when it closes a task, among other times.
    closing_marks: Vec<i64>,
}

pub struct Closing<'a> {
    started: i64,
    /// The event that completed the task.
    passed: &'a Rc<Event>,
    pub dependent_start: Option<&'a Rc<Event>>,
    /// When the work moved on to the next task.
    moved_on: i64,
}

impl<'a> Timeline<'a> {
    pub fn new(live: &'a Indexed, events: &'a [Rc<Event>], replay: &'a Replay) -> Self {
        let mut timeline = Self {
            live,
            replay,
            first_passes: HashMap::new(),
            dependent_starts: HashMap::new(),
            serial_starts: Vec::new(),
            closing_marks: Vec::new(),
        };
        for event in events {
            match &*event.kind {
                "gate_run" => timeline.add_run(event),
                "task_start" => timeline.add_start(event),
                "view_render" => timeline.closing_marks.push(event.seq),
                "observation" if &*event.actor == "helper" => {
                    timeline.closing_marks.push(event.seq);
                }
                _ => {}
            }
        }
        timeline
    }

    fn add_run(&mut self, event: &'a Rc<Event>) {
        let (Some(task), Some(run)) = (&event.task, &event.run) else {
            return;
        };
        let intent = self.live.intent(task, &run.criterion);
        let Some(criterion) = intent.and_then(|intent| intent.criterion.get()) else {
            return;
        };
        let completion = &self.replay.completion;
        if run.exit_code == 0
            && criterion.accepts_trust_of(event)
            && completion.is_fresh(task, &run.criterion, event.seq)
        {
            self.first_passes
                .entry((task, &run.criterion))
                .or_insert(event);
        }
    }

    fn add_start(&mut self, event: &'a Rc<Event>) {
        let Some(task) = event.declared_task.get() else {
            return;
        };
        for prerequisite in task.prerequisites.items().iter().filter_map(Fact::text) {
            self.dependent_starts
                .entry(prerequisite)
                .or_default()
                .push(event);
        }
        if !task.parallel_safe.holds() {
            self.serial_starts.push(event.seq);
        }
    }

    /// `None` for a task that has not passed its gates.
    pub fn closing(&self, task: &'a ContractTask) -> Option<Closing<'a>> {
        let id = task.id.text()?;
        let started = self.replay.completion.start(id)?;
        let passed = self.completing_event(task, started)?;
        let dependent_start = self.first_dependent_start(id, passed.seq);
        let mut moved_on = dependent_start.map_or(i64::MAX, |start| start.seq);
        if !task.parallel_safe.holds() {
            moved_on = moved_on.min(first_after(&self.serial_starts, passed.seq));
        }
        Some(Closing {
            started,
            passed,
            dependent_start,
            moved_on,
        })
    }

    /// The last of a task's first passes, or its start if it has no gates.
    fn completing_event(&self, task: &'a ContractTask, started: i64) -> Option<&'a Rc<Event>> {
        let id = task.id.text()?;
        let starts = &self.replay.starts;
        let mut latest = starts.get(starts.partition_point(|start| start.seq < started))?;
        for intent in task.intents.items() {
            let pass = self.first_passes.get(&(id, intent.criterion_id.text()?))?;
            if pass.seq > latest.seq {
                latest = pass;
            }
        }
        Some(latest)
    }

    fn first_dependent_start(&self, task: &str, after: i64) -> Option<&'a Rc<Event>> {
        let starts = self.dependent_starts.get(task)?;
        let first = starts.partition_point(|start| start.seq <= after);
        starts.get(first).copied()
    }

    /// An invariant that an amendment added or dropped between the last gate and the closing may not have been
    /// in force at the closing, and is left out.
    pub fn invariants(&self, closing: &Closing<'_>) -> Vec<Invariant> {
        let live = &*self.live.contract;
        let at_pass = contract_of(closing.passed, live);
        let at_closing = closing
            .dependent_start
            .map_or(live, |start| contract_of(start, live));
        let ids_at_closing = at_closing.invariants.items().iter();
        let still_in_force: HashSet<&str> = ids_at_closing.filter_map(Fact::text).collect();

        let mut invariants = Vec::new();
        for id in at_pass.invariants.items() {
            if id.text().is_some_and(|id| still_in_force.contains(id)) {
                invariants.push(self.at_closing(id, closing));
            }
        }
        invariants
    }

    /// An invariant with the pass that its task could be closed on, else a late pass, else its last evaluation.
    fn at_closing(&self, id: &Fact<String>, closing: &Closing<'_>) -> Invariant {
        let all = self.evaluations(id);
        let count_before = |seq| all.partition_point(|evaluation| evaluation.event.seq < seq);
        let first = count_before(closing.started);
        let end = count_before(closing.moved_on).max(first);
        let late_pass = all[end..].iter().find(|evaluation| evaluation.passed);
        let chosen = self
            .standing_pass(&all[first..end], closing)
            .or(late_pass)
            .or(all.last());
        Invariant {
            late: chosen.is_some_and(|chosen| chosen.event.seq > closing.moved_on),
            ..self.evaluated(id, chosen)
        }
    }

    /// The last pass. A failure after it does not fault it if the task may have been closed between the two.
    fn standing_pass(
        &self,
        in_time: &'a [Evaluation],
        closing: &Closing<'_>,
    ) -> Option<&'a Evaluation> {
        let position = in_time.iter().rposition(|evaluation| evaluation.passed)?;
        let pass = &in_time[position];
        let Some(failure) = in_time.get(position + 1) else {
            return Some(pass);
        };
        let closable_from = pass.event.seq.max(closing.passed.seq);
        let earliest_closing = first_after(&self.closing_marks, closable_from);
        (earliest_closing < failure.event.seq).then_some(pass)
    }

    /// The invariants whose latest evaluation is a failure.
    pub fn failed_invariants(&self) -> Vec<Invariant> {
        let mut failed = Vec::new();
        for id in self.live.contract.invariants.items() {
            if let Some(latest) = self.evaluations(id).last()
                && !latest.passed
            {
                failed.push(self.evaluated(id, Some(latest)));
            }
        }
        failed
    }

    fn evaluations(&self, id: &Fact<String>) -> &'a [Evaluation] {
        id.text()
            .and_then(|id| self.replay.invariants.get(id))
            .map(Vec::as_slice)
            .unwrap_or_default()
    }

    fn evaluated(&self, id: &Fact<String>, evaluation: Option<&Evaluation>) -> Invariant {
        let event = evaluation.map(|evaluation| &evaluation.event);
        Invariant {
            span: event.map_or(&id.span, |event| &event.span).clone(),
            id: id.text().unwrap_or_default().to_owned(),
            passed: evaluation.map(|evaluation| evaluation.passed),
            seq: event.map(|event| event.seq),
            task: event.and_then(|event| self.last_started_before(event.seq)),
            late: false,
        }
    }

    fn last_started_before(&self, seq: i64) -> Option<Rc<str>> {
        let starts = &self.replay.starts;
        let earlier = &starts[..starts.partition_point(|start| start.seq < seq)];
        earlier.last()?.task.clone()
    }
}

/// An event of no known revision is read against the live one.
fn contract_of<'c>(event: &'c Event, live: &'c Contract) -> &'c Contract {
    event.envelope.contract.get().map_or(live, Rc::as_ref)
}

/// The first of the sorted `seqs` that is greater than `seq`; the end of time if there is none.
fn first_after(seqs: &[i64], seq: i64) -> i64 {
    let position = seqs.partition_point(|other| *other <= seq);
    seqs.get(position).copied().unwrap_or(i64::MAX)
}

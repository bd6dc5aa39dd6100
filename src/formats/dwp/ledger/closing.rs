//! When each completed task could have been closed, and how its invariants stood then.
//!
//! The writer's `complete` leaves no event, so the moment is known only to lie between the task's last gate and
//! the start of the next task.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::contract::Indexed;
use super::facts::{Contract, ContractTask, Event, Invariant};
use super::replay::Replay;
use crate::facts::Fact;

/// The journal, indexed by what decides a closing.
pub struct Timeline<'a> {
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
    pub fn new(live: &Indexed, events: &'a [Rc<Event>], replay: &'a Replay) -> Self {
        let mut timeline = Self {
            replay,
            first_passes: HashMap::new(),
            dependent_starts: HashMap::new(),
            serial_starts: Vec::new(),
            closing_marks: Vec::new(),
        };
        for event in events {
            match &*event.kind {
                "gate_run" => timeline.add_run(live, event),
                "task_start" => timeline.add_start(event),
                "view_render" => timeline.closing_marks.push(event.seq),
                "observation" if &*event.actor == "helper" => {
                    timeline.closing_marks.push(event.seq)
                }
                _ => {}
            }
        }
        timeline
    }

    fn add_run(&mut self, live: &Indexed, event: &'a Rc<Event>) {
        let (Some(task), Some(run)) = (&event.task, &event.run) else {
            return;
        };
        let Some(criterion) = live
            .intent(task, &run.criterion)
            .and_then(|intent| intent.criterion.get())
        else {
            return;
        };
        let is_accepted = criterion
            .accepts
            .items()
            .iter()
            .any(|trust| trust.text() == event.trust.as_deref());
        if run.exit_code == 0
            && is_accepted
            && self
                .replay
                .completion
                .is_fresh(task, &run.criterion, event.seq)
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
        if !is_parallel(task) {
            self.serial_starts.push(event.seq);
        }
    }

    /// `None` for a task that has not passed its gates.
    pub fn closing(&self, task: &'a ContractTask) -> Option<Closing<'a>> {
        let id = task.id.text()?;
        let started = self.replay.completion.start(id)?;
        let starts = &self.replay.starts;
        let mut passed = starts.get(starts.partition_point(|start| start.seq < started))?;
        for intent in task.intents.items() {
            let pass = self.first_passes.get(&(id, intent.criterion_id.text()?))?;
            if pass.seq > passed.seq {
                passed = pass;
            }
        }
        let dependents = self
            .dependent_starts
            .get(id)
            .map(Vec::as_slice)
            .unwrap_or_default();
        let dependent_start = dependents
            .get(dependents.partition_point(|start| start.seq <= passed.seq))
            .copied();
        let mut moved_on = dependent_start.map_or(i64::MAX, |start| start.seq);
        if !is_parallel(task) {
            moved_on = moved_on.min(first_after(&self.serial_starts, passed.seq));
        }
        Some(Closing {
            started,
            passed,
            dependent_start,
            moved_on,
        })
    }

    /// An invariant that an amendment added or dropped between the last gate and the closing may not have been
    /// in force at the closing, and is left out.
    pub fn invariants(&self, closing: &Closing<'_>, live: &Contract) -> Vec<Invariant> {
        let contract_of = |event: &Event| event.envelope.contract.get().cloned();
        let at_pass = contract_of(closing.passed);
        let at_closing = closing.dependent_start.and_then(|start| contract_of(start));
        let still_in_force: HashSet<&str> = at_closing
            .as_deref()
            .unwrap_or(live)
            .invariants
            .items()
            .iter()
            .filter_map(Fact::text)
            .collect();
        let ids = at_pass.as_deref().unwrap_or(live).invariants.items().iter();
        ids.filter(|id| id.text().is_some_and(|id| still_in_force.contains(id)))
            .map(|id| self.invariant(id, closing))
            .collect()
    }

    fn invariant(&self, id: &Fact<String>, closing: &Closing<'_>) -> Invariant {
        let all = self.evaluations(id);
        let first = all.partition_point(|(_, event)| event.seq < closing.started);
        let end = all
            .partition_point(|(_, event)| event.seq < closing.moved_on)
            .max(first);
        let in_time = &all[first..end];
        let is_pass = |(passed, _): &&(bool, Rc<Event>)| *passed;
        // A failure does not fault a pass if the task may have been closed between the two.
        let standing_pass = in_time
            .iter()
            .rposition(|(passed, _)| *passed)
            .filter(|position| {
                let closable_from = in_time[*position].1.seq.max(closing.passed.seq);
                let failure = in_time.get(position + 1);
                failure.is_none_or(|(_, failure)| {
                    first_after(&self.closing_marks, closable_from) < failure.seq
                })
            });
        let chosen = standing_pass
            .map(|position| &in_time[position])
            .or(all[end..].iter().find(is_pass))
            .or(all.last());
        Invariant {
            late: chosen.is_some_and(|(_, event)| event.seq > closing.moved_on),
            ..self.evaluated(id, chosen)
        }
    }

    /// The invariants whose latest evaluation is a failure.
    pub fn failed_invariants(&self, live: &Contract) -> Vec<Invariant> {
        let ids = live.invariants.items().iter();
        let latest = ids.map(|id| self.evaluated(id, self.evaluations(id).last()));
        latest
            .filter(|invariant| invariant.passed == Some(false))
            .collect()
    }

    fn evaluations(&self, id: &Fact<String>) -> &'a [(bool, Rc<Event>)] {
        id.text()
            .and_then(|id| self.replay.invariants.get(id))
            .map(Vec::as_slice)
            .unwrap_or_default()
    }

    fn evaluated(&self, id: &Fact<String>, evaluation: Option<&(bool, Rc<Event>)>) -> Invariant {
        let mut invariant = Invariant {
            span: id.span.clone(),
            id: id.text().unwrap_or_default().to_owned(),
            ..Invariant::default()
        };
        if let Some((passed, event)) = evaluation {
            let starts = &self.replay.starts;
            let last_start = starts[..starts.partition_point(|start| start.seq < event.seq)].last();
            invariant.span.clone_from(&event.span);
            invariant.passed = Some(*passed);
            invariant.seq = Some(event.seq);
            invariant.task = last_start.and_then(|start| start.task.clone());
        }
        invariant
    }
}

fn is_parallel(task: &ContractTask) -> bool {
    task.parallel_safe.get() == Some(&true)
}

/// The first of the sorted `seqs` that is greater than `seq`; the end of time if there is none.
fn first_after(seqs: &[i64], seq: i64) -> i64 {
    seqs.get(seqs.partition_point(|other| *other <= seq))
        .copied()
        .unwrap_or(i64::MAX)
}

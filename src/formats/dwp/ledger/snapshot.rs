//! Sets what `state.json` claims beside what the journal supports.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::completion::Completion;
use super::facts::{Event, Snapshot, SnapshotCriterion, SnapshotTask};
use super::generation_of;
use super::index::Indexed;
use super::journal::History;
use super::revisions::Contracts;
use crate::facts::Fact;
use crate::syntax::json::{Document, Node};

/// How much of the journal the snapshot says that it has seen.
pub fn horizon(document: &Document<'_>) -> Fact<i64> {
    let root = document.root();
    let is_object = root.get("positions").record(|_| ());
    is_object.then(|()| {
        // A position that cannot be read may be the highest.
        let highest = positions(root).max_by_key(|seq| (seq.cause().is_some(), seq.get().copied()));
        highest.unwrap_or_default().or(|| Fact::known(0))
    })
}

fn positions(root: Node<'_>) -> impl Iterator<Item = Fact<i64>> {
    let positions = root.get("positions").values();
    positions.map(|position| position.get("seq").int())
}

pub fn compare(document: &Document<'_>, contracts: &Contracts, history: &History<'_>) -> Snapshot {
    let root = document.root();
    let contract_id = root.get("contract_id").text();
    let mut comparison = Comparison::new(contract_id.text(), contracts, history);

    for position in positions(root) {
        comparison.cite(position);
    }
    let tasks = root.get("tasks").list(|task| comparison.task(task));
    for sample in root.get("resources").get("latest_samples").values() {
        comparison.cite(sample.get("seq").int());
    }

    Snapshot {
        span: root.span(),
        generation: generation_of(document, "plan-snapshot"),
        plan: root.get("plan").text(),
        contract_id,
        position: horizon(document),
        missing_seqs: comparison.into_missing_seqs(),
        blocked_task: root.get("blocker").get("task").text(),
        missing_tasks: tasks.then(|listed| missing_tasks(listed, contracts)),
        tasks,
    }
}

fn missing_tasks(listed: &[SnapshotTask], contracts: &Contracts) -> Fact<Vec<String>> {
    let listed: HashSet<&str> = listed.iter().filter_map(|task| task.id.text()).collect();
    let declared = contracts.live.then(|live| live.contract.tasks.clone());
    declared.map(|declared| {
        declared
            .iter()
            .filter_map(|task| task.id.text())
            .filter(|id| !listed.contains(id))
            .map(str::to_owned)
            .collect()
    })
}

/// A contract, and how its tasks stand at some point of the journal.
struct Standing<'a> {
    contract: &'a Indexed,
    completion: &'a Completion,
}

impl Standing<'_> {
    fn status(&self, task: &str) -> Fact<&'static str> {
        self.completion.status_in(self.contract, task)
    }

    fn satisfying_run(&self, task: &str, criterion: &str) -> Fact<Rc<Event>> {
        if let Some(cause) = &self.contract.doubt {
            return Fact::unknown(cause);
        }
        let Some(intent) = self.contract.intent(task, criterion) else {
            return Fact::absent();
        };
        self.completion.satisfying_run(task, intent).cloned().into()
    }
}

struct Comparison<'a> {
    complete: &'a Fact<bool>,
    /// Of two events with one `seq`, the first.
    events: HashMap<i64, &'a Rc<Event>>,
    at_snapshot: Fact<Standing<'a>>,
    now: Fact<Standing<'a>>,
    /// The first citation of each `seq` that the journal lacks.
    missing: IndexMap<i64, Fact<i64>>,
}

impl<'a> Comparison<'a> {
    fn new(contract_id: Option<&str>, contracts: &'a Contracts, history: &'a History<'_>) -> Self {
        let complete = &history.journal.complete;
        let live = contracts.live.map(Rc::as_ref);
        let own = match contract_id.and_then(|id| contracts.by_id.get(id)) {
            Some(own) => Fact::known(own.as_ref()),
            None => live.clone(),
        };
        let at_snapshot = own.then(|&contract| {
            history.at_snapshot.map(|completion| Standing {
                contract,
                completion,
            })
        });
        let now = live.then(|&contract| {
            complete.map(|_| Standing {
                contract,
                completion: &history.replay.completion,
            })
        });
        let mut events = HashMap::with_capacity(history.journal.events.len());
        for event in &history.journal.events {
            events.entry(event.seq).or_insert(event);
        }
        Self {
            complete,
            events,
            at_snapshot,
            now,
            missing: IndexMap::new(),
        }
    }

    fn task(&mut self, node: Node<'_>) -> SnapshotTask {
        let id = node.get("id").text();
        self.cite(node.get("started_seq").int());
        let criteria = node
            .get("criteria")
            .list(|criterion| self.criterion(&id, criterion));
        let status = |standing: &Fact<Standing<'_>>| {
            id.then(|id| standing.then(|standing| standing.status(id)))
        };
        SnapshotTask {
            span: node.span(),
            status: node.get("status").text(),
            supported_status: status(&self.at_snapshot),
            current_status: status(&self.now),
            criteria,
            id,
        }
    }

    fn criterion(&mut self, task: &Fact<String>, node: Node<'_>) -> SnapshotCriterion {
        let id = node.get("criterion").text();
        let via_seq = node.get("via_seq").int();
        self.cite(via_seq.clone());
        self.cite(node.get("started_seq").int());
        for stale_seq in node.get("stale_seqs").elements() {
            self.cite(stale_seq.int());
        }

        let names = task.then(|task| id.map(|criterion| (task, criterion)));
        let satisfying_run = |standing: &Fact<Standing<'_>>| {
            names.then(|(task, criterion)| {
                standing.then(|standing| standing.satisfying_run(task, criterion))
            })
        };
        SnapshotCriterion {
            span: node.span(),
            id: id.clone(),
            satisfied: node.get("satisfied").bool(),
            trust: node.get("trust").text(),
            cited: via_seq.then(|&seq| self.event(seq)),
            supported_by: satisfying_run(&self.at_snapshot),
            current: satisfying_run(&self.now),
        }
    }

    /// An event that is not found is unknown if a bad line may hide it.
    fn event(&self, seq: i64) -> Fact<Rc<Event>> {
        match self.events.get(&seq) {
            Some(&event) => Fact::known(event.clone()),
            None => self.complete.then(|_| Fact::absent()),
        }
    }

    fn cite(&mut self, citation: Fact<i64>) {
        if let Some(&seq) = citation.get()
            && !self.events.contains_key(&seq)
        {
            self.missing.entry(seq).or_insert(citation);
        }
    }

    fn into_missing_seqs(self) -> Fact<Vec<Fact<i64>>> {
        match self.complete.cause() {
            Some(cause) if !self.missing.is_empty() => Fact::unknown(cause),
            _ => Fact::known(self.missing.into_values().collect()),
        }
    }
}

//! Sets what `state.json` claims beside what the journal supports.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::contract::{Contracts, Indexed};
use super::facts::{Event, Snapshot, SnapshotCriterion, SnapshotTask};
use super::journal::History;
use super::replay::Completion;
use crate::facts::Fact;
use crate::formats::dwp::schemas;
use crate::syntax::json::{Document, Node};

fn positions<'d>(root: Node<'d>) -> impl Iterator<Item = Fact<i64>> {
    root.get("positions")
        .values()
        .map(|position| position.get("seq").int())
}

/// How much of the journal the snapshot says that it has seen.
pub fn horizon(document: &Document<'_>) -> Fact<i64> {
    let root = document.root();
    root.get("positions").record(|_| ()).then(|()| {
        let positions: Vec<Fact<i64>> = positions(root).collect();
        let highest = positions
            .iter()
            .max_by_key(|it| (it.cause().is_some(), it.get().copied()));
        highest.cloned().unwrap_or_default().or(|| Fact::known(0))
    })
}

/// A contract, and how its tasks stand at some point of the journal.
type Standing<'a> = Fact<(&'a Indexed, &'a Completion)>;

pub fn compare(document: &Document<'_>, contracts: &Contracts, history: &History<'_>) -> Snapshot {
    let (root, complete) = (document.root(), &history.journal.complete);
    let contract_id = root.get("contract_id").text();
    let live = contracts.live.map(|live| &**live);
    let own = Fact::from(
        contract_id
            .text()
            .and_then(|id| contracts.by_id.get(id))
            .map(|it| &**it),
    )
    .or(|| live.clone());
    let then: Standing<'_> = own.then(|contract| {
        history
            .at_snapshot
            .map(|completion| (*contract, completion))
    });
    let now: Standing<'_> =
        live.then(|contract| complete.map(|_| (*contract, &history.replay.completion)));
    let by_seq: HashMap<i64, &Rc<Event>> = history
        .journal
        .events
        .iter()
        .rev()
        .map(|event| (event.seq, event))
        .collect();
    let event = |seq: &i64| {
        Fact::from(by_seq.get(seq).copied().cloned()).or(|| complete.then(|_| Fact::absent()))
    };

    let mut cited: Vec<Fact<i64>> = positions(root).collect();
    let tasks = root.get("tasks").list(|task| {
        let id = task.get("id").text();
        let status = |standing: &Standing<'_>| {
            id.then(|id| standing.then(|(contract, completion)| completion.status_in(contract, id)))
        };
        cited.push(task.get("started_seq").int());
        let criteria = task.get("criteria").list(|entry| {
            let (criterion, via) = (entry.get("criterion").text(), entry.get("via_seq").int());
            let run = |standing: &Standing<'_>| {
                id.then(|task| {
                    criterion.then(|criterion| satisfying_run(standing, task, criterion))
                })
            };
            cited.extend(
                [via.clone(), entry.get("started_seq").int()]
                    .into_iter()
                    .chain(entry.get("stale_seqs").elements().map(Node::int)),
            );
            SnapshotCriterion {
                span: entry.span(),
                satisfied: entry.get("satisfied").bool(),
                trust: entry.get("trust").text(),
                cited: via.then(event),
                supported_by: run(&then),
                current: run(&now),
                id: criterion,
            }
        });
        SnapshotTask {
            span: task.span(),
            status: task.get("status").text(),
            supported_status: status(&then),
            current_status: status(&now),
            criteria,
            id,
        }
    });
    cited.extend(
        root.get("resources")
            .get("latest_samples")
            .values()
            .map(|sample| sample.get("seq").int()),
    );
    let mut seen = HashSet::new();
    cited.retain(|seq| {
        seq.get()
            .is_some_and(|seq| !by_seq.contains_key(seq) && seen.insert(*seq))
    });

    let latest = history
        .journal
        .events
        .iter()
        .filter(|event| &*event.kind != "view_render")
        .max_by_key(|event| event.seq);
    let listed = tasks.map(|tasks| {
        tasks
            .iter()
            .filter_map(|task| task.id.text())
            .collect::<HashSet<_>>()
    });
    let declared = live.then(|live| live.contract.tasks.clone());
    let missing = |listed: &HashSet<&str>| {
        declared.map(|it| {
            it.iter()
                .filter_map(|task| task.id.get().cloned())
                .filter(|id| !listed.contains(&**id))
                .collect()
        })
    };
    Snapshot {
        span: root.span(),
        generation: root
            .get("schema")
            .text()
            .then(|_| schemas::version_of(document, "plan-snapshot").into()),
        plan: root.get("plan").text(),
        contract_id,
        position: horizon(document),
        journal_position: complete.then(|_| {
            Fact::known(latest.map_or(0, |event| event.seq))
                .at(latest.and_then(|event| event.span.clone()))
        }),
        missing_seqs: Fact::unless(complete.cause().filter(|_| !cited.is_empty()), cited),
        blocked_task: root.get("blocker").get("task").text(),
        missing_tasks: listed.then(missing),
        tasks,
    }
}

fn satisfying_run(standing: &Standing<'_>, task: &str, criterion: &str) -> Fact<Rc<Event>> {
    standing.then(|(contract, completion)| {
        let run = contract
            .intent(task, criterion)
            .and_then(|intent| completion.satisfying_run(task, intent));
        Fact::unless(contract.doubt.as_ref(), ()).then(|()| run.cloned().into())
    })
}

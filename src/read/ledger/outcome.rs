//! The live contract's tasks and criteria, as the whole journal leaves them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::contract::Contracts;
use super::journal::History;
use super::prose;
use super::replay::{Authorized, Replay};
use crate::facts::Fact;
use crate::facts::ledger::{Contract, CriterionState, Event, Intent, IntentState, Invariant, LedgerTask};
use crate::read::folder::Folder;
use crate::read::markdown::Markdown;

/// A runner's summary lies within this many lines of its log's end.
const LOG_END_LINES: usize = 40;

pub fn tasks(
    folder: &mut Folder<'_>,
    contracts: &Contracts,
    history: &History<'_>,
    readme: &Fact<Markdown>,
) -> Fact<Vec<Rc<LedgerTask>>> {
    let (replay, complete) = (&history.replay, &history.journal.complete);
    contracts.live.then(|live| {
        let boxes = readme.map(|readme| prose::boxes(readme, live.contract.tasks.items()));
        let mut launched: HashMap<&str, Vec<Fact<String>>> = HashMap::new();
        for (id, delegated) in replay.delegations.iter().filter(|(_, it)| it.state == "launched") {
            launched.entry(&delegated.task).or_default().push(Fact::known(id.clone()).at(delegated.span.clone()));
        }
        let tasks = live.contract.tasks.items().iter().enumerate().map(|(position, declared)| {
            let id = declared.id.text().unwrap_or_default();
            let mut open = launched.remove(id).unwrap_or_default();
            open.sort_by(|one, other| one.get().cmp(&other.get()));
            let (status, started_seq) = (replay.completion.status(declared), replay.completion.start(id));
            let intents: Vec<IntentState> =
                declared.intents.items().iter().map(|intent| intent_state(folder, history, id, intent)).collect();
            Rc::new(LedgerTask {
                span: declared.span.clone(),
                id: id.to_owned(),
                declared: declared.clone(),
                status: complete.map(|_| status),
                started_seq,
                invariants: started_seq
                    .filter(|_| status == "completed")
                    .map(|start| invariants(&live.contract, replay, start, &intents))
                    .unwrap_or_default(),
                intents: complete.map(|_| intents),
                open_delegations: complete.map(|_| open),
                ticked: boxes.then(|boxes| boxes.get(&position).cloned().unwrap_or_default()),
            })
        });
        Fact::unless(live.doubt.as_ref(), tasks.collect())
    })
}

fn intent_state(folder: &mut Folder<'_>, history: &History<'_>, task: &str, intent: &Intent) -> IntentState {
    let (completion, criterion) = (&history.replay.completion, intent.criterion_id.text().unwrap_or_default());
    let satisfied_by = completion.satisfying_run(task, intent);
    IntentState {
        span: intent.span.clone(),
        criterion: criterion.to_owned(),
        log_end: satisfied_by.map(|run| log_end(folder, history, run)).unwrap_or_default(),
        satisfied_by: satisfied_by.cloned(),
        last_run: completion.last_run(task, criterion).cloned(),
    }
}

fn log_end(folder: &mut Folder<'_>, history: &History<'_>, run: &Event) -> Fact<String> {
    let Some(name) = run.evidence.as_ref().and_then(|it| history.pointers.name_in_plan(folder, &it.path)) else {
        return Fact::absent();
    };
    folder.load_attachment(&name).then(|source| {
        let text = source.text().trim_end();
        let line_start = |lines_back| text.rmatch_indices('\n').nth(lines_back).map_or(0, |(end, _)| end + 1);
        Fact::known(text[line_start(LOG_END_LINES - 1)..].to_owned()).at(source.span(line_start(0)..text.len()))
    })
}

/// A failure in a later task does not fault one that was closed with a pass.
fn invariants(contract: &Contract, replay: &Replay, start: i64, intents: &[IntentState]) -> Vec<Invariant> {
    let completed = intents.iter().filter_map(|intent| Some(intent.satisfied_by.as_ref()?.seq)).max().unwrap_or(start);
    let moved_on = replay.starts.get(replay.starts.partition_point(|seq| *seq <= completed)).unwrap_or(&i64::MAX);
    let invariant = |id: &Fact<String>| {
        let all = replay.invariants.get(id.text()?).map(Vec::as_slice).unwrap_or_default();
        let in_time = all[..all.partition_point(|(_, event)| event.seq < *moved_on)].last();
        let last = in_time.filter(|(passed, event)| *passed && event.seq >= start).or(all.last());
        let span = last.map_or(&id.span, |(_, event)| &event.span).clone();
        Some(Invariant { span, id: id.get()?.clone(), passed: last.map(|it| it.0), seq: last.map(|it| it.1.seq) })
    };
    contract.invariants.items().iter().filter_map(invariant).collect()
}

pub fn criteria(
    contracts: &Contracts,
    history: &History<'_>,
    tasks: &Fact<Vec<Rc<LedgerTask>>>,
) -> Fact<Vec<CriterionState>> {
    let (replay, complete) = (&history.replay, &history.journal.complete);
    let by_id = tasks.map(|tasks| tasks.iter().map(|task| (task.id.as_str(), task)).collect::<HashMap<_, _>>());
    let amended: HashSet<(&str, &str)> = replay.amendments.iter().flat_map(named_criteria).collect();
    let last_reconciled: HashMap<&str, &str> = replay.reconciliations.iter().flat_map(named_criteria).collect();
    contracts.live.then(|live| {
        live.contract.criteria.map(|criteria| {
            let states = criteria.iter().map(|declared| {
                let id = declared.id.text().unwrap_or_default();
                let owner = live.owners.get(id);
                let is_fresh = |seq: &i64| owner.is_some_and(|task| replay.completion.is_fresh(task, id, *seq));
                CriterionState {
                    span: declared.span.clone(),
                    declared: declared.clone(),
                    task: by_id.then(|tasks| owner.and_then(|owner| tasks.get(&**owner).copied().cloned()).into()),
                    discriminated: complete.map(|_| replay.pairs.get(id).is_some_and(is_fresh)),
                    reconciled: complete
                        .map(|_| last_reconciled.get(id).is_some_and(|authority| amended.contains(&(id, authority)))),
                }
            });
            states.collect()
        })
    })
}

/// Each criterion that an event names, with the event's authority.
fn named_criteria(event: &Authorized) -> impl Iterator<Item = (&str, &str)> {
    prose::ids_in(&event.words, "AC-").map(|id| (id, event.authority.as_str()))
}

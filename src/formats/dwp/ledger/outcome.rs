//! The live contract's tasks and criteria, as the whole journal leaves them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::closing::Timeline;
use super::contract::Contracts;
use super::facts::{CriterionState, Event, Intent, IntentState, Invariant, LedgerTask};
use super::journal::History;
use super::replay::{Authorized, Delegated};
use super::{prose, views};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::syntax::markdown::Markdown;
use crate::syntax::vocabulary::Vocabulary;

/// A runner's summary lies within this many lines of its log's end.
const LOG_END_LINES: usize = 40;

pub fn tasks(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    contracts: &Contracts,
    history: &History<'_>,
    readme: &Fact<Markdown>,
    timeline: &Fact<Timeline<'_>>,
) -> Fact<Vec<Rc<LedgerTask>>> {
    let replay = &history.replay;
    let complete = &history.journal.complete;
    contracts.live.then(|live| {
        let declared_tasks = live.contract.tasks.items();
        let boxes = readme.map(|readme| prose::boxes(vocabulary, readme, declared_tasks));
        let mut records = prose::records(vocabulary, folder, readme, declared_tasks);
        let mut edited_rows = views::edited_rows(folder, replay);
        let mut delegations: HashMap<&str, BTreeMap<&String, &Delegated>> = HashMap::new();
        for (id, delegated) in &replay.delegations {
            delegations
                .entry(&delegated.task)
                .or_default()
                .insert(id, delegated);
        }
        let mut tasks = Vec::new();
        for (position, declared) in declared_tasks.iter().enumerate() {
            let id = declared.id.text().unwrap_or_default();
            let status = replay.completion.status(declared);
            let intents = declared
                .intents
                .items()
                .iter()
                .map(|intent| intent_state(folder, history, id, intent));
            let intents: Vec<IntentState> = intents.collect();
            let mut task = LedgerTask {
                span: declared.span.clone(),
                id: id.to_owned(),
                declared: declared.clone(),
                status: complete.map(|_| status),
                started_seq: replay.completion.start(id),
                intents: complete.map(|_| intents),
                ticked: boxes.then(|boxes| boxes.get(&position).cloned().unwrap_or_default()),
                record: records.remove(&position).into(),
                edited_rows: edited_rows.remove(id).unwrap_or_default(),
                ..LedgerTask::default()
            };
            if status == "completed"
                && let Some(timeline) = timeline.get()
                && let Some(closing) = timeline.closing(declared)
            {
                task.invariants = timeline.invariants(&closing, &live.contract);
                task.dependent_start = closing.dependent_start.cloned();
            }
            let mut launched = Vec::new();
            for (id, delegated) in delegations.remove(id).unwrap_or_default() {
                let event = &delegated.event;
                if delegated.state == "launched" {
                    launched.push(Fact::known(id.clone()).at(event.span.clone()));
                } else if task
                    .dependent_start
                    .as_ref()
                    .is_some_and(|start| start.seq < event.seq)
                {
                    task.late_delegations.push(event.clone());
                }
            }
            task.open_delegations = complete.map(|_| launched);
            tasks.push(Rc::new(task));
        }
        Fact::unless(live.doubt.as_ref(), tasks)
    })
}

pub fn failed_invariants(
    contracts: &Contracts,
    timeline: &Fact<Timeline<'_>>,
) -> Fact<Vec<Invariant>> {
    contracts
        .live
        .then(|live| timeline.map(|timeline| timeline.failed_invariants(&live.contract)))
}

fn intent_state(
    folder: &mut Folder<'_>,
    history: &History<'_>,
    task: &str,
    intent: &Intent,
) -> IntentState {
    let (completion, criterion) = (
        &history.replay.completion,
        intent.criterion_id.text().unwrap_or_default(),
    );
    let satisfied_by = completion.satisfying_run(task, intent);
    IntentState {
        span: intent.span.clone(),
        criterion: criterion.to_owned(),
        log_end: satisfied_by
            .map(|run| log_end(folder, history, run))
            .unwrap_or_default(),
        satisfied_by: satisfied_by.cloned(),
        last_run: completion.last_run(task, criterion).cloned(),
    }
}

fn log_end(folder: &mut Folder<'_>, history: &History<'_>, run: &Event) -> Fact<String> {
    let Some(name) = run
        .evidence
        .as_ref()
        .and_then(|it| history.pointers.name_in_plan(folder, &it.path))
    else {
        return Fact::absent();
    };
    folder.load_log(&name).then(|source| {
        let text = source.text().trim_end();
        let line_start = |lines_back| {
            text.rmatch_indices('\n')
                .nth(lines_back)
                .map_or(0, |(end, _)| end + 1)
        };
        Fact::known(text[line_start(LOG_END_LINES - 1)..].to_owned())
            .at(source.span(line_start(0)..text.len()))
    })
}

pub fn criteria(
    contracts: &Contracts,
    history: &History<'_>,
    tasks: &Fact<Vec<Rc<LedgerTask>>>,
) -> Fact<Vec<CriterionState>> {
    let (replay, complete) = (&history.replay, &history.journal.complete);
    let by_id = tasks.map(|tasks| {
        tasks
            .iter()
            .map(|task| (task.id.as_str(), task))
            .collect::<HashMap<_, _>>()
    });
    let amended: HashSet<(&str, Option<&str>)> = replay
        .amendments
        .iter()
        .flat_map(named_criteria)
        .map(|(id, event)| (id, event.authority.as_deref()))
        .collect();
    let last_reconciled: HashMap<&str, &Rc<Event>> = replay
        .reconciliations
        .iter()
        .flat_map(named_criteria)
        .collect();
    contracts.live.then(|live| {
        live.contract.criteria.map(|criteria| {
            let states = criteria.iter().map(|declared| {
                let id = declared.id.text().unwrap_or_default();
                let owner = live.owner(id);
                let is_fresh = |pair: &&Rc<Event>| {
                    owner.is_some_and(|task| replay.completion.is_fresh(task, id, pair.seq))
                };
                let pairs: Vec<&Rc<Event>> = replay
                    .pairs
                    .get(id)
                    .into_iter()
                    .flatten()
                    .filter(is_fresh)
                    .collect();
                let discriminated_by = pairs.iter().copied().find(|pair| discriminates(pair));
                let reconciliation = last_reconciled.get(id).copied();
                let reconciled = reconciliation
                    .is_some_and(|event| amended.contains(&(id, event.authority.as_deref())));
                CriterionState {
                    span: declared.span.clone(),
                    declared: declared.clone(),
                    task: by_id.then(|tasks| {
                        owner
                            .and_then(|owner| tasks.get(&**owner).copied().cloned())
                            .into()
                    }),
                    discriminated: complete.map(|_| discriminated_by.is_some()),
                    reconciled: complete.map(|_| reconciled),
                    reconciliation: reconciliation.cloned(),
                    discriminated_by: discriminated_by.cloned(),
                    last_pair: pairs.last().copied().cloned(),
                }
            });
            states.collect()
        })
    })
}

fn discriminates(event: &Event) -> bool {
    event.trust.as_deref() == Some("observed")
        && event
            .pair
            .as_ref()
            .is_some_and(|pair| pair.verdict == "discriminating")
}

/// Each criterion that an event names, with the event.
fn named_criteria(authorized: &Authorized) -> impl Iterator<Item = (&str, &Rc<Event>)> {
    prose::ids_in(&authorized.words, "AC-").map(|id| (id, &authorized.event))
}

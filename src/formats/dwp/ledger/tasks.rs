//! The live contract's tasks, as the whole journal leaves them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::closing::Timeline;
use super::facts::{ContractTask, Event, Intent, IntentState, LedgerTask};
use super::journal::History;
use super::replay::Replay;
use super::{prose, views};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::limits;
use crate::syntax::markdown::Markdown;
use crate::syntax::vocabulary::Vocabulary;

/// The last event of each of one task's delegations, by id.
type Delegations<'a> = BTreeMap<&'a str, &'a Rc<Event>>;

pub fn read(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    history: &History<'_>,
    readme: &Fact<Rc<Markdown>>,
    timeline: &Timeline<'_>,
) -> Fact<Vec<Rc<LedgerTask>>> {
    let replay = &history.replay;
    let live = timeline.live;
    let declared_tasks = live.contract.tasks.items();
    let limit = limits::TASKS_TIMES_INVARIANTS;
    if declared_tasks.len() * live.contract.invariants.items().len() > limit {
        let detail = format!("its tasks times its invariants are past the limit of {limit}");
        return folder.unreadable(&live.contract.path, "contract", &detail);
    }
    let boxes = readme.map(|readme| prose::boxes(vocabulary, readme, declared_tasks));
    let mut records = prose::records(vocabulary, folder, readme, declared_tasks);
    let mut edited_rows = views::edited_rows(vocabulary, folder, replay);
    let mut delegations = delegations_by_task(replay);

    let mut tasks = Vec::new();
    for (position, declared) in declared_tasks.iter().enumerate() {
        let mut task = by_the_journal(folder, history, declared);
        task.ticked = boxes.then(|boxes| boxes.get(&position).cloned().unwrap_or_default());
        task.record = records.remove(&position).into();
        task.edited_rows = edited_rows.remove(&task.id).unwrap_or_default();
        if replay.completion.status(declared) == "completed"
            && let Some(closing) = timeline.closing(declared)
        {
            task.invariants = timeline.invariants(&closing);
            task.dependent_start = closing.dependent_start.cloned();
        }
        let own_delegations = delegations.remove(task.id.as_str()).unwrap_or_default();
        add_delegations(&mut task, own_delegations, &history.journal.complete);
        tasks.push(Rc::new(task));
    }
    Fact::unless(live.doubt.as_ref(), tasks)
}

fn by_the_journal(
    folder: &mut Folder<'_>,
    history: &History<'_>,
    declared: &Rc<ContractTask>,
) -> LedgerTask {
    let completion = &history.replay.completion;
    let complete = &history.journal.complete;
    let id = declared.id.text().unwrap_or_default();
    let mut intents = Vec::new();
    for intent in declared.intents.items() {
        intents.push(intent_state(folder, history, id, intent));
    }
    LedgerTask {
        span: declared.span.clone(),
        id: id.to_owned(),
        declared: declared.clone(),
        status: complete.map(|_| completion.status(declared)),
        started_seq: completion.start(id),
        intents: complete.map(|_| intents),
        ..LedgerTask::default()
    }
}

fn intent_state(
    folder: &mut Folder<'_>,
    history: &History<'_>,
    task: &str,
    intent: &Intent,
) -> IntentState {
    let completion = &history.replay.completion;
    let criterion = intent.criterion_id.text().unwrap_or_default();
    let satisfied_by = completion.satisfying_run(task, intent);
    let evidence = satisfied_by.and_then(|run| run.evidence.as_ref());
    let pointers = &history.logs.pointers;
    let log = evidence.and_then(|evidence| pointers.name_in_plan(folder, &evidence.path));
    IntentState {
        span: intent.span.clone(),
        criterion: criterion.to_owned(),
        satisfied_by: satisfied_by.cloned(),
        last_run: completion.last_run(task, criterion).cloned(),
        check: intent.check.clone(),
        log: log.map_or_else(Fact::absent, |name| folder.load_log(&name)),
        reading: Default::default(),
    }
}

fn delegations_by_task(replay: &Replay) -> HashMap<&str, Delegations<'_>> {
    let mut by_task: HashMap<&str, Delegations<'_>> = HashMap::new();
    for (id, event) in &replay.delegations {
        let task = event.task.as_deref().unwrap_or_default();
        by_task.entry(task).or_default().insert(id, event);
    }
    by_task
}

fn add_delegations(task: &mut LedgerTask, delegations: Delegations<'_>, complete: &Fact<bool>) {
    let mut launched = Vec::new();
    for (id, event) in delegations {
        let fields = event.delegation.as_ref();
        if fields.is_some_and(|fields| fields.state == "launched") {
            launched.push(Fact::known(id.to_owned()).at(event.span.clone()));
        } else if let Some(start) = &task.dependent_start
            && start.seq < event.seq
        {
            task.late_delegations.push(event.clone());
        }
    }
    task.open_delegations = complete.map(|_| launched);
}

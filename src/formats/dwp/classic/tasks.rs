//! Joins the index, the state and the task records by task number.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::facts::{Classic, Entry, StateTask, Task};
use super::record::Records;
use super::references::Targets;
use super::standard::Declared;
use super::{amendment, notes, roles};
use crate::facts::{Cause, Fact, VersionNumber};
use crate::formats::folder::Folder;
use crate::limits;
use crate::syntax::vocabulary::Vocabulary;

pub fn join(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    classic: &Classic,
    records: &Records,
    declared: &Declared,
) -> Fact<Vec<Rc<Task>>> {
    if let Some((file, detail)) = past_limit(records) {
        return folder.unreadable(file, "readme", &detail);
    }
    let index = classic.readme.then(|readme| readme.index.clone());
    let in_state = classic.state.then(|state| state.tasks.clone());
    // An entry with no usable id could be any task's.
    let id_doubt = in_state.items().iter().find_map(|task| task.id.cause());
    let state_doubt = in_state.cause().or(id_doubt);
    if records.ids.is_empty()
        && let Some(cause) = index.cause().or(state_doubt)
    {
        return Fact::unknown(cause);
    }

    let mut tasks = gather(index.items(), in_state.items(), records);
    let files: HashMap<i64, &str> = records
        .all
        .iter()
        .filter_map(|record| Some((record.id, record.file.as_deref()?)))
        .collect();
    let targets = Targets::new(folder, &classic.readme, &records.anchors, &files);
    for task in tasks.values_mut() {
        doubt(&mut task.index, index.cause());
        doubt(&mut task.state, state_doubt);
        doubt(&mut task.record, classic.readme.cause());

        let file = files.get(&task.id).copied();
        let locator = task.state.get().and_then(|state| state.locator.text());
        let spans = [&task.index.span, &task.record.span, &task.state.span];
        task.span = spans.into_iter().flatten().next().cloned();
        task.title = title(task);
        task.role = roles::role(vocabulary, &task.title, file.or(locator));
        task.misnamed = roles::is_misnamed(vocabulary, task.role, file);
        amendment::mark_named_gates(task);
        task.linked = targets.is_linked(file);
        task.references = targets.references(task);
        task.standard = classic
            .standard
            .map(|standard| standard_of(task, declared, standard.version));
    }
    for task in tasks.values_mut().rev() {
        if task.role == roles::WORK {
            break;
        }
        task.ending = true;
    }
    notes::attach(vocabulary, &mut tasks, &classic.notes);
    Fact::known(tasks.into_values().map(Rc::new).collect())
}

/// The file at fault, and the limit that it passes.
fn past_limit(records: &Records) -> Option<(&str, String)> {
    if records.ids.len() > limits::TASKS {
        let limit = limits::TASKS;
        return Some((
            "README.md",
            format!("the plan has more tasks than the limit of {limit}"),
        ));
    }
    let highest = *records.ids.last()?;
    let limit = limits::TASK_NUMBER_DIGITS;
    if highest.to_string().len() <= limit {
        return None;
    }
    let record = records.all.iter().find(|record| record.id == highest);
    let file = record.and_then(|record| record.file.as_deref());
    Some((
        file.unwrap_or("README.md"),
        format!("a task's number is past the limit of {limit} digits"),
    ))
}

/// A task for each number, with its checkbox, its state entry and its record.
fn gather(
    index: &[Rc<Entry>],
    in_state: &[Rc<StateTask>],
    records: &Records,
) -> BTreeMap<i64, Task> {
    let mut tasks = BTreeMap::new();
    for &id in &records.ids {
        let task = Task {
            id,
            ..Task::default()
        };
        tasks.insert(id, task);
    }
    for entry in index {
        if let Some(task) = tasks.get_mut(&entry.id) {
            let entry = Fact::known(entry.clone()).at(entry.span.clone());
            place(entry, &mut task.index, "the index", &mut task.repeats);
        }
    }
    for entry in in_state {
        if let Some(task) = entry.id.get().and_then(|id| tasks.get_mut(id)) {
            let entry = Fact::known(entry.clone()).at(entry.span.clone());
            place(entry, &mut task.state, "the state", &mut task.repeats);
        }
    }
    for record in &records.all {
        if let Some(task) = tasks.get_mut(&record.id) {
            let mut content = record.content.clone();
            if let Some(known) = record.content.get() {
                content.span.clone_from(&known.span);
            }
            place(
                content,
                &mut task.record,
                "the task records",
                &mut task.repeats,
            );
        }
    }
    tasks
}

/// Gives a task one of its records, or notes that it already has one of that kind.
fn place<T>(record: Fact<T>, slot: &mut Fact<T>, kind: &str, repeats: &mut Vec<Fact<String>>) {
    if slot.is_absent() {
        *slot = record;
    } else {
        repeats.push(Fact::known(kind.to_owned()).at(record.span));
    }
}

/// What was not found may be in the file that could not be read.
fn doubt<T>(fact: &mut Fact<T>, cause: Option<&Cause>) {
    if fact.is_absent()
        && let Some(cause) = cause
    {
        *fact = Fact::unknown(cause);
    }
}

fn title(task: &Task) -> String {
    let titles = [
        task.index.get().map(|entry| &entry.title),
        task.record.get().map(|record| &record.title),
        task.state.get().and_then(|state| state.title.get()),
    ];
    let mut titles = titles
        .into_iter()
        .flatten()
        .filter(|title| !title.is_empty());
    let Some(first) = titles.next() else {
        return String::new();
    };
    // A checkbox's paragraph may go on with a sentence about the task.
    let is_its_start = |title: &&String| {
        let rest = first
            .strip_prefix(title.as_str())
            .and_then(|rest| rest.strip_prefix(' '));
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    titles.find(is_its_start).unwrap_or(first).clone()
}

/// A migration leaves started work under the older standard.
fn standard_of(task: &Task, declared: &Declared, current: VersionNumber) -> VersionNumber {
    match declared.before_migration() {
        Some(older) if predates_migration(task, declared) => older,
        _ => current,
    }
}

/// With no times to tell, a done task is taken to be older.
fn predates_migration(task: &Task, declared: &Declared) -> bool {
    let state = task.state.get();
    let started = state.and_then(|state| state.started_at.get().or(state.completed_at.get()));
    match (started, declared.migrated_on) {
        (Some(started), Some(day)) => started.duration_since(day).as_hours() < 24,
        (Some(_), None) => true,
        (None, _) => task.index.get().is_some_and(|entry| entry.is_ticked()),
    }
}

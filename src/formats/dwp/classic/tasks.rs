//! Joins the index, the state and the task records by task number.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Classic, Readme, Reference, Task};
use super::mentions::{task_of_anchor, task_of_file};
use super::notes;
use super::record::Records;
use super::standard::Declared;
use crate::facts::{Cause, Fact};
use crate::formats::folder::Folder;
use crate::limits;
use crate::source::paths;
use crate::syntax::labels::{key, opens_with};

const ROLES: [(&str, &[&str]); 4] = [
    (
        "final_review",
        &[
            "final review",
            "mandatory final review",
            "revisión final",
            "revisão final",
        ],
    ),
    ("security_review", &["security review"]),
    (
        "skills_discovery",
        &[
            "skills agents discovery",
            "skills discovery",
            "skills agent discovery",
        ],
    ),
    ("executive_report", &["executive report"]),
];

fn role(title: &str, file: Option<&str>) -> &'static str {
    let slug = file
        .and_then(|file| file.split_once(".task_"))
        .map(|(_, slug)| key(slug.trim_end_matches(".md")));
    let named = |name: &str| {
        ROLES
            .iter()
            .find(|(_, spellings)| spellings.iter().any(|words| opens_with(name, words)))
    };
    slug.and_then(|slug| named(&slug))
        .or_else(|| named(&key(title)))
        .map_or("work", |(role, _)| role)
}

pub fn ends_with_final_review(readme: &Fact<Readme>, records: &Records) -> bool {
    let last_entry = readme.get().and_then(|readme| readme.index.items().last());
    let last_file = records
        .all
        .iter()
        .max_by_key(|(id, ..)| id)
        .and_then(|(_, file, _)| file.as_deref());
    role(last_entry.map_or("", |entry| &entry.title), last_file) == "final_review"
}

pub fn join(
    folder: &mut Folder<'_>,
    classic: &Classic,
    records: Records,
    declared: &Declared,
) -> Fact<Vec<Rc<Task>>> {
    if let Some(detail) = past_limit(&records) {
        return Fact::unknown(&folder.report_on("README.md", "unreadable", "readme", detail));
    }
    let index = classic.readme.then(|readme| readme.index.clone());
    let in_state = classic.state.then(|state| state.tasks.clone());
    // An entry with no usable id could be any task's.
    let state_doubt = in_state
        .cause()
        .or_else(|| in_state.items().iter().find_map(|task| task.id.cause()));
    if let Some(cause) = index
        .cause()
        .or(state_doubt)
        .filter(|_| records.ids.is_empty())
    {
        return Fact::unknown(cause);
    }
    let mut tasks: BTreeMap<i64, Task> = records
        .ids
        .iter()
        .map(|id| {
            (
                *id,
                Task {
                    id: *id,
                    ..Task::default()
                },
            )
        })
        .collect();
    for entry in index.items() {
        place(
            &mut tasks,
            entry.id,
            Fact::known(entry.clone()).at(entry.span.clone()),
            "the index",
            |task| &mut task.index,
        );
    }
    for (id, entry) in in_state
        .items()
        .iter()
        .filter_map(|entry| Some((*entry.id.get()?, entry)))
    {
        place(
            &mut tasks,
            id,
            Fact::known(entry.clone()).at(entry.span.clone()),
            "the state",
            |task| &mut task.state,
        );
    }
    let mut files: HashMap<i64, String> = HashMap::new();
    for (id, file, record) in &records.all {
        let span = record
            .get()
            .map_or(record.span.clone(), |record| record.span.clone());
        place(
            &mut tasks,
            *id,
            record.clone().at(span),
            "the task records",
            |task| &mut task.record,
        );
        files.extend(file.clone().map(|file| (*id, file)));
    }
    let names_in_readme = classic
        .readme
        .map(|readme| file_names_in(readme.text.text()));
    let file_names: HashSet<&str> = files.values().map(|path| paths::last_part(path)).collect();
    for task in tasks.values_mut() {
        doubt(&mut task.index, index.cause());
        doubt(&mut task.state, state_doubt);
        doubt(&mut task.record, classic.readme.cause());
        let titles = [
            task.index.get().map(|it| &it.title),
            task.record.get().map(|it| &it.title),
            task.state.get().and_then(|it| it.title.get()),
        ];
        task.title = titles
            .into_iter()
            .flatten()
            .find(|title| !title.is_empty())
            .cloned()
            .unwrap_or_default();
        let locator = task.state.get().and_then(|state| state.locator.text());
        let file = files.get(&task.id).map(String::as_str);
        task.role = role(&task.title, file.or(locator));
        task.span = task
            .index
            .span
            .clone()
            .or(task.record.span.clone())
            .or(task.state.span.clone());
        task.linked = names_in_readme
            .map(|names| file.is_some_and(|file| names.contains(paths::last_part(file))));
        task.standard = classic.standard.map(|standard| {
            declared
                .before_migration()
                .filter(|_| predates_migration(task, declared))
                .unwrap_or(standard.version)
        });
        task.references = references(task, |target, from_state| match target.starts_with('#') {
            true => classic
                .readme
                .map(|_| records.anchors.get(target).copied().unwrap_or(0)),
            false => Fact::known(usize::from(
                folder.has(target) || (from_state && file_names.contains(target)),
            )),
        });
    }
    tasks
        .values_mut()
        .rev()
        .take_while(|task| task.role != "work")
        .for_each(|task| task.ending = true);
    notes::attach(&mut tasks, &classic.notes);
    Fact::known(tasks.into_values().map(Rc::new).collect())
}

fn past_limit(records: &Records) -> Option<String> {
    if records.ids.len() > limits::TASKS {
        return Some(format!(
            "the plan has more tasks than the limit of {}",
            limits::TASKS
        ));
    }
    let too_long = records.ids.last()?.to_string().len() > limits::TASK_NUMBER_DIGITS;
    too_long.then(|| {
        format!(
            "a task's number is past the limit of {} digits",
            limits::TASK_NUMBER_DIGITS
        )
    })
}

/// Gives a task one of its records, or notes that it already has one of that kind.
fn place<T>(
    tasks: &mut BTreeMap<i64, Task>,
    id: i64,
    record: Fact<T>,
    kind: &str,
    slot: fn(&mut Task) -> &mut Fact<T>,
) {
    let Some(task) = tasks.get_mut(&id) else {
        return;
    };
    if slot(task).is_absent() {
        *slot(task) = record;
    } else {
        task.repeats
            .push(Fact::known(kind.to_owned()).at(record.span));
    }
}

/// What was not found may be in the file that could not be read.
fn doubt<T>(fact: &mut Fact<T>, cause: Option<&Cause>) {
    if let Some(cause) = cause.filter(|_| fact.is_absent()) {
        *fact = Fact::unknown(cause);
    }
}

fn file_names_in(text: &str) -> HashSet<&str> {
    let is_name = |it: char| it.is_alphanumeric() || "._-".contains(it);
    text.split(|it| !is_name(it))
        .filter(|word| word.contains(".task_"))
        .map(|word| word.trim_end_matches('.'))
        .collect()
}

/// A migration leaves started work as it was. With no times to tell, a done task is taken to be older.
fn predates_migration(task: &Task, declared: &Declared) -> bool {
    let state = task.state.get();
    let started = state.and_then(|state| state.started_at.get().or(state.completed_at.get()));
    match (started, declared.migrated_on) {
        (Some(started), Some(day)) => started.duration_since(day).as_hours() < 24,
        _ => started.is_some() || task.index.get().is_some_and(|entry| entry.ticked),
    }
}

/// An entry may go on to link the tasks that it depends on, so its own link is the one with its number, else its first.
fn references(task: &Task, matches: impl Fn(&str, bool) -> Fact<usize>) -> Vec<Reference> {
    let owner = |target: &str| task_of_anchor(target).or_else(|| task_of_file(target));
    let targets = task
        .index
        .get()
        .map(|entry| entry.targets.as_slice())
        .unwrap_or_default();
    let own = targets
        .iter()
        .find(|target| target.text().and_then(owner) == Some(task.id))
        .or(targets.first());
    let written = [
        own.map(|target| (target, "README.md")),
        task.state.get().map(|state| (&state.locator, "state.json")),
    ];
    let reference = |(target, origin): (&Fact<String>, &'static str)| {
        let text = target.text()?;
        let matches = matches(text, origin == "state.json");
        Some(Reference {
            span: target.span.clone(),
            target: text.to_owned(),
            origin,
            matches,
            task: owner(text),
        })
    };
    written
        .into_iter()
        .flatten()
        .filter_map(reference)
        .collect()
}

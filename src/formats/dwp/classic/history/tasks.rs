//! Matches tasks, gates and amendments across a change.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::facts::{GateChange, TaskChange};
use super::wording::{lost_sentences, words};
use crate::facts::Fact;
use crate::facts::claims::Claim;
use crate::formats::dwp::classic::facts::{Amendment, Section, Task, TaskRecord};
use crate::formats::history::added_lines;

/// The ways to recognise a task, surest first. Renumbering keeps a task's title or file name, and retitling
/// keeps its number.
const KEYS: [fn(&Task) -> Option<String>; 4] = [number_and_title, title, slug, number];

pub fn pair(before: &[Rc<Task>], after: &[Rc<Task>]) -> Vec<TaskChange> {
    let mut partners: Vec<Option<&Rc<Task>>> = vec![None; before.len()];
    let mut taken = HashSet::new();
    for key_of in KEYS {
        let mut free: HashMap<String, VecDeque<&Rc<Task>>> = HashMap::new();
        for task in after {
            if !taken.contains(&task.id)
                && let Some(key) = key_of(task)
            {
                free.entry(key).or_default().push_back(task);
            }
        }
        for (task, partner) in before.iter().zip(&mut partners) {
            if partner.is_none()
                && let Some(key) = key_of(task)
                && let Some(found) = free.get_mut(&key).and_then(VecDeque::pop_front)
            {
                *partner = Some(found);
                taken.insert(found.id);
            }
        }
    }
    before
        .iter()
        .zip(partners)
        .map(|(before, after)| change(before, after))
        .collect()
}

fn number_and_title(task: &Task) -> Option<String> {
    Some(format!("{} {}", task.id, title(task)?))
}

fn title(task: &Task) -> Option<String> {
    let title = words(&task.title);
    if title.is_empty() { None } else { Some(title) }
}

fn slug(task: &Task) -> Option<String> {
    let (_, slug) = task.record.get()?.path.split_once(".task_")?;
    Some(slug.to_owned())
}

fn number(task: &Task) -> Option<String> {
    Some(task.id.to_string())
}

fn change(before: &Rc<Task>, partner: Option<&Rc<Task>>) -> TaskChange {
    // A task that was removed is compared as one that has nothing.
    let removed = Task::default();
    let after = partner.map_or(&removed, Rc::as_ref);
    let old_amendments = amendments(before);
    let new_amendments = amendments(after);
    let old_gates = gates(before);
    let new_gates = gates(after).or(|| Fact::known(Vec::new()));
    let criteria = |task| section_words(task, |record| record.criteria.as_deref());
    let validation = |task| section_words(task, |record| record.validation.as_deref());
    let old_criteria = criteria(before);
    let new_criteria = criteria(after);
    let lost = |section_of: fn(&TaskRecord) -> Option<&Section>| {
        let text = |record: &Rc<TaskRecord>| {
            section_of(record)
                .map(|section| section.standing_text.clone())
                .unwrap_or_default()
        };
        let (old, new) = (before.record.map(text), after.record.map(text));
        old.then(|old| new.map(|new| lost_sentences(old, new, new_amendments.items())))
    };
    TaskChange {
        lost_criteria: lost(|record| record.criteria.as_deref()),
        lost_validation: lost(|record| record.validation.as_deref()),
        span: partner.unwrap_or(before).span.clone(),
        before: before.clone(),
        after: partner.cloned(),
        same_criteria: is_same(&old_criteria, &new_criteria),
        same_validation: is_same(&validation(before), &validation(after)),
        lost_amendments: old_amendments.then(|old| new_amendments.map(|new| only_in(old, new))),
        new_amendments: old_amendments.then(|old| new_amendments.map(|new| only_in(new, old))),
        applies_amendment: applies_any(new_amendments.items(), &old_criteria, &new_criteria),
        added_text: added_text(before, after),
        gates: old_gates.then(|old| new_gates.map(|new| pair_gates(old, new))),
        new_gates: new_gates.map(|new| of_new_commands(old_gates.items(), new)),
    }
}

/// The words of one of a task's sections. A section that its record lacks has none.
fn section_words(task: &Task, section_of: fn(&TaskRecord) -> Option<&Section>) -> Fact<String> {
    task.record.map(|record| match section_of(record) {
        Some(section) => words(&section.standing_text),
        None => String::new(),
    })
}

/// A section that was empty may be filled in.
fn is_same(old: &Fact<String>, new: &Fact<String>) -> Fact<bool> {
    old.then(|old| new.map(|new| old.is_empty() || old == new))
}

/// The revised criterion of one of the amendments is in the new criteria, and was not in the old.
fn applies_any(amendments: &[Rc<Amendment>], old: &Fact<String>, new: &Fact<String>) -> bool {
    let old = old.text().unwrap_or_default();
    let new = new.text().unwrap_or_default();
    amendments.iter().any(|amendment| {
        let revised = words(amendment.revised.text().unwrap_or_default());
        new.contains(&revised) && !old.contains(&revised)
    })
}

fn amendments(task: &Task) -> Fact<Vec<Rc<Amendment>>> {
    task.record
        .map(|record| record.amendments.clone())
        .or(|| Fact::known(Vec::new()))
}

fn only_in(these: &[Rc<Amendment>], others: &[Rc<Amendment>]) -> Vec<Rc<Amendment>> {
    // Renumbering the tasks may rewrite `Affected tasks`, so that line is left out.
    let content = |amendment: &Rc<Amendment>| {
        let values = [
            &amendment.original,
            &amendment.observed,
            &amendment.disposition,
            &amendment.revised,
            &amendment.reason,
            &amendment.authority,
            &amendment.invalidated,
            &amendment.preserved,
        ];
        let values = values.map(|value| words(value.text().unwrap_or_default()));
        (amendment.date, values)
    };
    let others: HashSet<_> = others.iter().map(content).collect();
    these
        .iter()
        .filter(|amendment| !others.contains(&content(amendment)))
        .cloned()
        .collect()
}

/// Unknown if the task's record cannot be read. A task with no record still has its checkbox.
fn added_text(before: &Task, after: &Task) -> Fact<String> {
    let added = added_lines(&remarks(before), &remarks(after));
    if after.record.is_absent() {
        return Fact::known(added);
    }
    after.record.map(|_| added)
}

fn remarks(task: &Task) -> String {
    let checkbox = task.index.get().map_or("", |entry| &entry.text);
    let log = task.record.get().and_then(|record| record.log.as_ref());
    let log = log.map_or("", |log| &log.text);
    format!("{checkbox}\n{log}")
}

fn gates(task: &Task) -> Fact<Vec<Rc<Claim>>> {
    task.state.then(|state| state.gates.clone())
}

fn of_new_commands(before: &[Rc<Claim>], after: &[Rc<Claim>]) -> Vec<Rc<Claim>> {
    let known: HashSet<Option<&str>> = before.iter().map(|gate| gate.command.text()).collect();
    after
        .iter()
        .filter(|gate| !known.contains(&gate.command.text()))
        .cloned()
        .collect()
}

fn pair_gates(before: &[Rc<Claim>], after: &[Rc<Claim>]) -> Vec<GateChange> {
    let mut by_run: HashMap<_, VecDeque<&Rc<Claim>>> = HashMap::new();
    let mut latest_by_command = HashMap::new();
    for gate in after {
        let command = gate.command.text();
        let last_run = gate.last_run.get();
        by_run
            .entry((command, last_run))
            .or_default()
            .push_back(gate);
        let latest = latest_by_command.entry(command).or_insert(gate);
        if last_run >= latest.last_run.get() {
            *latest = gate;
        }
    }
    let mut changes = Vec::new();
    for gate in before {
        let command = gate.command.text();
        let same_runs = by_run.get_mut(&(command, gate.last_run.get()));
        changes.push(GateChange {
            span: gate.span.clone(),
            before: gate.clone(),
            same_run: same_runs.and_then(VecDeque::pop_front).cloned(),
            latest: latest_by_command.get(&command).copied().cloned(),
        });
    }
    changes
}

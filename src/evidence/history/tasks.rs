//! Matches tasks, gates and amendments across a change.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::added_lines;
use super::facts::{GateChange, TaskChange};
use crate::facts::Fact;
use crate::formats::dwp::classic::facts::{Amendment, Gate, Section, Task, TaskRecord};

/// Renumbering keeps a task's title or file name, and retitling keeps its number.
pub fn pair(before: &[Rc<Task>], after: &[Rc<Task>]) -> Vec<TaskChange> {
    let slug = |task: &Task| Some(task.record.get()?.path.split_once(".task_")?.1.to_owned());
    let title = |task: &Task| Some(words(&task.title)).filter(|title| !title.is_empty());
    let both = |task: &Task| Some(format!("{} {}", task.id, title(task)?));
    let keys = [
        &both as &dyn Fn(&Task) -> Option<String>,
        &title,
        &slug,
        &|task| Some(task.id.to_string()),
    ];
    let (mut partners, mut taken) = (vec![None; before.len()], HashSet::new());
    for key in keys {
        let mut free: HashMap<String, VecDeque<&Rc<Task>>> = HashMap::new();
        for (key, task) in after
            .iter()
            .filter(|task| !taken.contains(&task.id))
            .filter_map(|task| Some((key(task)?, task)))
        {
            free.entry(key).or_default().push_back(task);
        }
        for (task, partner) in before
            .iter()
            .zip(&mut partners)
            .filter(|(_, partner)| partner.is_none())
        {
            *partner = key(task).and_then(|key| free.get_mut(&key)?.pop_front());
            taken.extend(partner.map(|partner| partner.id));
        }
    }
    before
        .iter()
        .zip(partners)
        .map(|(before, after)| change(before, after))
        .collect()
}

fn change(before: &Rc<Task>, after: Option<&Rc<Task>>) -> TaskChange {
    let mut change = TaskChange {
        span: after.unwrap_or(before).span.clone(),
        before: before.clone(),
        after: after.cloned(),
        ..TaskChange::default()
    };
    let gone = Task::default();
    let after = after.map_or(&gone, |after| after);
    let same = |section: fn(&TaskRecord) -> &Option<Section>| {
        let text = |record: &TaskRecord| {
            words(section(record).as_ref().map_or("", |section| &section.text))
        };
        before.record.then(|before| {
            after
                .record
                .map(|after| text(before).is_empty() || text(before) == text(after))
        })
    };
    (change.same_criteria, change.same_validation) = (
        same(|record| &record.criteria),
        same(|record| &record.validation),
    );

    let amendments = |task: &Task| {
        task.record
            .map(|record| record.amendments.clone())
            .or(|| Fact::known(Vec::new()))
    };
    let (old, new) = (amendments(before), amendments(after));
    change.lost_amendments = old.then(|old| new.map(|new| only_in(old, new)));
    change.new_amendments = old.then(|old| new.map(|new| only_in(new, old)));
    change.added_text = after
        .record
        .map(|_| ())
        .or(|| Fact::known(()))
        .map(|()| added_lines(&remarks(before), &remarks(after)));

    let gates = |task: &Task| task.state.then(|state| state.gates.clone());
    let (old, new) = (gates(before), gates(after).or(|| Fact::known(Vec::new())));
    change.gates = old.then(|old| new.map(|new| pair_gates(old, new)));
    let known: HashSet<Option<&str>> = old.items().iter().map(|gate| gate.command.text()).collect();
    change.new_gates = new.map(|new| {
        new.iter()
            .filter(|gate| !known.contains(&gate.command.text()))
            .cloned()
            .collect()
    });
    change
}

/// The text as its words and signs, so that wrapping, markup, list markers and task numbers do not matter.
fn words(text: &str) -> String {
    let (mut kept, mut after_task) = (String::new(), false);
    let is_sign = |it: char| "<>=≤≥≠%!|&+".contains(it);
    let lower = text.to_lowercase();
    for word in lower
        .split(|it: char| !it.is_alphanumeric() && !is_sign(it) && it != '.')
        .map(|word| word.trim_matches('.'))
        .filter(|it| !it.is_empty())
    {
        if !(after_task && word.bytes().all(|byte| byte.is_ascii_digit())) {
            kept.extend([word, " "]);
        }
        after_task = word == "task";
    }
    kept
}

fn only_in(these: &[Rc<Amendment>], others: &[Rc<Amendment>]) -> Vec<Rc<Amendment>> {
    // Renumbering the tasks may rewrite `Affected tasks`, so that line is left out.
    let content = |it: &Amendment| {
        let values = [
            &it.original,
            &it.observed,
            &it.disposition,
            &it.revised,
            &it.reason,
            &it.authority,
            &it.invalidated,
            &it.preserved,
        ];
        (
            it.date,
            values.map(|value| words(value.text().unwrap_or_default())),
        )
    };
    let others: HashSet<_> = others.iter().map(|it| content(it)).collect();
    these
        .iter()
        .filter(|it| !others.contains(&content(it)))
        .cloned()
        .collect()
}

fn remarks(task: &Task) -> String {
    let log = task.record.get().and_then(|record| record.log.as_ref());
    format!(
        "{}\n{}",
        task.index.get().map_or("", |entry| &entry.text),
        log.map_or("", |log| &log.text)
    )
}

fn pair_gates(before: &[Rc<Gate>], after: &[Rc<Gate>]) -> Vec<GateChange> {
    let (mut runs, mut latest) = (
        HashMap::<_, VecDeque<&Rc<Gate>>>::new(),
        HashMap::<_, &Rc<Gate>>::new(),
    );
    for gate in after {
        runs.entry((gate.command.text(), gate.last_run.get()))
            .or_default()
            .push_back(gate);
        let newest = latest.entry(gate.command.text()).or_insert(gate);
        *newest = if gate.last_run.get() >= newest.last_run.get() {
            gate
        } else {
            newest
        };
    }
    let mut changes = Vec::new();
    for gate in before {
        let same_run = runs
            .get_mut(&(gate.command.text(), gate.last_run.get()))
            .and_then(VecDeque::pop_front)
            .cloned();
        let latest = latest.get(&gate.command.text()).copied().cloned();
        changes.push(GateChange {
            span: gate.span.clone(),
            before: gate.clone(),
            same_run,
            latest,
        });
    }
    changes
}

//! What the tasks of a plan up to v5 claim: in the gates of `state.json`, and in their logs.

use std::rc::Rc;

use super::facts::{Snippet, Task, TaskRecord};
use super::roles::WORK;
use super::status::status;
use crate::facts::Fact;
use crate::facts::tasks::{PlanTask, TaskCommit};
use crate::formats::claims::{Change, ClaimReader, Wanted};
use crate::formats::log;

pub fn of_tasks(reader: &ClaimReader<'_>, tasks: &[Rc<Task>]) -> Vec<PlanTask> {
    tasks.iter().map(|task| of_task(reader, task)).collect()
}

fn of_task(reader: &ClaimReader<'_>, task: &Task) -> PlanTask {
    let mut shared = PlanTask {
        span: task.span.clone(),
        id: task.id.to_string(),
        name: format!("task {}", task.id),
        title: task.title.clone(),
        status: Some(status(task).to_owned()),
        ..PlanTask::default()
    };
    if let Some(state) = task.state.get() {
        shared.started_at = state.started_at.get().copied();
        shared.completed_at = state.completed_at.get().copied();
        shared.commit = state.commit.get().map(|id| TaskCommit {
            span: state.commit.span.clone(),
            id: id.clone(),
            found: state.commit_found.clone(),
            ..TaskCommit::default()
        });
    }
    if let Some(record) = task.record.get().filter(|_| shared.is_done()) {
        shared.criteria = record
            .criteria
            .as_ref()
            .map(|section| section.text.clone())
            .unwrap_or_default();
        if let Some(surface) = record.surface.as_ref().filter(|_| task.role == WORK) {
            shared.surface = paths_in(&surface.standing_text)
                .map(|path| Fact::known(path.to_owned()).at(surface.span.clone()))
                .collect();
        }
    }
    let validation = task.record.then(|record| record.validation.as_ref().into());
    let code = validation.map(|section| section.code.iter());
    let commands = code.into_map(|code| code.filter_map(|code| as_command(code)).collect());
    shared.commands = commands.at(validation.get().and_then(|section| section.span.clone()));
    let wanted = validation.map(|section| {
        let snippets = section.commands.iter();
        snippets
            .filter_map(|snippet| as_wanted(reader, snippet))
            .collect()
    });
    let gates = task.state.then(|state| state.gates.clone());
    reader.add_gates(&mut shared, &gates, &wanted, &changes(reader, &task.record));

    let ticked = task.index.then(|entry| entry.ticked.clone());
    let completed = task
        .state
        .then(|state| state.status.map(|status| status == "completed"));
    let is_done = ticked.not().and(&completed.not()).not();
    add_log_claims(reader, &mut shared, &task.record, &is_done);
    shared
}

/// The words that may be paths. A name such as `Node.js` is none.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|one: char| one.is_whitespace() || ",;:()`\"'".contains(one));
    let words = words.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
    let is_a_product = |word: &str| {
        word.ends_with(".js") && word.starts_with(char::is_uppercase) && !word.contains('/')
    };
    words.filter(move |word| {
        word.contains(['.', '/']) && word.starts_with(|one: char| one != '.') && !is_a_product(word)
    })
}

/// A lone word with a dot or a slash in it is a file that the Validation speaks of.
fn as_command(code: &str) -> Option<Fact<String>> {
    let is_command = code.contains(' ') || code.starts_with("./") || !code.contains(['.', '/']);
    is_command.then(|| Fact::known(code.to_owned()))
}

fn as_wanted<'s>(reader: &ClaimReader<'_>, snippet: &'s Snippet) -> Option<Wanted<'s>> {
    let is_called_optional = || {
        reader
            .phrases
            .mentions("optional-command", &snippet.context)
    };
    let is_optional = snippet.aside || snippet.text.contains("||") || is_called_optional();
    let is_required = snippet.required.get_or_init(|| !is_optional);
    is_required.then(|| Wanted {
        command: &snippet.text,
        span: snippet.span.clone(),
        criterion: None,
    })
}

pub fn changes<'r>(reader: &ClaimReader<'_>, record: &'r Fact<Rc<TaskRecord>>) -> Vec<Change<'r>> {
    let amendments = record.get().map_or(&[][..], |record| &record.amendments);
    super::authority::changes(reader.phrases, amendments)
}

/// An amendment that is about a check answers for whatever the log admits.
pub fn add_log_claims(
    reader: &ClaimReader<'_>,
    task: &mut PlanTask,
    record: &Fact<Rc<TaskRecord>>,
    due: &Fact<bool>,
) {
    task.amended = record.map(|record| !record.amendments.is_empty());
    if !due.not().holds() {
        task.claims.extend(record.cause().map(Fact::unknown));
    }
    let log = record.get().and_then(|record| record.log.as_ref());
    let is_amended = changes(reader, record)
        .iter()
        .any(|change| change.is_of_a_check(reader.phrases));
    for mut claim in log.iter().flat_map(|log| log::claims::of_log(reader, log)) {
        if is_amended {
            claim.doubts = Vec::new().into();
        }
        reader.add_statement(task, claim, due);
    }
}

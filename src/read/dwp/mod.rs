//! The reader of Deep Work Plans up to v5: Markdown-only, v1, v2 and v5, Lite and Full.

mod amendment;
mod index;
mod log;
mod mentions;
mod notes;
mod readme;
mod record;
mod sections;
mod standard;
mod state;
mod tasks;

use std::rc::Rc;

pub(super) use mentions::split_task_title;
pub(super) use readme::{counts, own_lines};
pub(super) use standard::{declared_in, find_version};

use super::folder::Folder;
use super::markdown::Markdown;
use super::{Context, Location, Newer, Pair, derived_status, note_writer, publication, review};
use crate::facts::dwp::{Task, TaskRecord};
use crate::facts::{Fact, Facts, Format, Generation, Progress};

const NEWEST: i64 = 5;
const LOCK: &str = "state.json.lock";

pub(super) fn read(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    pair: Pair<'_>,
    facts: &mut Facts,
) -> Result<(), Newer> {
    Newer::check_schema(&pair.state, &["plan-state", "plan-snapshot"], NEWEST)?;
    Newer::check_schema(&pair.manifest, &["plan-manifest"], NEWEST)?;
    let markdown = folder.require("README.md", "readme").map(Markdown::parse);
    let declared = standard::Declared::read(&markdown, &pair.manifest);
    declared.check_not_newer(NEWEST)?;

    facts.plan.format = Format::Dwp;
    facts.plan.generation = state::generation(&pair);
    facts.plan.span = markdown.span.clone();
    if folder.has(LOCK) {
        note_writer(folder, LOCK, facts);
    }
    facts.manifest = state::read_manifest(folder, pair.manifest);
    facts.state = state::read_state(context, location, folder, pair.state);
    facts.notes = folder.require("PROGRESS.md", "progress");
    folder.require("PROMPTS.md", "prompts");
    facts.review = review::read(folder);

    let files = record::task_files(folder);
    let (readme, inline) = readme::read(folder, &markdown, &files, &facts.state);
    facts.readme = readme;
    let records = record::read_all(folder, &markdown, &inline, &files, facts);
    let ends_with_final_review = tasks::ends_with_final_review(&facts.readme, &records);
    facts.standard = declared.standard(
        facts.plan.generation,
        ends_with_final_review,
        &facts.readme,
        &facts.manifest,
    );
    facts.tasks = tasks::join(folder, facts, records, &declared);

    if context.candidate.is_none() {
        facts.receipt = publication::read_receipt(folder);
        let task_files = facts
            .state
            .then(|state| state.tasks.clone())
            .then(|tasks| state::task_files(tasks));
        publication::read_marker_and_digests(
            folder,
            &task_files.or(|| Fact::known(Vec::new())),
            facts,
        );
    }
    summarize(facts);
    Ok(())
}

/// The task records that could be read, each with its number, for a plan whose state is not of this family.
pub(super) fn task_records(
    folder: &mut Folder<'_>,
    readme: &Fact<Markdown>,
) -> Vec<(i64, Rc<TaskRecord>)> {
    let files = record::task_files(folder);
    let inline = readme.get().map(readme::inline_records).unwrap_or_default();
    let records = record::read_all(folder, readme, &inline, &files, &Facts::default());
    records
        .all
        .into_iter()
        .filter_map(|(id, _, record)| Some((id, record.into_known()?)))
        .collect()
}

fn summarize(facts: &mut Facts) {
    let index = facts.readme.then(|readme| readme.index.clone());
    facts.plan.progress = index.map(|index| Progress {
        span: None,
        completed: index.iter().filter(|entry| entry.ticked).count(),
        total: index.len(),
    });

    let state = facts.state.get();
    let blocker = state.and_then(|state| state.blocked.get());
    facts.plan.blocker = blocker.and_then(|blocker| blocker.reason.get().cloned());
    facts.plan.status = match facts.plan.generation {
        Generation::Md => index.map(|_| ()),
        _ => facts.state.then(|state| state.tasks.map(|_| ())),
    }
    .map(|()| derived_status(facts.tasks.items().iter().map(status), blocker.is_some()));

    let with_status = |wanted| {
        facts
            .tasks
            .items()
            .iter()
            .find(|task| status(task) == wanted)
    };
    let current = with_status("blocked").or_else(|| with_status("in_progress"));
    facts.plan.current = current.map(|task| task.id.to_string());
    facts.plan.current_title = current
        .or_else(|| with_status("pending"))
        .map(|task| format!("{}. {}", task.id, task.title));
    facts.plan.last_activity =
        facts.state.then(
            |state| match state.times.iter().max_by_key(|moment| moment.at) {
                Some(latest) if state.updated_at.cause().is_none() => {
                    Fact::known(latest.at).at(latest.span.clone())
                }
                _ => state.updated_at.clone(),
            },
        );
}

/// A ticked box wins over the state.
fn status(task: &Rc<Task>) -> &str {
    let recorded = task.state.get().and_then(|state| state.status.text());
    if task.index.get().is_some_and(|entry| entry.ticked) {
        "completed"
    } else {
        recorded.unwrap_or("pending")
    }
}

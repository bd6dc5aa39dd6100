//! The reader of Deep Work Plans up to v5: Markdown-only, v1, v2 and v5, Lite and Full.

mod amendment;
pub mod facts;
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
pub(super) use standard::declared_in;
pub(in crate::formats) use standard::find_version;

use super::facts::Ending;
use super::{Newer, Pair, note_writer, publication, review};
use crate::facts::{Dialect, Fact, Facts, Plan, Progress, derived_status};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::syntax::markdown::Markdown;
use facts::{Classic, Task, TaskRecord};

pub static DIALECT: Dialect = Dialect {
    name: "dwp",
    generations: &["md", "v1", "v2", "v5"],
    parts: &[Classic::SHAPE, Ending::SHAPE],
    loops: &[
        ("task", &["task in tasks"]),
        ("gate", &["task in tasks", "gate in task.state.gates"]),
        (
            "amendment",
            &["task in tasks", "amendment in task.record.amendments"],
        ),
    ],
};

pub(super) const NEWEST: i64 = 5;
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

    facts.plan.format = DIALECT.name;
    facts.plan.generation = state::generation(&pair);
    facts.plan.span = markdown.span.clone();
    if folder.has(LOCK) {
        note_writer(folder, LOCK, facts);
    }
    let mut classic = Classic {
        manifest: state::read_manifest(folder, pair.manifest),
        state: state::read_state(context, location, folder, pair.state),
        notes: folder.require("PROGRESS.md", "progress"),
        ..Classic::default()
    };
    folder.require("PROMPTS.md", "prompts");
    let mut ending = Ending {
        review: review::read(folder),
        ..Ending::default()
    };

    let files = record::task_files(folder);
    let (readme, inline) = readme::read(folder, &markdown, &files, &classic.state);
    classic.readme = readme;
    let records = record::read_all(folder, &markdown, &inline, &files, &classic);
    let ends_with_final_review = tasks::ends_with_final_review(&classic.readme, &records);
    classic.standard = declared.standard(
        facts.plan.generation,
        ends_with_final_review,
        &classic.readme,
        &classic.manifest,
    );
    classic.tasks = tasks::join(folder, &classic, records, &declared);

    if context.candidate.is_none() {
        classic.receipt = publication::read_receipt(folder);
        let task_files = classic
            .state
            .then(|state| state.tasks.clone())
            .then(|tasks| state::task_files(tasks));
        let task_files = task_files.or(|| Fact::known(Vec::new()));
        publication::read_marker_and_digests(
            folder,
            &task_files,
            !classic.receipt.is_absent(),
            &mut ending,
        );
    }
    summarize(&classic, &mut facts.plan);
    facts.add(classic);
    facts.add(ending);
    Ok(())
}

/// The task records that could be read, each with its number, for a plan whose state is not of this family.
pub(super) fn task_records(
    folder: &mut Folder<'_>,
    readme: &Fact<Markdown>,
) -> Vec<(i64, Rc<TaskRecord>)> {
    let files = record::task_files(folder);
    let inline = readme.get().map(readme::inline_records).unwrap_or_default();
    let records = record::read_all(folder, readme, &inline, &files, &Classic::default());
    records
        .all
        .into_iter()
        .filter_map(|(id, _, record)| Some((id, record.into_known()?)))
        .collect()
}

fn summarize(classic: &Classic, plan: &mut Plan) {
    let index = classic.readme.then(|readme| readme.index.clone());
    plan.progress = index.map(|index| Progress {
        span: None,
        completed: index.iter().filter(|entry| entry.ticked).count(),
        total: index.len(),
    });

    let state = classic.state.get();
    let blocker = state.and_then(|state| state.blocked.get());
    plan.blocker = blocker.and_then(|blocker| blocker.reason.get().cloned());
    plan.status = match plan.generation {
        "md" => index.map(|_| ()),
        _ => classic.state.then(|state| state.tasks.map(|_| ())),
    }
    .map(|()| derived_status(classic.tasks.items().iter().map(status), blocker.is_some()));

    let with_status = |wanted| {
        classic
            .tasks
            .items()
            .iter()
            .find(|task| status(task) == wanted)
    };
    let current = with_status("blocked").or_else(|| with_status("in_progress"));
    plan.current = current.map(|task| task.id.to_string());
    plan.current_title = current
        .or_else(|| with_status("pending"))
        .map(|task| format!("{}. {}", task.id, task.title));
    plan.last_activity =
        classic.state.then(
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

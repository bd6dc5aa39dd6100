//! The reader of Deep Work Plans up to v5: Markdown-only, v1, v2 and v5, Lite and Full.

mod amendment;
mod authority;
mod cited;
mod claims;
pub mod facts;
pub mod history;
mod index;
mod inline;
mod mentions;
mod notes;
mod readme;
mod record;
mod references;
mod reruns;
mod roles;
mod sections;
mod standard;
mod state;
mod status;
mod status_lines;
mod tasks;

use std::rc::Rc;

pub(super) use claims::{add_log_claims, changes, paths_in};
pub(super) use inline::own_lines;
pub(super) use mentions::split_task_title;
pub(super) use record::task_records;
pub(super) use roles::is_work;
pub(in crate::formats) use standard::find_version;
pub(super) use standard::{Declared, spec_version};
pub(super) use status_lines::counts;

use super::facts::{Ending, Peers};
use super::{Newer, Pair, note_writer, publication, review};
use crate::facts::{Dialect, Facts, Seal};
use crate::formats::claims::ClaimReader;
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::syntax::markdown::Markdown;
use facts::Classic;

pub static DIALECT: Dialect = Dialect {
    name: "dwp",
    generations: &["md", "v1", "v2", "v5"],
    parts: &[Classic::SHAPE, Ending::SHAPE, Peers::SHAPE],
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
pub(super) const LOCK: &str = "state.json.lock";

pub(super) fn read(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    pair: Pair<'_>,
    facts: &mut Facts,
) -> Result<(), Newer> {
    let vocabulary = context.vocabulary;
    Newer::check_schema(&pair.state, &["plan-state", "plan-snapshot"], NEWEST)?;
    Newer::check_schema(&pair.manifest, &["plan-manifest"], NEWEST)?;
    let markdown = folder
        .require("README.md", "readme")
        .map(|source| Rc::new(Markdown::parse(vocabulary, source)));
    let mut declared = Declared::in_readme(vocabulary, &markdown);
    declared.manifest = pair.manifest.get().and_then(spec_version);
    declared.check_not_newer(NEWEST)?;

    facts.plan.format = DIALECT.name;
    facts.plan.generation = state::generation(&pair);
    facts.plan.span = markdown.span.clone();
    if folder.has(LOCK) {
        note_writer(folder, LOCK, facts);
    }
    let claim_reader = ClaimReader::new(context, &location.root);
    let mut classic = Classic {
        manifest: state::read_manifest(folder, pair.manifest),
        state: state::read_state(context, &claim_reader, location, folder, pair.state),
        notes: folder.require("PROGRESS.md", "progress"),
        ..Classic::default()
    };
    folder.require("PROMPTS.md", "prompts");
    let review = review::read(context, folder);

    let found = record::find(vocabulary, folder, &markdown);
    classic.readme = markdown
        .then(|markdown| readme::read(vocabulary, folder, markdown, &found, &classic.state));
    let records = record::read_all(vocabulary, folder, &markdown, &found, &classic);
    let ends_with_final_review =
        roles::ends_with_final_review(vocabulary, &classic.readme, &records);
    classic.standard = declared.standard(
        facts.plan.generation,
        ends_with_final_review,
        &classic.readme,
        &classic.manifest,
    );
    classic.tasks = tasks::join(vocabulary, folder, &classic, &records, &declared);

    if context.candidate.is_none() {
        classic.receipt = publication::read_receipt(folder);
    }
    let task_files = state::task_files(&classic.state);
    let ending = publication::read(context, folder, &task_files, &classic.receipt);
    if folder.has(publication::RECEIPT) || folder.has(publication::MARKER) {
        facts.seals.push(Seal {
            path: folder.path.clone(),
            by: "a receipt",
        });
    }
    status::fill(&classic, &mut facts.plan);
    facts.plan.tasks = classic
        .tasks
        .map(|tasks| claims::of_tasks(&claim_reader, tasks));
    facts.add(classic);
    facts.add(Ending { review, ..ending });
    Ok(())
}

//! The reader of Deep Work Plans from v6: manifest, contract, journal and snapshot.

mod claims;
mod closing;
mod completion;
mod contract;
mod criteria;
mod dispatch;
mod events;
pub mod facts;
pub mod history;
mod index;
mod journal;
mod line;
mod lock;
mod logs;
mod prerequisites;
mod prose;
mod replay;
mod revision_records;
mod revisions;
mod snapshot;
mod status;
mod tasks;
mod views;

use std::rc::Rc;

use closing::Timeline;
pub use contract::id_of as contract_id_of;
use facts::{Ledger, LedgerManifest, LedgerPart};
use revisions::Contracts;

use super::facts::{Ending, Peers};
use super::{Newer, Pair, classic, note_writer, publication, review, schemas};
use crate::facts::{Dialect, Fact, Facts};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::syntax::json::Document;
use crate::syntax::markdown::Markdown;
use crate::syntax::vocabulary::Vocabulary;

pub static DIALECT: Dialect = Dialect {
    name: "ledger",
    generations: &["v6", "v7", "v8"],
    parts: &[LedgerPart::SHAPE, Ending::SHAPE, Peers::SHAPE],
    loops: &[("event", &["event in ledger.journal.events"])],
};

pub(super) const NEWEST: i64 = 8;
/// The folder that exists while the writer is at work.
pub(super) const LOCK: &str = ".ledger.lock";

pub(super) fn read(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    pair: Pair<'_>,
    facts: &mut Facts,
) -> Result<(), Newer> {
    let mut manifest = pair.manifest;
    let mut snapshot = pair.state;
    Newer::check_schema(&manifest, &["plan-manifest"], NEWEST)?;
    Newer::check_schema(&snapshot, &["plan-snapshot", "plan-state"], NEWEST)?;
    let readme = folder
        .load("README.md", "readme")
        .map(|source| Rc::new(Markdown::parse(context.vocabulary, source)));
    classic::Declared::in_readme(context.vocabulary, &readme).check_not_newer(NEWEST)?;

    let lock = lock::read(context, folder);
    if lock.as_ref().is_some_and(|lock| lock.stale.is_none()) {
        note_writer(folder, LOCK, facts);
    }

    let contracts = revisions::read(folder)?;
    manifest.validate(&folder.problems, &schemas::MANIFEST_V6);
    snapshot.validate(&folder.problems, &schemas::SNAPSHOT);
    let horizon = snapshot.get().map(snapshot::horizon).unwrap_or_default();
    let writer = facts.plan.settled.cause();
    let history = journal::read(context, location, folder, &contracts, &horizon, writer)?;

    let ledger = Ledger {
        manifest: manifest.map(read_manifest),
        snapshot: snapshot.map(|document| snapshot::compare(document, &contracts, &history)),
        lock,
        ..outcome(context.vocabulary, folder, &contracts, history, &readme)
    };

    facts.plan.format = DIALECT.name;
    let contract_span = ledger.contract.get().and_then(|live| live.span.clone());
    facts.plan.span = contract_span.or(manifest.span);
    status::fill(&mut facts.plan, &ledger);
    facts.plan.tasks = claims::of_tasks(context, &location.root, &ledger);
    facts.add(LedgerPart {
        span: None,
        ledger: Fact::known(ledger),
    });
    facts.add(Ending {
        review: review::read(context, folder),
        ..publication::read(context, folder, &Fact::known(Vec::new()), &Fact::absent())
    });
    Ok(())
}

fn read_manifest(document: &Document<'_>) -> LedgerManifest {
    let root = document.root();
    LedgerManifest {
        span: root.span(),
        generation: generation_of(document, "plan-manifest"),
        plan: root.get("plan").text(),
        contract_id: root.get("contract").get("id").text(),
    }
}

/// The version in a record's `schema` URL.
fn generation_of(document: &Document<'_>, kind: &str) -> Fact<i64> {
    let url = document.root().get("schema").text();
    url.then(|_| schemas::version_of(document, kind).into())
}

/// The plan as its whole journal leaves it, beside what its Markdown says.
fn outcome(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    contracts: &Contracts,
    history: journal::History<'_>,
    readme: &Fact<Rc<Markdown>>,
) -> Ledger {
    let replay = &history.replay;
    let events = &history.journal.events;
    let complete = &history.journal.complete;
    let live = &contracts.live;

    let timeline = live.map(|live| Timeline::new(live, events, replay));
    let tasks =
        timeline.then(|timeline| tasks::read(vocabulary, folder, &history, readme, timeline));
    let progress = folder.load("PROGRESS.md", "progress");
    let header = progress.map(|source| prose::header(vocabulary, source));

    Ledger {
        contract: live.map(|live| live.contract.clone()),
        original: contracts.original.clone(),
        revisions: contracts.revisions.clone(),
        revision_records: contracts
            .revisions
            .map(|revisions| revision_records::read(revisions, &history.journal)),
        pending_ids: contracts.pending_ids.clone(),
        criteria: live.then(|live| criteria::states(live, &history, &tasks)),
        tasks,
        blocker: complete.then(|_| replay.blocker.clone().into()),
        review_verdicts: complete.map(|_| replay.reviews.clone()),
        failed_invariants: complete.then(|_| timeline.map(Timeline::failed_invariants)),
        stray_runs: complete.map(|_| history.logs.stray_runs(folder, events)),
        counts: readme.map(|readme| classic::counts(vocabulary, readme)),
        current_task: header.then(|header| prose::current_task(header)),
        progress_labels: header
            .map(|header| header.iter().map(|(label, _)| label.clone()).collect()),
        journal: history.journal,
        ..Ledger::default()
    }
}

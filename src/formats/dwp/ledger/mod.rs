//! The reader of Deep Work Plans from v6: manifest, contract, journal and snapshot.

mod closing;
mod contract;
mod events;
pub mod facts;
mod journal;
mod lock;
mod logs;
mod outcome;
mod prose;
mod replay;
mod snapshot;
mod views;

use closing::Timeline;

use super::facts::Ending;
use super::schemas;
use super::{Newer, Pair, classic, publication, review};
use crate::facts::{Dialect, Fact, Facts, Plan, Progress, UNKNOWN_GENERATION, derived_status};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::syntax::markdown::Markdown;
use facts::{Ledger, LedgerManifest, LedgerPart};

pub static DIALECT: Dialect = Dialect {
    name: "ledger",
    generations: &["v6", "v7", "v8"],
    parts: &[LedgerPart::SHAPE, Ending::SHAPE],
    loops: &[("event", &["event in ledger.journal.events"])],
};

pub(super) const NEWEST: i64 = 8;
pub(super) const LOCK: &str = ".ledger.lock";

pub(super) fn read(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    pair: Pair<'_>,
    facts: &mut Facts,
) -> Result<(), Newer> {
    let Pair {
        mut manifest,
        state: mut snapshot,
    } = pair;
    Newer::check_schema(&manifest, &["plan-manifest"], NEWEST)?;
    Newer::check_schema(&snapshot, &["plan-snapshot", "plan-state"], NEWEST)?;
    let readme = folder.load("README.md", "readme").map(Markdown::parse);
    if let Some(version) = readme
        .get()
        .and_then(|readme| classic::declared_in(context.vocabulary, readme))
    {
        Newer::check(
            Some(version.series),
            NEWEST,
            "the declared standard",
            version.span,
        )?;
    }
    let stale_lock = lock::read(context, folder, facts);
    let contracts = contract::read_all(folder)?;
    manifest
        .get_mut()
        .into_iter()
        .for_each(|manifest| manifest.validate(&folder.problems, &schemas::MANIFEST_V6));
    snapshot
        .get_mut()
        .into_iter()
        .for_each(|snapshot| snapshot.validate(&folder.problems, &schemas::SNAPSHOT));

    let history = journal::read(
        context,
        location,
        folder,
        &contracts,
        snapshot.get().map(snapshot::horizon),
        facts.plan.settled.cause(),
    )?;
    let complete = &history.journal.complete;
    let timeline = contracts
        .live
        .map(|live| Timeline::new(live, &history.journal.events, &history.replay));
    let tasks = outcome::tasks(
        context.vocabulary,
        folder,
        &contracts,
        &history,
        &readme,
        &timeline,
    );
    let header = folder
        .load("PROGRESS.md", "progress")
        .map(prose::opening_lines);
    let current_task = |lines: &Vec<(String, Fact<String>)>| {
        lines
            .iter()
            .find(|(label, _)| label == "current task")
            .map(|(_, value)| value.clone())
            .unwrap_or_default()
    };
    let ledger = Ledger {
        span: None,
        manifest: manifest.map(|document| {
            let root = document.root();
            LedgerManifest {
                span: root.span(),
                generation: root
                    .get("schema")
                    .text()
                    .then(|_| schemas::version_of(document, "plan-manifest").into()),
                plan: root.get("plan").text(),
                contract_id: root.get("contract").get("id").text(),
            }
        }),
        criteria: outcome::criteria(&contracts, &history, &tasks),
        tasks,
        blocker: history
            .journal
            .complete
            .then(|_| history.replay.blocker.clone().into()),
        review_verdict: complete
            .then(|_| history.replay.reviews.last().cloned().unwrap_or_default()),
        review_verdicts: complete.map(|_| history.replay.reviews.clone()),
        failed_invariants: complete.then(|_| outcome::failed_invariants(&contracts, &timeline)),
        stray_runs: complete.map(|_| history.logs.stray_runs(folder, &history.journal.events)),
        counts: readme.map(|readme| classic::counts(context.vocabulary, readme)),
        current_task: header.then(current_task),
        snapshot: snapshot.map(|document| snapshot::compare(document, &contracts, &history)),
        progress_labels: header.map(|lines| lines.iter().map(|(label, _)| label.clone()).collect()),
        stale_lock,
        contract: contracts.live.map(|live| live.contract.clone()),
        original: contracts.original.clone(),
        revisions: contracts.revisions.clone(),
        pending_ids: contracts.pending_ids.clone(),
        journal: history.journal,
    };

    let contract = ledger.contract.get();
    facts.plan.format = DIALECT.name;
    facts.plan.generation = contract
        .and_then(|it| it.generation.get())
        .filter(|it| **it > 5)
        .map_or(UNKNOWN_GENERATION, |version| schemas::generation(*version));
    facts.plan.span = contract.and_then(|it| it.span.clone()).or(manifest.span);
    summarize(&ledger, &mut facts.plan);
    let mut ending = Ending {
        review: review::read(context.vocabulary, folder),
        ..Ending::default()
    };
    if context.candidate.is_none() {
        publication::read_marker_and_digests(folder, &Fact::known(Vec::new()), false, &mut ending);
    }
    facts.add(LedgerPart {
        span: None,
        ledger: Fact::known(ledger),
    });
    facts.add(ending);
    Ok(())
}

fn summarize(ledger: &Ledger, plan: &mut Plan) {
    let statuses = ledger.tasks.then(|tasks| {
        let known = tasks
            .iter()
            .filter_map(|task| task.status.get().copied())
            .collect::<Vec<_>>();
        Fact::unless(tasks.iter().find_map(|task| task.status.cause()), known)
    });
    plan.status = statuses
        .map(|statuses| derived_status(statuses.iter().copied(), ledger.blocker.get().is_some()));
    plan.progress = statuses.map(|all| Progress {
        span: None,
        completed: all.iter().filter(|it| **it == "completed").count(),
        total: all.len(),
    });
    plan.blocker = ledger.blocker.get().map(|blocker| blocker.reason.clone());

    let with_status = |wanted| {
        ledger
            .tasks
            .items()
            .iter()
            .filter(move |task| task.status.get() == Some(&wanted))
    };
    let current = with_status("blocked")
        .next()
        .or_else(|| with_status("in_progress").max_by_key(|task| task.started_seq));
    plan.current = current.map(|task| task.id.clone());
    let named = current.or_else(|| with_status("pending").next());
    plan.current_title = named.map(|task| {
        format!(
            "{}: {}",
            task.id,
            task.declared.title.text().unwrap_or_default()
        )
    });

    let latest = ledger
        .journal
        .events
        .iter()
        .filter(|event| &*event.kind != "view_render")
        .max_by_key(|event| event.ts);
    plan.last_activity = ledger.journal.complete.then(|_| {
        Fact::from(latest.and_then(|it| it.ts)).at(latest.and_then(|it| it.span.clone()))
    });
}

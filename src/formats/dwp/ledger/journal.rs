//! Reads the archives and the live journal, and replays them in the same pass.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::NEWEST;
use super::contract::Contracts;
use super::events::EventReader;
use super::facts::Journal;
use super::logs::Logs;
use super::replay::{Completion, Replay};
use crate::facts::{Cause, Fact};
use crate::formats::dwp::Newer;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::dwp::schemas;
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::Source;
use crate::syntax::json_lines::JsonLines;
use crate::syntax::labels::leading_number;

const LIVE: &str = "journal.ndjson";

pub struct History<'a> {
    pub journal: Journal,
    pub replay: Replay,
    /// How things stood at the snapshot's own position.
    pub at_snapshot: Fact<Completion>,
    pub pointers: Pointers<'a>,
    pub logs: Logs,
}

/// The archives, oldest first, then the live journal. An archive's name ends with its last `seq`.
pub fn journal_files<'n>(names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let last_seq = |name: &str| {
        leading_number(
            name.strip_prefix("journal-archive-")?
                .strip_suffix(".ndjson")?
                .split_once('-')?
                .1,
        )
        .map(|it| it.0)
    };
    let mut archives: Vec<(i64, &str)> = names
        .filter_map(|name| Some((last_seq(name)?, name)))
        .collect();
    archives.sort_unstable();
    archives
        .into_iter()
        .map(|(_, name)| name)
        .chain([LIVE])
        .map(str::to_owned)
        .collect()
}

pub fn read<'a>(
    context: &Context<'_>,
    location: &'a Location,
    folder: &mut Folder<'_>,
    contracts: &'a Contracts,
    horizon: Option<Fact<i64>>,
    writer: Option<&Cause>,
) -> Result<History<'a>, Newer> {
    let mut reader = EventReader::new(contracts, Pointers::new(location, true), Logs::new(folder));
    let (mut journal, mut replay, mut bad_line, mut at_snapshot) =
        (Journal::default(), Replay::default(), None, None);
    let (horizon, position) = (
        horizon.clone().unwrap_or_default(),
        horizon.and_then(Fact::into_known),
    );
    for path in journal_files(folder.file_names()) {
        let source = folder.load(&path, "journal");
        journal.span.clone_from(&source.span);
        bad_line = bad_line.or(source.cause().cloned());
        let Some(source) = source.get().filter(|_| bad_line.is_none()) else {
            continue;
        };
        check_not_newer(source)?;
        let lines = JsonLines {
            source,
            path: &path,
            role: "journal",
            schema: &schemas::EVENT,
        };
        bad_line = lines.read(
            &folder.problems.clone(),
            ControlFlow::Break(()),
            |line, span| {
                let event = Rc::new(reader.read(folder, &replay, line, span));
                if at_snapshot.is_none() && position.is_some_and(|position| event.seq > position) {
                    at_snapshot = Some(replay.completion.clone());
                }
                replay.apply(&event, line);
                match &*event.kind {
                    "approval" => journal.approvals.push(event.clone()),
                    "amendment" => journal.amendments.push(event.clone()),
                    _ => {}
                }
                journal.events.push(event);
            },
        );
    }
    // Under a live lock, a last line that is cut short is only being written.
    let bad_line = bad_line.map(|cause| {
        writer
            .filter(|_| cause.kind == "syntax" && cause.last_line)
            .cloned()
            .unwrap_or(cause)
    });
    reader.pointers.ask_git(context, folder);
    journal.envelopes = reader.envelopes;
    journal.complete = Fact::unless(bad_line.as_ref(), true);
    let reached = journal.events.last().map_or(0, |last| last.seq) >= position.unwrap_or(0);
    let at_snapshot = horizon.then(|_| {
        Fact::unless(
            bad_line.as_ref().filter(|_| !reached),
            at_snapshot.unwrap_or_else(|| replay.completion.clone()),
        )
    });
    Ok(History {
        journal,
        replay,
        at_snapshot,
        pointers: reader.pointers,
        logs: reader.logs,
    })
}

/// A newer event would otherwise be reported as a malformed one.
fn check_not_newer(source: &Rc<Source>) -> Result<(), Newer> {
    const URL: &str = "\"https://deepworkplan.com/schema/journal-event/v";
    let text = source.text();
    for start in memchr::memmem::find_iter(text.as_bytes(), URL) {
        let version = leading_number(&text[start + URL.len()..]).map(|(version, _)| version);
        if version > Some(NEWEST)
            && text[..start]
                .trim_end_matches([' ', ':'])
                .ends_with("\"schema\"")
        {
            return Newer::check(
                version,
                NEWEST,
                "the schema of an event",
                Some(source.span(start..start + URL.len())),
            );
        }
    }
    Ok(())
}

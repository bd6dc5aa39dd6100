//! Reads the archives and the live journal, and replays them in the same pass.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde_json::Value;

use super::NEWEST;
use super::completion::Completion;
use super::events::EventReader;
use super::facts::Journal;
use super::logs::Logs;
use super::replay::Replay;
use super::revisions::Contracts;
use crate::facts::{Cause, Fact};
use crate::formats::dwp::{Newer, schemas};
use crate::formats::folder::{Folder, role};
use crate::formats::{Context, Location};
use crate::source::{Source, Span};
use crate::syntax::json_lines::JsonLines;
use crate::syntax::scan::leading_number;

const LIVE: &str = "journal.ndjson";

pub struct History<'a> {
    pub journal: Journal,
    pub replay: Replay,
    /// How things stood at the snapshot's own position.
    pub at_snapshot: Fact<Completion>,
    pub logs: Logs<'a>,
}

/// `horizon` is the last `seq` that the snapshot has seen, and `writer` a live lock.
pub fn read<'a>(
    context: &Context<'_>,
    location: &'a Location,
    folder: &mut Folder<'_>,
    contracts: &'a Contracts,
    horizon: &Fact<i64>,
    writer: Option<&Cause>,
) -> Result<History<'a>, Newer> {
    let mut reader = EventReader::new(contracts, Logs::new(location, folder), folder);
    let mut journal = Journal::default();
    // How things stood before the first event past the horizon.
    let mut at_horizon = None;
    let mut bad_line = read_lines(&mut reader, |reader, line, span| {
        let event = Rc::new(reader.read(line, span));
        if at_horizon.is_none() && horizon.get().is_some_and(|horizon| event.seq > *horizon) {
            at_horizon = Some(reader.replay.completion.clone());
        }
        reader.replay.apply(&event, line);
        match &*event.kind {
            "approval" => journal.approvals.push(event.clone()),
            "amendment" => journal.amendments.push(event.clone()),
            _ => {}
        }
        journal.events.push(event);
    })?;
    // Under a live lock, a last line that is cut short is only being written.
    if let Some(writer) = writer
        && let Some(cause) = &bad_line
        && cause.kind == "syntax"
        && cause.last_line
    {
        bad_line = Some(writer.clone());
    }
    reader.logs.pointers.ask_git(context, reader.folder);

    let last_seq = journal.events.last().map_or(0, |last| last.seq);
    let at_snapshot = horizon.then(|&horizon| match &bad_line {
        // The bad line hides some of the events up to the horizon.
        Some(cause) if last_seq < horizon => Fact::unknown(cause),
        _ => Fact::known(at_horizon.unwrap_or_else(|| reader.replay.completion.clone())),
    });
    Ok(History {
        journal: Journal {
            span: reader.folder.load(LIVE, role::JOURNAL).span,
            envelopes: reader.envelopes,
            complete: Fact::unless(bad_line.as_ref(), true),
            ..journal
        },
        replay: reader.replay,
        at_snapshot,
        logs: reader.logs,
    })
}

/// Gives the problem with the first file or line that cannot be used. No line after it is visited.
fn read_lines(
    reader: &mut EventReader<'_, '_, '_>,
    mut visit: impl FnMut(&mut EventReader<'_, '_, '_>, &Value, Span),
) -> Result<Option<Cause>, Newer> {
    let problems = reader.folder.problems.clone();
    let mut bad_line = None;
    for path in journal_files(reader.folder) {
        // Later files are still loaded, so that each one that cannot be read is reported.
        let source = reader.folder.load(&path, role::JOURNAL);
        bad_line = bad_line.or(source.cause().cloned());
        if bad_line.is_none()
            && let Some(source) = source.get()
        {
            check_not_newer(source)?;
            let lines = JsonLines {
                source,
                path: &path,
                role: role::JOURNAL,
                schema: &schemas::EVENT,
            };
            bad_line = lines.read(&problems, ControlFlow::Break(()), |line, span| {
                visit(reader, line, span);
            });
        }
    }
    Ok(bad_line)
}

/// The archives, oldest first, then the live journal.
fn journal_files(folder: &Folder<'_>) -> Vec<String> {
    let mut names = folder.names_where(|name| last_archived_seq(name).is_some());
    names.sort_by_key(|name| last_archived_seq(name));
    names.push(LIVE.to_owned());
    names
}

/// 40 for `journal-archive-1-40.ndjson`.
fn last_archived_seq(name: &str) -> Option<i64> {
    let range = name
        .strip_prefix("journal-archive-")?
        .strip_suffix(".ndjson")?;
    let (_, last) = range.split_once('-')?;
    let (seq, _) = leading_number(last)?;
    Some(seq)
}

/// A newer event would otherwise be reported as a malformed one.
fn check_not_newer(source: &Rc<Source>) -> Result<(), Newer> {
    const URL: &str = "\"https://deepworkplan.com/schema/journal-event/v";
    let text = source.text();
    for start in memchr::memmem::find_iter(text.as_bytes(), URL) {
        let end = start + URL.len();
        let version = leading_number(&text[end..]).map(|(version, _)| version);
        let before = text[..start].trim_end_matches([' ', ':']);
        if version > Some(NEWEST) && before.ends_with("\"schema\"") {
            let span = Some(source.span(start..end));
            return Newer::check(version, NEWEST, "the schema of an event", span);
        }
    }
    Ok(())
}

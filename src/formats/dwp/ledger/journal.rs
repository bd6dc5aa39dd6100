//! Reads the archives and the live journal, and replays them in the same pass.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde_json::Value;

use super::NEWEST;
use super::completion::Completion;
use super::events::EventReader;
use super::facts::{Event, Journal};
use super::logs::Logs;
use super::replay::Replay;
use super::revisions::Contracts;
use crate::facts::{Cause, Fact};
use crate::formats::dwp::pointer::Pointers;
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
    pub pointers: Pointers<'a>,
    pub logs: Logs,
}

impl Journal {
    /// The events apart from `view_render`, which only says that someone looked at the plan.
    pub(super) fn work(&self) -> impl Iterator<Item = &Rc<Event>> {
        let events = self.events.iter();
        events.filter(|event| &*event.kind != "view_render")
    }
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
    let pointers = Pointers::new(location, true);
    let mut pass = Pass {
        reader: EventReader::new(contracts, pointers, Logs::new(folder)),
        journal: Journal::default(),
        replay: Replay::default(),
        horizon: horizon.get().copied(),
        at_horizon: None,
    };
    let mut bad_line = pass.read_files(folder)?;
    // Under a live lock, a last line that is cut short is only being written.
    if let Some(writer) = writer
        && let Some(cause) = &bad_line
        && cause.kind == "syntax"
        && cause.last_line
    {
        bad_line = Some(writer.clone());
    }
    pass.reader.pointers.ask_git(context, folder);

    let at_snapshot = horizon.then(|&seq| pass.completion_at(seq, bad_line.as_ref()));
    Ok(History {
        journal: Journal {
            envelopes: pass.reader.envelopes,
            complete: Fact::unless(bad_line.as_ref(), true),
            ..pass.journal
        },
        replay: pass.replay,
        at_snapshot,
        pointers: pass.reader.pointers,
        logs: pass.reader.logs,
    })
}

/// The one pass over the events.
struct Pass<'a> {
    reader: EventReader<'a>,
    journal: Journal,
    replay: Replay,
    horizon: Option<i64>,
    /// How things stood before the first event past the horizon.
    at_horizon: Option<Completion>,
}

impl Pass<'_> {
    /// Gives the problem with the first file or line that cannot be used. No event after it is read.
    fn read_files(&mut self, folder: &mut Folder<'_>) -> Result<Option<Cause>, Newer> {
        let problems = folder.problems.clone();
        let mut bad_line = None;
        for path in journal_files(folder) {
            // Later files are still loaded, so that each one that cannot be read is reported.
            let source = folder.load(&path, role::JOURNAL);
            self.journal.span.clone_from(&source.span);
            if bad_line.is_some() {
                continue;
            }
            let Some(source) = source.get() else {
                bad_line = source.cause().cloned();
                continue;
            };
            check_not_newer(source)?;
            let lines = JsonLines {
                source,
                path: &path,
                role: role::JOURNAL,
                schema: &schemas::EVENT,
            };
            bad_line = lines.read(&problems, ControlFlow::Break(()), |line, span| {
                self.add(folder, line, span);
            });
        }
        Ok(bad_line)
    }

    fn add(&mut self, folder: &mut Folder<'_>, line: &Value, span: Span) {
        let event = Rc::new(self.reader.read(folder, &self.replay, line, span));
        let is_past_horizon = self.horizon.is_some_and(|horizon| event.seq > horizon);
        if is_past_horizon && self.at_horizon.is_none() {
            self.at_horizon = Some(self.replay.completion.clone());
        }
        self.replay.apply(&event, line);
        match &*event.kind {
            "approval" => self.journal.approvals.push(event.clone()),
            "amendment" => self.journal.amendments.push(event.clone()),
            _ => {}
        }
        self.journal.events.push(event);
    }

    /// Unknown if a bad line hides some of the events up to the horizon.
    fn completion_at(&mut self, horizon: i64, bad_line: Option<&Cause>) -> Fact<Completion> {
        let last_seq = self.journal.events.last().map_or(0, |last| last.seq);
        if let Some(cause) = bad_line
            && last_seq < horizon
        {
            return Fact::unknown(cause);
        }
        let kept = self.at_horizon.take();
        Fact::known(kept.unwrap_or_else(|| self.replay.completion.clone()))
    }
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

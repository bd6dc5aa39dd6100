//! What the statements of a log claim about checks.

use std::rc::Rc;

use super::doubts::doubt_in;
use super::entries::{OUTPUT, PROSE, VALIDATION};
use super::facts::{Log, LogEntry};
use super::mends::Mends;
use crate::facts::Fact;
use crate::facts::claims::{Claim, LOG};
use crate::facts::reading::{FAILED, PASSED, Reading, UNKNOWN};
use crate::formats::claims::{ClaimReader, doubts_in_words, mark_superseded};
use crate::syntax::scan::is_digit;

/// Those of a task's log: its statements, and its last status if that admits something.
pub fn of_log(reader: &ClaimReader<'_>, log: &Log) -> Vec<Claim> {
    let mut claims = of_entries(reader, &log.entries);
    mark_superseded(reader, &mut claims, |_, _| true);
    if let Some(status) = log.statuses.last().filter(|status| status.labelled)
        && !(status.choices && reader.phrases.mentions("status-open", &status.text))
    {
        let words = Fact::known(status.text.clone()).at(status.span.clone());
        claims.extend(of_status(reader, words));
    }
    claims
}

/// As in `completed (tests not run)`.
pub fn of_status(reader: &ClaimReader<'_>, status: Fact<String>) -> Option<Claim> {
    let says_more = |words: &&str| {
        !reader.phrases.says("status-done", words) && !reader.phrases.opens("status-open", words)
    };
    let words = status.text().filter(says_more)?;
    let reading = reader.runs.read_prose(words);
    if reading.tentative {
        return None;
    }
    let (doubt, _) = doubts_in_words(&reading).into_iter().next()?;
    Some(Claim {
        span: status.span.clone(),
        source: LOG,
        passes: Fact::known(false),
        evidence: status,
        reading: Fact::known(Rc::new(reading)),
        doubts: vec![Fact::known(doubt)].into(),
        ..Claim::default()
    })
}

/// Each statement that reports a pass or raises a doubt.
pub fn of_entries(reader: &ClaimReader<'_>, entries: &[LogEntry]) -> Vec<Claim> {
    let mentions = |list, entry: &LogEntry| reader.phrases.mentions(list, &entry.text);
    let mut claims = Vec::new();
    let mut mends = Mends::default();
    for (position, entry) in entries.iter().enumerate().rev() {
        let Some(reading) = reading_of(reader, entry) else {
            continue;
        };
        let mut doubt = doubt_in(reader, entry, &reading);
        let passes = doubt.is_none()
            && reading.outcome == PASSED
            && (entry.kind != PROSE || reading.names_check || mentions("passed-again", entry));
        if doubt.is_none() && mentions("run-mended", entry) && !mentions("run-still", entry) {
            mends.add(entry);
        }
        if !passes && doubt.is_none() {
            continue;
        }
        let mut is_story = false;
        if let Some(failure) = doubt.as_mut().filter(|doubt| doubt.kind == FAILED) {
            let lead = entries[..position].last().filter(|_| entry.kind == OUTPUT);
            is_story = lead.is_some_and(|lead| {
                mentions("run-earlier", lead) || mentions("run-expected", lead)
            });
            if entry.kind != VALIDATION && !mentions("run-still", entry) {
                is_story |= mends.speak_of(reader.phrases, entry);
                // A mend in other words may still be of this failure.
                failure.mild |= !mends.is_empty();
            }
        }
        // Of an account with a red run in it, the command that passed is not known.
        let command =
            (!reading.excuses_failure).then(|| reader.command_in(&entry.code, &entry.value));
        claims.push(Claim {
            span: entry.span.clone(),
            source: LOG,
            position,
            name: entry.label.clone(),
            labelled: entry.kind == VALIDATION,
            script: command.flatten().into(),
            passes: Fact::known(passes),
            evidence: Fact::known(entry.text.clone()),
            reading: Fact::known(Rc::new(reading)),
            superseded: Fact::known(is_story),
            doubts: Vec::from_iter(doubt.map(Fact::known)).into(),
            ..Claim::default()
        });
    }
    claims.reverse();
    claims
}

fn reading_of(reader: &ClaimReader<'_>, entry: &LogEntry) -> Option<Reading> {
    let text = &entry.text;
    let mentions = |list| reader.phrases.mentions(list, text);
    Some(match entry.kind {
        // Most prose has neither a count nor a check's name, and so reports no run.
        PROSE
            if !text.contains(is_digit) && !mentions("run-check") && !mentions("passed-again") =>
        {
            Reading::unknown()
        }
        VALIDATION | PROSE => reader.runs.read_prose(text),
        OUTPUT => {
            let (reading, _) = reader.runs.read_output(text, &[]);
            match reading.outcome {
                UNKNOWN => tally_in(reader, text).unwrap_or(reading),
                _ => reading,
            }
        }
        _ => return None,
    })
}

/// A count of tests that an agent typed into a code block in its own words.
fn tally_in(reader: &ClaimReader<'_>, output: &str) -> Option<Reading> {
    let mentions = |list, line| reader.phrases.mentions(list, line);
    let mut lines = output.lines();
    let line = lines.rfind(|line| mentions("run-failed", line) && mentions("check-name", line))?;
    let reading = reader.runs.read_prose(line);
    let has_both_counts = reading.passed.is_some() && reading.failed.is_some();
    (has_both_counts && reading.outcome == FAILED).then_some(reading)
}

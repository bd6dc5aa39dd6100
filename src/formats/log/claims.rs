//! What the statements of a log claim about checks.

use std::rc::Rc;

use super::entries::{OUTPUT, PROSE, VALIDATION};
use super::facts::{Log, LogEntry};
use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, LOG, NEVER_RAN, UNFILLED};
use crate::facts::reading::{FAILED, PASSED, Reading};
use crate::formats::claims::trouble::{left_undone, trouble};
use crate::formats::claims::{ClaimReader, doubts_in_words, mark_superseded};
use crate::syntax::scan::is_digit;

/// With a phrase of one of these lists, a statement is not about how a check stands.
const NOT_CURRENT: [&str; 5] = [
    "run-mended",
    "run-earlier",
    "run-expected",
    "run-later",
    "run-description",
];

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
    let mut is_mended_later = false;
    for (position, entry) in entries.iter().enumerate().rev() {
        let reading = match entry.kind {
            // Most prose has neither a count nor a check's name, and so reports no run.
            PROSE if !entry.text.contains(is_digit) && !mentions("run-check", entry) => {
                Reading::unknown()
            }
            VALIDATION | PROSE => reader.runs.read_prose(&entry.text),
            OUTPUT => reader.runs.read_output(&entry.text, &[]).0,
            _ => continue,
        };
        let doubt = doubt_in(reader, entry, &reading)
            .filter(|doubt| !doubt.mild || !only_describes_work(reader, entry, &reading));
        let passes = doubt.is_none()
            && reading.outcome == PASSED
            && (entry.kind != PROSE || reading.names_check);
        is_mended_later = is_mended_later || (doubt.is_none() && mentions("run-mended", entry));
        if !passes && doubt.is_none() {
            continue;
        }
        let lead = entries[..position].last().filter(|_| entry.kind == OUTPUT);
        let is_story = || {
            lead.is_some_and(|lead| mentions("run-earlier", lead) || mentions("run-expected", lead))
                || (is_mended_later && entry.kind != VALIDATION && !mentions("run-still", entry))
        };
        // Of an account with a red run in it, the command that passed is not known.
        let command =
            (!reading.excuses_failure).then(|| reader.command_in(&entry.code, &entry.value));
        claims.push(Claim {
            span: entry.span.clone(),
            source: LOG,
            position,
            name: entry.label.clone(),
            script: command.flatten().into(),
            passes: Fact::known(passes),
            evidence: Fact::known(entry.text.clone()),
            reading: Fact::known(Rc::new(reading)),
            superseded: Fact::known(
                doubt.as_ref().is_some_and(|doubt| doubt.kind == FAILED) && is_story(),
            ),
            doubts: Vec::from_iter(doubt.map(Fact::known)).into(),
            ..Claim::default()
        });
    }
    claims.reverse();
    // Beside a validation that passed, a passing mention of trouble is a part of the story.
    let has_passed = claims
        .iter()
        .any(|claim| claim.passes.holds() && entries[claim.position].kind == VALIDATION);
    let is_in_passing = |claim: &Claim| {
        claim
            .known_doubts()
            .any(|doubt| doubt.mild && doubt.kind != NEVER_RAN)
            && left_undone(
                reader.phrases,
                &entries[claim.position].text,
                claim.script.text(),
            )
            .is_none()
    };
    claims.retain(|claim| !has_passed || !is_in_passing(claim));
    claims
}

/// As in `Made the build skip generated files`.
fn only_describes_work(reader: &ClaimReader<'_>, entry: &LogEntry, reading: &Reading) -> bool {
    let phrases = reader.phrases;
    let goes_on = entry.text.contains([';', '；', '(', '（', '—']) || entry.text.contains(". ");
    entry.kind == PROSE
        && phrases.opens("work-done", &entry.text)
        && reading.passed.is_none()
        && !goes_on
        && !["joint", "check-blame"]
            .iter()
            .any(|list| phrases.mentions(list, &entry.text))
}

fn doubt_in(reader: &ClaimReader<'_>, entry: &LogEntry, reading: &Reading) -> Option<Doubt> {
    let phrases = reader.phrases;
    if entry.kind == VALIDATION
        && entry.value.chars().count() > 1
        && phrases.opens("placeholder", &entry.value)
    {
        return Some(Doubt::mild(UNFILLED, &entry.value));
    }
    // In prose, a bare ratio or a share may be of anything.
    let is_figure =
        |doubt: &Doubt| doubt.words.contains('%') || !doubt.words.contains(char::is_alphabetic);
    let mut doubts = doubts_in_words(reading)
        .into_iter()
        .filter(|(doubt, names_check)| {
            !reading.tentative && (entry.kind != PROSE || (*names_check && !is_figure(doubt)))
        });
    let Some((mut doubt, _)) = doubts.next() else {
        if entry.kind == OUTPUT {
            return None;
        }
        let is_current = || {
            !NOT_CURRENT
                .iter()
                .any(|list| phrases.mentions(list, &entry.text))
        };
        if let Some(words) = phrases
            .quote("tests-unverified", &entry.text)
            .filter(|_| is_current())
        {
            return Some(Doubt::new(HEDGED, &words));
        }
        let script = reader.command_in(&entry.code, "");
        let words = left_undone(phrases, &entry.text, script.as_deref())
            .or_else(|| trouble(phrases, &entry.text, script.as_deref()));
        return words.map(|words| Doubt::mild(HEDGED, &words));
    };
    let is_doubtful = |line: &&Fact<String>| {
        let reading = reader.runs.read_prose(line.text().unwrap_or_default());
        !reading.tentative && !doubts_in_words(&reading).is_empty()
    };
    let line = entry.lines.iter().rfind(is_doubtful);
    let line = line.filter(|_| entry.kind != PROSE);
    doubt.span = line.and_then(|line| line.span.clone());
    // What was not run again may be no check, and did run once.
    let is_of_a_rerun = doubt.kind == NEVER_RAN && phrases.mentions("run-later", &doubt.words);
    doubt.mild = match entry.kind {
        kind if kind == PROSE || is_of_a_rerun => {
            !phrases.mentions("tests-unverified", &entry.text)
        }
        // Other output may be the product's own.
        OUTPUT => reading.passed.is_none(),
        _ => line
            .and_then(Fact::text)
            .is_some_and(|line| phrases.mentions("pass-sign", line)),
    };
    Some(doubt)
}

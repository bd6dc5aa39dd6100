//! The doubt that one statement of a log raises about a check.

use super::entries::{OUTPUT, PROSE, VALIDATION};
use super::facts::LogEntry;
use crate::facts::Fact;
use crate::facts::claims::{Doubt, HEDGED, NEVER_RAN, UNFILLED};
use crate::facts::reading::Reading;
use crate::formats::claims::trouble::{is_beside_a_check, left_undone, trouble};
use crate::formats::claims::{ClaimReader, doubts_in_words};

/// With a phrase of one of these lists, a statement is not about how a check stands.
const NOT_CURRENT: [&str; 5] = [
    "run-mended",
    "run-earlier",
    "run-expected",
    "run-later",
    "run-description",
];

pub fn doubt_in(reader: &ClaimReader<'_>, entry: &LogEntry, reading: &Reading) -> Option<Doubt> {
    if entry.kind == VALIDATION
        && entry.value.chars().count() > 1
        && reader.phrases.opens("placeholder", &entry.value)
    {
        return Some(Doubt::mild(UNFILLED, &entry.value));
    }
    let doubt = in_its_result(reader, entry, reading).or_else(|| match entry.kind {
        OUTPUT => None,
        _ => beside_its_result(reader, entry, reading),
    })?;
    (!doubt.mild || !only_describes_work(reader, entry, reading)).then_some(doubt)
}

/// By the grammar of a run.
fn in_its_result(reader: &ClaimReader<'_>, entry: &LogEntry, reading: &Reading) -> Option<Doubt> {
    let phrases = reader.phrases;
    if reading.tentative {
        return None;
    }
    let mut doubts = doubts_in_words(reading).into_iter();
    let (mut doubt, _) = doubts.find(|(doubt, names_check)| {
        entry.kind != PROSE || (*names_check && is_of_a_check(reader, entry, reading, doubt))
    })?;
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
        OUTPUT => reading.passed.is_none() || reading.runner.is_none(),
        _ => line.and_then(Fact::text).is_some_and(|line| {
            let is_shown = phrases.mentions("product-shown", line)
                && !phrases.mentions("check-name", line)
                && phrases.mentions("run-passed", &entry.text);
            is_shown || phrases.mentions("pass-sign", line)
        }),
    };
    Some(doubt)
}

/// Prose is mostly about the product, which fails and skips things too.
fn is_of_a_check(
    reader: &ClaimReader<'_>,
    entry: &LogEntry,
    reading: &Reading,
    doubt: &Doubt,
) -> bool {
    let (phrases, words) = (reader.phrases, &doubt.words);
    // A bare ratio or a share may be of anything.
    let is_figure = words.contains('%') || !words.contains(char::is_alphabetic);
    if is_figure || phrases.says("weak-in-prose", words) {
        return false;
    }
    let script = reader.command_in(&entry.code, &entry.value);
    reading.passed.is_some() || is_beside_a_check(phrases, &entry.text, script.as_deref(), words)
}

/// What it admits though the grammar finds a pass, or no result.
fn beside_its_result(
    reader: &ClaimReader<'_>,
    entry: &LogEntry,
    reading: &Reading,
) -> Option<Doubt> {
    let (phrases, text) = (reader.phrases, &entry.text);
    let is_current = || !NOT_CURRENT.iter().any(|list| phrases.mentions(list, text));
    if let Some(words) = phrases.quote("tests-unverified", text)
        && is_current()
    {
        return Some(Doubt::new(HEDGED, &words));
    }
    let script = reader.command_in(&entry.code, "");
    let script = script.as_deref();
    if let Some(words) =
        left_undone(phrases, text, script).or_else(|| trouble(phrases, text, script))
    {
        return Some(Doubt::mild(HEDGED, &words));
    }
    // As in `42 passed; the e2e suite was not run`.
    let unrun = reading.admission.as_ref()?;
    let is_of_a_whole_check = !unrun.counted
        && phrases.mentions("run-not-run", &unrun.words)
        && is_beside_a_check(phrases, text, script, &unrun.words);
    is_of_a_whole_check.then(|| Doubt::mild(NEVER_RAN, &unrun.words))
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

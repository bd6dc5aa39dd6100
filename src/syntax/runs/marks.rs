//! Finds the runners' summaries and clues in a text.

use std::cmp::Reverse;
use std::ops::{AddAssign, Range};

use jiff::Timestamp;

use super::byte_pairs::BytePairs;
use super::conventions::CONVENTIONS;
use super::runner::{Kind, Pattern, RunOutcome, Runner, group_kind};
use crate::syntax::time::parse_printed_time;

/// A pattern is tried on no more than this, so that many lines cannot each cost the whole text.
const MATCH_BYTES: usize = 8192;

/// A match of a runner's pattern.
pub struct Mark<'r> {
    pub runner: &'r Runner,
    pub pattern: &'r Pattern,
    pub is_clue: bool,
    pub range: Range<usize>,
    pub outcome: RunOutcome,
    pub counts: Option<Counts>,
    /// The package or binary that it is about.
    pub unit: Option<String>,
    /// When the run was made.
    pub time: Option<Timestamp>,
}

impl Mark<'_> {
    /// It is a tool's word on the whole run.
    pub fn is_summary(&self) -> bool {
        !self.is_clue && !self.pattern.one_test
    }

    /// It counts only as the output's last words.
    pub fn is_last_words(&self) -> bool {
        !self.pattern.one_test && (self.is_clue || self.pattern.at_end)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub passed: i64,
    pub failed: i64,
    pub skipped: i64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

/// In order, and with no overlaps. Of two at one place the longer is kept, and then the later runner's.
pub fn find<'r>(runners: &'r [Runner], text: &str) -> Vec<Mark<'r>> {
    let pairs = BytePairs::of(text);
    let may_match = |pattern: &&Pattern| pairs.may_contain(&pattern.has);
    let mut marks = Vec::new();
    for runner in runners.iter().rev() {
        for pattern in runner.summaries.iter().filter(may_match) {
            add_matches(runner, pattern, false, text, &mut marks);
        }
        for pattern in runner.clues.iter().filter(may_match) {
            add_matches(runner, pattern, true, text, &mut marks);
        }
    }
    marks.sort_by_key(|mark| (mark.range.start, Reverse(mark.range.end)));
    marks.dedup_by(|next, kept| next.range.start < kept.range.end);
    marks
}

fn add_matches<'r>(
    runner: &'r Runner,
    pattern: &'r Pattern,
    is_clue: bool,
    text: &str,
    marks: &mut Vec<Mark<'r>>,
) {
    let bytes = text.as_bytes();
    let line_start = |offset| memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |end| end + 1);
    let mut from = 0;
    if pattern.at_end && pattern.is_of_one_line() {
        from = line_start(text.trim_end().len());
    }
    while let Some(found) = bytes
        .get(from..)
        .and_then(|rest| pattern.finder().find(rest))
    {
        let start = line_start(from + found);
        from =
            memchr::memchr(b'\n', &bytes[start..]).map_or(usize::MAX, |length| start + length + 1);
        let mut end = start + MATCH_BYTES;
        if pattern.is_of_one_line() {
            end = end.min(from);
        }
        let window = &text[start..text.floor_char_boundary(end)];
        let (Some(groups), Ok(regex)) = (pattern.groups(window), pattern.regex()) else {
            continue;
        };
        let length = groups.iter().flatten().next().map_or(0, |whole| whole.end);
        let named = regex.capture_names().zip(groups);
        let named: Vec<(&str, &str)> = named
            .filter_map(|(name, range)| Some((name?, &window[range?])))
            .collect();
        let group = |wanted| {
            named
                .iter()
                .find(|(name, _)| *name == wanted)
                .map(|(_, text)| *text)
        };
        let counts = counts(&named);
        marks.push(Mark {
            runner,
            pattern,
            is_clue,
            range: start..start + length,
            outcome: outcome(runner.kind, pattern, counts),
            counts,
            unit: group("unit").map(str::to_owned),
            time: group("time").and_then(parse_printed_time),
        });
    }
}

fn outcome(kind: Kind, pattern: &Pattern, counts: Option<Counts>) -> RunOutcome {
    match (pattern.outcome, counts) {
        (Some(outcome), _) => outcome,
        (None, Some(counts)) if counts.failed > 0 => RunOutcome::Failed,
        (None, Some(counts)) if counts.passed == 0 && kind == Kind::Tests => RunOutcome::NothingRan,
        (None, Some(_)) => RunOutcome::Passed,
        (None, None) => RunOutcome::Unknown,
    }
}

fn counts(groups: &[(&str, &str)]) -> Option<Counts> {
    let mut numbers = Vec::new();
    for (name, text) in groups {
        match group_kind(name) {
            "unit" | "time" => {}
            "counts" => numbers.extend(labelled_numbers(text)),
            kind => numbers.push((kind, text.replace(',', "").parse().ok()?)),
        }
    }
    let sum = |wanted: &str| {
        let of_kind = numbers.iter().filter(|(kind, _)| *kind == wanted);
        of_kind
            .map(|(_, number)| *number)
            .reduce(i64::saturating_add)
    };
    if numbers.is_empty() {
        return None;
    }
    let failed = sum("failed").unwrap_or(0);
    let skipped = sum("skipped").unwrap_or(0);
    let not_failed = sum("total").unwrap_or(0).saturating_sub(failed).max(0);
    // More skips than tests means that the total leaves the skips out.
    let rest = if skipped > not_failed {
        not_failed
    } else {
        not_failed - skipped
    };
    let passed = sum("passed").unwrap_or(rest);
    Some(Counts {
        passed,
        failed,
        skipped,
    })
}

/// The counts in `3 failed, 40 passed` or in `Failed: 3, Passed: 40`, each with its kind.
fn labelled_numbers(text: &str) -> Vec<(&'static str, i64)> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let number_comes_first = words
        .first()
        .is_some_and(|word| word.parse::<i64>().is_ok());
    let mut numbers = Vec::new();
    for pair in words.windows(2) {
        let (number, label) = if number_comes_first {
            (pair[0], pair[1])
        } else {
            (pair[1], pair[0])
        };
        if let Ok(number) = number.parse() {
            numbers.push((count_kind(label), number));
        }
    }
    numbers
}

fn count_kind(label: &str) -> &'static str {
    let words = &CONVENTIONS.count_words;
    let kinds = [
        ("passed", &words.passed),
        ("failed", &words.failed),
        ("skipped", &words.skipped),
        ("total", &words.total),
    ];
    let known = kinds.into_iter().find(|(_, labels)| labels.has(label));
    known.map_or("other", |(kind, _)| kind)
}

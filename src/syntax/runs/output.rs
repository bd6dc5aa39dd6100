//! Reads how a run ended from its output.

use std::collections::BTreeMap;

use super::conventions::CONVENTIONS;
use super::lines::{Lines, without_escapes};
use super::marks::{self, Counts, Mark};
use super::runner::{Kind, RunOutcome, Runner};
use crate::facts::reading::Reading;
use crate::limits;
use crate::text::{clip, squeeze};

const QUOTED_CHARACTERS: usize = 100;

/// The end of an output, with what the runners' patterns find in it.
pub struct Marked<'r> {
    lines: Lines,
    pub marks: Vec<Mark<'r>>,
    /// Where that end starts.
    start: usize,
}

impl<'r> Marked<'r> {
    pub fn of(runners: &'r [Runner], output: &str) -> Self {
        let start = output.ceil_char_boundary(output.len().saturating_sub(limits::LOG_END_BYTES));
        let lines = Lines::of(&output[start..]);
        let mut marks = marks::find(runners, &lines.text);
        let last_line_start = lines.text.trim_end().rfind('\n').map_or(0, |end| end + 1);
        marks.retain(|mark| mark.range.end >= last_line_start || !mark.is_last_words());
        Self {
            lines,
            marks,
            start,
        }
    }

    /// The one of these marks that tells how the run ended, with the counts if they are whole. `is_cut` says that a pipe may have dropped lines.
    pub fn deciding<'m>(
        &self,
        marks: &[&'m Mark<'m>],
        is_cut: bool,
    ) -> Option<(&'m Mark<'m>, Option<Counts>)> {
        let tally = tally(marks.iter().copied(), &self.lines);
        let is_partial = tally.adds_up && (self.start > 0 || is_cut);
        Some((
            tally.deciding_mark(is_partial)?,
            tally.counts.filter(|_| !is_partial),
        ))
    }

    pub fn words(&self, mark: &Mark<'_>) -> String {
        quoted(&self.lines.text[mark.range.clone()])
    }
}

/// The reading, and the line of the output that it rests on.
pub fn read<'t>(
    runners: &[Runner],
    output: &'t str,
    is_cut: impl FnOnce() -> bool,
) -> (Reading, Option<&'t str>) {
    let marked = Marked::of(runners, output);
    let tally = tally(&marked.marks, &marked.lines);
    // The summaries that were dropped would have added to those that are left.
    let is_partial = tally.adds_up && (marked.start > 0 || is_cut());
    let Some(mark) = tally.deciding_mark(is_partial) else {
        return (Reading::unknown(), None);
    };
    let counts = tally.counts.filter(|_| !is_partial);
    let reading = Reading {
        outcome: mark.outcome.name(),
        words: marked.words(mark),
        runner: Some(mark.runner.name.clone()),
        summarized: mark.is_summary(),
        ran_at: marked.marks.iter().rev().find_map(|mark| mark.time),
        passed: counts.map(|counts| counts.passed),
        failed: counts.map(|counts| counts.failed),
        skipped: counts.map(|counts| counts.skipped),
        pass_counts: counts.map_or_else(Vec::new, |_| tally.pass_counts.clone()),
        ..Reading::default()
    };
    let number = marked.lines.number_at(mark.range.start);
    let end = &output[marked.start..];
    let later_starts = memchr::memchr_iter(b'\n', end.as_bytes()).map(|offset| offset + 1);
    let start = std::iter::once(0).chain(later_starts).nth(number);
    (reading, start.and_then(|start| end[start..].lines().next()))
}

/// One package's pass does not replace another's failure.
fn tally<'m>(marks: impl IntoIterator<Item = &'m Mark<'m>>, lines: &Lines) -> Tally<'m> {
    let mut whole = Tally::default();
    let mut by_source: BTreeMap<&str, Tally<'_>> = BTreeMap::new();
    let mut open_unit = "";
    for mark in marks {
        whole.add(mark);
        if mark.pattern.opens_unit {
            open_unit = mark.unit.as_deref().unwrap_or_default();
        }
        let source = match lines.source_at(mark.range.start) {
            "" => open_unit,
            prefix => prefix,
        };
        if !source.is_empty() {
            by_source.entry(source).or_default().add(mark);
        }
    }
    by_source
        .into_values()
        .find(|tally| !tally.test_failures.is_empty())
        .unwrap_or(whole)
}

/// A summary without the rules that are drawn around it.
pub fn quoted(summary: &str) -> String {
    let words = squeeze(summary);
    clip(words.trim_matches(['=', '-', '!', ' ']), QUOTED_CHARACTERS).into_owned()
}

/// What the marks so far say.
#[derive(Default)]
struct Tally<'m> {
    /// The test summaries of the latest run that report a failure.
    test_failures: Vec<&'m Mark<'m>>,
    /// A failure of anything else since the last test summary.
    other_failure: Option<&'m Mark<'m>>,
    /// The latest command that the output shows, and the one that printed `other_failure`.
    command: Option<&'m str>,
    failed_command: Option<&'m str>,
    pass: Option<&'m Mark<'m>>,
    empty: Option<&'m Mark<'m>>,
    clue: Option<&'m Mark<'m>>,
    /// The failure of one test, in a run that has not come to its summary.
    unfinished: Option<&'m Mark<'m>>,
    tests_passed: bool,
    /// The runner whose summaries are being added up.
    open_run: Option<&'m str>,
    adds_up: bool,
    counts: Option<Counts>,
    pass_counts: Vec<i64>,
}

impl<'m> Tally<'m> {
    fn add(&mut self, mark: &'m Mark<'m>) {
        let is_test_summary = mark.runner.kind == Kind::Tests && !mark.pattern.ends_run;
        if !mark.is_clue
            && mark.outcome != RunOutcome::Unknown
            && (is_test_summary || mark.pattern.at_end)
        {
            self.unfinished = None;
        }
        match mark.outcome {
            _ if mark.is_clue && mark.pattern.one_test => self.unfinished = Some(mark),
            _ if mark.is_clue => self.clue = Some(mark),
            RunOutcome::Unknown => self.add_command(mark),
            _ if is_test_summary => self.add_test_summary(mark),
            RunOutcome::Failed | RunOutcome::CouldNotStart => self.add_other_failure(mark),
            RunOutcome::NothingRan => self.empty = Some(mark),
            RunOutcome::Passed => {
                let is_mended = |failure: &mut &Mark<'_>| {
                    let is_same_check =
                        failure.runner.name == mark.runner.name && failure.unit == mark.unit;
                    is_same_check || mark.pattern.at_end || failure.runner.kind != Kind::Checks
                };
                self.other_failure.take_if(is_mended);
                self.pass = self.pass.or(Some(mark));
            }
        }
        if mark.pattern.ends_run {
            self.open_run = None;
        }
    }

    /// A linter that passes often prints nothing, so its failure ends when its command is run again.
    fn add_command(&mut self, mark: &'m Mark<'m>) {
        if mark.unit.is_some() && !mark.pattern.opens_unit {
            self.command = mark.unit.as_deref();
            if self.command == self.failed_command {
                self.other_failure = None;
            }
        }
    }

    /// The first of several is the cause, and the rest are the launchers that pass it on.
    fn add_other_failure(&mut self, mark: &'m Mark<'m>) {
        if self.other_failure.is_none() || mark.runner.kind == Kind::Checks {
            self.other_failure = Some(mark);
            self.failed_command = self.command;
        }
    }

    fn add_test_summary(&mut self, mark: &'m Mark<'m>) {
        if self.open_run == Some(&mark.runner.name) {
            self.test_failures
                .retain(|failure| !is_same_unit(failure, mark));
        } else if mark.outcome != RunOutcome::NothingRan {
            self.test_failures.clear();
            self.other_failure = None;
            self.counts = None;
        }
        if mark.outcome != RunOutcome::NothingRan {
            self.open_run = mark.runner.adds_up.then_some(&mark.runner.name);
        }
        self.adds_up |= mark.runner.adds_up;
        if let Some(counts) = mark.counts {
            *self.counts.get_or_insert_default() += counts;
            self.pass_counts.push(counts.passed);
        }
        match mark.outcome {
            RunOutcome::Passed => {
                self.pass = Some(mark);
                self.tests_passed = true;
            }
            RunOutcome::NothingRan => self.empty = Some(mark),
            _ => self.test_failures.push(mark),
        }
    }

    fn deciding_mark(&self, is_partial: bool) -> Option<&'m Mark<'m>> {
        let may_have_passed = self.tests_passed || is_partial;
        let empty = self.empty.filter(|_| !may_have_passed);
        let failure = self.test_failures.last().copied();
        let summary = failure.or(empty).or(self.other_failure);
        summary.or(self.unfinished).or(self.pass).or(self.clue)
    }
}

/// With no name to go by, the same number of tests means the same tests again.
fn is_same_unit(one: &Mark<'_>, other: &Mark<'_>) -> bool {
    let size = |mark: &Mark<'_>| {
        mark.counts
            .map(|counts| counts.passed.saturating_add(counts.failed))
    };
    one.unit == other.unit && size(one) == size(other)
}

pub fn names_an_assertion(line: &str) -> bool {
    CONVENTIONS.names_an_assertion.is_in(line)
}

/// The lines at the end of an output that may name a test which failed.
pub fn failure_lines(output: &str) -> String {
    let end =
        &output[output.ceil_char_boundary(output.len().saturating_sub(limits::LOG_END_BYTES))..];
    let plain = without_escapes(end);
    let lines = plain
        .lines()
        .filter(|line| CONVENTIONS.names_a_failure.is_in(line));
    lines
        .take(limits::CLAIMS_COMPARED)
        .map(|line| clip(line, 2 * QUOTED_CHARACTERS) + "\n")
        .collect()
}

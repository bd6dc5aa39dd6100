//! What a test result claims.

use std::rc::Rc;

use super::facts::TestResult;
use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, NEVER_RAN, RESULT};
use crate::facts::reading::{FAILED, PASSED, Reading};
use crate::formats::claims::{ClaimReader, doubts_in_words};
use crate::syntax::phrases::fold;
use crate::syntax::scan::is_digit;

const STATUS_WORDS: usize = 3;

/// A result's cells, each read by itself.
struct Row<'a> {
    reader: &'a ClaimReader<'a>,
    result: &'a TestResult,
    actual: Vec<Reading>,
    status: Reading,
}

pub fn claim(reader: &ClaimReader<'_>, result: &TestResult) -> Claim {
    let read = |cell: &String| reader.runs.read_prose(cell);
    let row = Row {
        reader,
        result,
        actual: result.actual.iter().map(read).collect(),
        status: read(&result.status),
    };
    let cells = result.actual.iter().chain([&result.status]);
    let evidence = cells.map(String::as_str).collect::<Vec<_>>().join("; ");
    let doubt = row.doubt(&evidence);
    let input = result.input.as_ref().unwrap_or(&result.name);
    Claim {
        span: result.span.clone(),
        source: RESULT,
        position: result.position,
        name: Some(result.name.clone()).filter(|name| !name.is_empty()),
        script: reader.command_in(&result.code, input).into(),
        passes: Fact::known(doubt.is_none() && row.says_pass()),
        reading: Fact::known(Rc::new(read(&evidence))),
        evidence: Fact::known(evidence),
        doubts: Vec::from_iter(doubt.map(Fact::known)).into(),
        ..Claim::default()
    }
}

impl Row<'_> {
    /// A status of a word or two has no other subject than its test.
    fn status_is(&self, list: &str) -> bool {
        let status = &self.result.status;
        let is_short =
            status.split_whitespace().count() <= STATUS_WORDS && self.status.outcome != PASSED;
        self.reader.phrases.opens(list, status)
            || (is_short && self.reader.phrases.mentions(list, status))
    }

    fn says_pass(&self) -> bool {
        let phrases = self.reader.phrases;
        self.status.outcome == PASSED || phrases.opens("status-done", &self.result.status)
    }

    /// Its status is against it.
    fn is_marked(&self) -> bool {
        let has_failed = self.status.outcome == FAILED && !self.status.tentative;
        has_failed || self.status_is("result-flagged") || self.status_is("result-unrun")
    }

    fn doubt(&self, evidence: &str) -> Option<Doubt> {
        let phrases = self.reader.phrases;
        let TestResult { name, status, .. } = self.result;
        // A row of `N/A` holds the place of a table that was never used.
        let is_unused = phrases.says("nothing", name) && self.result.code.is_empty();
        let is_none = phrases.says("nothing", status) || status.ends_with(": 0");
        // As in `40 passed, 2 skipped`.
        let counts_skips = phrases.says("run-skipped", name) && status.ends_with(is_digit);
        let is_harmless_count = counts_skips || (is_none && phrases.mentions("bad-count", name));
        if is_unused || (is_harmless_count && self.actual.is_empty()) {
            return None;
        }
        let mut doubt = self.admitted().or_else(|| self.implied()).or_else(|| {
            let words = phrases.quote("check-unverified", evidence)?;
            Some(Doubt::mild(HEDGED, &words))
        })?;
        if self.is_marked() && phrases.mentions("could-not-start", evidence) {
            doubt.kind = NEVER_RAN;
        }
        if self.was_wanted(&doubt) {
            // A failure that is old, or stays, was not what the test set out to show.
            doubt.mild = true;
            return phrases
                .mentions("check-unverified", evidence)
                .then_some(doubt);
        }
        let is_elsewhere = |words| phrases.mentions("out-of-reach", words);
        doubt.mild |= doubt.kind != FAILED && (is_elsewhere(name) || is_elsewhere(evidence));
        let is_mended = |cell: &String| {
            phrases.opens("run-mended", cell) && !phrases.mentions("run-still", cell)
        };
        doubt.mild |=
            self.result.actual.iter().any(is_mended) || self.is_of_the_product(&doubt, evidence);
        Some(doubt)
    }

    /// What its cells say in so many words. With no mark against it, a row may well describe what the product did.
    fn admitted(&self) -> Option<Doubt> {
        let is_marked = self.is_marked();
        let cells = self.result.actual.iter().zip(&self.actual);
        for (cell, reading) in cells.chain([(&self.result.status, &self.status)]) {
            let mut doubts = doubts_in_words(reading).into_iter();
            let is_plain = |(doubt, names_check): &(Doubt, bool)| {
                !reading.tentative && self.is_of_the_check(doubt, *names_check, cell, reading)
            };
            if let Some((doubt, _)) = doubts.find(|doubt| is_marked || is_plain(doubt)) {
                return Some(doubt);
            }
        }
        None
    }

    fn is_of_the_check(
        &self,
        doubt: &Doubt,
        names_check: bool,
        cell: &str,
        reading: &Reading,
    ) -> bool {
        let phrases = self.reader.phrases;
        match doubt.kind {
            FAILED => {
                reading.passed.is_some() || (names_check && phrases.mentions("run-failed", cell))
            }
            _ if reading.outcome == PASSED => false,
            NEVER_RAN => names_check || !phrases.mentions("could-not-start", cell),
            HEDGED => names_check || phrases.mentions("run-forecast", cell),
            _ => true,
        }
    }

    /// A row that passes and names no check, as in `Dry run | migration not run | ✅`.
    fn is_of_the_product(&self, doubt: &Doubt, evidence: &str) -> bool {
        let result = self.result;
        let mut cells = [&result.name]
            .into_iter()
            .chain(&result.input)
            .chain(&result.expected);
        let names_check = |words: &str| self.reader.phrases.mentions("test-word", words);
        self.says_pass()
            && !cells.any(|cell| names_check(cell))
            && !names_check(evidence)
            && !fold(evidence).starts_with(&doubt.words)
    }

    fn was_wanted(&self, doubt: &Doubt) -> bool {
        let expected = self.result.expected.as_deref().unwrap_or_default();
        let is_intended = |cell| self.reader.phrases.mentions("run-expected", cell);
        let wanted = doubts_in_words(&self.reader.runs.read_prose(expected));
        // An expectation is a forecast by its nature.
        let is_alike = wanted
            .iter()
            .filter(|(wanted, _)| wanted.kind != HEDGED)
            .any(|(wanted, _)| wanted.kind == doubt.kind || !self.is_marked());
        let was_run = !self.status_is("result-unrun");
        was_run && (is_alike || is_intended(expected) || is_intended(&self.result.status))
    }

    /// What its status or its name leaves to be understood.
    fn implied(&self) -> Option<Doubt> {
        let (phrases, result) = (self.reader.phrases, self.result);
        let has_passed =
            self.says_pass() || self.actual.iter().any(|reading| reading.outcome == PASSED);
        let mut own_words = [&result.name].into_iter().chain(&result.input);
        let could_not_start = |cell: &String| phrases.mentions("could-not-start", cell);
        if has_passed {
            None
        } else if let Some(words) = own_words.find(|words| phrases.opens("run-not-run", words)) {
            Some(Doubt::new(NEVER_RAN, words))
        } else if self.status_is("result-unrun")
            || (phrases.says("nothing", &result.status)
                && result.actual.iter().any(could_not_start))
        {
            Some(Doubt::new(NEVER_RAN, &result.status))
        } else {
            // The grammar takes `Failed before it linked` for an earlier run.
            let opens_failed = phrases.opens("run-failed", &result.status)
                && !phrases.mentions("run-mended", &result.status);
            (opens_failed || self.status_is("result-flagged"))
                .then(|| Doubt::mild(HEDGED, &result.status))
        }
    }
}

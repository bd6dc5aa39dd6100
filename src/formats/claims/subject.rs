//! Which check a claim in words is about.

use std::collections::BTreeSet;

use super::ClaimReader;
use super::trouble::left_undone;
use crate::facts::claims::{Claim, LOG};
use crate::syntax::labels::key;
use crate::syntax::runs::facts::TESTS;
use crate::syntax::scan::{before, is_digit};

/// What tells whether two claims are of the same check.
pub struct Subject<'c> {
    pub claim: &'c Claim,
    pub is_result: bool,
    /// The words of its name, without a remark in brackets. `run 2` has those of `run 1`.
    pub name: BTreeSet<String>,
    /// The paths that its tests are limited to, if it names a command that runs tests.
    pub targets: Option<Vec<String>>,
    /// The kinds of test that it names, such as `unit` or `backend`.
    pub kinds: BTreeSet<String>,
    /// The linters and builds that its words name.
    pub linters: BTreeSet<String>,
    pub passed: Option<i64>,
    /// As in `3 failed`.
    pub counts_failures: bool,
    /// It names a check by a command, or by a word that means nothing else.
    pub names_check: bool,
    /// It speaks of tests that need no person.
    pub names_tests: bool,
    pub is_whole_suite: bool,
    pub is_rerun: bool,
    pub was_blocked: bool,
    /// It is called an earlier run.
    pub is_past: bool,
    /// Its name only says that nothing has run.
    pub is_placeholder: bool,
    /// It says that a check was left failing, or could not be made.
    pub is_left: bool,
    /// It says plainly that tests still fail, or were not run.
    pub admits_of_tests: bool,
    pub only_lints: bool,
    /// It names its check no better than `tests` or `npm run lint` does.
    pub is_vague: bool,
}

impl<'c> Subject<'c> {
    pub fn of(reader: &ClaimReader<'_>, claim: &'c Claim) -> Self {
        let phrases = reader.phrases;
        let is_result = claim.source != LOG;
        let name = claim.name.as_deref().unwrap_or_default();
        let words = claim.evidence.text().unwrap_or_default();
        let script = claim.script.text();
        let passed = claim.reading.get().and_then(|reading| reading.passed);
        // A command is compared as one, and not by its words.
        let short_name = if script == Some(name) {
            ""
        } else {
            before(name, &['(', '（'])
        };
        let mut short_name = key(short_name);
        if phrases.mentions("numbered-run", name) || !name.contains(char::is_alphabetic) {
            short_name.retain(|character| !is_digit(character));
        }
        let steps = script
            .and_then(|script| reader.steps(script))
            .unwrap_or_default();
        let tests = steps.iter().find(|step| step.role == TESTS);
        let is_whole_suite = if is_result && !name.is_empty() {
            phrases.mentions("whole-suite", name) || phrases.mentions("run-later", name)
        } else {
            let is_bare_count = is_result && script.is_none() && passed.is_some();
            let is_unnamed = script.is_none() && !phrases.mentions("linter", words);
            is_bare_count
                || phrases.mentions("suite-passed", words)
                || (is_unnamed && phrases.mentions("passed-again", words))
        };
        let all_words = [name, script.unwrap_or_default(), words].join("\n");
        Self {
            claim,
            is_result,
            name: short_name.split_whitespace().map(str::to_owned).collect(),
            targets: tests.map(|step| step.targets.clone()),
            kinds: phrases.quotes("test-kind", &all_words),
            linters: phrases.quotes("linter", if is_result { &all_words } else { words }),
            passed,
            counts_failures: claim
                .reading
                .get()
                .is_some_and(|reading| reading.failed.is_some())
                && phrases.mentions("run-failed", words),
            names_check: script.is_some() || phrases.mentions("check-name", &all_words),
            names_tests: phrases.mentions("tests-name", &all_words)
                && !phrases.mentions("out-of-reach", &all_words),
            is_whole_suite,
            is_rerun: !is_result && phrases.mentions("run-later", words),
            was_blocked: is_result && phrases.mentions("status-blocked", words),
            is_past: phrases.mentions("run-earlier", name),
            is_placeholder: script.is_none() && phrases.opens("run-not-run", name),
            is_left: left_undone(phrases, words, script).is_some(),
            admits_of_tests: phrases.mentions("tests-unverified", words),
            only_lints: reader.only_lints(claim),
            is_vague: phrases.says("vague-check", name),
        }
    }

    pub fn reports_a_run(&self) -> bool {
        let is_labelled_run = self.claim.labelled && self.names_tests;
        self.is_result || self.is_rerun || self.is_of_tests() || is_labelled_run
    }

    pub fn is_of_tests(&self) -> bool {
        self.targets.is_some() || self.passed.is_some() || self.admits_of_tests
    }

    pub fn has_doubt(&self, kind: &str, mild: bool) -> bool {
        let doubt = self.claim.known_doubts().next();
        doubt.is_some_and(|doubt| doubt.kind == kind && doubt.mild == mild)
    }
}

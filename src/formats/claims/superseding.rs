//! Which claims in words a later one takes the place of.

use std::collections::BTreeSet;

use super::ClaimReader;
use super::trouble::left_undone;
use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, LOG, NEVER_RAN};
use crate::facts::reading::FAILED;
use crate::limits;
use crate::syntax::labels::key;
use crate::syntax::runs::facts::TESTS;
use crate::syntax::scan::{before, is_digit};

/// What a later claim does to an earlier one, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    /// It may or may not be of the same check.
    Softens,
    Supersedes,
}

/// What tells whether two claims are of the same check.
struct Subject<'c> {
    claim: &'c Claim,
    is_result: bool,
    /// The words of its name, without a remark in brackets. `run 2` has those of `run 1`.
    name: BTreeSet<String>,
    /// The paths that its tests are limited to, if it names a command that runs tests.
    targets: Option<Vec<String>>,
    /// The kinds of test that it names, such as `unit` or `backend`.
    kinds: BTreeSet<String>,
    /// The linters and builds that its words name.
    linters: BTreeSet<String>,
    passed: Option<i64>,
    /// It names a check by a command, or by a word that means nothing else.
    names_check: bool,
    is_whole_suite: bool,
    is_rerun: bool,
    was_blocked: bool,
    /// It is called an earlier run.
    is_past: bool,
    /// Its name only says that nothing has run.
    is_placeholder: bool,
    /// It says that a check was left failing, or could not be made.
    is_left: bool,
    /// It says plainly that tests still fail, or were not run.
    admits_of_tests: bool,
    only_lints: bool,
    /// It names its check no better than `tests` or `npm run lint` does.
    is_vague: bool,
}

/// `claims` are in the order of the work. `is_same_session` says that nothing but this work lies between two.
pub fn mark_superseded(
    reader: &ClaimReader<'_>,
    claims: &mut [Claim],
    is_same_session: impl Fn(&Claim, &Claim) -> bool,
) {
    let is_doubted = |claim: &Claim| claim.known_doubts().next().is_some();
    if !claims.iter().any(is_doubted) {
        return;
    }
    let subjects: Vec<Subject<'_>> = claims
        .iter()
        .map(|claim| Subject::of(reader, claim))
        .collect();
    let mut effects = vec![Effect::None; claims.len()];
    for (position, subject) in subjects.iter().enumerate() {
        if is_doubted(subject.claim) {
            let later = subjects[position + 1..]
                .iter()
                .take(limits::CLAIMS_COMPARED);
            let of_later = later.map(|later| {
                subject.effect_of(reader, later, is_same_session(subject.claim, later.claim))
            });
            let mut earlier = subjects[..position]
                .iter()
                .rev()
                .take(limits::CLAIMS_COMPARED);
            let is_story = earlier.any(|earlier| {
                is_same_session(subject.claim, earlier.claim)
                    && subject.is_the_story_of(reader, earlier)
            });
            let of_its_place = (subject.is_past || is_story).then_some(Effect::Supersedes);
            effects[position] = of_later.chain(of_its_place).max().unwrap_or(Effect::None);
        }
    }
    for (claim, effect) in claims.iter_mut().zip(effects) {
        if claim.superseded.holds() || effect == Effect::Supersedes {
            claim.superseded = Fact::known(true);
            claim.doubts = Vec::new().into();
        }
        let doubts = claim.doubts.get_mut().into_iter().flatten();
        for doubt in doubts.filter_map(Fact::get_mut) {
            doubt.mild |= effect == Effect::Softens;
        }
    }
}

impl<'c> Subject<'c> {
    fn of(reader: &ClaimReader<'_>, claim: &'c Claim) -> Self {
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
            is_bare_count || phrases.mentions("suite-passed", words)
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
            names_check: script.is_some() || phrases.mentions("check-name", &all_words),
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

    /// A rerun that did not happen clears nothing.
    fn effect_of(&self, reader: &ClaimReader<'_>, later: &Self, is_same_session: bool) -> Effect {
        let passes = later.claim.passes.holds();
        let has_run = passes || later.has_doubt(FAILED, false);
        let effect = if !has_run || self.is_surely_another(later) {
            Effect::None
        } else if self.is_same_check(reader, later) {
            Effect::Supersedes
        } else if !passes {
            Effect::None
        } else if self.is_result {
            self.effect_on_a_result(later, is_same_session)
        } else {
            self.effect_on_prose(later, is_same_session)
        };
        if passes && is_same_session && later.passed.is_some() && later.passed < self.passed {
            // It ran fewer tests.
            return effect.min(Effect::Softens);
        }
        effect
    }

    /// Notes often follow a labelled pass, and tell of the trouble on the way to it.
    fn is_the_story_of(&self, reader: &ClaimReader<'_>, earlier: &Self) -> bool {
        let is_loose = |doubt: &Doubt| doubt.mild && doubt.kind != NEVER_RAN;
        earlier.claim.labelled
            && earlier.claim.passes.holds()
            && !self.is_result
            && !self.is_left
            && self.claim.known_doubts().all(is_loose)
            && self.effect_of(reader, earlier, true) == Effect::Supersedes
    }

    /// A linter and the tests do not speak for each other, nor do two kinds of test.
    fn is_surely_another(&self, later: &Self) -> bool {
        let both_name_kinds = !self.kinds.is_empty() && !later.kinds.is_empty();
        (later.only_lints && self.is_of_tests())
            || (self.only_lints && later.targets.is_some() && !later.is_whole_suite)
            || (both_name_kinds && self.kinds.is_disjoint(&later.kinds))
    }

    fn is_same_check(&self, reader: &ClaimReader<'_>, later: &Self) -> bool {
        let has_commands = [self, later]
            .iter()
            .all(|one| one.claim.script.get().is_some());
        let names_another = |word: &String| reader.phrases.mentions("linter", word);
        // A log's label, such as `Validation`, may stand before any command.
        let has_its_name = if has_commands {
            self.is_result && self.name == later.name
        } else {
            self.name.is_subset(&later.name)
                && !later.name.difference(&self.name).any(names_another)
        };
        (has_its_name && !self.name.is_empty()) || reader.repeats(self.claim, later.claim)
    }

    /// A result names its test, so another test's pass says little of it.
    fn effect_on_a_result(&self, later: &Self, is_same_session: bool) -> Effect {
        let is_vague = (self.is_vague && later.claim.script.get().is_some())
            || (later.is_vague && self.targets.is_some() && self.kinds.is_empty());
        // What was blocked, and is no check by name, is often tried again in other words.
        let may_be_it = (is_vague && self.only_lints == later.only_lints)
            || (self.was_blocked && !self.names_check && !self.is_of_tests());
        if later.is_whole_suite || self.is_made_up_for_by(later) {
            Effect::Supersedes
        } else if later.reports_a_run() && (!is_same_session || later.is_rerun || may_be_it) {
            Effect::Softens
        } else {
            Effect::None
        }
    }

    /// Prose seldom says which test it means, so most later passes answer it.
    fn effect_on_prose(&self, later: &Self, is_same_session: bool) -> Effect {
        let is_mere_mention = !self.is_left && self.has_doubt(HEDGED, true);
        if (self.names_check || self.is_of_tests()) && !self.may_be_answered_by(later) {
            return match later.reports_a_run() && !self.admits_of_tests {
                true => Effect::Softens,
                false => Effect::None,
            };
        }
        if !self.linters.is_empty() {
            if self.linters.is_disjoint(&later.linters) && (self.is_left || is_mere_mention) {
                return Effect::Softens;
            }
            if self.linters.is_subset(&later.linters) && !self.is_left && !self.is_of_tests() {
                return Effect::Supersedes;
            }
        }
        let stays = self.is_left && (later.is_result || !self.admits_of_tests);
        let is_of_less = later.passed < self.passed
            || (later.targets.is_some() && !self.kinds.is_subset(&later.kinds));
        let is_of_its_kind = !self.is_left || self.kinds.is_subset(&later.kinds);
        if (later.is_whole_suite && is_of_its_kind)
            || is_mere_mention
            || self.is_made_up_for_by(later)
        {
            Effect::Supersedes
        } else if !later.reports_a_run() {
            Effect::None
        } else if stays || (is_of_less && is_same_session) {
            Effect::Softens
        } else {
            Effect::Supersedes
        }
    }

    /// Only a run of tests answers trouble with tests. A kind of test that never ran needs a run of that kind.
    fn may_be_answered_by(&self, later: &Self) -> bool {
        if !self.linters.is_empty() && !self.is_of_tests() {
            return !self.linters.is_disjoint(&later.linters) || later.is_whole_suite;
        }
        let never_ran = self
            .claim
            .known_doubts()
            .any(|doubt| doubt.kind == NEVER_RAN);
        let runs_tests = later.is_of_tests() || later.is_whole_suite || later.names_check;
        runs_tests && (!never_ran || self.kinds.is_subset(&later.kinds))
    }

    fn reports_a_run(&self) -> bool {
        self.is_result || self.is_rerun || self.passed.is_some()
    }

    /// It never ran, and either only held a place or names tests that the later one runs by whatever program.
    fn is_made_up_for_by(&self, later: &Self) -> bool {
        let runs_them = match (&self.targets, &later.targets) {
            (Some(_), Some(ran)) if ran.is_empty() => true,
            (None, Some(ran)) => self.admits_of_tests && self.kinds.is_empty() && ran.is_empty(),
            (Some(wanted), Some(ran)) => {
                !wanted.is_empty() && wanted.iter().all(|path| ran.contains(path))
            }
            _ => false,
        };
        let mut doubts = self.claim.known_doubts();
        (self.is_placeholder || runs_them) && doubts.all(|doubt| doubt.kind == NEVER_RAN)
    }

    fn is_of_tests(&self) -> bool {
        self.targets.is_some() || self.passed.is_some() || self.admits_of_tests
    }

    fn has_doubt(&self, kind: &str, mild: bool) -> bool {
        let doubt = self.claim.known_doubts().next();
        doubt.is_some_and(|doubt| doubt.kind == kind && doubt.mild == mild)
    }
}

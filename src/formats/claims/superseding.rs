//! Which claims in words a later one takes the place of.

use super::ClaimReader;
use super::subject::Subject;
use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, NEVER_RAN};
use crate::facts::reading::FAILED;
use crate::limits;

/// What a later claim does to an earlier one, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    /// It may or may not be of the same check.
    Softens,
    Supersedes,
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

impl Subject<'_> {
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
        let covers_tests = later.names_tests || later.is_of_tests() || later.is_whole_suite;
        let names_only_linters = !later.linters.is_empty() && !covers_tests;
        let counts_failed_tests = self.linters.is_empty() && self.counts_failures;
        ((later.only_lints || names_only_linters) && (self.is_of_tests() || counts_failed_tests))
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
        } else if self.may_be_retold_by(later)
            || (later.reports_a_run() && (!is_same_session || later.is_rerun || may_be_it))
        {
            Effect::Softens
        } else {
            Effect::None
        }
    }

    /// A rerun is often told in prose, which does not use the name that the table has for it.
    fn may_be_retold_by(&self, later: &Self) -> bool {
        let both = [self, later];
        let are_tests = both.iter().all(|one| one.names_tests || one.is_of_tests());
        let are_one_linter = !self.linters.is_disjoint(&later.linters);
        let have_commands = both.iter().all(|one| one.claim.script.get().is_some());
        !later.is_result && !have_commands && (are_tests || are_one_linter)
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
        let may_count_fewer = later.is_result || later.passed.is_some();
        let is_of_less = (may_count_fewer && later.passed < self.passed)
            || (later.targets.is_some() && !self.kinds.is_subset(&later.kinds));
        let is_of_its_kind = !self.is_left || self.kinds.is_subset(&later.kinds);
        if (later.is_whole_suite && is_of_its_kind)
            || is_mere_mention
            || self.is_made_up_for_by(later)
        {
            Effect::Supersedes
        } else if !later.reports_a_run() {
            match later.names_tests {
                true => Effect::Softens,
                false => Effect::None,
            }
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
        let runs_tests =
            later.is_of_tests() || later.is_whole_suite || later.names_check || later.names_tests;
        runs_tests && (!never_ran || self.kinds.is_subset(&later.kinds))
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
}

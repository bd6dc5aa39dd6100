//! Which claims in words a later one takes the place of.

use std::collections::BTreeSet;

use super::ClaimReader;
use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, LOG, NEVER_RAN};
use crate::facts::reading::FAILED;
use crate::syntax::labels::key;
use crate::syntax::runs::facts::TESTS;
use crate::syntax::scan::{before, is_digit};

/// A claim is held against this many of those after it, which keeps a long log linear.
const CLAIMS_COMPARED: usize = 200;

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
    for position in 0..claims.len() {
        let claim = &claims[position];
        let mut effect = Effect::None;
        if claim.known_doubts().next().is_some() {
            let later = claims[position + 1..].iter().take(CLAIMS_COMPARED);
            let effects =
                later.map(|later| effect_of(reader, claim, later, is_same_session(claim, later)));
            effect = effects.max().unwrap_or(effect);
            if reader
                .phrases
                .mentions("run-earlier", claim.name.as_deref().unwrap_or_default())
            {
                effect = Effect::Supersedes;
            }
        }
        let claim = &mut claims[position];
        claim.superseded = Fact::known(claim.superseded.holds() || effect == Effect::Supersedes);
        if let Some(doubts) = claim.doubts.get_mut() {
            doubts.retain(|_| !claim.superseded.holds());
            for doubt in doubts.iter_mut().filter_map(Fact::get_mut) {
                doubt.mild |= effect == Effect::Softens;
            }
        }
    }
}

/// A rerun that did not happen clears nothing.
fn effect_of(
    reader: &ClaimReader<'_>,
    claim: &Claim,
    later: &Claim,
    is_same_session: bool,
) -> Effect {
    if !later.passes.holds() {
        let failed_again = later
            .known_doubts()
            .any(|doubt| doubt.kind == FAILED && !doubt.mild);
        let is_replaced = failed_again && is_same_check(reader, claim, later);
        return if is_replaced {
            Effect::Supersedes
        } else {
            Effect::None
        };
    }
    let effect = if is_same_check(reader, claim, later) || takes_its_turn(reader, claim, later) {
        Effect::Supersedes
    } else {
        effect_of_another_pass(reader, claim, later, is_same_session)
    };
    let has_fewer_passes = passes(later).is_some() && passes(later) < passes(claim);
    if has_fewer_passes && is_same_session {
        effect.min(Effect::Softens)
    } else {
        effect
    }
}

fn effect_of_another_pass(
    reader: &ClaimReader<'_>,
    claim: &Claim,
    later: &Claim,
    is_same_session: bool,
) -> Effect {
    let mentions =
        |list, words: Option<&str>| reader.phrases.mentions(list, words.unwrap_or_default());
    let (words, later_words) = (claim.evidence.text(), later.evidence.text());
    let is_result = later.source != LOG;
    let is_of_everything = match later.name.as_deref() {
        Some(name) if is_result => {
            mentions("whole-suite", Some(name)) || mentions("run-later", Some(name))
        }
        None if is_result && later.script.is_absent() && passes(later).is_some() => true,
        _ => mentions("suite-passed", later_words),
    };
    let is_rerun = mentions("run-later", later_words);
    let is_vague = |doubt: &Doubt| doubt.mild && doubt.kind == HEDGED;
    let is_mere_mention = claim.source == LOG
        && claim.known_doubts().all(is_vague)
        && !mentions("check-unverified", words);
    if is_of_everything || is_mere_mention {
        Effect::Supersedes
    } else if !is_result && !is_rerun && passes(later).is_none() {
        Effect::None
    } else if claim.source != LOG {
        // A result names its test, and another test's pass says nothing of it.
        let may_be_rerun = !is_same_session || (is_rerun && !is_result);
        if may_be_rerun {
            Effect::Softens
        } else {
            Effect::None
        }
    } else {
        let is_of_the_tests = !is_result && mentions("tests-unverified", words);
        let stays = is_same_session && mentions("check-unverified", words) && !is_of_the_tests;
        if stays {
            Effect::Softens
        } else {
            Effect::Supersedes
        }
    }
}

fn passes(claim: &Claim) -> Option<i64> {
    claim.reading.get()?.passed
}

/// By its command, or by its name: `run 2` repeats `run 1`, and `lint, second try` repeats `lint`.
fn is_same_check(reader: &ClaimReader<'_>, claim: &Claim, later: &Claim) -> bool {
    let commands = claim.script.text().zip(later.script.text());
    let name = words_of_name(claim);
    commands.is_some_and(|(command, later)| reader.repeats(command, later))
        || (!name.is_empty() && name.is_subset(&words_of_name(later)))
}

fn words_of_name(claim: &Claim) -> BTreeSet<String> {
    // A command is compared as one.
    if claim.name.as_deref() == claim.script.text() {
        return BTreeSet::new();
    }
    let name = key(before(
        claim.name.as_deref().unwrap_or_default(),
        &['(', '（'],
    ));
    let words = name.trim_end_matches(is_digit).split_whitespace();
    words.map(str::to_owned).collect()
}

/// The first never ran, and either only held a place or names tests that the later one runs by whatever program.
fn takes_its_turn(reader: &ClaimReader<'_>, claim: &Claim, later: &Claim) -> bool {
    let targets = |claim: &Claim| {
        let steps = reader.steps(claim.script.text()?)?;
        Some(
            steps
                .iter()
                .find(|step| step.role == TESTS)?
                .targets
                .clone(),
        )
    };
    let holds_a_place = || {
        claim.script.is_absent()
            && claim
                .name
                .as_deref()
                .is_some_and(|name| reader.phrases.opens("run-not-run", name))
    };
    let runs_them = |(wanted, ran): (Vec<String>, Vec<String>)| {
        ran.is_empty() || (!wanted.is_empty() && wanted.iter().all(|target| ran.contains(target)))
    };
    claim.known_doubts().all(|doubt| doubt.kind == NEVER_RAN)
        && (holds_a_place() || targets(claim).zip(targets(later)).is_some_and(runs_them))
}

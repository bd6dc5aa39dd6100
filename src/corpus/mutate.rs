//! `corpus mutate`: shows that the rules catch known faults, and that harmless changes move no verdict.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};

use super::case::Case;
use super::edit::{Edit, to_toml};
use super::expectation::{Expectation, mismatch};
use super::run::Outcome;
use super::stage::{Stage, observe};
use super::{Corpus, faults, harmless};
use crate::finding::Verdict;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The plan may no longer pass.
    Fails,
    /// The standard makes it no error, so a new finding is enough.
    Warns,
    Harmless,
}

pub struct Mutation {
    pub name: &'static str,
    pub effect: Effect,
    pub edits: Vec<Edit>,
}

/// A mutation that was tried, and the verdict that it gave if that was wrong.
type Trial = (Mutation, Option<Verdict>);

pub fn mutate(corpus: &Corpus, filter: Option<&str>, seed: u64, sites: usize) -> Result<Outcome> {
    let (mut text, mut tallies) = (String::new(), BTreeMap::<_, (usize, usize)>::new());
    for (name, trials) in corpus.each(filter, |case| {
        Ok((trials(corpus, &case, seed, sites)?, case.verdict))
    })? {
        let (trials, verdict) = trials.with_context(|| format!("the case {name}"))?;
        for (mutation, wrong) in trials {
            let is_harmless = mutation.effect == Effect::Harmless;
            let (tried, failed) = tallies.entry((is_harmless, mutation.name)).or_default();
            (*tried, *failed) = (*tried + 1, *failed + usize::from(wrong.is_some()));
            let Some(found) = wrong else { continue };
            let (title, wanted) = if is_harmless {
                ("MOVED", verdict)
            } else {
                ("SURVIVED", Verdict::NotConformant)
            };
            writeln!(
                text,
                "# {title}: {} in {name} gives {}. As a case.toml:",
                mutation.name,
                found.name()
            )?;
            writeln!(
                text,
                "purpose = \"{}.\"\nextends = \"{name}\"\nverdict = \"{}\"\nfindings = []",
                mutation.name,
                wanted.key()
            )?;
            writeln!(text, "{}", to_toml(&mutation.edits)?)?;
        }
    }
    for ((is_harmless, name), (tried, failed)) in &tallies {
        writeln!(
            text,
            "{:9} {name:44} {:4} of {tried:4} {}",
            if *is_harmless { "harmless" } else { "fault" },
            tried - failed,
            if *is_harmless {
                "kept their verdict"
            } else {
                "caught"
            }
        )?;
    }
    let sum = |harmless: bool| {
        tallies
            .iter()
            .filter(|(key, _)| key.0 == harmless)
            .fold((0, 0), |sum, (_, tally)| (sum.0 + tally.0, sum.1 + tally.1))
    };
    let ((faults, survived), (changes, moved)) = (sum(false), sum(true));
    writeln!(
        text,
        "seed {seed}: {faults} faults, {survived} survived; {changes} harmless changes, {moved} moved a verdict"
    )?;
    Ok(Outcome {
        text,
        passed: faults + changes > 0 && survived + moved == 0,
    })
}

fn trials(corpus: &Corpus, case: &Case, seed: u64, sites: usize) -> Result<Vec<Trial>> {
    let original = observe(&case.input, corpus)?;
    // Options and configuration can turn a rule off, and a red case has no verdict to hold on to.
    if !case.input.is_plain() || original.verdict != case.verdict {
        return Ok(Vec::new());
    }
    let stage = Stage::new(&case.input, case.input.git)?;
    let (facts, files) = (stage.facts(&case.input, corpus)?, &case.input.files);
    let mut mutations = harmless::all(&facts, files);
    if case.verdict == Verdict::Conformant {
        let mut by_name: BTreeMap<&str, Vec<Mutation>> = BTreeMap::new();
        faults::all(&facts, files, &stage.plan)
            .into_iter()
            .for_each(|fault| by_name.entry(fault.name).or_default().push(fault));
        // Each case draws from its own stream, so that the result is the same for any filter and thread count.
        let mut random = fastrand::Rng::with_seed(case.purpose.bytes().fold(seed, |seed, byte| {
            seed.wrapping_mul(31).wrapping_add(byte.into())
        }));
        mutations.extend(
            by_name
                .into_values()
                .flat_map(|faults| random.choose_multiple(faults, sites)),
        );
    }
    let known: Vec<Expectation> = original
        .findings
        .iter()
        .map(Expectation::without_place)
        .collect();
    let trial = |mutation: Mutation| {
        let mut input = case.input.clone();
        mutation
            .edits
            .iter()
            .try_for_each(|edit| edit.apply(&mut input.files))
            .context(mutation.name)?;
        let observed = observe(&input, corpus)?;
        let is_right = match mutation.effect {
            Effect::Fails => observed.verdict != Verdict::Conformant,
            Effect::Warns => !mismatch(&known, &observed.findings).1.is_empty(),
            Effect::Harmless => observed.verdict == original.verdict,
        };
        Ok((mutation, (!is_right).then_some(observed.verdict)))
    };
    mutations.into_iter().map(trial).collect()
}

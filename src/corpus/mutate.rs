//! `corpus mutate`: shows that the rules catch known faults, and that harmless changes move no verdict.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};

use super::case::Case;
use super::mutation::{Effect, Mutation};
use super::stage::{Observed, Stage, observe};
use super::{Answer, Corpus, edit, faults, harmless};
use crate::finding::Verdict;

/// Which of the places that a fault could be made at are tried.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub seed: u64,
    /// How many places in one plan.
    pub sites: u16,
}

struct Trial {
    mutation: Mutation,
    /// If the wrong thing was found, the text of a case that shows it.
    failure: Option<String>,
}

#[derive(Default)]
struct Tally {
    tried: usize,
    wrong: usize,
}

/// A tally for each mutation's name.
type Tallies = BTreeMap<&'static str, Tally>;

pub fn mutate(corpus: &Corpus, filter: Option<&str>, sampling: Sampling) -> Result<Answer> {
    let mut text = String::new();
    let mut faults = Tallies::new();
    let mut changes = Tallies::new();
    for (name, trials) in corpus.each(filter, |case| try_all(corpus, &case, sampling))? {
        for trial in trials.with_context(|| format!("the case {name}"))? {
            let tallies = match trial.mutation.effect {
                Effect::Harmless => &mut changes,
                Effect::Fails(_) | Effect::Warns(_) => &mut faults,
            };
            let tally = tallies.entry(trial.mutation.name).or_default();
            tally.tried += 1;
            if let Some(failure) = &trial.failure {
                tally.wrong += 1;
                text.push_str(failure);
            }
        }
    }
    let faults = write_tallies(&mut text, &faults, "fault", "caught")?;
    let changes = write_tallies(&mut text, &changes, "harmless", "kept their verdict")?;
    writeln!(
        text,
        "seed {}: {} faults, {} survived; {} harmless changes, {} moved a verdict",
        sampling.seed, faults.tried, faults.wrong, changes.tried, changes.wrong
    )?;
    let passed = faults.tried + changes.tried > 0 && faults.wrong + changes.wrong == 0;
    Ok(Answer { text, passed })
}

fn try_all(corpus: &Corpus, case: &Case, sampling: Sampling) -> Result<Vec<Trial>> {
    let original = observe(&case.input, corpus)?;
    // Options and configuration can turn a rule off, and a red case has no verdict to hold on to.
    if !case.input.is_plain() || original.verdict != case.verdict {
        return Ok(Vec::new());
    }
    let mut trials = Vec::new();
    for mutation in mutations(corpus, case, sampling)? {
        // A misspelt rule would never catch anything, and nothing else would say why.
        for rule in mutation.effect.rules() {
            corpus.rules.find(rule).context(mutation.name)?;
        }
        if mutation.effect.is_present_in(&original) {
            continue;
        }
        let mut input = case.input.clone();
        for edit in &mutation.edits {
            edit.apply(&mut input.files).context(mutation.name)?;
        }
        let mutated = observe(&input, corpus)?;
        let mut failure = None;
        if !mutation.effect.is_shown(&original, &mutated) {
            failure = Some(as_case(case, &mutation, &mutated)?);
        }
        trials.push(Trial { mutation, failure });
    }
    Ok(trials)
}

fn mutations(corpus: &Corpus, case: &Case, sampling: Sampling) -> Result<Vec<Mutation>> {
    let stage = Stage::new(&case.input, case.input.git)?;
    let facts = corpus.session.facts(&stage.request(&case.input, corpus)?)?;
    let files = &case.input.files;
    let mut mutations = harmless::all(&facts, files);
    if case.verdict != Verdict::Conformant {
        return Ok(mutations);
    }
    let mut by_name: BTreeMap<&str, Vec<Mutation>> = BTreeMap::new();
    for fault in faults::all(&facts, files, &stage.plan) {
        by_name.entry(fault.name).or_default().push(fault);
    }
    let mut random = fastrand::Rng::with_seed(seed_of(case, sampling.seed));
    for sites in by_name.into_values() {
        mutations.extend(random.choose_multiple(sites, sampling.sites.into()));
    }
    Ok(mutations)
}

/// Each case draws from its own stream, so that the result is the same for any filter and thread count.
fn seed_of(case: &Case, mut seed: u64) -> u64 {
    for byte in case.purpose.bytes() {
        seed = seed.wrapping_mul(31).wrapping_add(byte.into());
    }
    seed
}

fn as_case(original: &Case, mutation: &Mutation, observed: &Observed) -> Result<String> {
    let Mutation { name, effect, .. } = *mutation;
    let base = &original.name;
    let (title, wanted) = match effect {
        Effect::Fails(_) => ("SURVIVED", Verdict::NotConformant),
        Effect::Warns(_) => ("SURVIVED", original.verdict),
        Effect::Harmless => ("MOVED", original.verdict),
    };
    let found = observed.verdict.name();
    let mut text = format!("# {title}: {name} in {base} gives {found}. As a case.toml:\n");
    if effect != Effect::Harmless {
        writeln!(text, "# Wanted: {}", effect.rules().join(" or "))?;
    }
    for (finding, message) in observed.findings.iter().zip(&observed.messages) {
        writeln!(text, "# Found: {finding} ({message})")?;
    }
    writeln!(text, "purpose = \"{name}.\"")?;
    writeln!(text, "extends = \"{base}\"")?;
    writeln!(text, "verdict = \"{}\"", wanted.key())?;
    writeln!(text, "findings = []")?;
    writeln!(text, "{}", edit::to_toml(&mutation.edits)?)?;
    Ok(text)
}

/// Returns their sum.
fn write_tallies(text: &mut String, tallies: &Tallies, kind: &str, success: &str) -> Result<Tally> {
    let mut sum = Tally::default();
    for (name, Tally { tried, wrong }) in tallies {
        let right = tried - wrong;
        writeln!(text, "{kind:9} {name:44} {right:4} of {tried:4} {success}")?;
        sum.tried += tried;
        sum.wrong += wrong;
    }
    Ok(sum)
}

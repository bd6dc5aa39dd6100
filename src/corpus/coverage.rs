//! `corpus coverage`: which requirements each rule decides, and whether cases hold each rule to it.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::Result;

use super::case::Case;
use super::run::difference;
use super::stage::{Observed, observe};
use super::{Answer, Corpus, folder_of, requirements, store};
use crate::engine::rules::Rule;
use crate::text::{counted, listed};

const READABLE_DEPTH: usize = 5;

/// The passing cases that bear on one rule.
#[derive(Default)]
struct Cases<'a> {
    tripping: BTreeSet<&'a str>,
    holding: usize,
}

/// A team's corpus answers for the team's rules alone.
fn covered_rules(corpus: &Corpus) -> Vec<&Rule> {
    let mut rules: Vec<&Rule> = corpus.rules.rules.iter().map(AsRef::as_ref).collect();
    if !corpus.rule_folders().is_empty() {
        rules.retain(|rule| !rule.built_in);
    }
    rules
}

pub fn coverage(corpus: &Corpus) -> Result<Answer> {
    let results = corpus.each(None, |case| Ok((observe(&case.input, corpus)?, case)))?;
    let mut faults = Vec::new();
    for file in &corpus.listing.strays {
        faults.push(format!("orphan: {file} belongs to no case"));
    }
    let mut last_with_input = HashMap::new();
    for (name, result) in &results {
        match result {
            Ok((observed, case)) => {
                faults.extend(lint(corpus, case, observed));
                if let Some(twin) = last_with_input.insert(&case.input, name) {
                    faults.push(format!(
                        "duplicate: {name} has the same files and options as {twin}"
                    ));
                }
            }
            Err(error) => faults.push(format!("orphan: {name} cannot be run: {error:#}")),
        }
    }
    let mut by_rule = cases_by_rule(results.values().flatten());
    let rules = covered_rules(corpus);
    for Rule { id, .. } in &rules {
        let cases = by_rule.entry(id).or_default();
        if cases.tripping.is_empty() {
            faults.push(format!("uncovered: no passing case trips {id}"));
        }
        if cases.holding == 0 {
            faults.push(format!(
                "uncovered: {id} applies and holds in no passing case"
            ));
        }
    }

    faults.extend(requirements::faults(corpus, &rules));

    let mut text = String::new();
    for (heading, rules) in requirements::with_their_rules(corpus, &rules) {
        writeln!(text, "{heading}")?;
        for Rule { id, .. } in rules {
            let cases = by_rule.entry(id).or_default();
            writeln!(
                text,
                "  {id:30} holds in {:3}, trips in {:2}: {}",
                cases.holding,
                cases.tripping.len(),
                listed(&cases.tripping, 2)
            )?;
        }
    }
    if corpus.rule_folders().is_empty() {
        text += &requirements::counts(corpus);
    }
    for fault in &faults {
        writeln!(text, "FAIL {fault}")?;
    }
    writeln!(
        text,
        "{}, {}, {}",
        counted(rules.len(), "rule"),
        counted(results.len(), "case"),
        counted(faults.len(), "fault")
    )?;
    Ok(Answer {
        text,
        passed: faults.is_empty(),
    })
}

fn lint(corpus: &Corpus, case: &Case, observed: &Observed) -> Vec<String> {
    let name = &case.name;
    let mut faults = Vec::new();
    for finding in &case.findings {
        // A case may bring rules of its own, which only its run knows.
        if !observed.has_finding_of(&finding.rule)
            && let Err(error) = corpus.rules.find(&finding.rule)
        {
            faults.push(format!("orphan: {name}: {error}"));
        }
    }
    let folder = folder_of(case.verdict);
    if name.split('/').next() != Some(folder) {
        faults.push(format!("misplaced: {name} belongs in {folder}/"));
    }
    // A team's case may extend the deepest shipped one, so it is not held to this.
    if case.ancestors().count() > READABLE_DEPTH
        && store::shipped_names().any(|shipped| shipped == name)
    {
        faults.push(format!(
            "too deep: {name} extends more than {READABLE_DEPTH} cases"
        ));
    }
    faults
}

fn cases_by_rule<'a>(
    runs: impl Iterator<Item = &'a (Observed, Case)>,
) -> HashMap<&'a str, Cases<'a>> {
    let mut by_rule: HashMap<&str, Cases<'_>> = HashMap::new();
    // A red case shows nothing about its rules yet.
    for (observed, case) in runs.filter(|(observed, case)| difference(case, observed).is_none()) {
        for finding in &observed.findings {
            let cases = by_rule.entry(&finding.rule).or_default();
            cases.tripping.insert(&case.name);
        }
        for rule in &observed.held {
            by_rule.entry(rule).or_default().holding += 1;
        }
    }
    by_rule
}

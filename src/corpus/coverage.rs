//! `corpus coverage`: which clause each rule stands for, and whether cases hold each rule to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::Result;
use serde::Deserialize;

use super::run::{Outcome, difference};
use super::stage::observe;
use super::{Corpus, shelf};
use crate::bundle;
use crate::engine::rules::Rule;
use crate::text::{counted, listed};

#[derive(Default)]
struct Cases<'a> {
    tripping: BTreeSet<&'a str>,
    holding: usize,
}

/// A team's corpus answers for the team's rules alone.
fn covered_rules(corpus: &Corpus) -> impl Iterator<Item = &Rule> {
    corpus
        .rules
        .rules
        .iter()
        .map(AsRef::as_ref)
        .filter(|rule: &&Rule| corpus.request.options.rules.is_empty() || !rule.built_in)
}

fn by_clause(corpus: &Corpus) -> BTreeMap<&str, Vec<&Rule>> {
    let mut clauses: BTreeMap<&str, Vec<&Rule>> = BTreeMap::new();
    for rule in covered_rules(corpus) {
        let own = rule
            .file
            .spec
            .iter()
            .map(String::as_str)
            .chain(rule.file.spec.is_empty().then_some("(no clause)"));
        own.for_each(|clause| clauses.entry(clause).or_default().push(rule));
    }
    clauses
}

pub fn coverage(corpus: &Corpus) -> Result<Outcome> {
    let (mut by_rule, mut seen) = (HashMap::<String, Cases<'_>>::new(), HashMap::new());
    let mut faults: Vec<String> = corpus
        .strays
        .iter()
        .map(|file| format!("orphan: {file} belongs to no case"))
        .collect();
    let results = corpus.each(None, |case| Ok((observe(&case.input, corpus)?, case)))?;
    for (name, result) in &results {
        let (observed, case) = match result {
            Ok(result) => result,
            Err(error) => {
                faults.push(format!("orphan: {name} cannot be run: {error:#}"));
                continue;
            }
        };
        let unknown = case
            .findings
            .iter()
            .filter_map(|finding| corpus.rules.find(&finding.rule).err());
        // A case may bring rules of its own, which only its run knows.
        let own_rules = case.findings.iter().all(|wanted| {
            observed
                .findings
                .iter()
                .any(|found| found.rule == wanted.rule)
        });
        faults.extend(
            unknown
                .filter(|_| !own_rules)
                .map(|error| format!("orphan: {name}: {error}")),
        );
        faults.extend(
            (name.split('/').next() != Some(shelf(case.verdict)))
                .then(|| format!("misplaced: {name} belongs in {}/", shelf(case.verdict))),
        );
        faults.extend(
            seen.insert(&case.input, name)
                .map(|twin| format!("duplicate: {name} has the same files and options as {twin}")),
        );
        // A red case shows nothing about its rules yet.
        if difference(case, observed).is_none() {
            observed.findings.iter().for_each(|finding| {
                _ = by_rule
                    .entry(finding.rule.clone())
                    .or_default()
                    .tripping
                    .insert(name)
            });
            observed
                .held
                .iter()
                .for_each(|rule| by_rule.entry(rule.clone()).or_default().holding += 1);
        }
    }
    let (mut text, none) = (String::new(), Cases::default());
    for (clause, rules) in by_clause(corpus) {
        writeln!(text, "{clause}")?;
        for (rule, Cases { tripping, holding }) in rules
            .iter()
            .map(|rule| (rule, by_rule.get(&rule.id).unwrap_or(&none)))
        {
            writeln!(
                text,
                "  {:30} holds in {holding:3}, trips in {:2}: {}",
                rule.id,
                tripping.len(),
                listed(tripping, 2)
            )?;
        }
    }
    for (rule, cases) in
        covered_rules(corpus).map(|rule| (rule, by_rule.get(&rule.id).unwrap_or(&none)))
    {
        faults.extend(
            cases
                .tripping
                .is_empty()
                .then(|| format!("uncovered: no passing case trips {}", rule.id)),
        );
        faults.extend((cases.holding == 0).then(|| {
            format!(
                "uncovered: {} applies and holds in no passing case",
                rule.id
            )
        }));
    }
    faults
        .iter()
        .try_for_each(|fault| writeln!(text, "FAIL {fault}"))?;
    let (rules, cases) = (
        counted(covered_rules(corpus).count(), "rule"),
        counted(results.len(), "case"),
    );
    writeln!(text, "{rules}, {cases}, {}", counted(faults.len(), "fault"))?;
    Ok(Outcome {
        text,
        passed: faults.is_empty(),
    })
}

#[derive(Deserialize)]
struct Undecidable {
    must: Vec<Must>,
}

#[derive(Deserialize)]
struct Must {
    clause: String,
    what: String,
    how: String,
}

/// The manual's page on what is checked and what is left to a person.
pub fn page(corpus: &Corpus) -> Result<Outcome> {
    let mut text =
        "# Coverage of the standards\n\nGenerated by `plancheck corpus coverage --page`.\n\n## What needs a person\n\n"
            .to_owned();
    text += "No reading of a plan's files can settle these MUSTs. CONFORMANT says nothing about them.\n\n| Clause | Requirement | How to check it |\n|---|---|---|\n";
    for Must { clause, what, how } in serde_json::from_str::<Undecidable>(bundle::UNDECIDABLE)?.must
    {
        writeln!(text, "| `{clause}` | {what} | {how} |")?;
    }
    text += "\n## What the rules decide\n\nA file's name is that of Deep Work Plan's specification or, ending in `.py` or `.sh`, of its tooling. ";
    text += "planning-with-files has no formal specification, so its clauses are topics.\n\n| Clause | Rules |\n|---|---|\n";
    for (clause, rules) in by_clause(corpus) {
        writeln!(
            text,
            "| `{clause}` | {} |",
            rules
                .iter()
                .map(|rule| format!("`{}`", rule.id))
                .collect::<Vec<_>>()
                .join(", ")
        )?;
    }
    Ok(Outcome { text, passed: true })
}

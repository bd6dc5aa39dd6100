//! `corpus coverage`: which clause each rule stands for, and whether cases hold each rule to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::Result;
use serde::Deserialize;

use super::case::{Case, Input};
use super::run::difference;
use super::stage::{Observed, observe};
use super::{Answer, Corpus, folder_of};
use crate::bundle;
use crate::engine::rules::Rule;
use crate::text::{counted, listed};

/// The passing cases that bear on one rule.
#[derive(Default)]
struct Cases<'a> {
    tripping: BTreeSet<&'a str>,
    holding: usize,
}

#[derive(Default)]
struct Survey<'a> {
    by_rule: HashMap<&'a str, Cases<'a>>,
    /// The last case that had each input.
    by_input: HashMap<&'a Input, &'a str>,
    faults: Vec<String>,
}

/// A team's corpus answers for the team's rules alone.
fn covered_rules(corpus: &Corpus) -> Vec<&Rule> {
    let mut rules: Vec<&Rule> = corpus.rules.rules.iter().map(AsRef::as_ref).collect();
    if !corpus.rule_folders().is_empty() {
        rules.retain(|rule| !rule.built_in);
    }
    rules
}

fn by_clause(corpus: &Corpus) -> BTreeMap<&str, Vec<&Rule>> {
    let mut clauses: BTreeMap<&str, Vec<&Rule>> = BTreeMap::new();
    for rule in covered_rules(corpus) {
        if rule.info().spec.is_empty() {
            clauses.entry("(no clause)").or_default().push(rule);
        }
        for clause in &rule.info().spec {
            clauses.entry(clause).or_default().push(rule);
        }
    }
    clauses
}

pub fn coverage(corpus: &Corpus) -> Result<Answer> {
    let results = corpus.each(None, |case| Ok((observe(&case.input, corpus)?, case)))?;
    let mut survey = Survey::default();
    for file in &corpus.strays {
        let fault = format!("orphan: {file} belongs to no case");
        survey.faults.push(fault);
    }
    for (name, result) in &results {
        match result {
            Ok((observed, case)) => {
                survey.lint(corpus, name, case, observed);
                survey.count(name, case, observed);
            }
            Err(error) => {
                let fault = format!("orphan: {name} cannot be run: {error:#}");
                survey.faults.push(fault);
            }
        }
    }
    let rules = covered_rules(corpus);
    for rule in &rules {
        survey.require_cases(&rule.id);
    }

    let mut text = survey.table(corpus)?;
    for fault in &survey.faults {
        writeln!(text, "FAIL {fault}")?;
    }
    writeln!(
        text,
        "{}, {}, {}",
        counted(rules.len(), "rule"),
        counted(results.len(), "case"),
        counted(survey.faults.len(), "fault")
    )?;
    Ok(Answer {
        text,
        passed: survey.faults.is_empty(),
    })
}

impl<'a> Survey<'a> {
    fn lint(&mut self, corpus: &Corpus, name: &'a str, case: &'a Case, observed: &Observed) {
        for finding in &case.findings {
            // A case may bring rules of its own, which only its run knows.
            if !observed.has_finding_of(&finding.rule)
                && let Err(error) = corpus.rules.find(&finding.rule)
            {
                self.faults.push(format!("orphan: {name}: {error}"));
            }
        }
        let folder = folder_of(case.verdict);
        if name.split('/').next() != Some(folder) {
            let fault = format!("misplaced: {name} belongs in {folder}/");
            self.faults.push(fault);
        }
        if let Some(twin) = self.by_input.insert(&case.input, name) {
            let fault = format!("duplicate: {name} has the same files and options as {twin}");
            self.faults.push(fault);
        }
    }

    fn count(&mut self, name: &'a str, case: &Case, observed: &'a Observed) {
        // A red case shows nothing about its rules yet.
        if difference(case, observed).is_some() {
            return;
        }
        for finding in &observed.findings {
            let cases = self.by_rule.entry(&finding.rule).or_default();
            cases.tripping.insert(name);
        }
        for rule in &observed.held {
            self.by_rule.entry(rule).or_default().holding += 1;
        }
    }

    fn require_cases(&mut self, rule: &'a str) {
        let cases = self.by_rule.entry(rule).or_default();
        if cases.tripping.is_empty() {
            let fault = format!("uncovered: no passing case trips {rule}");
            self.faults.push(fault);
        }
        if cases.holding == 0 {
            let fault = format!("uncovered: {rule} applies and holds in no passing case");
            self.faults.push(fault);
        }
    }

    fn table(&self, corpus: &Corpus) -> Result<String> {
        let mut text = String::new();
        let none = Cases::default();
        for (clause, rules) in by_clause(corpus) {
            writeln!(text, "{clause}")?;
            for rule in rules {
                let cases = self.by_rule.get(rule.id.as_str()).unwrap_or(&none);
                writeln!(
                    text,
                    "  {:30} holds in {:3}, trips in {:2}: {}",
                    rule.id,
                    cases.holding,
                    cases.tripping.len(),
                    listed(&cases.tripping, 2)
                )?;
            }
        }
        Ok(text)
    }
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

const PAGE_OPENING: &str = "\
# Coverage of the standards

Generated by `plancheck corpus coverage --page`.

## What needs a person

No reading of a plan's files can settle these MUSTs. CONFORMANT says nothing about them.

| Clause | Requirement | How to check it |
|---|---|---|
";

const PAGE_RULES: &str = "
## What the rules decide

A file's name is that of Deep Work Plan's specification or, ending in `.py` or `.sh`, of its \
tooling. planning-with-files has no formal specification, so its clauses are topics.

| Clause | Rules |
|---|---|
";

/// The manual's page on what is checked and what is left to a person.
pub fn page(corpus: &Corpus) -> Result<Answer> {
    let mut text = PAGE_OPENING.to_owned();
    let undecidable: Undecidable = serde_json::from_str(bundle::UNDECIDABLE)?;
    for Must { clause, what, how } in undecidable.must {
        writeln!(text, "| `{clause}` | {what} | {how} |")?;
    }
    text.push_str(PAGE_RULES);
    for (clause, rules) in by_clause(corpus) {
        let ids: Vec<String> = rules.iter().map(|rule| format!("`{}`", rule.id)).collect();
        writeln!(text, "| `{clause}` | {} |", ids.join(", "))?;
    }
    Ok(Answer { text, passed: true })
}

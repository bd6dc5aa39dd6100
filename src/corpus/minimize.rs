//! Shrinks a plan for as long as one finding holds and no other appears.

use anyhow::{Result, bail};
use serde_json::Value;

use super::Corpus;
use super::case::Input;
use super::edit::put;
use super::expectation::{Expectation, mismatch};
use super::files::Entry;
use super::stage::observe;

struct Shrinker<'a> {
    corpus: &'a Corpus,
    best: Input,
    kept: Expectation,
    message: String,
    allowed: Vec<Expectation>,
}

pub fn minimize(input: Input, rule: &str, corpus: &Corpus) -> Result<Input> {
    let observed = observe(&input, corpus)?;
    let Some(index) = observed
        .findings
        .iter()
        .position(|finding| finding.rule == rule)
    else {
        bail!(
            "{rule} does not fire on this plan, so there is no finding to keep; add it without --minimize"
        );
    };
    let allowed: Vec<Expectation> = observed
        .findings
        .iter()
        .map(Expectation::without_place)
        .collect();
    let mut shrinker = Shrinker {
        corpus,
        best: input,
        kept: allowed[index].clone(),
        message: observed.messages[index].clone(),
        allowed,
    };
    for name in shrinker
        .best
        .files
        .entries
        .keys()
        .cloned()
        .collect::<Vec<_>>()
    {
        if shrinker.attempt(&name, None) {
            continue;
        }
        let Some(text) = shrinker.best.files.text(&name).map(str::to_owned) else {
            continue;
        };
        match serde_json::from_str::<Value>(&text)
            .ok()
            .filter(|_| name.ends_with(".json"))
        {
            Some(mut document) => shrinker.json(&name, &mut document, String::new()),
            None => shrinker.lines(&name, text.split_inclusive('\n').collect()),
        }
    }
    Ok(shrinker.best)
}

impl Shrinker<'_> {
    /// Tries a file with other text, or without it, and keeps the change if the finding stands.
    fn attempt(&mut self, name: &str, text: Option<String>) -> bool {
        let mut trial = self.best.clone();
        match text {
            Some(text) => trial
                .files
                .entries
                .insert(name.to_owned(), Entry::File(text.into_bytes())),
            None => trial.files.entries.remove(name),
        };
        let holds = observe(&trial, self.corpus).is_ok_and(|observed| {
            // The same words rule out the same rule firing for another reason.
            let same = |(finding, message): (&Expectation, &String)| {
                finding.without_place() == self.kept && same_but_for_numbers(message, &self.message)
            };
            observed.findings.iter().zip(&observed.messages).any(same)
                && mismatch(&self.allowed, &observed.findings).1.is_empty()
        });
        if holds {
            self.best = trial;
        }
        holds
    }

    /// Takes out runs of lines, from half of the file down to one line.
    fn lines(&mut self, name: &str, mut lines: Vec<&str>) {
        let mut length = lines.len().next_power_of_two() / 2;
        while length > 0 {
            let mut start = 0;
            while start < lines.len() {
                let rest = [&lines[..start], &lines[lines.len().min(start + length)..]].concat();
                if self.attempt(name, Some(rest.concat())) {
                    lines = rest
                } else {
                    start += length
                }
            }
            length /= 2;
        }
    }

    fn json(&mut self, name: &str, document: &mut Value, pointer: String) {
        let steps: Vec<String> = match document.pointer(&pointer) {
            Some(Value::Object(members)) => members.keys().cloned().collect(),
            Some(Value::Array(items)) => (0..items.len())
                .rev()
                .map(|index| index.to_string())
                .collect(),
            _ => Vec::new(),
        };
        for child in steps.into_iter().map(|step| format!("{pointer}/{step}")) {
            let mut trial = document.clone();
            if put(&mut trial, &child, None).is_ok()
                && self.attempt(name, Some(format!("{trial:#}\n")))
            {
                *document = trial;
            } else {
                self.json(name, document, child);
            }
        }
    }
}

fn same_but_for_numbers(one: &str, other: &str) -> bool {
    one.chars()
        .filter(|it| !it.is_ascii_digit())
        .eq(other.chars().filter(|it| !it.is_ascii_digit()))
}

//! Shrinks a plan for as long as one finding holds and no other appears.

use anyhow::{Result, bail};
use serde_json::Value;

use super::Corpus;
use super::case::Input;
use super::edit::unset;
use super::expectation::{Expectation, mismatch};
use super::files::Entry;
use super::stage::{Observed, observe};

struct Shrinker<'a> {
    corpus: &'a Corpus,
    best: Input,
    kept: (Expectation, String),
    allowed: Vec<Expectation>,
}

pub fn minimize(input: Input, rule: &str, corpus: &Corpus) -> Result<Input> {
    let observed = observe(&input, corpus)?;
    let Some(kept) = identities(&observed).find(|(finding, _)| finding.rule == rule) else {
        bail!(
            "{rule} does not fire on this plan, so there is no finding to keep; \
             add it without --minimize"
        );
    };
    let names: Vec<String> = input.files.entries.keys().cloned().collect();
    let mut shrinker = Shrinker {
        corpus,
        best: input,
        kept,
        allowed: observed.findings_anywhere(),
    };
    for name in names {
        shrinker.shrink_file(&name);
    }
    Ok(shrinker.best)
}

impl Shrinker<'_> {
    fn shrink_file(&mut self, name: &str) {
        let mut without_file = self.best.clone();
        without_file.files.entries.remove(name);
        if self.attempt(without_file) {
            return;
        }
        let Some(text) = self.best.files.text(name).map(str::to_owned) else {
            return;
        };
        if name.ends_with(".json")
            && let Ok(mut document) = serde_json::from_str(&text)
        {
            self.shrink_json(name, &mut document, "");
        } else {
            self.shrink_lines(name, text.split_inclusive('\n').collect());
        }
    }

    /// Takes out runs of lines, from half of the file down to one line.
    fn shrink_lines(&mut self, name: &str, mut lines: Vec<&str>) {
        let mut length = lines.len().next_power_of_two() / 2;
        while length > 0 {
            let mut start = 0;
            while start < lines.len() {
                let end = lines.len().min(start + length);
                let rest = [&lines[..start], &lines[end..]].concat();
                if self.attempt_text(name, rest.concat()) {
                    lines = rest;
                } else {
                    start += length;
                }
            }
            length /= 2;
        }
    }

    fn shrink_json(&mut self, name: &str, document: &mut Value, pointer: &str) {
        let steps: Vec<String> = match document.pointer(pointer) {
            Some(Value::Object(members)) => members.keys().cloned().collect(),
            // From the end, so that taking an item out moves none that is still to be tried.
            Some(Value::Array(items)) => (0..items.len())
                .rev()
                .map(|index| index.to_string())
                .collect(),
            _ => Vec::new(),
        };
        for step in steps {
            let child = format!("{pointer}/{step}");
            let mut trial = document.clone();
            let was_removed = unset(&mut trial, &child).is_some();
            if was_removed && self.attempt_text(name, format!("{trial:#}\n")) {
                *document = trial;
            } else {
                self.shrink_json(name, document, &child);
            }
        }
    }

    fn attempt_text(&mut self, name: &str, text: String) -> bool {
        let mut trial = self.best.clone();
        let entry = Entry::File(text.into_bytes());
        trial.files.entries.insert(name.to_owned(), entry);
        self.attempt(trial)
    }

    /// Keeps a smaller plan if the finding stands in it.
    fn attempt(&mut self, trial: Input) -> bool {
        let Ok(observed) = observe(&trial, self.corpus) else {
            return false;
        };
        let new = mismatch(&self.allowed, &observed.findings).unexpected;
        if !new.is_empty() || !identities(&observed).any(|found| found == self.kept) {
            return false;
        }
        self.best = trial;
        true
    }
}

/// Each finding, less what changes as lines move. The same words rule out the same rule firing for another reason.
fn identities(observed: &Observed) -> impl Iterator<Item = (Expectation, String)> {
    let findings = observed.findings.iter().zip(&observed.messages);
    findings.map(|(finding, message)| {
        let words = message.replace(|character: char| character.is_ascii_digit(), "");
        (finding.without_place(), words)
    })
}

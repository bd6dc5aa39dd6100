//! Shrinks a plan for as long as one finding holds and no other appears.

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde_json::Value;

use super::Corpus;
use super::case::Input;
use super::edit::unset;
use super::expectation::{Expectation, mismatch};
use super::files::Entry;
use super::stage::{Observed, observe};
use crate::syntax::scan::is_digit;

/// Each try checks the whole plan, so a large plan gets fewer tries, and the first ones take out the most.
const BYTES_CHECKED: usize = 200 << 20;
/// Laying a file out costs as much as checking this many bytes.
const FILE_COST: usize = 4096;

struct Shrinker<'a> {
    corpus: &'a Corpus,
    best: Input,
    kept: (Expectation, String),
    allowed: Vec<Expectation>,
    /// How many more bytes may be checked.
    allowance: usize,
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
        allowance: BYTES_CHECKED,
    };
    shrinker.shrink_alike_files();
    shrinker.shrink_alike_sections();
    for name in names {
        shrinker.shrink_file(&name);
    }
    Ok(shrinker.best)
}

impl Shrinker<'_> {
    /// Takes out all the files whose names differ only in their numbers.
    fn shrink_alike_files(&mut self) {
        let names = self.best.files.entries.keys();
        let kinds: IndexSet<String> = names.map(|name| without_digits(name)).collect();
        for kind in kinds {
            let mut trial = self.best.clone();
            trial
                .files
                .entries
                .retain(|name, _| without_digits(name) != kind);
            self.attempt(trial);
        }
    }

    /// Takes a section out of all files at once, or else all of it but its first words.
    fn shrink_alike_sections(&mut self) {
        let texts = self.best.files.texts(&[".md"]);
        let lines = texts.flat_map(|(_, text)| text.lines());
        let headings: IndexSet<String> = lines.filter_map(heading).collect();
        for name in headings {
            for lines_kept in [0, 2] {
                let mut trial = self.best.clone();
                for (file, text) in self.best.files.texts(&[".md"]) {
                    let shorter = with_section_cut(text, &name, lines_kept);
                    let entry = Entry::File(shorter.into_bytes());
                    trial.files.entries.insert(file.to_owned(), entry);
                }
                if self.attempt(trial) {
                    break;
                }
            }
        }
    }

    fn shrink_file(&mut self, name: &str) {
        if self.allowance == 0 {
            return;
        }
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
            while start < lines.len() && self.allowance > 0 {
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
            if self.allowance == 0 {
                return;
            }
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
        if self.allowance == 0 {
            return false;
        }
        let cost = |entry: &Entry| match entry {
            Entry::File(bytes) => FILE_COST + bytes.len(),
            _ => FILE_COST,
        };
        let spent = trial.files.entries.values().map(cost).sum();
        self.allowance = self.allowance.saturating_sub(spent);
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
    findings.map(|(finding, message)| (finding.without_place(), without_digits(message)))
}

fn without_digits(text: &str) -> String {
    text.replace(is_digit, "")
}

/// A heading of the second level, which many of a plan's files have in common.
fn heading(line: &str) -> Option<String> {
    line.starts_with("## ")
        .then(|| without_digits(line.trim_end()))
}

/// Keeps this many lines of each section of a name, with its heading and without the blank ones.
fn with_section_cut(text: &str, name: &str, lines_kept: usize) -> String {
    let mut shorter = String::new();
    let mut room = usize::MAX;
    for line in text.split_inclusive('\n') {
        if let Some(heading) = heading(line) {
            room = if heading == name {
                lines_kept
            } else {
                usize::MAX
            };
        }
        if room > 0 {
            shorter += line;
            room -= usize::from(!line.trim().is_empty());
        }
    }
    shorter
}

//! Changes that leave a plan's meaning as it was, so that no verdict may move.

use serde_json::Value;

use super::edit::{Edit, Saving};
use super::files::Files;
use super::mutation::{Effect, Mutation};
use super::parts::Parts;
use super::restyle::{rewrapped, translated_heading, with_br, with_dates_as};
use crate::facts::Facts;

const TEXT: &[&str] = &[".md", ".json", ".ndjson", ".jsonl"];
const MARKDOWN: &[&str] = &[".md"];
const JSON: &[&str] = &[".json"];
const INDEXES: &[&str] = &["README.md", "task_plan.md"];

const EXAMPLE: &str = "\
- [ ] Task 99: An example

Plan Status: 0/99 completed

### Phase 99: An example

**Status:** pending
";

/// Collects the changes that can be made in one plan.
struct Maker<'a> {
    files: &'a Files,
    has_attestation: bool,
    has_receipt: bool,
    mutations: Vec<Mutation>,
}

pub fn all(facts: &Facts, files: &Files) -> Vec<Mutation> {
    let parts = Parts::of(facts);
    let mut maker = Maker {
        files,
        has_attestation: parts.pwf.is_some_and(|pwf| !pwf.attestation.is_absent()),
        has_receipt: parts.has_receipt,
        mutations: Vec::new(),
    };
    maker.save("CRLF line ends", Saving::Crlf);
    maker.save("A byte-order mark", Saving::Bom);
    maker.save("UTF-16", Saving::Utf16);
    maker.rewrite_lines("Other list markers", with_star_marker);
    maker.rewrite_lines("Capital X in boxes", |line| {
        line.replacen("- [x]", "- [X]", 1)
    });
    maker.rewrite_lines("Blanks at line ends", |line| format!("{line} \t"));
    maker.rewrite("Front matter", MARKDOWN, with_front_matter);
    maker.rewrite("An example in a fence", INDEXES, |text| {
        with_preamble(text, &format!("```markdown\n{EXAMPLE}```\n"))
    });
    maker.rewrite("An example in a quote", INDEXES, |text| {
        let quoted = EXAMPLE.trim_end().replace('\n', "\n> ");
        with_preamble(text, &format!("> {quoted}\n"))
    });
    // planning-with-files is defined on raw lines: it counts what is in a comment, and only its own words and spaces.
    if !parts.is_pwf {
        maker.rewrite("An example in a comment", &["README.md"], |text| {
            with_preamble(text, &format!("<!--\n{EXAMPLE}-->\n"))
        });
        maker.rewrite_lines("Non-breaking spaces", |line| line.replace(": ", ":\u{a0}"));
        maker.rewrite_lines("Numbered headings", with_heading_number);
        maker.rewrite("Narrow paragraphs", MARKDOWN, |text| rewrapped(text, 24));
        maker.rewrite("Paragraphs on one line", MARKDOWN, |text| {
            rewrapped(text, 100_000)
        });
        maker.rewrite("<br> for line breaks", MARKDOWN, with_br);
        maker.rewrite("Dates with slashes", MARKDOWN, |text| {
            with_dates_as(text, "%Y/%m/%d")
        });
        maker.rewrite("Dates in words", MARKDOWN, |text| {
            with_dates_as(text, "%B %-d, %Y")
        });
        maker.rewrite("Translated headings", MARKDOWN, |text| {
            let translate = |line: &str| {
                translated_heading(line, text.len()).unwrap_or_else(|| line.to_owned())
            };
            Some(outside_fences(text, translate))
        });
    }
    let has_repeated_key = facts
        .problems
        .iter()
        .any(|problem| problem.kind == "duplicate-key");
    if !has_repeated_key {
        maker.rewrite("Other key order", JSON, |text| {
            let document = serde_json::from_str(text).ok()?;
            Some(format!("{:#}", with_keys_reversed(document)))
        });
        maker.rewrite("JSON on one line", JSON, |text| {
            let document: Value = serde_json::from_str(text).ok()?;
            Some(document.to_string())
        });
    }
    maker.mutations
}

impl Maker<'_> {
    fn save(&mut self, name: &'static str, saving: Saving) {
        self.add(name, TEXT, |file, _| {
            Some(Edit {
                save_as: Some(saving),
                ..Edit::of(file)
            })
        });
    }

    fn rewrite(
        &mut self,
        name: &'static str,
        endings: &[&str],
        change: impl Fn(&str) -> Option<String>,
    ) {
        self.add(name, endings, |file, text| {
            Some(Edit::writing(file, &change(text)?))
        });
    }

    fn rewrite_lines(&mut self, name: &'static str, change: fn(&str) -> String) {
        self.rewrite(name, MARKDOWN, |text| Some(outside_fences(text, change)));
    }

    /// Adds one mutation, which edits every file with one of these endings that may be edited.
    fn add(
        &mut self,
        name: &'static str,
        endings: &[&str],
        edit_of: impl Fn(&str, &str) -> Option<Edit>,
    ) {
        let mut edits = Vec::new();
        for (file, text) in self.files.texts(endings) {
            if !text.is_empty()
                && let Some(edit) = edit_of(file, text)
                && self.digests_allow(&edit)
                && edit.apply(&mut self.files.clone()).is_ok()
            {
                edits.push(edit);
            }
        }
        if !edits.is_empty() {
            self.mutations.push(Mutation {
                name,
                effect: Effect::Harmless,
                edits,
            });
        }
    }

    /// An attestation allows for nothing. A receipt's digests allow for CRLF and nothing else.
    fn digests_allow(&self, edit: &Edit) -> bool {
        if self.has_attestation && edit.file == "task_plan.md" {
            return false;
        }
        !self.has_receipt || matches!(edit.save_as, Some(Saving::Crlf))
    }
}

fn outside_fences(text: &str, change: impl Fn(&str) -> String) -> String {
    let mut changed = String::new();
    let mut in_fence = false;
    for line in text.lines() {
        let opening = line.trim_start();
        let is_fence = opening.starts_with("```") || opening.starts_with("~~~");
        if is_fence {
            in_fence = !in_fence;
        }
        if in_fence || is_fence || line == "---" {
            changed.push_str(line);
        } else {
            changed.push_str(&change(line));
        }
        changed.push('\n');
    }
    changed
}

fn with_star_marker(line: &str) -> String {
    match line.strip_prefix("- ") {
        Some(item) => format!("* {item}"),
        None => line.to_owned(),
    }
}

fn with_heading_number(line: &str) -> String {
    match line.split_once(' ') {
        Some((marks @ ("##" | "###"), words)) if words.starts_with(char::is_alphabetic) => {
            format!("{marks} 4. {words}")
        }
        _ => line.to_owned(),
    }
}

fn with_front_matter(text: &str) -> Option<String> {
    let rest = text.strip_prefix("# ")?;
    Some(format!("---\nstatus: pending\n---\n# {rest}"))
}

/// Puts a block between the title and what follows it.
fn with_preamble(text: &str, block: &str) -> Option<String> {
    let (title, rest) = text.strip_prefix("# ")?.split_once('\n')?;
    Some(format!("# {title}\n\n{block}\n{rest}"))
}

fn with_keys_reversed(value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .rev()
            .map(|(key, value)| (key, with_keys_reversed(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(with_keys_reversed).collect(),
        other => other,
    }
}

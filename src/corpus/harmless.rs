//! Changes that leave a plan's meaning as it was, so that no verdict may move.

use serde_json::Value;

use super::edit::{Edit, Saving};
use super::files::Files;
use super::mutate::{Effect, Mutation};
use super::parts::Parts;
use crate::facts::Facts;

const TEXT: [&str; 4] = [".md", ".json", ".ndjson", ".jsonl"];
const EXAMPLE: &str = "- [ ] Task 99: An example\n\nPlan Status: 0/99 completed\n\n### Phase 99: An example\n\n**Status:** pending\n";

pub fn all(facts: &Facts, files: &Files) -> Vec<Mutation> {
    let attested = Parts::of(facts)
        .pwf
        .is_some_and(|pwf| !pwf.attestation.is_absent());
    let (is_pwf, has_receipt) = (Parts::of(facts).is_pwf, Parts::of(facts).has_receipt);
    // A receipt's digests allow for CRLF and nothing else. An attestation allows for nothing.
    let may_change = |name: &str, is_crlf: bool| {
        !(attested && name == "task_plan.md") && (is_crlf || !has_receipt)
    };
    let has_repeats = facts
        .problems
        .iter()
        .any(|problem| problem.kind == "duplicate-key");

    let mut mutations = Vec::new();
    let mut add = |name, endings: &[&str], edit: &dyn Fn(&str, &str) -> Option<Edit>| {
        let texts = files
            .texts(endings)
            .filter(|(file, text)| may_change(file, name == "CRLF line ends") && !text.is_empty());
        let edits: Vec<Edit> = texts
            .filter_map(|(file, text)| edit(file, text))
            .filter(|edit| edit.apply(&mut files.clone()).is_ok())
            .collect();
        mutations.extend((!edits.is_empty()).then_some(Mutation {
            name,
            effect: Effect::Harmless,
            edits,
        }));
    };
    for (name, saving) in [
        ("CRLF line ends", Saving::Crlf),
        ("A byte-order mark", Saving::Bom),
        ("UTF-16", Saving::Utf16),
    ] {
        add(name, &TEXT, &|file, _| {
            Some(Edit {
                save_as: Some(saving),
                ..Edit::of(file)
            })
        });
    }
    let rewritten = |change: fn(&str) -> Option<String>| {
        move |file: &str, text: &str| {
            Some(Edit {
                write: Some(change(text)?),
                ..Edit::of(file)
            })
        }
    };
    add(
        "Other list markers",
        &[".md"],
        &rewritten(|text| each_line(text, |line| Some(format!("* {}", line.strip_prefix("- ")?)))),
    );
    add(
        "Capital X in boxes",
        &[".md"],
        &rewritten(|text| each_line(text, |line| Some(line.replacen("- [x]", "- [X]", 1)))),
    );
    add(
        "Blanks at line ends",
        &[".md"],
        &rewritten(|text| each_line(text, |line| Some(format!("{line} \t")))),
    );
    add(
        "Non-breaking spaces",
        &[".md"],
        &rewritten(|text| each_line(text, |line| Some(line.replace(": ", ":\u{a0}")))),
    );
    add(
        "Front matter",
        &[".md"],
        &rewritten(|text| {
            text.starts_with("# ")
                .then(|| format!("---\nstatus: pending\n---\n{text}"))
        }),
    );
    add(
        "An example in a fence",
        &["README.md", "task_plan.md"],
        &rewritten(|text| in_preamble(text, &format!("```markdown\n{EXAMPLE}```\n"))),
    );
    add(
        "An example in a quote",
        &["README.md", "task_plan.md"],
        &rewritten(|text| {
            in_preamble(
                text,
                &format!("> {}\n", EXAMPLE.trim_end().replace('\n', "\n> ")),
            )
        }),
    );
    // planning-with-files counts what is in a comment, and forbids anything before the word Phase.
    if !is_pwf {
        add(
            "An example in a comment",
            &["README.md"],
            &rewritten(|text| in_preamble(text, &format!("<!--\n{EXAMPLE}-->\n"))),
        );
        add(
            "Numbered headings",
            &[".md"],
            &rewritten(|text| each_line(text, numbered)),
        );
    }
    if !has_repeats {
        add(
            "Other key order",
            &[".json"],
            &rewritten(|text| Some(format!("{:#}", reversed(serde_json::from_str(text).ok()?)))),
        );
        add(
            "JSON on one line",
            &[".json"],
            &rewritten(|text| Some(serde_json::from_str::<Value>(text).ok()?.to_string())),
        );
    }
    mutations
}

/// Changes the lines outside code fences.
fn each_line(text: &str, change: fn(&str) -> Option<String>) -> Option<String> {
    let mut in_fence = false;
    let lines = text.lines().map(|line| {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        in_fence ^= is_fence;
        change(line)
            .filter(|_| !in_fence && !is_fence && line != "---")
            .unwrap_or_else(|| line.to_owned())
            + "\n"
    });
    Some(lines.collect())
}

fn numbered(line: &str) -> Option<String> {
    let (marks, words) = line
        .split_once(' ')
        .filter(|(marks, _)| matches!(*marks, "##" | "###"))?;
    words
        .starts_with(char::is_alphabetic)
        .then(|| format!("{marks} 4. {words}"))
}

/// Puts a block between the title and what follows it.
fn in_preamble(text: &str, block: &str) -> Option<String> {
    let (title, rest) = text
        .split_once('\n')
        .filter(|(title, _)| title.starts_with("# "))?;
    Some(format!("{title}\n\n{block}\n{rest}"))
}

fn reversed(value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .rev()
            .map(|(key, value)| (key, reversed(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        other => other,
    }
}

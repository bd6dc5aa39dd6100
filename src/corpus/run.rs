//! `corpus run`, which is also what `cargo test` does for each case.

use std::fmt::Write;

use anyhow::Result;

use super::case::Case;
use super::expectation::{Mismatch, mismatch};
use super::stage::{Observed, observe};
use super::{Answer, Corpus};

pub fn run(corpus: &Corpus, filter: Option<&str>) -> Result<Answer> {
    let results = corpus.each(filter, |case| {
        let observed = observe(&case.input, corpus)?;
        Ok(difference(&case, &observed))
    })?;
    let mut text = String::new();
    let mut failed = 0;
    for (name, result) in &results {
        match result {
            Ok(None) => continue,
            Ok(Some(difference)) => writeln!(text, "FAIL {name}: {difference}")?,
            Err(error) => writeln!(text, "FAIL {name}: cannot be run\n  {error:#}\n")?,
        }
        failed += 1;
    }
    writeln!(text, "{} passed, {failed} failed", results.len() - failed)?;
    Ok(Answer {
        text,
        passed: failed == 0,
    })
}

/// How a case's expectation differs from what was found: the kinds of mismatch, then a diff.
pub(super) fn difference(case: &Case, observed: &Observed) -> Option<String> {
    let Mismatch {
        missing,
        unexpected,
    } = mismatch(&case.findings, &observed.findings);
    let is_wrong_verdict = case.verdict != observed.verdict;

    let mut kinds = Vec::new();
    if is_wrong_verdict {
        kinds.push("wrong verdict");
    }
    if !missing.is_empty() {
        kinds.push("missing");
    }
    if !unexpected.is_empty() {
        kinds.push("unexpected");
    }
    if kinds.is_empty() {
        return None;
    }

    let mut lines = vec![
        kinds.join(", "),
        format!("  {}", case.purpose),
        "  --- expected".to_owned(),
        "  +++ found".to_owned(),
    ];
    if is_wrong_verdict {
        lines.push(format!("  - {}", case.verdict.name()));
        lines.push(format!("  + {}", observed.verdict.name()));
    }
    for finding in missing {
        lines.push(format!("  - {finding}"));
    }
    for (finding, message) in observed.findings.iter().zip(&observed.messages) {
        // By address, since one of two equal findings may be expected.
        if unexpected.iter().any(|other| std::ptr::eq(*other, finding)) {
            lines.push(format!("  + {finding}  ({message})"));
        } else {
            lines.push(format!("    {finding}"));
        }
    }
    Some(lines.join("\n") + "\n")
}

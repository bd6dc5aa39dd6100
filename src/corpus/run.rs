//! `corpus run`, which is also what `cargo test` does for each case.

use std::fmt::Write;

use anyhow::Result;

use super::Corpus;
use super::case::Case;
use super::expectation::mismatch;
use super::stage::{Observed, observe};

/// What a corpus command has to say, and whether all was well.
pub struct Outcome {
    pub text: String,
    pub passed: bool,
}

pub fn run(corpus: &Corpus, filter: Option<&str>) -> Result<Outcome> {
    let results = corpus.each(filter, |case| {
        Ok(difference(&case, &observe(&case.input, corpus)?))
    })?;
    let (mut text, mut failed) = (String::new(), 0);
    for (name, result) in &results {
        let complaint = match result {
            Ok(None) => continue,
            Ok(Some(difference)) => difference.clone(),
            Err(error) => format!("cannot be run\n  {error:#}\n"),
        };
        writeln!(text, "FAIL {name}: {complaint}")?;
        failed += 1;
    }
    writeln!(text, "{} passed, {failed} failed", results.len() - failed)?;
    Ok(Outcome {
        text,
        passed: failed == 0,
    })
}

/// How a case's expectation differs from what was found: the kinds of mismatch, then a diff.
pub(super) fn difference(case: &Case, observed: &Observed) -> Option<String> {
    let (missing, unexpected) = mismatch(&case.findings, &observed.findings);
    let wrong_verdict = case.verdict != observed.verdict;
    let kinds = [
        (wrong_verdict, "wrong verdict"),
        (!missing.is_empty(), "missing"),
        (!unexpected.is_empty(), "unexpected"),
    ];
    let kinds: Vec<&str> = kinds
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, kind)| kind)
        .collect();
    let mut lines = vec![
        kinds.join(", "),
        format!("  {}", case.purpose),
        "  --- expected".to_owned(),
        "  +++ found".to_owned(),
    ];
    lines.extend(wrong_verdict.then(|| {
        format!(
            "  - {}\n  + {}",
            case.verdict.name(),
            observed.verdict.name()
        )
    }));
    lines.extend(missing.iter().map(|finding| format!("  - {finding}")));
    for (finding, message) in observed.findings.iter().zip(&observed.messages) {
        let is_unexpected = unexpected.iter().any(|other| std::ptr::eq(*other, finding));
        lines.push(if is_unexpected {
            format!("  + {finding}  ({message})")
        } else {
            format!("    {finding}")
        });
    }
    (!kinds.is_empty()).then(|| lines.join("\n") + "\n")
}

//! `corpus bless`: makes the cases expect what plancheck finds.

use std::fmt::Write;

use anyhow::Result;

use super::expectation::to_toml;
use super::run::difference;
use super::stage::{Observed, observe};
use super::{Answer, Corpus, folder_of};

pub fn bless(corpus: &Corpus, filter: Option<&str>, verdicts_too: bool) -> Result<Answer> {
    let results = corpus.each(filter, |case| Ok((observe(&case.input, corpus)?, case)))?;
    let mut text = String::new();
    let mut blessed = 0;
    let mut refused = 0;
    for (name, result) in results {
        let (observed, case) = result?;
        let Some(difference) = difference(&case, &observed) else {
            continue;
        };
        let changes_verdict = observed.verdict != case.verdict;
        if changes_verdict && !verdicts_too {
            write!(text, "REFUSED {name}: {difference}")?;
            writeln!(text, "  A changed verdict needs --verdicts.\n")?;
            refused += 1;
            continue;
        }
        rewrite(corpus, name, &observed)?;
        writeln!(text, "BLESSED {name}: {difference}")?;
        if changes_verdict {
            writeln!(text, "  Move it to {}/.\n", folder_of(observed.verdict))?;
        }
        blessed += 1;
    }
    writeln!(text, "{blessed} blessed, {refused} refused")?;
    Ok(Answer {
        text,
        passed: refused == 0,
    })
}

/// Keeps the rest of the file as it is, comments included.
fn rewrite(corpus: &Corpus, name: &str, observed: &Observed) -> Result<()> {
    let stored = corpus.store().case_file(name)?;
    let mut document: toml_edit::DocumentMut = stored.text.parse()?;
    document["verdict"] = toml_edit::value(observed.verdict.key());
    document["findings"] = toml_edit::value(to_toml(&observed.findings));
    std::fs::write(&stored.path, document.to_string())?;
    Ok(())
}

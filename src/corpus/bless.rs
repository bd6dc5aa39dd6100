//! `corpus bless`: makes the cases expect what plancheck finds.

use std::fmt::Write;

use anyhow::Result;

use super::case::CASE_FILE;
use super::expectation::to_toml;
use super::run::{Outcome, difference};
use super::stage::observe;
use super::{Corpus, shelf};
use crate::source::Disk;
use crate::source::stored::StoredFile;

pub fn bless(corpus: &Corpus, filter: Option<&str>, verdicts_too: bool) -> Result<Outcome> {
    let results = corpus.each(filter, |case| Ok((observe(&case.input, corpus)?, case)))?;
    let (mut text, mut blessed, mut refused) = (String::new(), 0, 0);
    for (name, result) in results {
        let (observed, case) = result?;
        let Some(difference) = difference(&case, &observed) else {
            continue;
        };
        if observed.verdict != case.verdict && !verdicts_too {
            writeln!(
                text,
                "REFUSED {name}: {difference}  A changed verdict needs --verdicts.\n"
            )?;
            refused += 1;
            continue;
        }
        let stored = StoredFile::read(
            &Disk,
            &corpus.folder.join(name).join(CASE_FILE),
            &corpus.request.directory,
        )?;
        let mut document: toml_edit::DocumentMut = stored.text.parse()?;
        document["verdict"] = toml_edit::value(observed.verdict.key());
        document["findings"] = toml_edit::value(to_toml(&observed.findings));
        std::fs::write(&stored.path, document.to_string())?;
        writeln!(text, "BLESSED {name}: {difference}")?;
        if observed.verdict != case.verdict {
            writeln!(text, "  Move it to {}/.\n", shelf(observed.verdict))?;
        }
        blessed += 1;
    }
    writeln!(text, "{blessed} blessed, {refused} refused")?;
    Ok(Outcome {
        text,
        passed: refused == 0,
    })
}

//! `corpus export`: every case as plain folders with one index, for use without plancheck.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::Corpus;
use super::run::Outcome;
use super::stage::NOW;
use crate::text::counted;

pub fn export(corpus: &Corpus, destination: &Path) -> Result<Outcome> {
    if destination
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        bail!("{} is not empty", destination.display());
    }
    let mut index = Vec::new();
    for (name, case) in corpus.each(None, Ok)? {
        let (case, project) = (case?, format!("cases/{name}"));
        let before = case
            .input
            .before
            .as_ref()
            .map(|files| (files, format!("before/{name}")));
        for (files, folder) in before
            .iter()
            .cloned()
            .chain([(&case.input.files, project.clone())])
        {
            std::fs::create_dir_all(destination.join(&folder))?;
            files
                .write(&destination.join(&folder))
                .with_context(|| format!("cannot export {name}"))?;
        }
        let findings = case.findings.iter().map(
            |it| json!({ "level": it.level, "rule": it.rule, "task": it.task, "place": it.place }),
        );
        index.push(json!({
            "name": name,
            "purpose": case.purpose,
            "project": project,
            "plan": case.input.files.has_plan().then(|| format!("{project}/{}", case.input.files.plan_path)),
            "before": before.map(|(_, folder)| folder),
            "plain": case.input.is_plain(),
            "options": case.input.options,
            "verdict": case.verdict,
            "exit_code": case.verdict.exit_code(),
            "findings": findings.collect::<Vec<_>>(),
        }));
    }
    let text = format!(
        "Exported {} to {}.\n",
        counted(index.len(), "case"),
        destination.display()
    );
    std::fs::write(
        destination.join("index.json"),
        format!(
            "{:#}\n",
            json!({ "version": 1, "now": NOW, "cases": index })
        ),
    )?;
    Ok(Outcome { text, passed: true })
}

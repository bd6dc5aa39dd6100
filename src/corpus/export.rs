//! `corpus export`: every case as plain folders with one index, for use without plancheck.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::case::Case;
use super::stage::NOW;
use super::{Answer, Corpus};
use crate::text::counted;

pub fn export(corpus: &Corpus, destination: &Path) -> Result<Answer> {
    if let Ok(mut entries) = destination.read_dir()
        && entries.next().is_some()
    {
        bail!("{} is not empty", destination.display());
    }
    let mut cases = Vec::new();
    for (name, case) in corpus.each(None, Ok)? {
        let entry = export_case(&case?, destination);
        cases.push(entry.with_context(|| format!("cannot export {name}"))?);
    }
    let index = json!({ "version": 1, "now": NOW, "cases": cases });
    fs::write(destination.join("index.json"), format!("{index:#}\n"))?;

    let cases = counted(cases.len(), "case");
    let text = format!("Exported {cases} to {}.\n", destination.display());
    Ok(Answer { text, passed: true })
}

/// Gives the case's entry in the index.
fn export_case(case: &Case, destination: &Path) -> Result<Value> {
    let Case { name, input, .. } = case;
    let project = format!("cases/{name}");
    input.files.write(&destination.join(&project))?;

    let mut before = None;
    if let Some(files) = &input.before {
        let folder = format!("before/{name}");
        files.write(&destination.join(&folder))?;
        before = Some(folder);
    }
    let plan = format!("{project}/{}", input.files.plan_path);
    Ok(json!({
        "name": name,
        "purpose": case.purpose,
        "project": project,
        "plan": input.files.has_plan().then_some(plan),
        "before": before,
        "plain": input.is_plain(),
        "options": input.options,
        "verdict": case.verdict,
        "exit_code": case.verdict.exit_code(),
        "findings": case.findings,
    }))
}

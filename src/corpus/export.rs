//! `corpus export`: every case as plain folders with one index, for use without plancheck.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::case::Case;
use super::expectation::Expectation;
use super::files::Files;
use super::stage::NOW;
use super::{Answer, Corpus};
use crate::finding::Verdict;
use crate::text::counted;

#[derive(Serialize)]
struct Index {
    version: u32,
    now: &'static str,
    cases: Vec<Exported>,
}

#[derive(Serialize)]
struct Exported {
    name: String,
    purpose: String,
    project: String,
    plan: Option<String>,
    before: Option<String>,
    plain: bool,
    options: Vec<String>,
    verdict: Verdict,
    exit_code: u8,
    findings: Vec<Expectation>,
}

pub fn export(corpus: &Corpus, destination: &Path) -> Result<Answer> {
    if let Ok(mut entries) = destination.read_dir()
        && entries.next().is_some()
    {
        bail!("{} is not empty", destination.display());
    }
    let mut index = Index {
        version: 1,
        now: NOW,
        cases: Vec::new(),
    };
    for (name, case) in corpus.each(None, Ok)? {
        let exported = export_case(name, case?, destination);
        let exported = exported.with_context(|| format!("cannot export {name}"))?;
        index.cases.push(exported);
    }
    let json = serde_json::to_string_pretty(&index)? + "\n";
    fs::write(destination.join("index.json"), json)?;

    let cases = counted(index.cases.len(), "case");
    let text = format!("Exported {cases} to {}.\n", destination.display());
    Ok(Answer { text, passed: true })
}

fn export_case(name: &str, case: Case, destination: &Path) -> Result<Exported> {
    let input = case.input;
    let project = format!("cases/{name}");
    write(&input.files, &destination.join(&project))?;

    let mut before = None;
    if let Some(files) = &input.before {
        let folder = format!("before/{name}");
        write(files, &destination.join(&folder))?;
        before = Some(folder);
    }
    let mut plan = None;
    if input.files.has_plan() {
        plan = Some(format!("{project}/{}", input.files.plan_path));
    }
    Ok(Exported {
        name: name.to_owned(),
        purpose: case.purpose,
        project,
        plan,
        before,
        plain: input.is_plain(),
        options: input.options,
        verdict: case.verdict,
        exit_code: case.verdict.exit_code(),
        findings: case.findings,
    })
}

fn write(files: &Files, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    files.write(folder)
}

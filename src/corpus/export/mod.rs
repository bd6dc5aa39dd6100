//! `corpus export`: every case as plain folders with one index, for use without plancheck.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::case::Case;
use super::stage::{NOW, isolated_git, lay_out, observe, run_git};
use super::{Answer, Corpus, requirements};
use crate::bundle;
use crate::text::counted;

const README: &str = include_str!("README.md");
const SCHEMA: &str = include_str!("index.schema.json");

pub fn export(corpus: &Corpus, destination: &Path) -> Result<Answer> {
    if let Ok(mut entries) = destination.read_dir()
        && entries.next().is_some()
    {
        bail!("{} is not empty", destination.display());
    }
    let folder = corpus.request.absolute(destination);
    let mut cases = Vec::new();
    for (name, entry) in corpus.each(None, |case| export_case(corpus, &case, &folder))? {
        cases.push(entry.with_context(|| format!("cannot export {name}"))?);
    }
    let list: Value = serde_json::from_str(bundle::REQUIREMENTS)?;
    let index =
        json!({ "version": 1, "now": NOW, "requirements": list["requirement"], "cases": cases });
    fs::write(folder.join("index.json"), format!("{index:#}\n"))?;
    fs::write(folder.join("index.schema.json"), SCHEMA)?;
    fs::write(folder.join("README.md"), README)?;
    fs::write(folder.join(".gitattributes"), "* -text\n")?;

    let cases = counted(cases.len(), "case");
    let text = format!(
        "Exported {cases} to {}. Its README.md says how to use them.\n",
        destination.display()
    );
    Ok(Answer { text, passed: true })
}

/// Gives the case's entry in the index.
fn export_case(corpus: &Corpus, case: &Case, destination: &Path) -> Result<Value> {
    let Case { name, input, .. } = case;
    let project = format!("cases/{name}");
    let root = destination.join(&project);
    let commits = lay_out(input, &root, input.git)?;
    let history = input.git.then(|| format!("history/{name}.txt"));
    if let Some(history) = &history {
        save_history(&root, &commits, &destination.join(history))?;
    }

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
        "generation": observe(input, corpus)?.generation,
        "project": project,
        "plan": input.files.has_plan().then_some(plan),
        "before": before,
        "history": history,
        "base": input.base(),
        "plain": input.can_grade() && input.commits.is_empty(),
        "options": input.options,
        "verdict": case.verdict,
        "exit_code": case.verdict.exit_code(),
        "findings": case.findings,
        "requirements": requirements::broken_by(corpus, case),
    }))
}

/// A repository could not be kept inside another, so it becomes a stream for `git fast-import`.
fn save_history(root: &Path, commits: &[String], file: &Path) -> Result<()> {
    run_git(root, &["branch", "--move", "main"])?;
    // A commit outside the history of HEAD needs a name to be kept.
    for (number, id) in (1..).zip(commits) {
        run_git(
            root,
            &["update-ref", &format!("refs/cases/commit-{number}"), id],
        )?;
    }
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    let mut git = isolated_git(root);
    let status = git
        .args(["fast-export", "--all"])
        .stdout(fs::File::create(file)?)
        .status()?;
    if !status.success() {
        bail!("git fast-export failed");
    }
    Ok(fs::remove_dir_all(root.join(".git"))?)
}

//! Lays a case out in a temporary folder and checks it there, as a user's project would be checked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::Corpus;
use super::case::{Commit, Input};
use super::expectation::Expectation;
use crate::facts::UNKNOWN_GENERATION;
use crate::finding::{Finding, Verdict};
use crate::session::{ConfigChoice, Request, config};
use crate::source::{decode, git, paths};

/// The time that a case is judged by, unless its options give another.
pub const NOW: &str = "2026-09-13T15:00:00Z";

const INIT: &[&str] = &["init", "--quiet", "--template=", "--object-format=sha1"];
const COMMIT: &[&str] = &["commit", "--quiet", "--allow-empty", "--message"];
const MESSAGE: &str = "corpus";

pub struct Stage {
    _temporary: TempDir,
    pub root: PathBuf,
    pub plan: PathBuf,
}

/// What a check of a case found.
pub struct Observed {
    pub verdict: Verdict,
    pub findings: Vec<Expectation>,
    pub messages: Vec<String>,
    /// The rules that applied and held.
    pub held: Vec<String>,
    pub generation: &'static str,
}

impl Observed {
    /// The findings without their places, for comparing with a plan whose lines have moved.
    pub fn findings_anywhere(&self) -> Vec<Expectation> {
        let findings = self.findings.iter();
        findings.map(Expectation::without_place).collect()
    }

    pub fn has_finding_of(&self, rule: &str) -> bool {
        self.findings.iter().any(|finding| finding.rule == rule)
    }

    /// A check reports its own crash as a plan that it could not read.
    pub fn crashed(&self) -> bool {
        let mut messages = self.messages.iter();
        messages.any(|message| message.contains("plancheck crashed"))
    }
}

impl Stage {
    pub fn new(input: &Input, in_git: bool) -> Result<Self> {
        let temporary = tempfile::Builder::new().prefix("plancheck-").tempdir()?;
        let root = temporary.path().join("project");
        lay_out(input, &root, in_git)?;
        Ok(Self {
            plan: paths::tidy(&root.join(&input.files.plan_path)),
            root,
            _temporary: temporary,
        })
    }

    pub fn request(&self, input: &Input, corpus: &Corpus) -> Result<Request> {
        let mut arguments = vec!["--now", NOW, "--git", "yes", "--jobs", "1"];
        let base = input.base();
        if let Some(base) = &base {
            arguments.extend(["--base", base]);
        }
        arguments.extend(input.options.iter().map(String::as_str));
        let mut request = (corpus.parse_options)(&self.root, &arguments)?;
        request.is_at_rest = true;
        let options = &mut request.options;
        options.rules.extend_from_slice(corpus.rule_folders());
        options.rules.extend_from_slice(&input.rules);
        let is_configured = self.root.join(config::FILE_NAME).exists();
        // Nothing above the temporary folder may configure the check.
        if options.config == ConfigChoice::Nearest && !input.git && !is_configured {
            options.config = ConfigChoice::Nothing;
        }
        let chooses_plans = !options.plan.is_empty() || input.before.is_some() || is_configured;
        if input.files.has_plan() && !chooses_plans {
            options.plan.push(format!("./{}", input.files.plan_path));
        }
        Ok(request)
    }

    fn expectation(&self, finding: &Finding) -> Expectation {
        let place = if finding.place.path.starts_with(&self.plan) {
            finding.place.under(&self.plan)
        } else {
            format!("/{}", finding.place.under(&self.root))
        };
        Expectation {
            level: finding.level().to_owned(),
            rule: finding.rule.id.clone(),
            task: finding.task.clone(),
            place: Some(place).filter(|place| place != "." && place != "/."),
        }
    }
}

/// Gives the ids of the case's own commits.
pub fn lay_out(input: &Input, root: &Path, in_git: bool) -> Result<Vec<String>> {
    fs::create_dir_all(root)?;
    if in_git {
        run_git(root, INIT)?;
    }
    if input.git {
        run_git(root, &[COMMIT, &[MESSAGE]].concat())?;
    }
    if let Some(before) = &input.before {
        before.write(root)?;
        run_git(root, &["add", "--all"])?;
        run_git(root, &[COMMIT, &[MESSAGE]].concat())?;
        clear_work_tree(root)?;
    }
    let mut ids = Vec::new();
    let mut files = input.files.clone();
    for (position, commit) in input.commits.iter().enumerate() {
        let id = make_commit(root, commit)?;
        files.replace_everywhere(&format!("<commit {}>", position + 1), &id);
        ids.push(id);
    }
    files.write(root)?;
    Ok(ids)
}

pub fn observe(input: &Input, corpus: &Corpus) -> Result<Observed> {
    let stage = Stage::new(input, input.git)?;
    let request = stage.request(input, corpus)?;
    let report = corpus.session.check(&request)?;
    Ok(Observed {
        verdict: report.verdict(),
        findings: report
            .findings()
            .map(|finding| stage.expectation(finding))
            .collect(),
        messages: report.findings().map(Finding::headline).collect(),
        held: report
            .subjects()
            .flat_map(|subject| &subject.results().held)
            .map(|rule| rule.id.clone())
            .collect(),
        generation: report
            .plans
            .first()
            .map_or(UNKNOWN_GENERATION, |plan| plan.generation),
    })
}

/// Gives its id.
fn make_commit(root: &Path, commit: &Commit) -> Result<String> {
    commit.files.write(root)?;
    run_git(root, &["add", "--ignore-removal", "."])?;
    let date = format!("--date={}", commit.authored.as_deref().unwrap_or(NOW));
    let message = commit.message.as_deref().unwrap_or(MESSAGE);
    run_git(root, &[COMMIT, &[message, &date]].concat())?;
    let id = run_git(root, &["rev-parse", "HEAD"])?;
    if commit.detached {
        run_git(root, &["reset", "--quiet", "HEAD~"])?;
    }
    Ok(id)
}

fn clear_work_tree(root: &Path) -> Result<()> {
    for entry in root.read_dir()? {
        let entry = entry?;
        if entry.file_name() == ".git" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// The author's own git configuration must not shape a case.
pub fn isolated_git(root: &Path) -> Command {
    let mut command = git::command(root);
    command.env("GIT_CONFIG_GLOBAL", root.join(".git/none"));
    command.env("GIT_CONFIG_NOSYSTEM", "1");
    // A fixed author and time give the first commit an id that a case can record.
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "corpus");
        command.env(format!("GIT_{role}_EMAIL"), "corpus@example.invalid");
        command.env(format!("GIT_{role}_DATE"), NOW);
    }
    command.args(["-c", "maintenance.auto=false"]);
    command
}

pub fn run_git(root: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = isolated_git(root);
    command.args(arguments);
    let output = command.output().context("this case needs git")?;
    if !output.status.success() {
        let reason = decode(&output.stderr).text;
        bail!("git {} failed: {}", arguments.join(" "), reason.trim());
    }
    Ok(decode(&output.stdout).text.trim().to_owned())
}

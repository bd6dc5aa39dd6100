//! Lays a case out in a temporary folder and checks it there, as a user's project would be checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;
use tempfile::TempDir;

use super::Corpus;
use super::case::Input;
use super::expectation::Expectation;
use crate::check::{self, Options, Request, Scope};
use crate::discover::Environment;
use crate::facts::{Facts, Generation};
use crate::report::{Finding, Verdict};
use crate::{git, paths};

/// The time that a case is judged by, unless its options give another.
pub const NOW: &str = "2026-09-13T15:00:00Z";

const COMMIT: &[&str] = &["commit", "--quiet", "--allow-empty", "--message=corpus"];

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct CaseOptions {
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    options: Options,
}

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
    pub generation: Generation,
}

impl Stage {
    pub fn new(input: &Input, in_git: bool) -> Result<Self> {
        let temporary = tempfile::Builder::new().prefix("plancheck-").tempdir()?;
        let root = temporary.path().join("project");
        std::fs::create_dir(&root)?;
        if in_git {
            run_git(
                &root,
                &["init", "--quiet", "--template=", "--object-format=sha1"],
            )?;
        }
        if input.git {
            run_git(&root, COMMIT)?;
        }
        if let Some(before) = &input.before {
            before.write(&root)?;
            run_git(&root, &["add", "--all"])?;
            run_git(&root, COMMIT)?;
            for entry in root
                .read_dir()?
                .flatten()
                .filter(|entry| entry.file_name() != ".git")
            {
                if entry.file_type()?.is_dir() {
                    std::fs::remove_dir_all(entry.path())
                } else {
                    std::fs::remove_file(entry.path())
                }?;
            }
        }
        input.files.write(&root)?;
        Ok(Self {
            plan: paths::tidy(&root.join(&input.files.plan_path)),
            root,
            _temporary: temporary,
        })
    }

    fn request(&self, input: &Input, corpus: &Corpus) -> Result<Request> {
        let mut defaults = vec!["--now", NOW, "--git", "yes", "--jobs", "1"];
        defaults.extend(input.before.iter().flat_map(|_| ["--base", "HEAD"]));
        let parsed = CaseOptions::try_parse_from(
            defaults
                .into_iter()
                .chain(input.options.iter().map(String::as_str)),
        );
        let CaseOptions { repo, mut options } = parsed.map_err(|error| {
            anyhow!(
                "its options: {}",
                error.to_string().lines().next().unwrap_or_default()
            )
        })?;
        options.rules.extend(corpus.rule_folders.iter().cloned());
        // Nothing above the temporary folder may configure the check.
        options.no_config |= options.config.is_none()
            && !input.git
            && !self.root.join(crate::config::FILE_NAME).exists();
        if options.plan.is_empty()
            && input.before.is_none()
            && input.files.has_plan()
            && !self.root.join(crate::config::FILE_NAME).exists()
        {
            options.plan.push(format!("./{}", input.files.plan_path));
        }
        let (directory, environment) = (self.root.clone(), Environment::default());
        Ok(Request {
            options,
            directory,
            paths: Vec::new(),
            plans: Vec::new(),
            scope: Scope::Search,
            repository: repo,
            environment,
            progress: false,
        })
    }

    pub fn facts(&self, input: &Input, corpus: &Corpus) -> Result<Facts> {
        check::facts(&self.request(input, corpus)?, Some(&corpus.rules))
    }

    fn expectation(&self, finding: &Finding) -> Expectation {
        let in_plan = finding.place.path.starts_with(&self.plan);
        let place = if in_plan {
            finding.place.under(&self.plan)
        } else {
            format!("/{}", finding.place.under(&self.root))
        };
        let place = Some(place).filter(|place| !matches!(place.as_str(), "." | "/."));
        Expectation {
            level: finding.level().to_owned(),
            rule: finding.rule.id.clone(),
            task: finding.task.clone(),
            place,
        }
    }
}

pub fn observe(input: &Input, corpus: &Corpus) -> Result<Observed> {
    let stage = Stage::new(input, input.git)?;
    let request = stage.request(input, corpus)?;
    let report = check::run(
        &request,
        (request.options.rules == corpus.rule_folders).then_some(&corpus.rules),
    )?;
    Ok(Observed {
        verdict: report.verdict(),
        findings: report
            .findings()
            .map(|finding| stage.expectation(finding))
            .collect(),
        messages: report.findings().map(Finding::headline).collect(),
        held: report
            .subjects()
            .flat_map(|subject| subject.rules_at(&subject.held))
            .map(|rule| rule.id.clone())
            .collect(),
        generation: report
            .plans
            .first()
            .map(|plan| plan.generation)
            .unwrap_or_default(),
    })
}

/// The author's own git configuration must not shape a case.
fn run_git(root: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = git::command(root);
    command
        .env("GIT_CONFIG_GLOBAL", root.join(".git/none"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "maintenance.auto=false"]);
    // A fixed author and time give the first commit an id that a case can record.
    for role in ["AUTHOR", "COMMITTER"] {
        let identity = [
            ("NAME", "corpus"),
            ("EMAIL", "corpus@example.invalid"),
            ("DATE", NOW),
        ];
        command.envs(identity.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
    }
    let output = command
        .args(arguments)
        .output()
        .context("this case needs git")?;
    if !output.status.success() {
        bail!(
            "git {} failed: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        );
    }
    Ok(())
}

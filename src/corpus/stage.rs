//! Lays a case out in a temporary folder and checks it there, as a user's project would be checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use tempfile::TempDir;

use super::case::Input;
use super::expectation::Expectation;
use super::{CaseOptions, Corpus};
use crate::facts::{Facts, UNKNOWN_GENERATION};
use crate::finding::{Finding, Verdict};
use crate::session::{ConfigChoice, Request, config};
use crate::source::{git, paths};

/// The time that a case is judged by, unless its options give another.
pub const NOW: &str = "2026-09-13T15:00:00Z";

const COMMIT: &[&str] = &["commit", "--quiet", "--allow-empty", "--message=corpus"];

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
        let mut arguments = vec!["--now", NOW, "--git", "yes", "--jobs", "1"];
        if input.before.is_some() {
            arguments.extend(["--base", "HEAD"]);
        }
        arguments.extend(input.options.iter().map(String::as_str));
        let CaseOptions {
            repository,
            mut options,
        } = (corpus.parse_options)(&arguments)?;
        options
            .rules
            .extend(corpus.request.options.rules.iter().cloned());
        let is_configured = self.root.join(config::FILE_NAME).exists();
        // Nothing above the temporary folder may configure the check.
        if options.config == ConfigChoice::Nearest && !input.git && !is_configured {
            options.config = ConfigChoice::Nothing;
        }
        if options.plan.is_empty()
            && input.before.is_none()
            && input.files.has_plan()
            && !is_configured
        {
            options.plan.push(format!("./{}", input.files.plan_path));
        }
        Ok(Request {
            repository,
            ..Request::new(self.root.clone(), options)
        })
    }

    pub fn facts(&self, input: &Input, corpus: &Corpus) -> Result<Facts> {
        corpus.session.facts(&self.request(input, corpus)?)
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
            crate::source::decode(&output.stderr).text.trim()
        );
    }
    Ok(())
}

//! `corpus add`: turns a plan met in the wild into a case.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;

use super::case::{COMMIT_RULE, Case, Input};
use super::edit::{self, Edit};
use super::expectation::{self, Expectation};
use super::files::{Entry, Files};
use super::minimize::minimize;
use super::run::difference;
use super::stage::{Observed, observe};
use super::{Answer, CASE_FILE, Corpus, folder_of, is_plain_name};
use crate::finding::{Severity, Verdict};
use crate::formats::Location;
use crate::formats::dwp::DeepWorkPlan;
use crate::session::Scope;
use crate::source::{Disk, decode, paths, secrets};

pub struct Addition {
    /// A path, or a name as `--plan` takes it.
    pub plan: String,
    pub name: String,
    /// The verdict that the standard gives the plan.
    pub verdict: Verdict,
    /// The rule that must fire.
    pub rule: Option<String>,
    /// A rule that fires and should not.
    pub not_rule: Option<String>,
    pub purpose: Option<String>,
    pub minimize: bool,
}

impl Addition {
    /// The rule that the case is about.
    fn subject(&self) -> Option<&str> {
        self.not_rule.as_deref().or(self.rule.as_deref())
    }
}

pub fn add(corpus: &Corpus, addition: &Addition) -> Result<Answer> {
    let folder = new_folder(corpus, addition)?;
    for id in addition.rule.iter().chain(&addition.not_rule) {
        corpus.rules.find(id)?;
    }
    let plan = corpus
        .request
        .select(corpus.session.tree(), &addition.plan)
        .map_err(|reason| anyhow!(reason))?;
    let input = input(corpus, addition, &plan)?;
    let observed = observe(&input, corpus)?;
    let purpose = match &addition.purpose {
        Some(purpose) => purpose.clone(),
        None => format!("{}.", addition.name.replace(['-', '_'], " ")),
    };
    let case = Case {
        name: addition.name.clone(),
        purpose,
        verdict: addition.verdict,
        findings: expected(corpus, addition, &observed)?,
        input,
        parent: None,
    };
    save(&case, &folder)?;

    let mut text = format!("Added {}.\n", corpus.request.shown(&folder));
    if !case.input.options.is_empty() {
        let options = case.input.options.join(" ");
        writeln!(
            text,
            "It runs with `{options}`, so that it is judged as the plan is here and today."
        )?;
    }
    let lost = left_behind(corpus, plan, &observed)?;
    if !lost.is_empty() && !addition.minimize {
        writeln!(
            text,
            "It leaves out the findings of {}, which rest on git, the clock or the project's other files. \
             A case can have commits of its own: see `[[commit]]` in docs/corpus.md.",
            Vec::from_iter(lost).join(", ")
        )?;
    }
    match difference(&case, &observed) {
        Some(difference) => writeln!(
            text,
            "It is red, and stays so while plancheck disagrees: {difference}"
        )?,
        None => writeln!(
            text,
            "It passes. Read its findings in {CASE_FILE} before you commit it."
        )?,
    }
    Ok(Answer { text, passed: true })
}

fn new_folder(corpus: &Corpus, addition: &Addition) -> Result<PathBuf> {
    let name = &addition.name;
    if !is_plain_name(name) {
        bail!("a case's name is letters, digits, dots, hyphens and underscores");
    }
    for taken in &corpus.listing.names {
        if paths::last_part(taken) == name {
            bail!("there is already a case {taken}; choose another name");
        }
    }
    let folder = corpus.folder.join(folder_of(addition.verdict)).join(name);
    if folder.exists() {
        bail!("there is already a case {name}; choose another name");
    }
    Ok(folder)
}

/// The rules that fire on the plan where it lies, and not on the case.
fn left_behind(corpus: &Corpus, plan: Location, observed: &Observed) -> Result<BTreeSet<String>> {
    let mut request = corpus.request.clone();
    request.plans = vec![plan];
    request.scope = Scope::NoPlans;
    let report = corpus.session.check(&request)?;
    let rules = report.findings().map(|finding| finding.rule.id.clone());
    Ok(rules
        .filter(|rule| !observed.has_finding_of(rule))
        .collect())
}

fn input(corpus: &Corpus, addition: &Addition, plan: &Location) -> Result<Input> {
    let files = gather(plan)?;
    refuse_secrets(&files)?;

    // A case has a fixed clock and none of the plan's commits. Neither is a fault of the plan.
    let is_about_commits = addition.subject() == Some(COMMIT_RULE);
    let now = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ");
    let mut options = vec![format!("--now={now}")];
    if !is_about_commits {
        options.push(format!("--ignore={COMMIT_RULE}"));
    }
    let mut input = Input {
        files,
        before: None,
        commits: Vec::new(),
        options,
        rules: Vec::new(),
        git: is_about_commits,
    };
    if addition.minimize {
        let kept = addition
            .subject()
            .context("--minimize needs --rule or --not-rule, to know what to keep")?;
        input = minimize(input, kept, corpus)?;
    }
    without_needless_options(input, addition.subject(), corpus)
}

/// Mutation skips a case with options, so one stays only if dropping it would add a
/// finding or lose the one that the case is about.
fn without_needless_options(
    mut input: Input,
    subject: Option<&str>,
    corpus: &Corpus,
) -> Result<Input> {
    let original = observe(&input, corpus)?;
    for option in input.options.clone() {
        let mut trial = input.clone();
        trial.options.retain(|other| *other != option);
        let observed = observe(&trial, corpus)?;
        let adds_finding = observed
            .messages
            .iter()
            .any(|message| !original.messages.contains(message));
        let loses_subject = subject
            .is_some_and(|rule| original.has_finding_of(rule) && !observed.has_finding_of(rule));
        if !adds_finding && !loses_subject {
            input = trial;
        }
    }
    Ok(input)
}

fn gather(plan: &Location) -> Result<Files> {
    let plan_path = if plan.is_of(&DeepWorkPlan) {
        format!(".dwp/plans/{}", plan.name())
    } else {
        paths::relative(&plan.folder, &plan.root)
    };
    let is_skipped = |path: &Path| {
        let mut names = paths::SKIPPED_FOLDERS.iter();
        names.any(|name| paths::is_named(path, name))
    };
    let mut files = Files::new(plan_path);
    files.overlay(&plan.folder, "", |path| {
        plan.owns(path) && !is_skipped(path)
    })?;
    for shared in plan.format.shared_files(&Disk, plan) {
        if !plan.owns(&shared) {
            files.overlay(&plan.root, "/", |path| path == shared)?;
        }
    }
    Ok(files)
}

fn refuse_secrets(files: &Files) -> Result<()> {
    for (name, entry) in &files.entries {
        if let Entry::File(bytes) = entry
            && let Some(secret) = secrets::find(decode(bytes).text.as_bytes()).first()
        {
            bail!(
                "{name} holds {}; revoke and remove it before the plan goes into a corpus",
                secret.kind
            );
        }
    }
    Ok(())
}

/// What plancheck finds, less what the author's verdict rules out, and with the author's rule in any case.
fn expected(corpus: &Corpus, addition: &Addition, observed: &Observed) -> Result<Vec<Expectation>> {
    let allowed_levels: &[&str] = match addition.verdict {
        Verdict::NotConformant => &["error", "undecided", "warning"],
        Verdict::Unverified => &["undecided", "warning"],
        Verdict::Conformant => &["warning"],
    };
    let mut findings = observed.findings.clone();
    findings.retain(|finding| allowed_levels.contains(&finding.level.as_str()));
    findings.retain(|finding| Some(&finding.rule) != addition.not_rule.as_ref());
    if let Some(rule) = &addition.rule
        && findings.iter().all(|finding| finding.rule != *rule)
    {
        let only_warns = corpus.rules.find(rule)?.info().severity == Severity::Warning;
        let level = if only_warns && observed.verdict == addition.verdict {
            "warning"
        } else {
            allowed_levels[0]
        };
        let missed = Expectation {
            level: level.to_owned(),
            rule: rule.clone(),
            task: None,
            place: None,
        };
        findings.insert(0, missed);
    }
    Ok(findings)
}

/// Git keeps no empty folder, and a link could lead anywhere, so those two are saved as edits.
fn save(case: &Case, folder: &Path) -> Result<()> {
    let mut stored = Files::new("plan");
    let mut edits = Vec::new();
    for (name, entry) in &case.input.files.entries {
        match entry {
            Entry::File(_) if name.starts_with('/') => {
                stored.entries.insert(format!("/root{name}"), entry.clone());
            }
            Entry::File(_) => {
                stored.entries.insert(name.clone(), entry.clone());
            }
            Entry::Link(target) => edits.push(Edit {
                link: Some(target.clone()),
                ..Edit::of(name)
            }),
            Entry::Folder => edits.push(Edit {
                folder: true,
                ..Edit::of(name)
            }),
        }
    }
    stored.write(folder)?;
    fs::write(folder.join(CASE_FILE), keys(case) + &edit::to_toml(&edits)?)?;
    Ok(())
}

/// The top of `case.toml`.
fn keys(case: &Case) -> String {
    let input = &case.input;
    let mut document = toml_edit::DocumentMut::new();
    document["purpose"] = toml_edit::value(&case.purpose);
    document["path"] = toml_edit::value(&input.files.plan_path);
    if !input.options.is_empty() {
        document["options"] = toml_edit::value(toml_edit::Array::from_iter(&input.options));
    }
    if input.git {
        document["git"] = toml_edit::value(true);
    }
    document["verdict"] = toml_edit::value(case.verdict.key());
    document["findings"] = toml_edit::value(expectation::to_toml(&case.findings));
    document.to_string()
}

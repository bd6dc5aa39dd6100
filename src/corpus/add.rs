//! `corpus add`: turns a plan met in the wild into a case.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::case::{CASE_FILE, Case, Input};
use super::edit::Edit;
use super::expectation::{Expectation, to_toml};
use super::files::{Entry, Files};
use super::minimize::minimize;
use super::run::{Outcome, difference};
use super::stage::{Observed, observe};
use super::{Corpus, shelf};
use crate::engine::rules::Level;
use crate::finding::Verdict;
use crate::formats::Location;
use crate::formats::dwp::DeepWorkPlan;
use crate::source::{paths, secrets};

#[derive(clap::Args)]
pub struct Addition {
    /// The plan: a path, or a name as `--plan` takes it
    plan: String,
    /// The new case's name, such as state-ahead-after-merge
    name: String,
    /// The verdict that the standard gives the plan
    #[arg(long, value_enum)]
    verdict: Verdict,
    /// The rule that must fire
    #[arg(long, value_name = "ID", required_if_eq_any = [("verdict", "not_conformant"), ("verdict", "unverified")])]
    rule: Option<String>,
    /// A rule that fires and should not
    #[arg(long, value_name = "ID")]
    not_rule: Option<String>,
    /// What the case shows, in a sentence
    #[arg(long)]
    purpose: Option<String>,
    /// Shrink the plan for as long as that finding holds and no other appears
    #[arg(long)]
    minimize: bool,
}

pub fn add(corpus: &Corpus, addition: &Addition) -> Result<Outcome> {
    let Addition {
        name,
        verdict,
        rule,
        not_rule,
        ..
    } = addition;
    if name.is_empty()
        || name.starts_with('.')
        || !name
            .chars()
            .all(|it| it.is_alphanumeric() || "._-".contains(it))
    {
        bail!("a case's name is letters, digits, dots, hyphens and underscores");
    }
    rule.iter()
        .chain(not_rule)
        .try_for_each(|id| corpus.rules.find(id).map(drop))?;
    let folder = corpus.folder.join(shelf(*verdict)).join(name);
    if let Some(taken) = corpus
        .names
        .iter()
        .find(|it| paths::last_part(it) == name)
        .or(folder.exists().then_some(name))
    {
        bail!("there is already a case {taken}; choose another name");
    }
    let plan = corpus
        .request
        .select(corpus.session.tree(), &addition.plan)
        .map_err(|reason| anyhow!(reason))?;
    let mut input = Input {
        files: gather(&plan)?,
        before: None,
        options: Vec::new(),
        git: false,
    };
    if addition.minimize {
        let kept = not_rule
            .as_ref()
            .or(rule.as_ref())
            .context("--minimize needs --rule or --not-rule, to know what to keep")?;
        input = minimize(input, kept, corpus)?;
    }
    let observed = observe(&input, corpus)?;
    let purpose = addition
        .purpose
        .clone()
        .unwrap_or_else(|| format!("{}.", name.replace(['-', '_'], " ")));
    let case = Case {
        purpose,
        verdict: *verdict,
        findings: expected(corpus, addition, &observed)?,
        input,
    };
    save(&case, &folder)?;

    let mut text = format!("Added {}.\n", corpus.request.shown(&folder));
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
    Ok(Outcome { text, passed: true })
}

fn gather(plan: &Location) -> Result<Files> {
    let plan_path = if plan.is_of(&DeepWorkPlan) {
        format!(".dwp/plans/{}", plan.name())
    } else {
        paths::relative(&plan.folder, &plan.root)
    };
    let mut files = Files {
        plan_path,
        entries: Default::default(),
    };
    files.overlay(&plan.folder, "", |path| {
        plan.owns(path)
            && !paths::SKIPPED_FOLDERS
                .iter()
                .any(|name| paths::is_named(path, name))
    })?;
    for shared in plan.format.shared_files(plan) {
        if !plan.owns(&shared) {
            files.overlay(&plan.root, "/", |path| path == shared)?;
        }
    }
    for (name, entry) in &files.entries {
        let Entry::File(bytes) = entry else { continue };
        if let Some(found) = secrets::find(&crate::source::decode(bytes).text).first() {
            bail!(
                "{name} holds {}; revoke and remove it before the plan goes into a corpus",
                found.kind
            );
        }
    }
    Ok(files)
}

/// What plancheck finds, less what the author's verdict rules out, and with the author's rule in any case.
fn expected(corpus: &Corpus, addition: &Addition, observed: &Observed) -> Result<Vec<Expectation>> {
    let allowed: &[&str] = match addition.verdict {
        Verdict::NotConformant => &["error", "undecided", "warning"],
        Verdict::Unverified => &["undecided", "warning"],
        Verdict::Conformant => &["warning"],
    };
    let fits = |finding: &&Expectation| {
        allowed.contains(&finding.level.as_str())
            && Some(&finding.rule) != addition.not_rule.as_ref()
    };
    let mut findings: Vec<Expectation> = observed.findings.iter().filter(fits).cloned().collect();
    if let Some(rule) = addition
        .rule
        .as_ref()
        .filter(|rule| findings.iter().all(|finding| finding.rule != **rule))
    {
        let is_warning = corpus.rules.find(rule)?.level() == Level::Warning
            && observed.verdict == addition.verdict;
        let level = if is_warning { "warning" } else { allowed[0] };
        findings.insert(
            0,
            Expectation {
                level: level.to_owned(),
                rule: rule.clone(),
                task: None,
                place: None,
            },
        );
    }
    Ok(findings)
}

/// Git keeps no empty folder, and a link could lead anywhere, so those two are saved as edits.
fn save(case: &Case, folder: &Path) -> Result<()> {
    let (mut stored, mut edits) = (
        Files {
            plan_path: "plan".to_owned(),
            entries: Default::default(),
        },
        Vec::new(),
    );
    for (name, entry) in &case.input.files.entries {
        match entry {
            Entry::File(_) => {
                _ = stored.entries.insert(
                    name.strip_prefix('/')
                        .map_or_else(|| name.clone(), |it| format!("/root/{it}")),
                    entry.clone(),
                )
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
    let mut document = toml_edit::DocumentMut::new();
    document["purpose"] = toml_edit::value(&case.purpose);
    document["path"] = toml_edit::value(&case.input.files.plan_path);
    document["verdict"] = toml_edit::value(case.verdict.key());
    document["findings"] = toml_edit::value(to_toml(&case.findings));
    std::fs::create_dir_all(folder)?;
    stored.write(folder)?;
    Ok(std::fs::write(
        folder.join(CASE_FILE),
        document.to_string() + &super::edit::to_toml(&edits)?,
    )?)
}

//! `case.toml`, and the files that it describes. Users' cases must keep loading, so keys are only ever added.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::edit::Edit;
use super::expectation::Expectation;
use super::files::Files;
use super::folder_of;
use super::store::{Store, shipped_names};
use crate::finding::Verdict;
use crate::session::config;
use crate::source::paths;
use crate::source::stored::{FormatVersion, StoredFile};
use crate::text::did_you_mean;

const DEFAULT_PLAN_PATH: &str = ".dwp/plans/PLAN_example_case";
const EXTENDS_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    #[serde(default, rename = "version")]
    _version: FormatVersion,
    purpose: String,
    pub extends: Option<String>,
    path: Option<String>,
    #[serde(default)]
    pub options: Vec<String>,
    #[serde(default)]
    rules: Vec<PathBuf>,
    #[serde(default)]
    git: bool,
    verdict: Verdict,
    pub findings: Vec<Expectation>,
    #[serde(default)]
    edit: Vec<Edit>,
    before: Option<Before>,
    #[serde(default)]
    commit: Vec<CommitTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CommitTable {
    authored: Option<String>,
    detached: bool,
    edit: Vec<Edit>,
}

/// A commit of the project's own files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Commit {
    pub authored: Option<String>,
    /// It is left out of HEAD's history.
    pub detached: bool,
    /// All that this and the earlier commits have written.
    pub files: Files,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Before {
    edit: Vec<Edit>,
}

pub struct Case {
    pub name: String,
    pub purpose: String,
    pub verdict: Verdict,
    pub findings: Vec<Expectation>,
    pub input: Input,
}

/// All that decides what a check of the case finds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub files: Files,
    /// The files of the base commit, for a case that is compared with one.
    pub before: Option<Files>,
    pub commits: Vec<Commit>,
    pub options: Vec<String>,
    /// Folders of a team's rules that it runs with.
    pub rules: Vec<PathBuf>,
    /// It needs a real git repository.
    pub git: bool,
}

impl Input {
    /// A checker that is given only the plan's path can come to the same verdict.
    pub fn is_plain(&self) -> bool {
        let configuration = format!("/{}", config::FILE_NAME);
        self.options.is_empty()
            && self.rules.is_empty()
            && self.before.is_none()
            && self.commits.is_empty()
            && self.files.has_plan()
            && !self.files.entries.contains_key(&configuration)
    }
}

impl Case {
    pub fn load(store: Store<'_>, name: &str) -> Result<Self> {
        Self::load_within(store, name, EXTENDS_DEPTH)
    }

    fn load_within(store: Store<'_>, name: &str, depth: usize) -> Result<Self> {
        let stored = store.case_file(name)?;
        let file: CaseFile = stored.parse()?;
        let mut files = match &file.extends {
            Some(_) if depth == 0 => bail!(
                "the cases that {name} extends go round in a circle, \
                 or past the limit of {EXTENDS_DEPTH}"
            ),
            Some(base) => inherited(store, base, &stored, depth - 1)?,
            None => Files::new(file.path.as_deref().unwrap_or(DEFAULT_PLAN_PATH)),
        };

        let mut before = None;
        let has_before_folder = store.add_part(name, "before", "", &mut files)?;
        if has_before_folder || file.before.is_some() {
            apply(&file.before.unwrap_or_default().edit, &mut files, &stored)?;
            before = Some(files.clone());
        }

        if let Some(path) = file.path {
            files.plan_path = path;
        }
        store.add_part(name, "plan", "", &mut files)?;
        store.add_part(name, "root", "/", &mut files)?;
        apply(&file.edit, &mut files, &stored)?;

        let mut commits = Vec::new();
        let mut committed = Files::new(files.plan_path.clone());
        for table in file.commit {
            apply(&table.edit, &mut committed, &stored)?;
            commits.push(Commit {
                authored: table.authored,
                detached: table.detached,
                files: committed.clone(),
            });
        }

        let input = Input {
            files,
            git: file.git || before.is_some() || !commits.is_empty(),
            commits,
            before,
            options: file.options,
            rules: file.rules.iter().map(|path| store.resolve(path)).collect(),
        };
        Ok(Self {
            name: name.to_owned(),
            purpose: file.purpose,
            verdict: file.verdict,
            findings: file.findings,
            input,
        })
    }
}

/// The files of the case that another extends.
fn inherited(store: Store<'_>, base: &str, child: &StoredFile, depth: usize) -> Result<Files> {
    // A case moves to another folder when its verdict is corrected, and those that extend it must still open.
    let moved = [
        Verdict::Conformant,
        Verdict::Unverified,
        Verdict::NotConformant,
    ]
    .map(|verdict| format!("{}/{}", folder_of(verdict), paths::last_part(base)));
    let mut names = [base].into_iter().chain(moved.iter().map(String::as_str));
    let Some((store, base)) = names.find_map(|name| Some((store.holding(name)?, name))) else {
        let hint = did_you_mean(base, shipped_names());
        return Err(child.error_near(base, format!("there is no case `{base}` to extend{hint}")));
    };
    Ok(Case::load_within(store, base, depth)?.input.files)
}

fn apply(edits: &[Edit], files: &mut Files, stored: &StoredFile) -> Result<()> {
    for edit in edits {
        edit.apply(files).with_context(|| stored.name.clone())?;
    }
    Ok(())
}

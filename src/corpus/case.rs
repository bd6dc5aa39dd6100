//! `case.toml`, and the files that it describes. Users' cases must keep loading, so keys are only ever added.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::edit::Edit;
use super::expectation::Expectation;
use super::files::Files;
use super::store::{Store, shipped_names};
use super::{events, folder_of};
use crate::finding::Verdict;
use crate::session::config;
use crate::source::paths;
use crate::source::stored::{FormatVersion, StoredFile};
use crate::text::did_you_mean;

const DEFAULT_PLAN_PATH: &str = ".dwp/plans/PLAN_example_case";
const EXTENDS_DEPTH: usize = 64;
/// The rule that looks a plan's commits up in its repository, which a case leaves behind.
pub const COMMIT_RULE: &str = "integrity/commit-unknown";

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
    message: Option<String>,
    authored: Option<String>,
    detached: bool,
    edit: Vec<Edit>,
}

/// A commit of the project's own files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Commit {
    pub message: Option<String>,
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
    /// The case that it extends.
    pub parent: Option<Box<Case>>,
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
    /// Its files are all that it needs.
    pub fn is_plain(&self) -> bool {
        self.options.is_empty() && self.commits.is_empty() && self.can_grade()
    }

    /// A checker that is given only the plan's path can come to the same verdict.
    pub fn can_grade(&self) -> bool {
        let configuration = format!("/{}", config::FILE_NAME);
        // These two keep warnings away from a plan that was met in the wild.
        let spares_a_warning = |option: &String| {
            option.starts_with("--now=") || *option == format!("--ignore={COMMIT_RULE}")
        };
        self.options.iter().all(spares_a_warning)
            && self.rules.is_empty()
            && self.before.is_none()
            && self.files.has_plan()
            && !self.files.entries.contains_key(&configuration)
    }

    /// The revision that it is compared with.
    pub fn base(&self) -> Option<String> {
        self.before.as_ref()?;
        Some(
            match self
                .commits
                .iter()
                .filter(|commit| !commit.detached)
                .count()
            {
                0 => "HEAD".to_owned(),
                count => format!("HEAD~{count}"),
            },
        )
    }
}

impl Case {
    pub fn load(store: Store<'_>, name: &str) -> Result<Self> {
        Self::load_within(store, name, EXTENDS_DEPTH)
    }

    fn load_within(store: Store<'_>, name: &str, depth: usize) -> Result<Self> {
        let stored = store.case_file(name)?;
        let file: CaseFile = stored.parse()?;
        let parent = match &file.extends {
            Some(_) if depth == 0 => bail!(
                "the cases that {name} extends go round in a circle, \
                 or past the limit of {EXTENDS_DEPTH}"
            ),
            Some(base) => Some(Box::new(extended(store, base, &stored, depth - 1)?)),
            None => None,
        };
        let mut files = match &parent {
            Some(parent) => parent.input.files.clone(),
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
                message: table.message,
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
            parent,
        })
    }

    /// The cases that it extends, the nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.parent.as_deref(), |case| case.parent.as_deref())
    }
}

fn extended(store: Store<'_>, base: &str, child: &StoredFile, depth: usize) -> Result<Case> {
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
    Case::load_within(store, base, depth)
}

fn apply(edits: &[Edit], files: &mut Files, stored: &StoredFile) -> Result<()> {
    for edit in edits {
        edit.apply(files).with_context(|| stored.name.clone())?;
    }
    events::fill_in_contract_id(files);
    Ok(())
}

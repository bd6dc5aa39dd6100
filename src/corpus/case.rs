//! `case.toml`, and the files that it describes. Users' cases must keep loading, so keys are only ever added.

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::edit::Edit;
use super::expectation::Expectation;
use super::files::Files;
use crate::finding::Verdict;
use crate::source::Disk;
use crate::source::stored::{FormatVersion, StoredFile};

pub const CASE_FILE: &str = "case.toml";
pub const DEFAULT_PLAN_PATH: &str = ".dwp/plans/PLAN_example_case";
const EXTENDS_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    #[serde(default, rename = "version")]
    _version: FormatVersion,
    purpose: String,
    extends: Option<String>,
    path: Option<String>,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    git: bool,
    verdict: Verdict,
    findings: Vec<Expectation>,
    #[serde(default)]
    edit: Vec<Edit>,
    before: Option<Before>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Before {
    edit: Vec<Edit>,
}

#[derive(Clone)]
pub struct Case {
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
    pub options: Vec<String>,
    /// It needs a real git repository.
    pub git: bool,
}

impl Input {
    /// A checker that is given only the plan's path can come to the same verdict.
    pub fn is_plain(&self) -> bool {
        let configured = self
            .files
            .entries
            .keys()
            .any(|name| name.strip_prefix('/') == Some(crate::session::config::FILE_NAME));
        self.options.is_empty() && self.before.is_none() && self.files.has_plan() && !configured
    }
}

impl Case {
    pub fn load(corpus: &super::Corpus, name: &str) -> Result<Self> {
        Self::load_within(corpus, name, EXTENDS_DEPTH)
    }

    fn load_within(corpus: &super::Corpus, name: &str, depth: usize) -> Result<Self> {
        let folder = corpus.folder.join(name);
        let stored = StoredFile::read(&Disk, &folder.join(CASE_FILE), &corpus.request.directory)?;
        let file: CaseFile = stored.parse()?;
        let mut files = match &file.extends {
            Some(_) if depth == 0 => {
                bail!(
                    "the cases that {name} extends go round in a circle, or past the limit of {EXTENDS_DEPTH}"
                )
            }
            Some(base) if !corpus.folder.join(base).join(CASE_FILE).exists() => {
                return Err(stored.error_near(base, format!("there is no case `{base}` to extend")));
            }
            Some(base) => Self::load_within(corpus, base, depth - 1)?.input.files,
            None => Files {
                plan_path: file
                    .path
                    .clone()
                    .unwrap_or_else(|| DEFAULT_PLAN_PATH.to_owned()),
                entries: Default::default(),
            },
        };
        let change = |files: &mut Files, overlays: &[(&str, &str)], edits: &[Edit]| {
            overlays.iter().try_for_each(|(part, prefix)| {
                files.overlay(&folder.join(part), prefix, |_| true)
            })?;
            edits
                .iter()
                .try_for_each(|edit| edit.apply(files))
                .with_context(|| stored.name.clone())
        };
        let before = file
            .before
            .or_else(|| folder.join("before").is_dir().then(Before::default));
        let before = before
            .map(|before| {
                change(&mut files, &[("before", "")], &before.edit).map(|()| files.clone())
            })
            .transpose()?;
        files.plan_path = file.path.unwrap_or(files.plan_path);
        change(&mut files, &[("plan", ""), ("root", "/")], &file.edit)?;
        let input = Input {
            files,
            git: file.git || before.is_some(),
            before,
            options: file.options,
        };
        Ok(Self {
            purpose: file.purpose,
            verdict: file.verdict,
            findings: file.findings,
            input,
        })
    }
}

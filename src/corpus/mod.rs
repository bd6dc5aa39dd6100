//! The corpus: golden plans with their expected verdicts, and the tools that run, grow and test it.

pub mod add;
pub mod bless;
mod case;
pub mod coverage;
mod edit;
mod expectation;
pub mod export;
mod faults;
mod files;
pub mod grade;
mod harmless;
mod minimize;
pub mod mutate;
mod parts;
pub mod run;
mod stage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use case::{CASE_FILE, Case};
use walkdir::WalkDir;

use crate::engine::rules::RuleSet;
use crate::finding::Verdict;
use crate::session::{ConfigChoice, Options, Request, Session};
use crate::source::paths;

pub struct Corpus {
    folder: PathBuf,
    /// Each case's name, which is its path in the corpus.
    names: Vec<String>,
    /// Files that belong to no case.
    strays: Vec<String>,
    /// Where the command runs, and the folders of the team's rules.
    request: Request,
    session: Session,
    rules: Arc<RuleSet>,
    parse_options: ParseOptions,
}

/// What a case's `options` ask for.
pub struct CaseOptions {
    pub repository: bool,
    pub options: Options,
}

/// A case gives its options as flags, which only the command line can read.
pub type ParseOptions = fn(&[&str]) -> Result<CaseOptions>;

/// The folder that holds the cases of a verdict.
fn shelf(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Conformant => "compliant",
        Verdict::NotConformant => "violating",
        Verdict::Unverified => "unverified",
    }
}

impl Corpus {
    /// A corpus that does not exist yet is empty.
    pub fn open(folder: &Path, mut request: Request, parse_options: ParseOptions) -> Result<Self> {
        let folder = request.absolute(folder);
        request.options.rules = request
            .options
            .rules
            .iter()
            .map(|rules| request.absolute(rules))
            .collect();
        request.options.config = ConfigChoice::Nothing;
        let session = Session::default();
        let rules = session.rules(&request)?;
        let (mut names, mut strays) = (Vec::new(), Vec::new());
        let mut walk = WalkDir::new(&folder)
            .min_depth(1)
            .sort_by(|one, other| one.file_name().cmp(other.file_name()))
            .into_iter();
        while let Some(entry) = walk.next().filter(|_| folder.exists()) {
            let entry = entry.with_context(|| format!("cannot read {}", request.shown(&folder)))?;
            let (name, is_folder) = (
                paths::relative(entry.path(), &folder),
                entry.file_type().is_dir(),
            );
            let is_case = is_folder && entry.path().join(CASE_FILE).exists();
            if is_case || (is_folder && name.starts_with('.')) {
                walk.skip_current_dir();
            }
            names.extend(is_case.then(|| name.clone()));
            strays.extend((!is_folder && entry.depth() > 1).then_some(name));
        }
        Ok(Self {
            folder,
            names,
            strays,
            request,
            session,
            rules,
            parse_options,
        })
    }

    /// The cases whose names hold the filter, or the one case that it names exactly.
    fn select(&self, filter: Option<&str>) -> Result<Vec<&str>> {
        let filter = filter.map(|it| {
            it.trim_end_matches('/')
                .trim_start_matches(&format!("{}/", self.request.shown(&self.folder)))
        });
        let all = self.names.iter().map(String::as_str);
        let exact: Vec<&str> = all.clone().filter(|name| Some(*name) == filter).collect();
        let names = if exact.is_empty() {
            all.filter(|name| name.contains(filter.unwrap_or_default()))
                .collect()
        } else {
            exact
        };
        match filter {
            _ if !names.is_empty() => Ok(names),
            Some(filter) if !self.names.is_empty() => {
                bail!(
                    "no case matches `{filter}`{}",
                    crate::text::did_you_mean(filter, self.names.iter().map(String::as_str))
                )
            }
            _ => bail!(
                "{} holds no case: a case is a folder with a {CASE_FILE}",
                self.request.shown(&self.folder)
            ),
        }
    }

    /// Does a job for each selected case, in parallel.
    fn each<T: Send>(
        &self,
        filter: Option<&str>,
        job: impl Fn(Case) -> Result<T> + Sync,
    ) -> Result<BTreeMap<&str, Result<T>>> {
        let names = self.select(filter)?;
        let results =
            crate::session::parallel::map(&names, None, true, |name| job(Case::load(self, name)?));
        Ok(names.into_iter().zip(results).collect())
    }
}

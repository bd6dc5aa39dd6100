//! The corpus: golden plans with their expected verdicts, and the tools that run, grow and test it.

pub mod add;
pub mod bless;
mod case;
pub mod checker;
pub mod coverage;
mod edit;
mod events;
pub mod examples;
mod expectation;
pub mod export;
mod faults;
mod files;
pub mod grade;
mod harmless;
mod minimize;
pub mod mutate;
mod mutation;
mod parts;
pub mod requirements;
mod restyle;
pub mod run;
pub mod scaffold;
pub mod show;
mod stage;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use self::case::Case;
use self::store::{CASE_FILE, Store};
use crate::engine::rules::RuleSet;
use crate::finding::Verdict;
use crate::session::{ConfigChoice, Request, Session, parallel};
use crate::source::paths;
use crate::text::did_you_mean;

pub struct Corpus {
    folder: PathBuf,
    listing: Listing,
    /// The cases are those that the program holds.
    is_shipped: bool,
    /// Where the command runs, and the folders of the team's rules.
    request: Request,
    session: Session,
    rules: Arc<RuleSet>,
    parse_options: ParseOptions,
}

/// What a corpus command has to say, and whether all was well.
pub struct Answer {
    pub text: String,
    pub passed: bool,
}

/// Makes a request in a folder from a case's options. They are flags, which only the command line can read.
pub type ParseOptions = fn(&Path, &[&str]) -> Result<Request>;

/// The folder that holds the cases of a verdict.
fn folder_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Conformant => "compliant",
        Verdict::NotConformant => "violating",
        Verdict::Unverified => "unverified",
    }
}

/// It can be the name of a file on any system.
fn is_plain_name(name: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || "._-".contains(character);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_allowed)
}

/// What lies in a corpus folder.
#[derive(Default)]
struct Listing {
    /// Each case's name, which is its path in the corpus.
    names: Vec<String>,
    /// Files that belong to no case.
    strays: Vec<String>,
}

impl Listing {
    /// A corpus that does not exist yet is empty.
    fn of(folder: &Path) -> Result<Self> {
        let mut listing = Self::default();
        if !folder.exists() {
            return Ok(listing);
        }
        let mut walk = WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry?;
            let name = paths::relative(entry.path(), folder);
            if !entry.file_type().is_dir() {
                if entry.depth() > 1 {
                    listing.strays.push(name);
                }
            } else if entry.path().join(CASE_FILE).exists() {
                listing.names.push(name);
                walk.skip_current_dir();
            } else if name.starts_with('.') {
                walk.skip_current_dir();
            }
        }
        Ok(listing)
    }
}

impl Corpus {
    pub fn open(folder: &Path, mut request: Request, parse_options: ParseOptions) -> Result<Self> {
        let folder = request.absolute(folder);
        request.options.rules = request.all_absolute(&request.options.rules);
        request.options.config = ConfigChoice::Nothing;
        let session = Session::default();
        let rules = session.rules(&request)?;
        let listing = Listing::of(&folder)
            .with_context(|| format!("cannot read {}", request.shown(&folder)))?;
        Ok(Self {
            folder,
            listing,
            is_shipped: false,
            request,
            session,
            rules,
            parse_options,
        })
    }

    /// With no folder, it takes the cases that the program holds. They can only be read.
    pub fn or_shipped(mut self) -> Self {
        if !self.folder.exists() {
            self.listing.names = store::shipped_names().map(str::to_owned).collect();
            self.is_shipped = true;
        }
        self
    }

    fn store(&self) -> Store<'_> {
        if self.is_shipped {
            return Store::Shipped;
        }
        Store::Folder {
            folder: &self.folder,
            directory: &self.request.directory,
        }
    }

    /// The folders of the team's rules that every case runs with.
    fn rule_folders(&self) -> &[PathBuf] {
        &self.request.options.rules
    }

    /// The cases whose names hold the filter, or the one case that it names exactly.
    fn select(&self, filter: Option<&str>) -> Result<Vec<&str>> {
        let folder = self.request.shown(&self.folder);
        if self.listing.names.is_empty() {
            bail!("{folder} holds no case: a case is a folder with a {CASE_FILE}");
        }
        // A shell completes a case's name as a path.
        let filter = filter.unwrap_or_default().trim_end_matches('/');
        let filter = filter.trim_start_matches(&format!("{folder}/"));

        let all = self.listing.names.iter().map(String::as_str);
        if let Some(exact) = all.clone().find(|name| *name == filter) {
            return Ok(vec![exact]);
        }
        let matching: Vec<&str> = all.clone().filter(|name| name.contains(filter)).collect();
        if matching.is_empty() {
            bail!("no case matches `{filter}`{}", did_you_mean(filter, all));
        }
        Ok(matching)
    }

    /// Does a job for each selected case, in parallel.
    fn each<T: Send>(
        &self,
        filter: Option<&str>,
        job: impl Fn(Case) -> Result<T> + Sync,
    ) -> Result<BTreeMap<&str, Result<T>>> {
        let names = self.select(filter)?;
        let results = parallel::map(&names, None, true, |name| {
            job(Case::load(self.store(), name)?)
        });
        Ok(names.into_iter().zip(results).collect())
    }
}

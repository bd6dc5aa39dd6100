//! What a check is asked to do.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use crate::facts::proof::Proof;
use crate::facts::{Problem, Profile};
use crate::formats::{self, Environment, Format, GitMode, Location};
use crate::source::{Span, Tree, git, paths};

/// The settings that go on top of a project's configuration. `None` leaves a setting to it.
#[derive(Clone, Default)]
pub struct Options {
    /// Selectors, each of which names one plan.
    pub plan: Vec<String>,
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    /// Folders of a team's rules.
    pub rules: Vec<PathBuf>,
    pub strict: Option<bool>,
    pub profile: Option<Profile>,
    pub stale_after: Option<SignedDuration>,
    pub config: ConfigChoice,
    /// The configuration's `exclude` applies even to plans that are named.
    pub force_exclude: bool,
    /// The revision whose merge base the plans are compared with.
    pub base: Option<String>,
    pub new_only: bool,
    /// Check the plans that have a staged change, in place of a search.
    pub staged: bool,
    /// A file that stands in for the plan's state.
    pub candidate: Option<PathBuf>,
    /// Files and folders of agents' transcripts.
    pub transcripts: Vec<PathBuf>,
    /// Files and folders of logs that `plancheck run` made.
    pub run_logs: Vec<PathBuf>,
    pub required_proof: Option<Proof>,
    pub now: Option<Timestamp>,
    pub git: GitMode,
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum ConfigChoice {
    #[default]
    Nearest,
    File(PathBuf),
    Nothing,
}

/// Which plans a run takes when no selector names one.
#[derive(Clone, Copy, Default)]
pub enum Scope {
    /// Every plan at or under the paths.
    #[default]
    Search,
    /// The plans in the repository's own home for this format.
    Home(&'static dyn Format),
    NoPlans,
}

#[derive(Clone, Default)]
pub struct Request {
    pub options: Options,
    /// Where relative paths start from.
    pub directory: PathBuf,
    pub environment: Environment,
    pub paths: Vec<PathBuf>,
    /// Plans that the caller has already found.
    pub plans: Vec<Location>,
    pub scope: Scope,
    /// Check the repository too.
    pub repository: bool,
    /// Also find out which plans are active, and when each was last touched.
    pub overview: bool,
    /// No other program writes to its files, so a fault in fresh ones needs no second look.
    pub is_at_rest: bool,
    /// Show a progress bar in a long run.
    pub progress: bool,
}

impl Request {
    /// A search of a folder, with no environment variables.
    pub fn new(directory: PathBuf, options: Options) -> Self {
        Self {
            options,
            directory,
            ..Self::default()
        }
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        paths::tidy(&self.directory.join(path))
    }

    pub fn all_absolute(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths.iter().map(|path| self.absolute(path)).collect()
    }

    /// A path as messages give it.
    pub fn shown(&self, path: &Path) -> String {
        paths::relative(path, &self.directory)
    }

    /// A problem with a whole file or folder.
    pub(super) fn problem_with(&self, path: &Path, kind: &'static str, cause: &str) -> Problem {
        Problem {
            path: self.shown(path),
            span: Some(Span::of_path(path.to_owned())),
            ..Problem::new(kind, cause)
        }
    }

    pub fn targets(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() {
            return vec![self.directory.clone()];
        }
        self.paths.iter().map(|path| self.absolute(path)).collect()
    }

    /// The git top level of the first path, else the project of the plan there, else that path.
    pub fn repository_root(&self, tree: &dyn Tree) -> PathBuf {
        let target = self.absolute(self.paths.first().unwrap_or(&self.directory));
        if let Some(top) = git::top_level(&target) {
            return top.to_owned();
        }
        formats::holding(tree, &target).map_or(target, |plan| plan.root)
    }

    /// The one plan that a selector names. A failure is the reason.
    pub fn select(&self, tree: &dyn Tree, selector: &str) -> Result<Location, String> {
        let lookup = formats::select::Selector {
            tree,
            environment: &self.environment,
            directory: &self.directory,
            targets: &self.targets(),
        };
        lookup.resolve(selector)
    }
}

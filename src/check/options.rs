//! What a check is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::discover::{Environment, Location};
use crate::read::{GitMode, Profile};
use crate::text::parse_duration;

#[derive(Clone, Default, clap::Args)]
pub struct Options {
    /// Check this plan: a folder name, a number, a slug, `latest` or a path. Repeatable
    #[arg(long, value_name = "NAME_OR_PATH")]
    pub plan: Vec<String>,
    /// Use only this rule or family. Repeatable, or comma-separated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Rules")]
    pub select: Vec<String>,
    /// Leave out this rule or family. Repeatable, or comma-separated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Rules")]
    pub ignore: Vec<String>,
    /// Add the rules in this folder. Repeatable
    #[arg(long, value_name = "DIR", help_heading = "Rules")]
    pub rules: Vec<PathBuf>,
    /// Treat warnings as errors
    #[arg(long, overrides_with = "no_strict", help_heading = "Rules")]
    pub strict: bool,
    /// Do not, whatever the configuration says
    #[arg(long, help_heading = "Rules")]
    pub no_strict: bool,
    /// `unattended` adds the rules for work that nobody watches
    #[arg(long, value_enum, help_heading = "Rules")]
    pub profile: Option<Profile>,
    /// How long a plan in progress may be silent [default: 24h]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Rules")]
    pub stale_after: Option<SignedDuration>,
    /// Use this configuration, not the nearest plancheck.toml
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "no_config",
        help_heading = "Rules"
    )]
    pub config: Option<PathBuf>,
    /// Apply the configuration's `exclude` even to plans that are named
    #[arg(long, help_heading = "Rules")]
    pub force_exclude: bool,
    /// Use no configuration
    #[arg(long, help_heading = "Rules")]
    pub no_config: bool,
    /// Check only the plans that differ from the merge base with REV, and compare them with it
    #[arg(long, value_name = "REV", help_heading = "Comparing")]
    pub base: Option<String>,
    /// Fail only on findings that the base did not have
    #[arg(long, requires = "base", help_heading = "Comparing")]
    pub new_only: bool,
    /// Judge the plan as if FILE were its state.json
    #[arg(long, value_name = "FILE", help_heading = "Comparing")]
    pub candidate: Option<PathBuf>,
    /// The time to judge by, such as 2026-01-31T09:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Surroundings")]
    pub now: Option<Timestamp>,
    /// Whether a plan counts as being in a git repository
    #[arg(long, value_enum, default_value_t, help_heading = "Surroundings")]
    pub git: GitMode,
    /// How many plans to check at once [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = "Surroundings")]
    pub jobs: Option<NonZeroUsize>,
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map_err(|_| "write a time such as 2026-01-31T09:00:00Z, or a date")
}

/// Which plans a run takes when `--plan` names none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Every plan at or under the paths.
    Search,
    /// The plans in the repository's own plans folder.
    PlansFolder,
    NoPlans,
}

pub struct Request {
    pub options: Options,
    /// Where relative paths start from.
    pub directory: PathBuf,
    pub paths: Vec<PathBuf>,
    /// Plans that the caller has already found.
    pub plans: Vec<Location>,
    pub scope: Scope,
    /// Check the repository too.
    pub repository: bool,
    pub environment: Environment,
    /// Show a progress bar in a long run.
    pub progress: bool,
}

impl Request {
    /// A search of the paths, from the working directory.
    pub fn new(options: Options, paths: Vec<PathBuf>) -> Self {
        let (directory, environment) = (
            crate::paths::working_directory().to_owned(),
            Environment::of_process(),
        );
        Self {
            options,
            directory,
            paths,
            plans: Vec::new(),
            scope: Scope::Search,
            repository: false,
            environment,
            progress: false,
        }
    }

    pub fn absolute(&self, path: &std::path::Path) -> PathBuf {
        crate::paths::tidy(&self.directory.join(path))
    }

    pub fn targets(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() {
            vec![self.directory.clone()]
        } else {
            self.paths.iter().map(|path| self.absolute(path)).collect()
        }
    }

    /// The git top level of the first path, else that path.
    pub fn repository_root(&self) -> PathBuf {
        let target = self
            .paths
            .first()
            .map_or_else(|| self.directory.clone(), |path| self.absolute(path));
        let top = crate::git::top_level(&target).map(PathBuf::from);
        top.or_else(|| crate::discover::holding(&target).map(|plan| plan.root))
            .unwrap_or(target)
    }
}

//! The flags that every command which checks plans takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use jiff::{SignedDuration, Timestamp};

use super::typed_paths;
use crate::facts::Profile;
use crate::facts::proof::Proof;
use crate::finding::Verdict;
use crate::formats::{Environment, FORMATS, GitMode};
use crate::output::Format;
use crate::session::{ConfigChoice, Options, Request};
use crate::syntax::time::parse_time_or_day_start;
use crate::text::parse_duration;

#[derive(clap::Args)]
pub struct Flags {
    /// Check this plan: a folder name, a number, a slug, `latest` or a path. Repeatable
    #[arg(long, value_name = "NAME_OR_PATH")]
    plan: Vec<String>,
    /// Use only this rule or family. Repeatable, or comma-separated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Rules")]
    select: Vec<String>,
    /// Leave out this rule or family. Repeatable, or comma-separated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Rules")]
    ignore: Vec<String>,
    /// Add the rules in this folder. Repeatable
    #[arg(long, value_name = "DIR", help_heading = "Rules")]
    rules: Vec<PathBuf>,
    /// Treat warnings as errors
    #[arg(long, overrides_with = "no_strict", help_heading = "Rules")]
    strict: bool,
    /// Do not treat warnings as errors, even if the configuration says to
    #[arg(long, help_heading = "Rules")]
    no_strict: bool,
    /// `unattended` adds the rules for work that nobody watches
    #[arg(long, value_enum, help_heading = "Rules")]
    profile: Option<Profile>,
    /// How long a plan in progress may go without recorded activity [default: 24h]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Rules")]
    stale_after: Option<SignedDuration>,
    /// Use this configuration, not the nearest plancheck.toml
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "no_config",
        help_heading = "Rules"
    )]
    config: Option<PathBuf>,
    /// Apply the configuration's `exclude` even to plans that are named on the command line
    #[arg(long, help_heading = "Rules")]
    force_exclude: bool,
    /// Use no configuration
    #[arg(long, help_heading = "Rules")]
    no_config: bool,
    /// Check only the plans that differ from the merge base with REV, and compare them with that base
    #[arg(
        long,
        group = "earlier",
        value_name = "REV",
        help_heading = "Comparing"
    )]
    base: Option<String>,
    /// Fail only on findings that the base did not have. With --staged, the base is HEAD
    #[arg(long, requires = "earlier", help_heading = "Comparing")]
    new_only: bool,
    /// Check the plans that have a staged change, and the plans that the given paths belong to
    #[arg(long, group = "earlier", help_heading = "Comparing")]
    staged: bool,
    /// Check the plan as if FILE were its state.json
    #[arg(long, value_name = "FILE", help_heading = "Comparing")]
    candidate: Option<PathBuf>,
    /// Compare the recorded gates with an agent's transcript, or a folder of transcripts. Repeatable
    #[arg(long, value_name = "PATH", help_heading = "Proof")]
    transcript: Vec<PathBuf>,
    /// Compare the recorded gates with a log of `plancheck run`, or a folder of such logs. Repeatable
    #[arg(long, value_name = "PATH", help_heading = "Proof")]
    run_log: Vec<PathBuf>,
    /// Report a plan as UNVERIFIED if a done task has less proof than this
    #[arg(long, value_enum, value_name = "LEVEL", help_heading = "Proof")]
    require_proof: Option<Proof>,
    /// Use this as the current time, such as 2026-01-31T09:00:00Z [default: the system clock]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Surroundings")]
    now: Option<Timestamp>,
    /// Whether a plan counts as being in a git repository
    #[arg(
        long,
        value_enum,
        default_value = "auto",
        help_heading = "Surroundings"
    )]
    git: GitMode,
    /// How many plans to check at once [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = "Surroundings")]
    jobs: Option<NonZeroUsize>,
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    parse_time_or_day_start(text).ok_or("write a time such as 2026-01-31T09:00:00Z, or a date")
}

impl From<Flags> for Options {
    fn from(flags: Flags) -> Self {
        let strict = if flags.strict {
            Some(true)
        } else if flags.no_strict {
            Some(false)
        } else {
            None
        };
        let config = match flags.config {
            Some(file) => ConfigChoice::File(file),
            None if flags.no_config => ConfigChoice::Nothing,
            None => ConfigChoice::Nearest,
        };
        Self {
            plan: flags.plan,
            select: flags.select,
            ignore: flags.ignore,
            rules: flags.rules,
            strict,
            profile: flags.profile,
            stale_after: flags.stale_after,
            config,
            force_exclude: flags.force_exclude,
            base: flags.base,
            new_only: flags.new_only,
            staged: flags.staged,
            candidate: flags.candidate,
            transcripts: flags.transcript,
            run_logs: flags.run_log,
            required_proof: flags.require_proof,
            now: flags.now,
            git: flags.git,
            jobs: flags.jobs,
        }
    }
}

/// A request from the working directory, with the environment of this process.
pub fn request(options: impl Into<Options>) -> Result<Request> {
    let directory = std::env::current_dir().context("cannot tell the working directory")?;
    let mut options: Options = options.into();
    for selector in &mut options.plan {
        *selector = typed_paths::selector_as_listed(selector);
    }
    Ok(Request {
        environment: environment(),
        // Windows keeps the working directory as it was typed.
        ..Request::new(typed_paths::as_listed(&directory), options)
    })
}

/// For the commands whose only such flag is `--rules`.
pub fn request_with_rules(rules: Vec<PathBuf>) -> Result<Request> {
    request(Options {
        rules,
        ..Options::default()
    })
}

fn environment() -> Environment {
    let mut variables = Vec::new();
    for (name, mut value) in std::env::vars_os() {
        let mut path_variables = FORMATS.iter().flat_map(|format| format.path_variables());
        if path_variables.any(|variable| name == *variable) {
            value = typed_paths::as_listed(value.as_ref()).into();
        }
        variables.push((name, value));
    }
    Environment::new(variables)
}

impl ValueEnum for GitMode {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Auto, Self::Yes, Self::No]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let name = match self {
            Self::Auto => "auto",
            Self::Yes => "yes",
            Self::No => "no",
        };
        Some(PossibleValue::new(name))
    }
}

impl ValueEnum for Profile {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Interactive, Self::Unattended]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl ValueEnum for Proof {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::None,
            Self::Recorded,
            Self::Logged,
            Self::Witnessed,
            Self::Reproduced,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl ValueEnum for Verdict {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Conformant, Self::Unverified, Self::NotConformant]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.key());
        Some(if *self == Self::NotConformant {
            value.alias("not-conformant")
        } else {
            value
        })
    }
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

//! `corpus`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::{Listing, print};
use crate::corpus::add::{Addition, add};
use crate::corpus::{CaseOptions, Corpus, bless, coverage, export, grade, mutate, run};
use crate::output::safe;
use crate::session::Options;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The corpus folder
    #[arg(long, global = true, value_name = "DIR", default_value = "corpus")]
    corpus: PathBuf,
    /// Add the rules in this folder. Repeatable
    #[arg(long, global = true, value_name = "DIR")]
    rules: Vec<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run the cases, or grade another checker on them
    Run {
        /// Only the cases whose names hold this
        filter: Option<String>,
        /// Grade this shell command by its exit codes. {plan} stands for each plan's path, {root} for its project's
        #[arg(long, value_name = "COMMAND")]
        checker: Option<String>,
        /// How long the checker may take for one case
        #[arg(
            long,
            value_name = "SECONDS",
            default_value_t = 20,
            requires = "checker"
        )]
        timeout: u64,
        /// How to print the scorecard
        #[arg(long, value_enum, default_value_t, requires = "checker")]
        format: Listing,
    },
    /// Turn a plan into a case
    Add(Addition),
    /// Make the cases expect what plancheck finds, and show what that changes
    Bless {
        /// Only the cases whose names hold this
        filter: Option<String>,
        /// Change verdicts too
        #[arg(long)]
        verdicts: bool,
    },
    /// Map each clause to its rules and cases, and fail on a gap
    Coverage {
        /// Print the manual's page on coverage instead
        #[arg(long)]
        page: bool,
    },
    /// Show that known faults are caught, and that harmless changes move no verdict
    Mutate {
        /// Only the cases whose names hold this
        filter: Option<String>,
        /// Chooses the places
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// At how many places in a plan to make each fault
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
        sites: u16,
    },
    /// Write every case as plain folders with one index
    Export {
        /// An empty or new folder
        #[arg(value_name = "DIR")]
        destination: PathBuf,
    },
}

pub fn run(
    Arguments {
        command,
        corpus,
        rules,
    }: Arguments,
) -> Result<u8> {
    let request = super::flags::request(Options {
        rules,
        ..Options::default()
    })?;
    let corpus = &Corpus::open(&corpus, request, parse_case_options)?;
    let outcome = match command {
        Command::Run {
            filter,
            checker: None,
            ..
        } => run::run(corpus, filter.as_deref()),
        Command::Run {
            filter,
            checker: Some(checker),
            timeout,
            format,
        } => grade::grade(
            corpus,
            filter.as_deref(),
            &checker,
            Duration::from_secs(timeout),
            format == Listing::Json,
        ),
        Command::Add(addition) => add(corpus, &addition),
        Command::Bless { filter, verdicts } => bless::bless(corpus, filter.as_deref(), verdicts),
        Command::Coverage { page: false } => coverage::coverage(corpus),
        Command::Coverage { page: true } => coverage::page(corpus),
        Command::Mutate {
            filter,
            seed,
            sites,
        } => mutate::mutate(corpus, filter.as_deref(), seed, sites.into()),
        Command::Export { destination } => export::export(corpus, &destination),
    }?;
    print(|out| {
        outcome
            .text
            .lines()
            .try_for_each(|line| writeln!(out, "{}", safe::plain(line)))
    })?;
    Ok(u8::from(!outcome.passed))
}

/// A case's `options` are flags of `check`.
#[derive(clap::Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct CaseFlags {
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    flags: super::flags::Flags,
}

fn parse_case_options(arguments: &[&str]) -> Result<CaseOptions> {
    match <CaseFlags as clap::Parser>::try_parse_from(arguments) {
        Ok(parsed) => Ok(CaseOptions {
            repository: parsed.repo,
            options: parsed.flags.into(),
        }),
        Err(error) => anyhow::bail!(
            "its options: {}",
            error.to_string().lines().next().unwrap_or_default()
        ),
    }
}

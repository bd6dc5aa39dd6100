//! `corpus`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Parser;

use super::flags::{self, Flags};
use super::{DEFAULT_CORPUS, Listing, print_lines, typed_paths};
use crate::corpus::add::{Addition, add};
use crate::corpus::checker::Checker;
use crate::corpus::grade::{Grading, grade};
use crate::corpus::mutate::{Sampling, mutate};
use crate::corpus::{self, Answer, Corpus, bless, coverage, export, requirements, show};
use crate::finding::Verdict;
use crate::session::Request;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The corpus folder. By default `corpus`; with no such folder, the cases that the program holds
    #[arg(long, global = true, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Add the rules in this folder. Repeatable
    #[arg(long, global = true, value_name = "DIR")]
    rules: Vec<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the cases with their purposes
    List {
        /// Only the cases whose names contain this text
        filter: Option<String>,
    },
    /// Show what a case expects, and how it differs from the nearest compliant plan
    Show {
        /// Its name, with or without its folder
        case: String,
        /// Print this file of the case instead
        file: Option<String>,
    },
    /// Run the cases, or grade another checker on them
    Run(RunArguments),
    /// Turn a plan into a case
    Add(AddArguments),
    /// Update the cases' expected findings to what plancheck finds now, and show the changes
    Bless {
        /// Only the cases whose names contain this text
        filter: Option<String>,
        /// Update the expected verdicts too
        #[arg(long)]
        verdicts: bool,
    },
    /// List the rules and cases for each requirement of the standards, and fail if coverage has a gap
    Coverage {
        /// Print the manual's page on coverage instead
        #[arg(long)]
        page: bool,
    },
    /// Edit copies of the cases to test that known faults are caught and harmless edits change no verdict
    Mutate {
        /// Only the cases whose names contain this text
        filter: Option<String>,
        /// The random seed that chooses where each plan is edited
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// The number of places in a plan at which to insert each fault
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

#[derive(clap::Args)]
struct RunArguments {
    /// Only the cases whose names contain this text
    filter: Option<String>,
    /// Grade this shell command by its exit codes. {plan} stands for each plan's path, {root} for its project root
    #[arg(long, value_name = "COMMAND")]
    checker: Option<String>,
    /// Grade only plans of this generation, such as v5 or pwf. Repeatable, or comma-separated
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "checker")]
    generation: Vec<String>,
    /// How long the checker may take for one case
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 20,
        requires = "checker"
    )]
    timeout: u32,
    /// How to print the scorecard
    #[arg(long, value_enum, default_value_t, requires = "checker")]
    format: Listing,
    /// Count the answers for each requirement, and not for each family of rules
    #[arg(long, requires = "checker")]
    by_requirement: bool,
    /// List every wrong answer
    #[arg(long, requires = "checker")]
    verbose: bool,
}

#[derive(clap::Args)]
struct AddArguments {
    /// The plan: a path, or a name as `--plan` takes it
    plan: String,
    /// The new case's name, such as state-ahead-after-merge
    name: String,
    /// The verdict that the standard gives the plan
    #[arg(long, value_enum)]
    verdict: Verdict,
    /// The rule that must fire
    #[arg(
        long,
        value_name = "ID",
        required_if_eq_any = [("verdict", "not_conformant"), ("verdict", "unverified")]
    )]
    rule: Option<String>,
    /// A rule that fires on this plan now, but should not
    #[arg(long, value_name = "ID")]
    not_rule: Option<String>,
    /// What the case shows, in a sentence
    #[arg(long)]
    purpose: Option<String>,
    /// Shrink the plan as far as possible while keeping that finding and adding no other
    #[arg(long)]
    minimize: bool,
}

impl From<AddArguments> for Addition {
    fn from(arguments: AddArguments) -> Self {
        Self {
            plan: typed_paths::selector_as_listed(&arguments.plan),
            name: arguments.name,
            verdict: arguments.verdict,
            rule: arguments.rule,
            not_rule: arguments.not_rule,
            purpose: arguments.purpose,
            minimize: arguments.minimize,
        }
    }
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let request = flags::request_with_rules(arguments.rules)?;
    let folder = arguments
        .corpus
        .as_deref()
        .unwrap_or(Path::new(DEFAULT_CORPUS));
    let mut corpus = Corpus::open(folder, request, parse_case_options)?;
    let writes_cases = matches!(arguments.command, Command::Add(_) | Command::Bless { .. });
    if arguments.corpus.is_none() && !writes_cases {
        corpus = corpus.or_shipped();
    }
    let answer = match arguments.command {
        Command::List { filter } => show::list(&corpus, filter.as_deref()),
        Command::Show { case, file } => show::show(&corpus, &case, file.as_deref()),
        Command::Run(arguments) => run_cases(&corpus, arguments),
        Command::Add(arguments) => add(&corpus, &arguments.into()),
        Command::Bless { filter, verdicts } => bless::bless(&corpus, filter.as_deref(), verdicts),
        Command::Coverage { page: false } => coverage::coverage(&corpus),
        Command::Coverage { page: true } => requirements::page(&corpus),
        Command::Mutate {
            filter,
            seed,
            sites,
        } => mutate(&corpus, filter.as_deref(), Sampling { seed, sites }),
        Command::Export { destination } => export::export(&corpus, &destination),
    }?;
    print_lines(&answer.text)?;
    Ok(if answer.passed { 0 } else { 1 })
}

fn run_cases(corpus: &Corpus, arguments: RunArguments) -> Result<Answer> {
    let filter = arguments.filter.as_deref();
    let Some(command) = arguments.checker else {
        return corpus::run::run(corpus, filter);
    };
    let timeout = Duration::from_secs(arguments.timeout.into());
    let grading = Grading {
        checker: Checker::new(command, timeout)?,
        generations: arguments.generation,
        as_json: arguments.format == Listing::Json,
        by_requirement: arguments.by_requirement,
        is_verbose: arguments.verbose,
    };
    grade(corpus, filter, &grading)
}

/// A case's `options` are flags of `check`.
#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct CaseFlags {
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    flags: Flags,
}

fn parse_case_options(root: &Path, arguments: &[&str]) -> Result<Request> {
    let parsed = CaseFlags::try_parse_from(arguments).map_err(|error| {
        let message = error.to_string();
        let first_line = message.lines().next().unwrap_or_default();
        anyhow!("its options: {first_line}")
    })?;
    let mut request = Request::new(root.to_owned(), parsed.flags.into());
    request.repository = parsed.repo;
    Ok(request)
}

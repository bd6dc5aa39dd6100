//! The command line.

mod check;
mod corpus;
mod explain;
mod facts;
mod facts_reference;
mod fix;
mod flags;
mod hook;
mod init;
mod lsp;
mod new_rule;
mod own_build;
mod phrases;
mod reference;
mod report_options;
mod rules;
mod run;
mod status;
mod typed_paths;
mod writing;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::text::did_you_mean;
use own_build::{OUT_OF_DATE, OwnBuild};
use writing::{print, print_aside, print_error, print_lines};

const USAGE_ERROR: u8 = 2;
const DEFAULT_CORPUS: &str = "corpus";

const EXAMPLES: &str = "\
Examples:
  plancheck                                   Check every plan under this folder
  plancheck --plan PLAN_add_export            Check one plan
  plancheck --base origin/main --new-only     Fail only on findings that a pull request adds
  plancheck fix --write                       Fix spellings and counts
  plancheck status                            Show each plan's progress
  plancheck explain gate/missing              Read why a rule exists

Exit codes: 0 CONFORMANT, 1 NOT CONFORMANT, 2 UNVERIFIED or a usage error.";

/// Checks that the plan folders of coding agents are consistent and follow their standard.
#[derive(Parser)]
#[command(name = "plancheck", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check plans. This is what runs when no command is given
    #[command(after_help = EXAMPLES)]
    Check(check::Arguments),
    /// Check plans with the same arguments and output as Deep Work Plan's conformance.sh
    #[command(
        override_usage = "conformance.sh [--repo-only | --plan NAME_OR_PATH] [TARGET_DIR] [OPTIONS]"
    )]
    Conformance(check::ConformanceArguments),
    /// Print or apply a patch for the findings that can be fixed without changing what a plan claims
    Fix(fix::Arguments),
    /// Run a command, keep a log that says which code it tested, and print its gate record
    Run(run::Arguments),
    /// Set a project up, and show what its plans look like today
    Init(init::Arguments),
    /// Show each plan's progress, current task, last activity and verdict
    Status(status::Arguments),
    /// List the rules
    Rules(rules::Arguments),
    /// Say what a rule checks, why, and what to do about it
    Explain(explain::Arguments),
    /// Create a rule, with one test case that triggers it and a similar one that does not
    NewRule(new_rule::Arguments),
    /// Print what plancheck reads in a plan, as rules see it
    Facts(facts::Arguments),
    /// Run as an agent's Stop hook, which keeps the agent working while its plan requires it
    Hook(hook::Arguments),
    /// Run a language server, which shows findings and fixes in an editor
    Lsp(lsp::Arguments),
    /// Run, extend and test a corpus of example plans with known verdicts
    Corpus(corpus::Arguments),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(arguments: Vec<OsString>) -> u8 {
    let first_word = arguments.get(1).and_then(|word| word.to_str());
    let exit_code = match Cli::try_parse_from(&arguments) {
        Ok(cli) => run_command(cli.command.unwrap_or(Command::Check(cli.check))),
        // A later version may know these arguments.
        Err(_) if OwnBuild::start_looking().turns_out_stale() => return OUT_OF_DATE,
        Err(error) => {
            let _ = error.print();
            // To a hook's host, exit code 2 means "keep working", and a mistyped hook would say so for ever.
            let is_hook = first_word == Some("hook");
            if error.use_stderr() && !is_hook {
                USAGE_ERROR
            } else {
                0
            }
        }
    };
    if exit_code != 0
        && let Some(word) = first_word
    {
        suggest_command(word);
    }
    exit_code
}

fn run_command(command: Command) -> u8 {
    let result = match command {
        Command::Check(arguments) => check::check(arguments),
        Command::Conformance(arguments) => check::conformance(arguments),
        Command::Fix(arguments) => fix::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Status(arguments) => status::run(arguments),
        Command::Rules(arguments) => rules::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::NewRule(arguments) => new_rule::run(arguments),
        Command::Facts(arguments) => facts::run(arguments),
        Command::Hook(arguments) => Ok(hook::run(arguments)),
        Command::Corpus(arguments) => corpus::run(arguments),
        Command::Completions { shell } => print_completions(shell),
    };
    result.unwrap_or_else(|error| {
        print_error(&error);
        USAGE_ERROR
    })
}

/// Any first word is a valid path to check, so clap never suggests a command for it.
fn suggest_command(word: &str) {
    if word.starts_with('-') || word.contains(['/', '.']) || Path::new(word).exists() {
        return;
    }
    let cli = Cli::command();
    if cli.find_subcommand(word).is_some() {
        return;
    }
    let hint = did_you_mean(word, cli.get_subcommands().map(clap::Command::get_name));
    if !hint.is_empty() {
        let tip = format!("tip: `{word}` is neither a path nor a command{hint}");
        print_aside(&tip);
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "plancheck", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(0)
}

fn wants_colour() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("NO_COLOR") {
        return false;
    }
    if is_set("CLICOLOR_FORCE") {
        return true;
    }
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    // A Windows console shows escapes as text until it is told otherwise.
    io::stdout().is_terminal()
        && !is_dumb
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
}

/// For the commands that print a table or JSON.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Listing {
    #[default]
    Human,
    Json,
}

//! The command line.

mod check;
mod corpus;
mod facts;
mod facts_reference;
mod flags;
mod hook;
mod reference;
mod rules;
mod status;

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::output::safe;

const USAGE_ERROR: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  plancheck                                   Check every plan under this folder
  plancheck --plan PLAN_add_export            Check one plan
  plancheck --base origin/main --new-only     Gate a pull request on what it changes
  plancheck status                            Show each plan's progress
  plancheck explain gate/missing              Read why a rule exists

Exit codes: 0 CONFORMANT, 1 NOT CONFORMANT, 2 UNVERIFIED or a usage error.";

/// Checks that the plan folders of coding agents agree with themselves and with their standard.
#[derive(Parser)]
#[command(name = "plancheck", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Check plans. This is what runs when no command is given
    #[command(after_help = EXAMPLES)]
    Check(check::Arguments),
    /// Check with the arguments and the output of conformance.sh
    #[command(
        override_usage = "conformance.sh [--repo-only | --plan NAME_OR_PATH] [TARGET_DIR] [OPTIONS]"
    )]
    Conformance(check::ConformanceArguments),
    /// Show each plan's progress, current task, last activity and verdict
    Status(status::Arguments),
    /// List the rules
    Rules(rules::ListArguments),
    /// Say what a rule checks, why, and what to do about it
    Explain(rules::ExplainArguments),
    /// Print what plancheck reads in a plan, as rules see it
    Facts(facts::Arguments),
    /// A Stop hook: keep an agent at work while its plan says that it should be
    #[command(visible_alias = "gate")]
    Hook(hook::Arguments),
    /// Run, grow and test a corpus of golden plans
    Corpus(corpus::Arguments),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(arguments: Vec<OsString>) -> u8 {
    // To a hook's host, exit code 2 means "keep working", and a mistyped hook would say so for ever.
    let is_hook = arguments
        .get(1)
        .is_some_and(|command| command == "hook" || command == "gate");
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() && !is_hook {
                USAGE_ERROR
            } else {
                0
            };
        }
    };
    let result = match cli.command.unwrap_or(Command::Check(cli.check)) {
        Command::Check(arguments) => check::check(arguments),
        Command::Conformance(arguments) => check::conformance(arguments),
        Command::Status(arguments) => status::run(arguments),
        Command::Rules(arguments) => rules::list(arguments),
        Command::Explain(arguments) => rules::explain(arguments),
        Command::Facts(arguments) => facts::run(arguments),
        Command::Hook(arguments) => Ok(hook::run(arguments)),
        Command::Corpus(arguments) => corpus::run(arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plancheck", &mut script);
            print(|out| out.write_all(&script)).map(|()| 0)
        }
    };
    result.unwrap_or_else(|error| {
        complain(&error);
        USAGE_ERROR
    })
}

fn complain(error: &anyhow::Error) {
    let _ = writeln!(
        io::stderr(),
        "error: {}",
        safe::plain(&format!("{error:#}"))
    );
}

/// Writes to standard output. A reader that has gone away is no error, and changes no exit code.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Prints text that may quote a plan or a team's files.
fn print_lines(text: &str) -> Result<()> {
    print(|out| {
        for line in text.lines() {
            writeln!(out, "{}", safe::plain(line))?;
        }
        Ok(())
    })
}

fn wants_colour() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("NO_COLOR")
        && (is_set("CLICOLOR_FORCE")
            || (io::stdout().is_terminal()
                && std::env::var_os("TERM").is_none_or(|term| term != "dumb")))
}

/// For the commands that print a table or JSON.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Listing {
    #[default]
    Human,
    Json,
}

//! `check`, and `conformance`, which is what `conformance.sh` runs.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::flags::{self, Flags};
use super::own_build::{OUT_OF_DATE, OwnBuild};
use super::report_options::ReportOptions;
use super::typed_paths;
use crate::formats::FORMATS;
use crate::limits;
use crate::output::Format;
use crate::session::{Scope, Session};

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: the current folder]
    paths: Vec<PathBuf>,
    /// Also check the repository's setup for agents, such as AGENTS.md and .agents/
    #[arg(long)]
    repo: bool,
    /// Read this file's text from standard input, for example to check an editor's unsaved changes
    #[arg(long, value_name = "FILE")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    output: ReportOptions,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
pub struct ConformanceArguments {
    /// The project's folder [default: the current folder]
    #[arg(value_name = "TARGET_DIR")]
    target: Option<PathBuf>,
    /// Check only the repository's setup for agents, not its plans
    #[arg(long, conflicts_with = "plan")]
    repo_only: bool,
    #[command(flatten)]
    output: ReportOptions,
    #[command(flatten)]
    flags: Flags,
}

pub fn check(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(arguments.flags)?;
    request.paths = typed_paths::all_as_listed(&arguments.paths);
    request.repository = arguments.repo;
    let mut session = Session::default();
    if let Some(file) = arguments.stdin_filename {
        let file = typed_paths::as_listed(&file);
        let mut bytes = Vec::new();
        // One byte past the largest limit is enough to tell that it was passed.
        io::stdin()
            .take(limits::JOURNAL_BYTES + 1)
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
        session.set_unsaved(request.absolute(&file), Some(bytes));
        if request.paths.is_empty() && request.options.plan.is_empty() {
            request.paths.push(file);
        }
    }
    request.progress = true;
    let report = session.check(&request)?;
    arguments.output.deliver(report, Some(Format::Human))
}

pub fn conformance(arguments: ConformanceArguments) -> Result<u8> {
    let own_build = OwnBuild::start_looking();
    let mut request = flags::request(arguments.flags)?;
    if let Some(target) = arguments.target {
        if !target.is_dir() {
            bail!("{} is not a folder", target.display());
        }
        request.paths.push(typed_paths::as_listed(&target));
    }
    request.scope = if arguments.repo_only {
        Scope::NoPlans
    } else {
        Scope::Home(FORMATS[0])
    };
    request.repository = request.options.plan.is_empty();
    request.progress = true;
    let report = Session::default().check(&request);
    if own_build.turns_out_stale() {
        return Ok(OUT_OF_DATE);
    }
    arguments.output.deliver(report?, Some(Format::Checklist))
}

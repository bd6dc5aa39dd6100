//! `plancheck run`: runs the command on its own command line, and keeps a log of it.

mod child;
mod kept;
#[cfg(unix)]
mod signals;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::writing::print_aside;
use crate::evidence::witness::sources::SourceFiles;
use crate::formats;
use crate::source::git::{Repositories, Repository};
use crate::source::secrets::masked;
use crate::source::{Disk, decode, paths};
use crate::syntax::runs::RunReader;
use crate::syntax::runs::log::{self, End, RunLog, Sources, Start};
use crate::syntax::shell::quoted;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the log to this file. Its folder is made if need be
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// The program and its arguments. For a pipe or `&&`, give `sh -c '…'`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let directory = std::env::current_dir().context("cannot tell the working directory")?;
    let path = paths::tidy(&directory.join(&arguments.log));
    let cannot_write = || format!("cannot write the log {}", arguments.log.display());
    let repository = Repositories::default().holding(&directory);
    let repository = repository.as_deref();
    let words: Vec<_> = arguments
        .command
        .iter()
        .map(|word| quoted(&word.to_string_lossy()))
        .collect();
    let start = Start {
        version: log::VERSION,
        command: masked(&words.join(" ")).into_owned(),
        folder: match repository {
            Some(repository) => paths::relative(&directory, &repository.top),
            None => directory.display().to_string(),
        },
        sources: repository.and_then(sources),
        at: now(),
    };
    // This much is on the disk before the command starts, so a run that is killed leaves no older log behind.
    let mut file = begin(&path, &start).with_context(cannot_write)?;
    if repository.is_some_and(|repository| is_left_out_of_its_plan(repository, &path)) {
        print_aside(
            "plancheck: git ignores this log but not its plan, so CI will miss it. Add it with `git add --force`.",
        );
    }

    let ended = child::run(&arguments.command);
    let end = End {
        at: now(),
        exit_code: ended.exit_code,
        signal: ended.signal,
        error: ended.error,
        sources: repository
            .and_then(sources)
            .filter(|now| Some(now) != start.sources.as_ref()),
    };
    if let Some(error) = &end.error {
        print_aside(&format!("plancheck: {error}"));
    }
    let rest = [ended.output.into_masked(), end.line().into_bytes()].concat();
    // A command that cleans up may have removed it.
    if !path.exists() {
        file = begin(&path, &start).with_context(cannot_write)?;
    }
    file.write_all(&rest).with_context(cannot_write)?;

    let text = start.line() + &decode(&rest).text;
    if let Some(Ok(log)) = RunLog::parse(&text) {
        let gate = gate_record(&log, &end, &path, &directory);
        let _ = writeln!(
            std::io::stderr(),
            "{}{gate}",
            if ended.left_a_line_open { "\n" } else { "" }
        );
    }
    #[cfg(unix)]
    if ended.was_killed {
        signals::die_of(end.signal);
    }
    // Windows has wider codes, of which the last byte may be 0.
    Ok(u8::try_from(end.exit_code).unwrap_or(1))
}

fn begin(path: &Path, start: &Start) -> std::io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create(path)?;
    file.write_all(start.line().as_bytes())?;
    Ok(file)
}

fn is_left_out_of_its_plan(repository: &Repository, log: &Path) -> bool {
    formats::holding(&Disk, log).is_some_and(|plan| {
        let ignored = repository
            .ignored(&[log.to_owned(), plan.folder])
            .unwrap_or_default();
        ignored.len() == 1
    })
}

fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}

fn sources(repository: &Repository) -> Option<Sources> {
    let index = repository.index(None).ok()?;
    Some(SourceFiles::of_working_tree(&Disk, repository, &index).identity())
}

/// The gate as `state.json` takes it, with the log's path from its plan and the command from that plan's project.
fn gate_record(log: &RunLog<'_>, end: &End, path: &Path, directory: &Path) -> serde_json::Value {
    let plan = formats::holding(&Disk, path);
    let cited = paths::relative(path, plan.as_ref().map_or(directory, |plan| &plan.folder));
    let mut command = log.start.command.clone();
    if let Some(plan) =
        plan.filter(|plan| plan.root != directory && directory.starts_with(&plan.root))
    {
        command = format!(
            "cd {} && {command}",
            quoted(&paths::relative(directory, &plan.root))
        );
    }
    let (reading, _) = RunReader::new(Default::default(), Vec::new()).read_run_log(log);
    serde_json::json!({
        "command": command,
        "passes": log.exit_code() == Some(0),
        "exit_code": end.exit_code,
        "last_run": end.at,
        "evidence": format!("{}; log={cited}", reading.words),
    })
}

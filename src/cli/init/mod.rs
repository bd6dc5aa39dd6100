//! `init`: sets a project up, and never overwrites what is there.

mod advice;
mod hook;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

use super::writing::{print, save};
use super::{USAGE_ERROR, flags, wants_colour};
use crate::finding::Report;
use crate::formats::is_project;
use crate::limits;
use crate::output::safe::plain;
use crate::output::status::write_table;
use crate::output::verdict_line;
use crate::session::{Options, Session, config};
use crate::source::{Disk, Tree, git, rewrite};
use advice::Setup;

const WORKFLOW: &str = ".github/workflows/plancheck.yml";
const SETTINGS: &str = ".claude/settings.json";
/// More plans than this are only counted.
const PLANS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also write a GitHub workflow that checks each pull request
    #[arg(long)]
    github: bool,
    /// Also add the Stop hook to .claude/settings.json
    #[arg(long)]
    hook: bool,
}

enum FileChange {
    Written,
    Merged,
    Kept,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(Options::default())?;
    let root = project_root(&request.directory).to_owned();

    let configured = create(&root, config::FILE_NAME, include_str!("plancheck.toml"));
    let mut outcomes = vec![(config::FILE_NAME, configured)];
    let mut workflow_is_new = false;
    if arguments.github {
        let outcome = create(&root, WORKFLOW, include_str!("workflow.yml"));
        workflow_is_new = matches!(outcome, Ok(FileChange::Written));
        outcomes.push((WORKFLOW, outcome));
    }
    if arguments.hook {
        outcomes.push((SETTINGS, add_hook(&root)));
    }
    let setup = Setup {
        has_workflow: Disk.exists(&root.join(WORKFLOW)),
        workflow_is_new,
        has_hook: settings(&root).is_ok_and(|text| matches!(hook::merged(&text), Ok(None))),
    };

    request.paths = vec![root.clone()];
    request.overview = true;
    request.progress = true;
    let report = Session::default().check(&request);
    let steps = advice::next_steps(&root, report.as_ref().ok(), &setup);
    print(|out| {
        for (name, outcome) in &outcomes {
            let name = request.shown(&root.join(name));
            writeln!(out, "{}", plain(&sentence(&name, outcome)))?;
        }
        write_plans(&report, out)?;
        writeln!(out, "\nNext:")?;
        for (position, step) in steps.iter().enumerate() {
            writeln!(out, "{}. {step}", position + 1)?;
        }
        Ok(())
    })?;
    let has_failed = report.is_err() || outcomes.iter().any(|(_, outcome)| outcome.is_err());
    Ok(if has_failed { USAGE_ERROR } else { 0 })
}

fn create(root: &Path, name: &str, text: &str) -> Result<FileChange> {
    let path = root.join(name);
    if Disk.has_entry(&path) {
        return Ok(FileChange::Kept);
    }
    save(&path, root, |out| out.write_all(text.as_bytes()))?;
    Ok(FileChange::Written)
}

/// The top of the repository, or else the nearest folder that has plans.
fn project_root(directory: &Path) -> &Path {
    let mut folders = directory.ancestors();
    git::top_level(directory)
        .or_else(|| folders.find(|folder| is_project(&Disk, folder)))
        .unwrap_or(directory)
}

fn settings(root: &Path) -> Result<String> {
    let contents = Disk.read(&root.join(SETTINGS), limits::FILE_BYTES)?;
    String::from_utf8(contents.bytes).context("it is not saved as UTF-8")
}

/// Settings may hold a token, which `save` would mask, so a file that exists is written as it is.
fn add_hook(root: &Path) -> Result<FileChange> {
    let path = root.join(SETTINGS);
    if !Disk.has_entry(&path) {
        return create(root, SETTINGS, &hook::merged("{}\n")?.unwrap_or_default());
    }
    let before = settings(root)?;
    let Some(after) = hook::merged(&before)? else {
        return Ok(FileChange::Kept);
    };
    if !Disk.holds(root, &Disk.resolve(&path)?) {
        bail!("it is a link that leads out of the project");
    }
    rewrite(&path, before.as_bytes(), after.as_bytes())?;
    Ok(FileChange::Merged)
}

fn sentence(name: &str, outcome: &Result<FileChange>) -> String {
    match outcome {
        Ok(FileChange::Written) => format!("Wrote {name}."),
        Ok(FileChange::Merged) => format!("Added the hook to {name}."),
        Ok(FileChange::Kept) => format!("Kept {name} as it is."),
        Err(error) => format!("Could not set up {name}: {error:#}."),
    }
}

fn write_plans(report: &Result<Report>, out: &mut dyn Write) -> std::io::Result<()> {
    let report = match report {
        Ok(report) if report.plans.is_empty() => {
            return writeln!(out, "\nThere are no plans here yet.");
        }
        Ok(report) => report,
        Err(error) => {
            let reason = plain(&format!("{error:#}"));
            return writeln!(out, "\nThe plans cannot be checked: {reason}");
        }
    };
    writeln!(out, "\nToday's plans:")?;
    if report.plans.len() <= PLANS_SHOWN {
        write_table(report, Timestamp::now(), wants_colour(), out)?;
    }
    writeln!(out, "{}", verdict_line(report, wants_colour()))
}

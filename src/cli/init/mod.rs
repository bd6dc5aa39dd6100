//! `init`: sets a project up, and never overwrites what is there.

mod advice;
mod hook;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use jiff::Timestamp;

use super::writing::{print, save};
use super::{USAGE_ERROR, flags, wants_colour};
use crate::finding::Report;
use crate::formats::{Environment, is_project};
use crate::limits;
use crate::output::safe::plain;
use crate::output::status::write_table;
use crate::output::verdict_line;
use crate::session::{Options, Session, config};
use crate::source::{Disk, Tree, git, paths, rewrite};
use advice::Setup;
use hook::Host;

const WORKFLOW: &str = ".github/workflows/plancheck.yml";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// More plans than this are only counted.
const PLANS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also write a GitHub workflow that checks each pull request
    #[arg(long)]
    github: bool,
    /// Also add the Stop hook to the settings of these hosts, or of Claude Code if none is named
    #[arg(long, value_enum, value_name = "HOST", num_args = 0.., value_delimiter = ',', default_missing_value = "claude-code")]
    hook: Vec<Host>,
}

enum FileChange {
    Written,
    Merged,
    Kept,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(Options::default())?;
    let root = project_root(&request.directory).to_owned();

    let mut configuration = include_str!("plancheck.toml").to_owned();
    if advice::has_committed_plans(&root) {
        configuration = configuration.replace("# tracked-plans", "tracked-plans");
    }
    let configured = create(&root, config::FILE_NAME, &configuration);
    let mut outcomes = vec![(config::FILE_NAME, configured)];
    let mut workflow_is_new = false;
    if arguments.github {
        let outcome = create(&root, WORKFLOW, include_str!("workflow.yml"));
        workflow_is_new = matches!(outcome, Ok(FileChange::Written));
        outcomes.push((WORKFLOW, outcome));
    }
    for host in &arguments.hook {
        outcomes.push((host.settings(), add_hook(&root, *host)));
    }
    let hook_of = |host: &Host| {
        Some((
            *host,
            host.hook_in(&read(&root.join(host.settings())).ok()?)
                .ok()??,
        ))
    };
    let setup = Setup {
        has_workflow: Disk.exists(&root.join(WORKFLOW)),
        workflow_is_new,
        hooks: Host::value_variants().iter().filter_map(hook_of).collect(),
        is_on_the_path: is_on_the_path(&request.environment),
        tracks_plans: read(&root.join(config::FILE_NAME))
            .is_ok_and(|text| text.lines().any(|line| line.starts_with("tracked-plans"))),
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

fn read(file: &Path) -> Result<String> {
    let contents = Disk.read(file, limits::FILE_BYTES)?;
    String::from_utf8(contents.bytes).context("it is not saved as UTF-8")
}

fn is_on_the_path(environment: &Environment) -> bool {
    let name = format!("plancheck{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(environment.get("PATH").unwrap_or_default())
        .any(|folder| Disk.is_file(&folder.join(&name)))
}

/// Settings may hold a token, which `save` would mask, so a file that exists is written as it is.
fn add_hook(root: &Path, host: Host) -> Result<FileChange> {
    let root = Disk.resolve(root)?;
    let path = follow_links(&root, host.settings())?;
    let before = Disk.has_entry(&path).then(|| read(&path)).transpose()?;
    let local = read(&root.join(LOCAL_SETTINGS))
        .ok()
        .filter(|_| host == Host::ClaudeCode);
    if before
        .iter()
        .chain(&local)
        .any(|settings| host.turns_hooks_off(settings))
    {
        bail!("the host's settings turn all hooks off");
    }
    match (
        host.merged(before.as_deref().unwrap_or(host.empty_settings()))?,
        before,
    ) {
        (None, _) => Ok(FileChange::Kept),
        (Some(after), None) => {
            save(&path, &root, |out| out.write_all(after.as_bytes())).map(|()| FileChange::Written)
        }
        (Some(after), Some(before)) => {
            rewrite(&path, before.as_bytes(), after.as_bytes()).map(|()| FileChange::Merged)
        }
    }
}

/// Where a file that need not exist would lie. The standard has `.claude` be a link to `.agents`.
fn follow_links(root: &Path, name: &str) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for part in name.split('/') {
        let entry = path.join(part);
        let target = Disk
            .link_target(&entry)
            .map(|target| paths::tidy(&path.join(target)));
        path = match (Disk.resolve(&entry), target) {
            (Ok(real), _) => real,
            (_, Some(missing)) => Disk
                .resolve(missing.parent().unwrap_or(&missing))?
                .join(missing.file_name().unwrap_or_default()),
            (_, None) => entry,
        };
        if !path.starts_with(root) || path.starts_with(root.join(".git")) {
            bail!("it is behind a link that leads out of the project");
        }
    }
    Ok(path)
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

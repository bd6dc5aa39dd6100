//! `fix`: prints what the rules can mend as a diff, or makes those changes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::flags::{self, Flags};
use super::report_options::ReportOptions;
use super::typed_paths;
use super::writing::{print, print_aside};
use crate::finding::Report;
use crate::output::{self, diff};
use crate::session::fix::{FixedFile, fix};
use crate::session::{Request, Session, parallel};
use crate::source::rewrite;
use crate::text::counted;

#[derive(clap::Args)]
#[command(mut_arg("staged", |flag| flag.hide(true)))]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: the current folder]
    paths: Vec<PathBuf>,
    /// Change the files. Without it, only the diff is printed
    #[arg(long)]
    write: bool,
    /// Also check the repository's setup for agents, such as AGENTS.md and .agents/
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    output: ReportOptions,
    #[command(flatten)]
    flags: Flags,
}

/// Standard output has only the diff, so that it can be piped. The exit code is that of a check afterwards.
pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(arguments.flags)?;
    request.paths = typed_paths::all_as_listed(&arguments.paths);
    request.repository = arguments.repo;
    let fixed = fix(&request)?;

    let mut files = fixed.files;
    let mut outcome = "There is nothing that plancheck can fix.".to_owned();
    let mut report = fixed.before;
    if !files.is_empty() && arguments.write {
        let wanted = files.len();
        files.retain(|file| save(&request, file));
        outcome = format!("Fixed {}.", counted(files.len(), "file"));
        report = match files.len() == wanted {
            true => fixed.after.clone(),
            false => Session::default().check(&request)?,
        };
    } else if !files.is_empty() {
        outcome = format!(
            "`--write` would change {}, and the verdict would be {}.",
            counted(files.len(), "file"),
            fixed.after.verdict().name()
        );
    }
    if !arguments.output.prints_anything() {
        let name = |file: &FixedFile| request.shown(&file.path);
        let diffs = parallel::map(&files, request.options.jobs, false, |file| {
            diff::unified(&name(file), &file.before, &file.after)
        });
        print(|out| out.write_all(diffs.concat().as_bytes()))?;
    }
    tell_of_sealed_files(&fixed.after);
    print_aside(&outcome);
    print_aside(&output::verdict_line(&report, false));
    arguments.output.deliver(report, None)
}

/// Tells whether the file was written, and says why if it was not.
fn save(request: &Request, file: &FixedFile) -> bool {
    let result = rewrite(&file.path, &file.before, &file.after);
    if let Err(error) = &result {
        let name = request.shown(&file.path);
        print_aside(&format!("{name} was left alone: {error:#}."));
    }
    result.is_ok()
}

fn tell_of_sealed_files(report: &Report) {
    let mut sealed = BTreeSet::new();
    for fix in report.findings().filter_map(|finding| finding.fix.as_ref()) {
        if let Some(seal) = fix.sealed_by {
            for edit in &fix.edits {
                sealed.insert((report.shown(&edit.path), seal));
            }
        }
    }
    for (name, seal) in sealed {
        print_aside(&format!(
            "{name} was left alone: it is under {seal}, which any change would break."
        ));
    }
}

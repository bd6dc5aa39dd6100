//! `fix`: prints what the rules can mend as a diff, or makes those changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::flags::{self, Flags};
use super::report_options::ReportOptions;
use super::writing::{print, print_aside};
use crate::finding::Report;
use crate::output::{self, diff};
use crate::session::Session;
use crate::session::fix::{FixedFile, fix};
use crate::source::write_atomically;
use crate::text::counted;

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: here]
    paths: Vec<PathBuf>,
    /// Change the files. Without it, only the diff is printed
    #[arg(long)]
    write: bool,
    /// Check the repository's agent harness too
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
    request.paths = arguments.paths;
    request.repository = arguments.repo;
    let fixed = fix(&request)?;

    let mut changed = Vec::new();
    for file in &fixed.files {
        let name = request.shown(&file.path);
        match arguments.write.then(|| replace(file)) {
            Some(Err(error)) => print_aside(&format!("{name} was left alone: {error:#}.")),
            _ => changed.push((name, file)),
        }
    }
    tell_of_sealed_files(&fixed.after);
    let files = counted(changed.len(), "file");
    let (report, outcome) = match (changed.is_empty(), arguments.write) {
        (true, _) => (
            fixed.before,
            "There is nothing that plancheck can fix.".to_owned(),
        ),
        (false, true) => (
            Session::default().check(&request)?,
            format!("Fixed {files}."),
        ),
        (false, false) => {
            let verdict = fixed.after.verdict().name();
            (
                fixed.before,
                format!("`--write` would change {files}, and the verdict would be {verdict}."),
            )
        }
    };
    if !arguments.output.prints_anything() {
        print(|out| {
            changed
                .iter()
                .try_for_each(|(name, file)| diff::write(name, &file.before, &file.after, out))
        })?;
    }
    print_aside(&outcome);
    print_aside(&output::verdict_line(&report, false));
    let exit_code = report.verdict().exit_code();
    arguments.output.deliver(report, None)?;
    Ok(exit_code)
}

fn replace(file: &FixedFile) -> Result<()> {
    // A link within the plan stays a link.
    let path = fs::canonicalize(&file.path)?;
    if fs::read(&path)? != file.before {
        bail!("it has changed since it was read");
    }
    if fs::metadata(&path)?.permissions().readonly() {
        bail!("it is read-only");
    }
    write_atomically(&path, &file.after).context("it cannot be written")
}

fn tell_of_sealed_files(report: &Report) {
    let mut sealed = BTreeSet::new();
    for fix in report.findings().filter_map(|finding| finding.fix.as_ref()) {
        if let Some(seal) = fix.sealed_by {
            sealed.extend(
                fix.edits
                    .iter()
                    .map(|edit| (report.shown(&edit.path), seal)),
            );
        }
    }
    for (name, seal) in sealed {
        print_aside(&format!(
            "{name} was left alone: it is under {seal}, which any change would break."
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("README.md");
        fs::write(&path, "newer").unwrap();
        let file = FixedFile {
            path: path.clone(),
            before: b"older".into(),
            after: b"fixed".into(),
        };
        assert_eq!(
            replace(&file).unwrap_err().to_string(),
            "it has changed since it was read"
        );
        assert_eq!(fs::read(path).unwrap(), b"newer");
    }
}

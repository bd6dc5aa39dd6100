//! The ways out of the program. All text passes through `rendered`, which masks credentials.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};

use crate::output::safe;
use crate::source::{secrets, write_atomically};

fn rendered(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    let found = secrets::find(&bytes);
    secrets::mask(&mut bytes, &found);
    Ok(bytes)
}

/// Writes to standard output. A reader that has gone away is no error, and changes no exit code.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(&rendered(write)?).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Prints text that may quote a plan or a team's files.
pub fn print_lines(text: &str) -> Result<()> {
    print(|out| {
        for line in text.lines() {
            writeln!(out, "{}", safe::plain(line))?;
        }
        Ok(())
    })
}

/// Writes a line to standard error.
pub fn print_aside(line: &str) {
    if let Ok(bytes) = rendered(|out| writeln!(out, "{}", safe::plain(line))) {
        let _ = io::stderr().write_all(&bytes);
    }
}

pub fn print_error(error: &anyhow::Error) {
    print_aside(&format!("error: {error:#}"));
}

/// Writes a report's file. A branch can commit a link anywhere in the `project`, so none is followed there.
pub fn save(
    path: &Path,
    project: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let bytes = rendered(write)?;
    if is_stream(path) && !is_inside(path, project) {
        let mut stream = OpenOptions::new().append(true).open(path)?;
        return Ok(stream.write_all(&bytes)?);
    }
    let mut folders = path.ancestors().skip(1);
    if let Some(link) = folders.find(|folder| folder.is_symlink() && is_inside(folder, project)) {
        bail!(
            "{} is a link, and plancheck never writes through one",
            link.display()
        );
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(write_atomically(path, &bytes)?)
}

/// Such as `/dev/stdout` or a pipe, which cannot be replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path.parent() == Some(Path::new("/dev"))
        || fs::symlink_metadata(path).is_ok_and(|found| !found.is_file() && !found.is_symlink())
}

/// The entry itself lies in the project, wherever it leads.
fn is_inside(path: &Path, project: &Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder
        .zip(project.canonicalize().ok())
        .is_some_and(|(folder, project)| folder.starts_with(project))
}

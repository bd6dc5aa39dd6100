//! Replaces a file in one step, so that no reader sees half of it.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use tempfile::TempPath;

use super::{Disk, Tree};

const RETRIES: usize = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// A link at the path is replaced, and what it leads to stays as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    put_in_place(prepare(path, bytes)?, path)
}

fn prepare(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    // A temporary file of the usual kind could be read by its owner alone. If a kill leaves this one behind,
    // `publication/leftover` knows it by its name.
    let mut file = tempfile::Builder::new()
        .prefix(&format!(".{}.", name.display()))
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    // First, since the bytes may be private.
    if let Some(old) = path.symlink_metadata().ok().filter(Metadata::is_file) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and anyone else's files are their own as a rule.
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

fn put_in_place(mut temporary: TempPath, path: &Path) -> io::Result<()> {
    for _ in 0..RETRIES {
        match temporary.persist(path) {
            Err(refusal) if may_be_in_use(&refusal.error) => {
                temporary = refusal.path;
                thread::sleep(PAUSE);
            }
            result => return Ok(result?),
        }
    }
    Ok(temporary.persist(path)?)
}

/// Windows refuses to replace a file while a virus scanner or an indexer has it open.
fn may_be_in_use(error: &io::Error) -> bool {
    cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied
}

/// Changes a user's file, unless it no longer has the bytes `before`. A link stays a link.
pub fn rewrite(path: &Path, before: &[u8], after: &[u8]) -> anyhow::Result<()> {
    let path = Disk.resolve(path)?;
    if fs::metadata(&path)?.permissions().readonly() {
        bail!("it is read-only");
    }
    let temporary = prepare(&path, after).context("it cannot be written")?;
    // As late as can be, so that what another program has added meanwhile is seen.
    if fs::read(&path)? != before {
        bail!("it has changed since it was read");
    }
    put_in_place(temporary, &path).context("it cannot be written")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_a_file_that_another_program_has_open_for_a_moment() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("README.md");
        fs::write(&path, "older").unwrap();
        let reader = File::open(&path).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(PAUSE);
                drop(reader);
            });
            write_atomically(&path, b"newer").unwrap();
        });
        assert_eq!(fs::read(path).unwrap(), b"newer");
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("README.md");
        fs::write(&path, "newer").unwrap();
        let error = rewrite(&path, b"older", b"fixed").unwrap_err();
        assert_eq!(error.to_string(), "it has changed since it was read");
        assert_eq!(fs::read(path).unwrap(), b"newer");
    }
}

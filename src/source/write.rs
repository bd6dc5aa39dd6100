//! Replaces a file in one step, so that no reader sees half of it.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::Path;

/// A link at the path is replaced, and what it leads to stays as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    // A temporary file of the usual kind could be read by its owner alone.
    let mut file = tempfile::Builder::new()
        .prefix(name)
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(old) = path.symlink_metadata().ok().filter(Metadata::is_file) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}

//! Paths as they are resolved and as they are shown.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// Folders that hold no plans of the project's own.
pub const SKIPPED_FOLDERS: [&str; 3] = [".git", "node_modules", "target"];

/// Resolves `.` and `..` without touching the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                if !tidied.pop() {
                    tidied.push(component);
                }
            }
            other => tidied.push(other),
        }
    }
    tidied
}

/// Where a path that a plan gives leads. A plan that was written on Windows is also checked elsewhere.
pub fn named_from(base: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    // On Windows, looking for `//host/share` would connect to that host.
    let spare_slashes = (written.len() - written.trim_start_matches('/').len()).saturating_sub(1);
    tidy(&base.join(&written[spare_slashes..]))
}

/// Relative to `base` if it lies under it, with `/` between the parts.
pub fn relative(path: &Path, base: &Path) -> String {
    let shown = path.strip_prefix(base).unwrap_or(path).to_string_lossy();
    if shown.is_empty() {
        ".".to_owned()
    } else {
        shown.replace(std::path::MAIN_SEPARATOR, "/")
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own_name| own_name == name)
}

/// The names differ at most in letter case, and in whether an accent is a character of its own.
pub fn are_spelt_alike(one: &OsStr, other: &OsStr) -> bool {
    caseless::canonical_caseless_match_str(&one.to_string_lossy(), &other.to_string_lossy())
}

/// The last part of a path that has `/` between its parts.
pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_cannot_name_another_machine() {
        let base = std::env::temp_dir();
        let root = base.ancestors().last().unwrap();
        assert_eq!(named_from(&base, r"\\host\share"), root.join("host/share"));
        assert_eq!(named_from(&base, r"logs\..\a"), base.join("a"));
    }
}

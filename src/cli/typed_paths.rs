//! Spells the paths that a user types as the disk lists them.
//!
//! Windows and macOS find `plan_x` when the folder is `PLAN_x`, but the plan's records and git know only the second.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use caseless::canonical_caseless_match_str;

use crate::source::{Disk, Tree};

pub fn all_as_listed(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut listings = Listings::default();
    paths.iter().map(|path| listings.spell(path)).collect()
}

pub fn as_listed(path: &Path) -> PathBuf {
    Listings::default().spell(path)
}

/// Each folder is listed once, since a shell's `*` can name thousands of its entries.
#[derive(Default)]
struct Listings(HashMap<PathBuf, HashSet<OsString>>);

impl Listings {
    fn spell(&mut self, typed: &Path) -> PathBuf {
        let mut path = PathBuf::new();
        for part in typed.components() {
            match part {
                Component::Normal(name) if ignores_case(&path, name) => {
                    let listed = self.find(&path, name);
                    path.push(listed.unwrap_or(name));
                }
                _ => path.push(part),
            }
        }
        // The last slash of `PLAN_x/` tells a path from a name.
        if typed.to_string_lossy().ends_with(std::path::is_separator) {
            path.push("");
        }
        path
    }

    fn find(&mut self, folder: &Path, typed: &OsStr) -> Option<&OsStr> {
        let names = self.0.entry(folder.to_owned()).or_insert_with(|| {
            let entries = Disk.list(&Path::new(".").join(folder)).unwrap_or_default();
            entries.into_iter().map(|(name, _)| name).collect()
        });
        listed_name(names, typed)
    }
}

fn ignores_case(folder: &Path, name: &OsStr) -> bool {
    let spellings = [name.to_ascii_lowercase(), name.to_ascii_uppercase()];
    spellings.iter().all(|name| Disk.exists(&folder.join(name)))
}

/// The name itself, or else one that differs only in letter case or in how an accent is stored.
fn listed_name<'n>(names: &'n HashSet<OsString>, typed: &OsStr) -> Option<&'n OsStr> {
    let is_alike = |name: &&OsString| {
        canonical_caseless_match_str(&name.to_string_lossy(), &typed.to_string_lossy())
    };
    let name = names.get(typed).or_else(|| names.iter().find(is_alike))?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_another_spelling_but_no_other_name() {
        let names = HashSet::from(["PLAN_café", "notes", "NOTES"].map(OsString::from));
        let listed = |typed: &str| listed_name(&names, typed.as_ref())?.to_str();
        assert_eq!(listed("plan_CAFÉ"), Some("PLAN_café"));
        assert_eq!(listed("PLAN_cafe\u{301}"), Some("PLAN_café"));
        assert_eq!(listed("PLAN_cafe"), None);
        assert_eq!(listed("notes"), Some("notes"));
        assert_eq!(listed("NOTES"), Some("NOTES"));
    }
}

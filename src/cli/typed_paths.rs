//! Spells the paths that a user types as the disk lists them.
//!
//! Windows and macOS find `plan_x` when the folder is `PLAN_x`, but the plan's records and git know only the second.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::source::{Disk, Tree, paths};

pub fn all_as_listed(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut listings = Listings::default();
    paths.iter().map(|path| listings.spell(path)).collect()
}

pub fn as_listed(path: &Path) -> PathBuf {
    Listings::default().spell(path)
}

/// For what `--plan` takes, which is a path if it has a slash and otherwise a name.
pub fn selector_as_listed(selector: &str) -> String {
    let typed = Path::new(selector);
    if !selector.contains(std::path::is_separator) {
        return selector.to_owned();
    }
    match as_listed(typed) {
        listed if listed == typed => selector.to_owned(),
        listed => Path::new(".").join(listed).to_string_lossy().into_owned(),
    }
}

/// Each folder is listed once, since a shell's `*` can name thousands of its entries.
#[derive(Default)]
struct Listings(HashMap<PathBuf, HashSet<OsString>>);

impl Listings {
    fn spell(&mut self, typed: &Path) -> PathBuf {
        let mut path = PathBuf::new();
        for part in typed.components() {
            match part {
                Component::Normal(name) if exists_in_any_case(&path, name) => {
                    let listed = self.find(&path, name);
                    path.push(listed.unwrap_or(name));
                }
                _ => path.push(part),
            }
        }
        path
    }

    fn find(&mut self, folder: &Path, typed: &OsStr) -> Option<&OsStr> {
        let names = self.0.entry(folder.to_owned()).or_insert_with(|| {
            let entries = Disk.list(&Path::new(".").join(folder)).unwrap_or_default();
            entries.into_iter().map(|(name, _)| name).collect()
        });
        corrected(names, typed)
    }
}

/// If it is false, the name is listed as typed or not at all, and no listing is needed.
fn exists_in_any_case(folder: &Path, name: &OsStr) -> bool {
    let exists = |name: &OsStr| Disk.exists(&folder.join(name));
    exists(name) && exists(&name.to_ascii_lowercase()) && exists(&name.to_ascii_uppercase())
}

/// The listed name, if it has other letter case. Accents alone stay as typed, since git on macOS has them composed.
fn corrected<'n>(names: &'n HashSet<OsString>, typed: &OsStr) -> Option<&'n OsStr> {
    if names.contains(typed) {
        return None;
    }
    let composed = |name: &OsStr| name.to_string_lossy().nfc().collect::<String>();
    let listed = names
        .iter()
        .find(|name| paths::are_spelt_alike(name, typed))?;
    (composed(listed) != composed(typed)).then_some(listed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrects_only_the_letter_case() {
        let names = HashSet::from(["PLAN_café", "notes", "NOTES"].map(OsString::from));
        let corrected = |typed: &str| corrected(&names, typed.as_ref())?.to_str();
        assert_eq!(corrected("plan_CAFÉ"), Some("PLAN_café"));
        for typed in ["PLAN_cafe\u{301}", "PLAN_cafe", "notes", "NOTES"] {
            assert_eq!(corrected(typed), None, "{typed}");
        }
    }
}

//! Finds what a folder holds, without leaving it through a link.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Folder, role};
use crate::facts::Cause;
use crate::limits;
use crate::source::{Kind, Tree, io_cause, paths};

#[derive(Clone)]
pub enum Entry {
    File(PathBuf),
    /// Something that cannot be read, with the reason. It matters only if a reader asks for it.
    Unusable(String),
    /// Something that has been reported already, with all that lies under it.
    Reported(Cause),
}

#[derive(Default)]
pub struct Listing {
    pub entries: BTreeMap<String, Entry>,
    pub folders: BTreeSet<String>,
    /// Folders such as `target`, whose files are not listed.
    pub skipped: Vec<String>,
}

impl Listing {
    /// The problem that was reported for a name, or for a folder above it.
    pub fn reported(&self, name: &str) -> Option<&Cause> {
        let above = name.match_indices('/').map(|(end, _)| &name[..end]);
        for name in above.chain([name]) {
            if let Some(Entry::Reported(cause)) = self.entries.get(name) {
                return Some(cause);
            }
        }
        None
    }
}

impl<'t> Folder<'t> {
    /// Lists those of the folder's own entries that `belongs` accepts, and all that is under them.
    pub fn list(tree: &'t dyn Tree, path: &Path, belongs: fn(&str) -> bool) -> Self {
        let mut folder = Self::unlisted(tree, path);
        folder.stamps.push((path.to_owned(), tree.stamp(path)));
        folder.walk(path, "", belongs);
        folder
    }

    fn walk(&mut self, folder: &Path, prefix: &str, belongs: fn(&str) -> bool) {
        let is_top = prefix.is_empty();
        let mut children = match self.tree.list(folder) {
            Ok(children) => children,
            Err(error) if error.kind() == ErrorKind::NotFound && !is_top => {
                self.has_lost_an_entry = true;
                return;
            }
            Err(error) => {
                self.report_entry(prefix, "unreadable", io_cause(&error));
                return;
            }
        };
        let limit = limits::FOLDER_DEPTH;
        if prefix.matches('/').count() > limit {
            let detail = format!("it is nested past the limit of {limit} folders");
            self.report_entry(prefix, "unreadable", detail);
            return;
        }

        children.sort();
        for (name, kind) in children {
            let path = folder.join(&name);
            let name = name.to_string_lossy();
            if !belongs(&name) || name == ".git" {
                continue;
            }
            if !paths::SKIPPED_FOLDERS.contains(&&*name) || kind == Kind::File {
                self.add(path, format!("{prefix}{name}"), kind, is_top);
            } else if kind == Kind::Folder {
                self.listing.skipped.push(format!("{prefix}{name}"));
            }
        }
    }

    fn add(&mut self, path: PathBuf, name: String, kind: Kind, is_at_top: bool) {
        let is_link = kind == Kind::Link;
        let target_kind = if is_link {
            self.follow(&path, &name)
        } else {
            Some(kind)
        };
        match target_kind {
            Some(Kind::File) => {
                self.listing.entries.insert(name, Entry::File(path));
            }
            Some(Kind::Folder) => {
                // Only a link at the top is entered, so a loop of links ends.
                if !is_link || is_at_top {
                    self.walk(&path, &format!("{name}/"), |_| true);
                }
                self.listing.folders.insert(name);
            }
            Some(Kind::Link | Kind::Special) => {
                let entry = Entry::Unusable("it is not a regular file".to_owned());
                self.listing.entries.insert(name, entry);
            }
            None => {}
        }
    }

    /// What a link leads to, if that is inside the plan.
    fn follow(&mut self, link: &Path, name: &str) -> Option<Kind> {
        let target = match self.tree.resolve(link) {
            Ok(target) => target,
            Err(error) => {
                let cause = io_cause(&error);
                let detail = format!("it is a link that cannot be followed ({cause})");
                let entry = Entry::Unusable(detail);
                self.listing.entries.insert(name.to_owned(), entry);
                return None;
            }
        };
        if !self.tree.holds(&self.path, &target) {
            let detail = "it is a link that leads out of the plan's folder";
            self.report_entry(name, "escaping", detail.to_owned());
            return None;
        }
        self.tree.kind(&target)
    }

    fn report_entry(&mut self, name: &str, kind: &'static str, detail: String) {
        let name = name.trim_end_matches('/');
        let cause = self.report_on(name, kind, role::ATTACHMENT, detail);
        let entry = Entry::Reported(cause);
        self.listing.entries.insert(name.to_owned(), entry);
    }
}

//! Finds the plans at or under a path.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{FORMATS, Format, Location};
use crate::source::paths::{SKIPPED_FOLDERS, is_named};
use crate::source::{Kind, Tree, decode, io_cause};

/// The environment's variables, some of which move or choose plans.
#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    pub fn new(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        Self(variables.into_iter().collect())
    }

    /// An empty variable counts as not set.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let value = self.0.get(OsStr::new(name))?;
        if value.is_empty() { None } else { Some(value) }
    }
}

/// What has been found so far.
pub struct Search<'a> {
    pub tree: &'a dyn Tree,
    pub environment: &'a Environment,
    /// The search is for an overview, so a variable that names one plan hides no other.
    pub is_overview: bool,
    /// In a home of plans, it looks at no folder of another name.
    pub only_named: Option<&'a str>,
    /// The plans that were come upon.
    pub plans: BTreeSet<Location>,
    /// The plans that were asked for by name or path.
    pub named: BTreeSet<Location>,
    /// The folders that were searched whole.
    pub searched: Vec<PathBuf>,
    /// The formats among whose plans a variable chose.
    pub narrowed: Vec<&'static dyn Format>,
    /// Each selector that names no plan, with the reason.
    pub unresolved: Vec<(String, String)>,
    /// Folders that hold plans and could not be listed, each with the cause.
    pub unreadable: BTreeMap<PathBuf, String>,
}

impl<'a> Search<'a> {
    pub fn new(tree: &'a dyn Tree, environment: &'a Environment) -> Self {
        Self {
            tree,
            environment,
            is_overview: false,
            only_named: None,
            plans: BTreeSet::new(),
            named: BTreeSet::new(),
            searched: Vec::new(),
            narrowed: Vec::new(),
            unresolved: Vec::new(),
            unreadable: BTreeMap::new(),
        }
    }

    /// Adds the plan that a path lies in, or else the plans under it.
    pub fn add_at(&mut self, path: &Path) {
        if let Some(plan) = holding(self.tree, path) {
            self.plans.insert(plan);
        } else if self.tree.is_folder(path) {
            self.add_under(path);
        } else if let Some(folder) = path.parent().filter(|folder| is_home(folder)) {
            // A file such as `.planning/.active_plan` bears on all the plans beside it.
            self.add_under(folder);
        }
    }

    /// Adds the plans in one project's homes.
    pub fn add_plans_of(&mut self, root: &Path) {
        for format in FORMATS {
            format.add_plans_of(self, root);
        }
    }

    /// Adds every plan under a folder.
    pub fn add_under(&mut self, start: &Path) {
        let mut pending = vec![start.to_owned()];
        while let Some(folder) = pending.pop() {
            let entries = match self.tree.list(&folder) {
                Ok(entries) => entries,
                Err(error) => {
                    if folder == start || could_hold_plans(&folder) {
                        self.unreadable.insert(folder, io_cause(&error));
                    }
                    continue;
                }
            };
            let has_a_pointer = entries
                .iter()
                .any(|(name, kind)| name == ".git" && *kind == Kind::File);
            if has_a_pointer && folder != start && is_a_worktree(self.tree, &folder) {
                continue;
            }
            for (name, kind) in entries {
                let is_skipped = SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped);
                let path = folder.join(name);
                if !self.visit(&path, kind) && kind == Kind::Folder && !is_skipped {
                    pending.push(path);
                }
            }
        }
    }

    /// Says whether the entry shows a plan.
    fn visit(&mut self, path: &Path, kind: Kind) -> bool {
        for format in FORMATS {
            if let Some(plan) = format.recognize(self.tree, path, kind) {
                self.plans.insert(plan);
                return true;
            }
        }
        // In a revision, what a link leads to is found at its own path.
        if kind == Kind::Link && !self.tree.is_revision() {
            for format in FORMATS {
                format.follow_link(self, path);
            }
        }
        false
    }

    /// The entries of a folder where plans belong. It need not exist.
    pub fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.tree.list(folder).unwrap_or_else(|error| {
            if self.tree.is_folder(folder) {
                self.unreadable.insert(folder.to_owned(), io_cause(&error));
            }
            Vec::new()
        });
        let names = entries.iter().map(|(name, _)| name);
        let wanted = names.filter(|name| self.only_named.is_none_or(|only| *name == only));
        wanted.map(|name| folder.join(name)).collect()
    }

    /// Notes a link that stands where plans belong, if it leads nowhere.
    pub fn check_link(&mut self, link: &Path) {
        if !self.tree.exists(link) {
            self.unreadable.insert(
                link.to_owned(),
                "it is a link that leads nowhere".to_owned(),
            );
        }
    }
}

/// The plan that a path is, or lies in. A project's root is searched, even if it is also a plan.
pub fn holding(tree: &dyn Tree, path: &Path) -> Option<Location> {
    FORMATS.iter().find_map(|format| format.holding(tree, path))
}

/// It is the root of a repository, or holds what a format keeps in a project's root.
pub fn is_project(tree: &dyn Tree, folder: &Path) -> bool {
    let has = |name: &str| tree.exists(&folder.join(name));
    has(".git")
        || FORMATS
            .iter()
            .any(|format| has(format.home()) || format.defining_file().is_some_and(has))
}

/// It is another checkout of a repository, with copies of its plans. A submodule points to `modules` instead.
fn is_a_worktree(tree: &dyn Tree, folder: &Path) -> bool {
    let pointer = tree
        .read(&folder.join(".git"), 4096)
        .map(|contents| contents.bytes)
        .unwrap_or_default();
    decode(&pointer).text.trim().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

fn is_home(folder: &Path) -> bool {
    FORMATS.iter().any(|format| is_named(folder, format.home()))
}

fn could_hold_plans(folder: &Path) -> bool {
    is_named(folder, "plans") || folder.ancestors().any(is_home)
}

//! Finds plans: under a path, by a selector, or among the files that a branch changes.

pub mod changed;
pub mod pwf;
mod renames;
pub mod select;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::paths::{self, is_named};
use crate::read::io_cause;
use crate::read::pwf::{PLAN_FILE, belongs_to_root_plan};

pub const PLANNING: &str = ".planning";
const DWP: &str = ".dwp";
const PLANS: &str = "plans";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layout {
    Dwp,
    PwfRoot,
    PwfNamed,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub folder: PathBuf,
    /// The project that the plan belongs to, wherever the command runs.
    pub root: PathBuf,
    pub layout: Layout,
}

impl Location {
    pub fn dwp(folder: &Path) -> Self {
        let holder = folder
            .ancestors()
            .find(|it| is_named(it, DWP) || is_named(it, ".agent_commands"))
            .unwrap_or(folder);
        Self {
            folder: folder.to_owned(),
            root: holder.parent().unwrap_or(holder).to_owned(),
            layout: Layout::Dwp,
        }
    }

    pub fn pwf(folder: &Path) -> Self {
        match folder
            .parent()
            .filter(|parent| is_named(parent, PLANNING))
            .and_then(Path::parent)
        {
            Some(root) => Self {
                folder: folder.to_owned(),
                root: root.to_owned(),
                layout: Layout::PwfNamed,
            },
            None => Self {
                folder: folder.to_owned(),
                root: folder.to_owned(),
                layout: Layout::PwfRoot,
            },
        }
    }

    /// A folder that is no plan, for a report that needs a place.
    pub fn of_project(root: &Path) -> Self {
        Self {
            folder: root.to_owned(),
            root: root.to_owned(),
            layout: Layout::Dwp,
        }
    }

    pub fn name(&self) -> String {
        paths::file_name(&self.folder)
    }

    pub fn owns(&self, file: &Path) -> bool {
        let own_name = || {
            file.file_name()
                .and_then(OsStr::to_str)
                .is_some_and(belongs_to_root_plan)
        };
        if self.layout == Layout::PwfRoot {
            file.parent() == Some(&self.folder) && own_name()
        } else {
            file.starts_with(&self.folder)
        }
    }

    /// When anything in the plan was last written, added or removed.
    pub fn modified(&self) -> Option<std::time::SystemTime> {
        // A root plan's folder is the project's, which changes for other reasons.
        let walk =
            WalkDir::new(&self.folder).min_depth(usize::from(self.layout == Layout::PwfRoot));
        let entries = walk
            .into_iter()
            .filter_entry(|entry| self.owns(entry.path()))
            .flatten();
        entries
            .filter_map(|entry| entry.metadata().ok()?.modified().ok())
            .max()
    }
}

/// The environment variables that move or choose plans.
#[derive(Clone, Default)]
pub struct Environment {
    pub dwp_dir: Option<PathBuf>,
    pub plan_id: Option<String>,
    pub pwf_root: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Self {
        let read = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let plan_id = read("PLAN_ID").map(|id| id.to_string_lossy().into_owned());
        Self {
            dwp_dir: read("DWP_DIR").map(PathBuf::from),
            plan_id,
            pwf_root: read("PWF_PLAN_ROOT").map(PathBuf::from),
        }
    }

    pub fn plans_folder(&self, root: &Path) -> PathBuf {
        self.dwp_dir
            .as_deref()
            .map_or_else(|| root.join(DWP), paths::tidy)
            .join(PLANS)
    }
}

fn has_plan_name(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"PLAN_"))
}

fn is_dwp_plan(path: &Path) -> bool {
    has_plan_name(path) && path.parent().is_some_and(|parent| is_named(parent, PLANS))
}

#[derive(Default)]
pub struct Found {
    pub plans: Vec<Location>,
    /// Folders that hold plans and could not be listed, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl Found {
    /// Adds every plan under a folder.
    pub fn search(&mut self, folder: &Path) {
        let mut walk = WalkDir::new(folder).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    let cause = error
                        .io_error()
                        .map(io_cause)
                        .filter(|_| path == folder || holds_plans(path));
                    self.unreadable
                        .extend(cause.map(|cause| (path.to_owned(), cause)));
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let is_plan = (kind.is_dir() || kind.is_symlink())
                && is_dwp_plan(path)
                && (kind.is_dir() || !path.is_file());
            if is_plan {
                self.plans.push(Location::dwp(path));
            } else if entry.file_name() == PLAN_FILE {
                self.plans.extend(path.parent().map(Location::pwf));
            } else if kind.is_symlink() && entry.depth() > 0 {
                self.follow(path);
            }
            if kind.is_dir()
                && (is_plan
                    || (entry.depth() > 0
                        && paths::SKIPPED_FOLDERS
                            .iter()
                            .any(|it| entry.file_name() == *it)))
            {
                walk.skip_current_dir();
            }
        }
    }

    /// Links are not searched, but one that stands where plans belong must not hide them.
    fn follow(&mut self, link: &Path) {
        if [DWP, PLANS, PLANNING]
            .iter()
            .any(|name| is_named(link, name))
            && !link.exists()
        {
            self.unreadable.push((
                link.to_owned(),
                "it is a link that leads nowhere".to_owned(),
            ));
        } else if is_named(link, DWP) {
            self.plans_in(&link.join(PLANS));
        } else if is_named(link, PLANS) {
            self.plans_in(link);
        } else if is_named(link, PLANNING) {
            self.named_plans_in(link);
        } else if link
            .parent()
            .is_some_and(|parent| is_named(parent, PLANNING))
            && link.join(PLAN_FILE).exists()
        {
            self.plans.push(Location::pwf(link));
        }
    }

    /// Adds the plans directly in a `plans` folder.
    pub fn plans_in(&mut self, folder: &Path) {
        let plans = self
            .children(folder)
            .into_iter()
            .filter(|child| has_plan_name(child) && !child.is_file());
        self.plans.extend(plans.map(|child| Location::dwp(&child)));
    }

    pub fn named_plans_in(&mut self, planning: &Path) {
        let plans = self
            .children(planning)
            .into_iter()
            .filter(|child| child.join(PLAN_FILE).exists());
        self.plans.extend(plans.map(|child| Location::pwf(&child)));
    }

    fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder).inspect_err(|error| {
            self.unreadable.extend(
                folder
                    .is_dir()
                    .then(|| (folder.to_owned(), io_cause(error))),
            )
        });
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect()
    }

    /// Adds the plan that a path lies in, or else the plans under it.
    pub fn at(&mut self, path: &Path) {
        match (
            holding(path),
            path.parent().filter(|parent| is_named(parent, PLANNING)),
        ) {
            (Some(plan), _) => self.plans.push(plan),
            (None, _) if path.is_dir() => self.search(path),
            (None, Some(planning)) => self.named_plans_in(planning),
            (None, None) => {}
        }
    }
}

fn holds_plans(path: &Path) -> bool {
    is_named(path, PLANS)
        || path
            .ancestors()
            .any(|it| is_named(it, DWP) || is_named(it, PLANNING))
}

/// The plan that a path is, or lies in. A project's root is searched, even if it is also a root plan.
pub fn holding(path: &Path) -> Option<Location> {
    let is_project = |it: &Path| {
        [DWP, PLANNING, ".git"]
            .iter()
            .any(|name| it.join(name).exists())
    };
    if let Some(plan) = path
        .ancestors()
        .find(|it| is_dwp_plan(it) && !it.is_file())
        .filter(|plan| *plan == path || !is_project(path))
    {
        return Some(Location::dwp(plan));
    }
    let folder = if path.is_dir() { path } else { path.parent()? };
    if folder.join(PLAN_FILE).exists() {
        return Some(Location::pwf(folder))
            .filter(|plan| plan.layout == Layout::PwfNamed || (folder != path && plan.owns(path)));
    }
    let has_all = |names: &[&str]| names.iter().all(|name| folder.join(name).exists());
    let has_records = || {
        has_all(&["README.md", "PROGRESS.md", "PROMPTS.md"])
            || has_all(&["manifest.json", "journal.ndjson"])
    };
    (!is_project(folder)
        && (has_plan_name(folder) || (has_records() && !folder.join(PLANS).exists())))
    .then(|| Location::dwp(folder))
}

//! The checkouts of a repository, and where in them a transcript's paths lie.
//!
//! A transcript may be another machine's, so its paths are only text.

use std::path::{Path, PathBuf};

use super::Origin;
use crate::source::{Tree, decode};
use crate::syntax::shell::join_folders;
use crate::text::sha256;

/// Agents keep their worktrees in these, and often remove them before the plan is checked.
const WORKTREE_HOMES: [&str; 2] = [".claude/worktrees", ".worktrees"];
const POINTER_BYTES: u64 = 4096;

pub struct Repository {
    top: PathBuf,
    /// The checkout that is being checked, in each of its spellings.
    own: Vec<String>,
    others: Vec<String>,
}

/// The part of a repository that a plan belongs to.
pub struct Project<'a> {
    repository: &'a Repository,
    pub root: String,
    /// From the repository's top.
    package: String,
    /// How Gemini CLI names the root and the top.
    hashed: [String; 2],
}

/// Where a path lies.
pub struct Place<'p> {
    /// From the project's root.
    pub path: &'p str,
    /// The folder of another checkout. Empty for the one that is being checked.
    pub checkout: &'p str,
}

impl Repository {
    /// Outside git a project is its own repository.
    pub fn top_of(tree: &dyn Tree, root: &Path) -> PathBuf {
        let top = root
            .ancestors()
            .find(|folder| tree.exists(&folder.join(".git")));
        top.unwrap_or(root).to_owned()
    }

    pub fn at(tree: &dyn Tree, top: &Path) -> Self {
        let mut own = vec![as_text(top)];
        own.extend(tree.resolve(top).map(|real| as_text(&real)));
        let mut others = checkouts(tree, top);
        others.retain(|other| !own.contains(other));
        Self {
            top: top.to_owned(),
            own,
            others,
        }
    }

    /// A conversation that started in this folder may be about one of its projects.
    pub fn may_hold(&self, start: &str) -> bool {
        start.starts_with(&hashed_folder("")) || self.place(start).is_some()
    }

    pub fn project(&self, root: &Path) -> Project<'_> {
        let hashed = |folder: &Path| hashed_folder(&sha256(folder.to_string_lossy().as_bytes()));
        Project {
            repository: self,
            root: as_text(root),
            package: as_text(root.strip_prefix(&self.top).unwrap_or(Path::new(""))),
            hashed: [hashed(root), hashed(&self.top)],
        }
    }

    /// From the top of the innermost checkout that holds it.
    fn place<'p>(&self, path: &'p str) -> Option<Place<'p>> {
        let own = self.own.iter().filter_map(|top| Place::under(top, path));
        let others = self
            .others
            .iter()
            .filter_map(|top| Some(Place::under(top, path)?.elsewhere(path)));
        own.chain(others)
            .min_by_key(|place| (place.path.len(), place.checkout.len()))
    }
}

impl Project<'_> {
    /// The conversation is about this project, or about more of the repository.
    pub fn is_subject_of(&self, origin: &Origin) -> bool {
        let is_near = |start: Place<'_>| {
            under(start.path, &self.package)
                .or(under(&self.package, start.path))
                .is_some()
        };
        origin.is_named
            || self.hashed.contains(&origin.start)
            || self.repository.place(&origin.start).is_some_and(is_near)
    }

    /// Each place in the project that a path of a transcript may stand for.
    pub fn places<'p>(&self, origin: &Origin, path: &'p str) -> impl Iterator<Item = Place<'p>> {
        let start = self.repository.place(&origin.start);
        let is_moved = origin.is_named && start.is_none() && !self.hashed.contains(&origin.start);
        let starts_inside = start.is_some_and(|start| under(&self.package, start.path).is_some());
        // A conversation that the user names is this project's wherever it started.
        let starts_at_the_root =
            is_moved || (origin.is_named && starts_inside) || origin.start == self.hashed[0];
        let starts_at_the_top = is_moved || origin.start == self.hashed[1];

        let from_start = |if_so: bool| Place::under(&origin.start, path).filter(|_| if_so);
        let from_the_top = self
            .repository
            .place(path)
            .into_iter()
            .chain(from_start(starts_at_the_top));
        let in_the_package = |place: Place<'p>| {
            let path = under(&self.package, place.path)?;
            Some(Place { path, ..place })
        };
        let places: Vec<Place<'p>> = from_the_top
            .filter_map(in_the_package)
            .chain(from_start(starts_at_the_root))
            .collect();
        places.into_iter()
    }
}

impl<'p> Place<'p> {
    fn under(top: &str, whole: &'p str) -> Option<Self> {
        let path = under(top, whole)?;
        let in_a_worktree = WORKTREE_HOMES.iter().find_map(|home| under(home, path));
        Some(match in_a_worktree {
            Some(named) => Self {
                path: named.split_once('/').map_or("", |(_, path)| path),
                checkout: "",
            }
            .elsewhere(whole),
            None => Self { path, checkout: "" },
        })
    }

    fn elsewhere(self, whole: &'p str) -> Self {
        let checkout = whole[..whole.len() - self.path.len()].trim_end_matches('/');
        Self { checkout, ..self }
    }
}

/// The main checkout and the worktrees that git knows of.
fn checkouts(tree: &dyn Tree, top: &Path) -> Vec<String> {
    let pointer = |file: &Path| {
        let contents = tree.read(file, POINTER_BYTES).ok()?;
        let text = decode(&contents.bytes).text;
        Some(
            file.parent()?
                .join(text.trim().trim_start_matches("gitdir: ")),
        )
    };
    let own = top.join(".git");
    let common = pointer(&own)
        .and_then(|linked| pointer(&linked.join("commondir")))
        .unwrap_or(own);
    let worktrees = common.join("worktrees");
    let names = tree.list(&worktrees).unwrap_or_default();
    let linked = names
        .iter()
        .filter_map(|(name, _)| pointer(&worktrees.join(name).join("gitdir")));
    let all = linked.chain([common.clone()]);
    all.filter_map(|git| Some(as_text(&git).strip_suffix("/.git")?.to_owned()))
        .collect()
}

/// Gemini CLI gives only a hash of the folder that it started in.
pub fn hashed_folder(hash: &str) -> String {
    format!("/sha256:{hash}")
}

/// A path from a folder that holds it.
pub fn under<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let folder = folder.trim_end_matches('/');
    if folder.is_empty() {
        return Some(path.strip_prefix('/').unwrap_or(path));
    }
    let rest = match (split_drive(folder), split_drive(path)) {
        (Some((drive, folder)), Some((other, path))) if drive == other => {
            path.strip_prefix(folder)?
        }
        _ => path.strip_prefix(folder)?,
    };
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// Windows has `C:/work` also as `c:/work`, and Git Bash as `/c/work`.
fn split_drive(path: &str) -> Option<(u8, &str)> {
    match path.as_bytes() {
        [drive, b':', ..] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((drive.to_ascii_lowercase(), &path[2..]))
        }
        _ => None,
    }
}

fn as_text(path: &Path) -> String {
    join_folders("", &path.to_string_lossy())
}

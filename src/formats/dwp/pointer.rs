//! Looks for the files that records give as their evidence.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::facts::Pointer;
use crate::facts::{Fact, Problem};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::{Kind, paths};

/// Resolves one plan's pointers.
pub struct Pointers<'a> {
    location: &'a Location,
    /// As in a journal: a path must name a file, and may also start from the project's root.
    journal_style: bool,
    missing: Vec<Rc<Pointer>>,
}

impl<'a> Pointers<'a> {
    pub fn new(location: &'a Location, journal_style: bool) -> Self {
        Self {
            location,
            journal_style,
            missing: Vec::new(),
        }
    }

    /// The name inside the plan folder that a path leads to.
    pub fn name_in_plan(&self, folder: &Folder<'_>, path: &str) -> Option<String> {
        if folder.has(path) {
            return Some(path.to_owned());
        }
        let from = |base: &Path| {
            Some(paths::relative(
                paths::tidy(&base.join(path))
                    .strip_prefix(&folder.path)
                    .ok()?,
                Path::new(""),
            ))
        };
        from(&self.location.root)
            .filter(|name| folder.has(name))
            .or_else(|| from(&folder.path))
    }

    fn places(&self, path: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let bases = [
            Some(&self.location.folder),
            self.journal_style.then_some(&self.location.root),
        ];
        bases
            .map(|base| Some(paths::tidy(&base?.join(path))))
            .into_iter()
            .flatten()
    }

    /// The bytes of the file that a path names, if it lies in the plan or its project.
    pub fn bytes(&self, folder: &Folder<'_>, path: &str) -> Option<Vec<u8>> {
        let tree = folder.tree;
        let file = self.places(path).find_map(|place| {
            tree.resolve(&place)
                .ok()
                .filter(|file| tree.kind(file).is_some())
        })?;
        let holds_it = |folder: &Path| {
            tree.resolve(folder)
                .is_ok_and(|folder| file.starts_with(folder))
        };
        if !holds_it(&self.location.folder) && !holds_it(&self.location.root) {
            return None;
        }
        let contents = tree.read(&file, crate::limits::FILE_BYTES).ok()?;
        contents.whole.then_some(contents.bytes)
    }

    pub fn resolve(&mut self, folder: &Folder<'_>, path: &str, declared: bool) -> Rc<Pointer> {
        let name = self
            .name_in_plan(folder, path)
            .filter(|_| !path.contains("://"));
        let listed = name.as_ref().is_some_and(|name| {
            folder.has(name) && !(self.journal_style && folder.has_folder(name))
        });
        let is_there = |place: PathBuf| {
            folder
                .tree
                .kind(&place)
                .is_some_and(|kind| kind == Kind::File || !self.journal_style)
        };
        let exists = listed || self.places(path).any(is_there);
        let absolute = Path::new(path).has_root() || path.get(1..3) == Some(":\\");
        let pointer = Rc::new(Pointer {
            path: path.to_owned(),
            declared,
            exists,
            absolute,
            outside: name.is_none(),
            ..Pointer::default()
        });
        self.missing.extend((!exists).then(|| pointer.clone()));
        pointer
    }

    /// Asks git about all the missing paths in one call, and not at all if none is missing.
    pub fn ask_git(&self, context: &Context<'_>, folder: &mut Folder<'_>) {
        if self.missing.is_empty() || folder.tree.is_revision() {
            return;
        }
        let Some(repository) = context.repository(&self.location.root) else {
            return;
        };
        // A plan that git ignores came by no clone, so what it lacks is really missing.
        let main_file = folder.path.join(if folder.has("README.md") {
            "README.md"
        } else {
            "manifest.json"
        });
        let asked: Vec<PathBuf> = self
            .missing
            .iter()
            .flat_map(|it| self.places(&it.path))
            .chain([main_file.clone()])
            .collect();
        let ignored = match repository.ignored(&asked) {
            Ok(ignored) => Fact::known(ignored),
            Err(detail) => Fact::unknown(&folder.report(Problem::new("git", detail))),
        };
        for pointer in &self.missing {
            let is_ignored = ignored.map(|ignored| {
                !ignored.contains(&main_file)
                    && self.places(&pointer.path).any(|it| ignored.contains(&it))
            });
            pointer.ignored.get_or_init(|| is_ignored);
        }
    }
}

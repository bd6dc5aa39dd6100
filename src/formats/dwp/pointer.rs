//! Looks for the files that records give as their evidence.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;

use super::review;
use crate::facts::claims::Pointer;
use crate::facts::{Fact, Problem};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::limits;
use crate::source::{Source, Tree, decode, paths};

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
        let name_from = |base: &Path| {
            let place = paths::named_from(base, path);
            let is_inside = place.starts_with(&folder.path);
            is_inside.then(|| paths::relative(&place, &folder.path))
        };
        match name_from(&self.location.root) {
            Some(name) if folder.has(&name) => Some(name),
            _ => name_from(&folder.path),
        }
    }

    /// Where a path may lead, in the order of trying.
    fn places(&self, path: &str) -> Vec<PathBuf> {
        let mut places = vec![paths::named_from(&self.location.folder, path)];
        if self.journal_style {
            places.push(paths::named_from(&self.location.root, path));
        }
        places
    }

    /// The bytes of the file that a path names, if it lies in the plan or its project.
    pub fn bytes(&self, folder: &Folder<'_>, path: &str) -> Option<Vec<u8>> {
        let tree = folder.tree;
        let place = self
            .places(path)
            .into_iter()
            .find(|place| tree.exists(place))?;
        let file = tree.resolve(&place).ok()?;
        if !tree.holds(&self.location.folder, &file) && !tree.holds(&self.location.root, &file) {
            return None;
        }
        let contents = tree.read(&place, limits::FILE_BYTES).ok()?;
        contents.whole.then_some(contents.bytes)
    }

    /// The text of the file, if it is a log.
    pub fn load_log(
        &self,
        folder: &mut Folder<'_>,
        path: &str,
        declared: bool,
    ) -> Fact<Rc<Source>> {
        match self.name_in_plan(folder, path) {
            Some(name) if is_log(&name, declared) => folder.load_log(&name),
            _ => Fact::absent(),
        }
    }

    /// Fills in where a pointer leads.
    pub fn resolve(&mut self, folder: &Folder<'_>, pointer: Pointer) -> Rc<Pointer> {
        let path = pointer.path.as_str();
        let is_url = path.contains("://");
        let name = if is_url {
            None
        } else {
            self.name_in_plan(folder, path)
        };
        let is_folder = name.as_ref().is_some_and(|name| folder.has_folder(name));
        let is_listed = if is_folder {
            !self.journal_style
        } else {
            name.as_ref().is_some_and(|name| folder.has(name))
        };
        let has_drive_letter = matches!(path.get(1..3), Some(":\\" | ":/"));
        let pointer = Rc::new(Pointer {
            exists: is_listed || self.is_in_tree(folder, path),
            is_folder,
            absolute: Path::new(path).has_root() || has_drive_letter,
            outside: name.is_none() || has_drive_letter,
            ..pointer
        });
        if !pointer.exists {
            self.missing.push(pointer.clone());
        }
        pointer
    }

    fn is_in_tree(&self, folder: &Folder<'_>, path: &str) -> bool {
        self.places(path).iter().any(|place| {
            folder.tree.exists_as_written(&folder.path, place)
                && (!self.journal_style || folder.tree.is_file(place))
        })
    }

    /// Asks git about all the missing paths in one call, and not at all if none is missing.
    pub fn ask_git(&self, context: &Context<'_>, folder: &mut Folder<'_>) {
        if self.missing.is_empty() || folder.tree.is_revision() {
            return;
        }
        let Some(repository) = context.repository(&self.location.root) else {
            return;
        };
        let main_file = main_file(folder);
        let mut asked = Vec::new();
        for pointer in &self.missing {
            asked.extend(self.places(&pointer.path));
        }
        asked.push(main_file.clone());
        let ignored = match repository.ignored(&asked) {
            Ok(ignored) => Fact::known(ignored),
            Err(detail) => Fact::unknown(&folder.report(Problem::new("git", detail))),
        };
        for pointer in &self.missing {
            let places = self.places(&pointer.path);
            let is_ignored = ignored.map(|ignored| {
                // A plan that git ignores was created on this machine, so what it lacks is really missing.
                !ignored.contains(&main_file) && places.iter().any(|place| ignored.contains(place))
            });
            pointer.ignored.get_or_init(|| is_ignored);
        }
    }
}

/// The files outside a plan that its journal gives as evidence, found without reading the plan.
pub fn cited_outside(tree: &dyn Tree, plan: &Location) -> Vec<PathBuf> {
    #[derive(Deserialize)]
    struct Event {
        evidence_path: String,
    }

    let mut cited = Vec::new();
    for (name, _) in tree.list(&plan.folder).unwrap_or_default() {
        let file = plan.folder.join(name);
        if file.extension() == Some("ndjson".as_ref())
            && let Ok(contents) = tree.read(&file, limits::JOURNAL_BYTES)
        {
            let text = decode(&contents.bytes).text;
            for event in text
                .lines()
                .filter_map(|line| serde_json::from_str::<Event>(line).ok())
            {
                cited.push(paths::named_from(&plan.folder, &event.evidence_path));
                cited.push(paths::named_from(&plan.root, &event.evidence_path));
            }
        }
    }
    // A path that names a folder would take in all that is under it.
    cited.retain(|path| !path.starts_with(&plan.folder) && !tree.is_folder(path));
    cited
}

/// A plan's own records are no logs, whatever points to them.
fn is_log(name: &str, declared: bool) -> bool {
    match name.rsplit('.').next() {
        Some("log" | "txt" | "out") => true,
        Some("md") => declared && name.starts_with("analysis_results/") && name != review::PATH,
        Some("json") => false,
        _ => declared,
    }
}

/// The file that stands for the plan when git is asked about it.
fn main_file(folder: &Folder<'_>) -> PathBuf {
    let name = if folder.has("README.md") {
        "README.md"
    } else {
        "manifest.json"
    };
    folder.path.join(name)
}

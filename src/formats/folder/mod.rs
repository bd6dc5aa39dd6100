//! A plan's folder: lists it once, reads each file once, and keeps account of what went wrong.

mod allowance;
mod conflicts;
mod credentials;
mod inventory;
mod listing;
mod loading;
pub mod role;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use allowance::Allowance;
use listing::Listing;
use role::Role;

use crate::facts::{Cause, Fact, Problem, Problems, Secret};
use crate::source::{Source, Span, Stamp, Tree, paths};

/// Files go by their names: paths from the folder, with `/` between the parts.
pub struct Folder<'t> {
    pub tree: &'t dyn Tree,
    pub path: PathBuf,
    pub problems: Problems,
    listing: Listing,
    loaded: BTreeMap<String, Fact<Rc<Source>>>,
    /// The credentials in the files that have been read so far.
    secrets: Vec<Secret>,
    /// The subfolders that the inventory does not read.
    transient: Vec<&'static str>,
    /// The folder and its records, as they were when they were read.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// Something that was listed is no longer there.
    has_lost_an_entry: bool,
    pub bytes_read: usize,
    pub record_bytes: usize,
    allowance: Allowance,
}

impl<'t> Folder<'t> {
    /// A folder of which nothing is listed.
    pub fn unlisted(tree: &'t dyn Tree, path: &Path) -> Self {
        Self {
            tree,
            path: path.to_owned(),
            problems: Problems::default(),
            listing: Listing::default(),
            loaded: BTreeMap::new(),
            secrets: Vec::new(),
            transient: Vec::new(),
            stamps: Vec::new(),
            has_lost_an_entry: false,
            bytes_read: 0,
            record_bytes: 0,
            allowance: Allowance::default(),
        }
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.listing.entries.keys().map(String::as_str)
    }

    /// The names that `wanted` accepts, as copies, so that the caller can go on to load them.
    pub fn names_where(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.file_names()
            .filter(|name| wanted(name))
            .map(str::to_owned)
            .collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.listing.entries.contains_key(name) || self.has_folder(name)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.listing.folders.contains(name)
    }

    /// Why the folder itself could not be listed.
    pub fn refusal(&self) -> Option<&Cause> {
        self.listing.reported("")
    }

    pub fn place(&self, name: &str) -> Span {
        Span::of_path(paths::tidy(&self.path.join(name)))
    }

    pub fn report(&mut self, problem: Problem) -> Cause {
        self.problems.report(problem)
    }

    /// Reports a problem with a file as a whole.
    pub fn report_on(
        &mut self,
        name: &str,
        kind: &'static str,
        role: Role,
        detail: impl Into<String>,
    ) -> Cause {
        let loaded_span = self.loaded.get(name).and_then(|file| file.span.clone());
        let span = loaded_span.unwrap_or_else(|| self.place(name));
        let path = if name.is_empty() {
            paths::file_name(&self.path)
        } else {
            name.to_owned()
        };
        self.report(Problem {
            span: Some(span),
            role,
            path,
            ..Problem::new(kind, detail)
        })
    }

    fn report_io(&mut self, name: &str, role: Role, error: &std::io::Error) -> Cause {
        self.report(Problem {
            span: Some(self.place(name)),
            role,
            ..Problem::unreadable(name, error)
        })
    }

    pub fn into_problems(self) -> Vec<Cause> {
        self.problems.into_list()
    }
}

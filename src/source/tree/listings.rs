//! The folders that many plans ask about, such as the one that holds them all, each listed once in a run.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Kind, Tree};
use crate::source::lock;

/// A folder's entries, in order of name.
pub type Listing = Arc<[(OsString, Kind)]>;

/// They are all of one tree.
#[derive(Default)]
pub struct Listings(Mutex<HashMap<PathBuf, Listing>>);

impl Listings {
    pub fn of(&self, tree: &dyn Tree, folder: &Path) -> Listing {
        let mut by_folder = lock(&self.0);
        let listing = by_folder.entry(folder.to_owned());
        listing.or_insert_with(|| tree.sorted(folder)).clone()
    }
}

//! Tells `conformance.sh` whether the program beside it must be built again.
//!
//! The script could ask `find`, but that would take nearly as long as the check. Here it is done beside the check.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use crate::session::parallel;

/// The script's folder.
const VARIABLE: &str = "PLANCHECK_SOURCES";
const FOLDERS: [&str; 2] = ["src", "rules"];
const FILES: [&str; 3] = ["build.rs", "Cargo.toml", "Cargo.lock"];

/// The exit code that the script takes for "build me". Nothing has been printed or written then.
pub const OUT_OF_DATE: u8 = 75;

pub struct OwnBuild(Option<JoinHandle<bool>>);

impl OwnBuild {
    pub fn start_looking() -> Self {
        let checkout = env::var_os(VARIABLE).map(PathBuf::from);
        Self(checkout.and_then(|checkout| parallel::start(move || has_newer_sources(&checkout))))
    }

    pub fn turns_out_stale(self) -> bool {
        self.0.is_some_and(|looking| looking.join().unwrap_or(true))
    }
}

fn has_newer_sources(checkout: &Path) -> bool {
    let modified = |path: PathBuf| fs::metadata(path).ok()?.modified().ok();
    let Some(built) = env::current_exe().ok().and_then(modified) else {
        return true;
    };
    let is_newer = |name: &&str| modified(checkout.join(name)) > Some(built);
    FILES.iter().chain(&FOLDERS).any(is_newer)
        || FOLDERS
            .iter()
            .any(|name| holds_newer(&checkout.join(name), built))
}

fn holds_newer(folder: &Path, built: SystemTime) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        entry.metadata().is_ok_and(|metadata| {
            metadata.modified().ok() > Some(built)
                || (metadata.is_dir() && holds_newer(&entry.path(), built))
        })
    })
}

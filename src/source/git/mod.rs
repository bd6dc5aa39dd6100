//! Questions for git. Only plumbing that runs no filter, hook or helper is used, so nothing that a
//! checked repository configures is executed, and nothing is fetched or written.

mod commits;
mod entries;
mod index;
mod objects;
mod process;
mod recent;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use sha1::Sha1;
use sha2::{Digest, Sha256};

use commits::Ancestry;
pub use commits::{Commit, FileChange};
use entries::Entries;
pub use index::Index;
use objects::{Object, Objects};
pub use process::command;
use process::{cannot_run, complaint};
use recent::Recent;

use super::{decode, lock, paths};
use crate::limits;

/// The error for a file whose content a partial clone lacks.
#[derive(Debug)]
pub struct Unfetched;

impl std::error::Error for Unfetched {}

impl std::fmt::Display for Unfetched {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("this clone lacks its content; check it in a clone made without `--filter`")
    }
}

pub const SHALLOW: &str =
    "this is a shallow clone, which lacks older commits; `git fetch --unshallow` brings them";

const SHA256_DIGITS: usize = 64;

/// A failure is the cause, as a clause.
type Answer<T> = Result<T, String>;

/// The repositories that a run has met.
#[derive(Default)]
pub struct Repositories {
    /// By each folder that was asked about, and by each repository's top.
    by_folder: Mutex<HashMap<PathBuf, Option<Arc<Repository>>>>,
}

impl Repositories {
    /// The repository that holds a folder. Finding it starts no process.
    pub fn holding(&self, folder: &Path) -> Option<Arc<Repository>> {
        let mut by_folder = lock(&self.by_folder);
        if let Some(known) = by_folder.get(folder) {
            return known.clone();
        }
        let repository = top_level(folder).map(|top| {
            let new = || {
                Arc::new(Repository {
                    top: top.to_owned(),
                    ..Repository::default()
                })
            };
            let shared = by_folder.entry(top.to_owned()).or_default();
            shared.get_or_insert_with(new).clone()
        });
        by_folder.insert(folder.to_owned(), repository.clone());
        repository
    }
}

pub fn top_level(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

/// A folder and those above it, as far as the top of its repository.
pub fn folders_up_to_top(folder: &Path) -> impl Iterator<Item = &Path> {
    let top = top_level(folder);
    folder
        .ancestors()
        .take_while(move |ancestor| top.is_none_or(|top| ancestor.starts_with(top)))
}

/// Files by their paths.
pub type Blobs = BTreeMap<PathBuf, Blob>;

/// Every file at or under a path.
pub fn files_under<'a>(blobs: &'a Blobs, path: &'a Path) -> impl Iterator<Item = &'a Path> {
    blobs
        .range(path.to_owned()..)
        .map(|(file, _)| file.as_path())
        .take_while(move |file| file.starts_with(path))
}

/// What git keeps at a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Blob {
    pub id: String,
    pub kind: BlobKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BlobKind {
    File,
    Link,
    Submodule,
}

impl Blob {
    /// The id that git would give a file, in a repository whose ids have this many digits.
    pub fn id_for(content: &[u8], id_length: usize) -> String {
        let header = format!("blob {}\0", content.len());
        match id_length {
            SHA256_DIGITS => hex::encode(
                Sha256::new_with_prefix(header)
                    .chain_update(content)
                    .finalize(),
            ),
            _ => hex::encode(
                Sha1::new_with_prefix(header)
                    .chain_update(content)
                    .finalize(),
            ),
        }
    }

    fn new(mode: &[u8], id: impl Into<String>) -> Self {
        let kind = match mode {
            b"120000" => BlobKind::Link,
            b"160000" => BlobKind::Submodule,
            _ => BlobKind::File,
        };
        Self {
            id: id.into(),
            kind,
        }
    }
}

#[derive(Default)]
pub struct Repository {
    pub top: PathBuf,
    shallow: OnceLock<Answer<bool>>,
    links_as_text: OnceLock<bool>,
    /// One `git cat-file --batch` serves the whole run. It starts with the first question.
    objects: Mutex<Option<Objects>>,
    ancestry: Mutex<Ancestry>,
    trees: Recent<Entries>,
    files: Recent<Vec<u8>>,
}

impl Repository {
    fn ask(&self, arguments: &[&str]) -> Answer<Vec<u8>> {
        let mut command = command(&self.top);
        command.args(arguments);
        process::stdout_of(command)
    }

    fn ask_word(&self, arguments: &[&str]) -> Answer<String> {
        let answer = self.ask(arguments)?;
        Ok(decode(&answer).text.trim().to_owned())
    }

    fn is_shallow(&self) -> Answer<bool> {
        let ask = || {
            let answer = self.ask_word(&["rev-parse", "--is-shallow-repository"])?;
            Ok(answer == "true")
        };
        self.shallow.get_or_init(ask).clone()
    }

    /// Where git may make no links, as by default on Windows, it writes a link's target into a file.
    pub fn saves_links_as_text(&self) -> bool {
        *self.links_as_text.get_or_init(|| {
            let makes_links = self.ask_word(&["config", "--type=bool", "core.symlinks"]);
            makes_links.is_ok_and(|answer| answer == "false")
        })
    }

    /// Whether the repository has a commit. A shallow clone cannot say no.
    pub fn has_commit(&self, id: &str) -> Answer<bool> {
        if !is_id(id) {
            return Ok(false);
        }
        let commit = self.lookup(&format!("{id}^{{commit}}"), u64::MAX);
        if let Ok(objects::Answer::Found(_)) = commit {
            return Ok(true);
        }
        if let Ok(objects::Answer::Ambiguous) = self.lookup(id, 0) {
            return Err(format!(
                "several commits start with {id}; record more of the hash"
            ));
        }
        // If git refuses the repository altogether, this question gives its own words for why.
        let is_shallow = self.is_shallow()?;
        commit.map_err(cannot_run)?;
        if is_shallow {
            return Err(SHALLOW.to_owned());
        }
        Ok(false)
    }

    /// Those of the paths that git ignores and does not track.
    pub fn ignored(&self, paths: &[PathBuf]) -> Answer<HashSet<PathBuf>> {
        let mut input = Vec::new();
        for path in paths {
            self.check_ignore_files(path)?;
            if let Ok(inside) = path.strip_prefix(&self.top) {
                // `./` keeps a name that starts with a colon from being read as a pathspec.
                input.extend_from_slice(b"./");
                input.extend_from_slice(inside.as_os_str().as_encoded_bytes());
                input.push(0);
            }
        }
        let mut command = command(&self.top);
        command.args(["check-ignore", "--stdin", "-z"]);
        let output = process::run(command, &input)?;
        match output.status.code() {
            Some(0 | 1) => Ok(self.paths(&output.stdout).collect()),
            _ => Err(complaint(&output)),
        }
    }

    /// Git would wait on a FIFO among the `.gitignore` files that bear on a path.
    pub fn check_ignore_files(&self, path: &Path) -> Answer<()> {
        for folder in path
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.top))
        {
            let file = folder.join(".gitignore");
            if file.exists() && !file.is_file() && !file.is_dir() {
                return Err(format!(
                    "{} is not a regular file",
                    paths::relative(&file, &self.top)
                ));
            }
        }
        Ok(())
    }

    /// The ids of a revision, and of its merge base with HEAD.
    pub fn merge_base(&self, revision: &str) -> Answer<(String, String)> {
        let shallow = if self.is_shallow()? {
            " in this shallow clone"
        } else {
            ""
        };
        self.check_not_ambiguous(revision.split(['~', '^', '@']).next().unwrap_or_default())?;
        let name = format!("{revision}^{{commit}}");
        let commit = self
            .ask_word(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &name,
            ])
            .map_err(|_| format!("git knows no revision `{revision}`{shallow}"))?;
        let base = self
            .ask_word(&["merge-base", &commit, "HEAD"])
            .map_err(|_| format!("`{revision}` and HEAD have no common commit{shallow}"))?;
        Ok((commit, base))
    }

    /// Git takes a tag before a branch of the same name, and whoever can push a tag could so choose the base.
    fn check_not_ambiguous(&self, name: &str) -> Answer<()> {
        if name.is_empty()
            || name.starts_with("refs/")
            || name == "HEAD"
            || (is_id(name) && name.len() >= 40)
        {
            return Ok(());
        }
        let candidates = ["refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
            .map(|start| format!("{start}{name}"));
        let mut arguments = vec!["for-each-ref", "--format=%(refname) %(objectname)"];
        arguments.extend(candidates.iter().map(String::as_str));
        let listing = self.ask_word(&arguments)?;
        let mut found: Vec<(&str, &str)> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .collect();
        found.retain(|(reference, _)| candidates.iter().any(|candidate| candidate == reference));
        found.dedup_by_key(|(_, id)| *id);
        match found[..] {
            [(one, _), (other, _), ..] => Err(format!(
                "`{name}` is ambiguous, since it could be `{one}` or `{other}`"
            )),
            _ => Ok(()),
        }
    }

    /// The commits that HEAD has and another commit lacks, each after its parents.
    pub fn commits_since(&self, other: &str) -> Answer<Vec<Commit>> {
        let ids = self.list_since(other, &["--topo-order", "--reverse"])?;
        let read = |id| {
            self.commit(id)
                .ok_or_else(|| format!("the commit {id} cannot be read"))
        };
        ids.lines().map(read).collect()
    }

    /// The ids of the commits of HEAD's history that changed something under these paths, the newest first and
    /// without the merges.
    pub fn commits_under(&self, paths: &[&Path]) -> Vec<String> {
        let names = Vec::from_iter(paths.iter().map(|path| paths::relative(path, &self.top)));
        let mut arguments = vec![
            "--literal-pathspecs",
            "rev-list",
            "--no-merges",
            "HEAD",
            "--",
        ];
        arguments.extend(names.iter().map(String::as_str));
        let ids = self.ask_word(&arguments).unwrap_or_default();
        ids.lines().map(str::to_owned).collect()
    }

    /// The latest commits of HEAD's history that changed a file, the newest first.
    pub fn commits_to(&self, file: &Path) -> Vec<Commit> {
        let count = format!("--max-count={}", limits::TASK_COMMITS);
        let name = paths::relative(file, &self.top);
        let ids = self.ask_word(&[
            "--literal-pathspecs",
            "rev-list",
            &count,
            "HEAD",
            "--",
            &name,
        ]);
        ids.unwrap_or_default()
            .lines()
            .filter_map(|id| self.commit(id))
            .collect()
    }

    /// The latest commits of HEAD's history that were made after a time, without the merges.
    pub fn commits_after(&self, time: jiff::Timestamp) -> Vec<Commit> {
        let count = format!("--max-count={}", limits::RECENT_COMMITS);
        let since = format!("--max-age={}", time.as_second().max(0));
        let ids = self.ask_word(&["rev-list", "--no-merges", &count, &since, "HEAD", "--"]);
        ids.unwrap_or_default()
            .lines()
            .filter_map(|id| self.commit(id))
            .collect()
    }

    /// A shallow clone ends within the commits that HEAD has and another commit lacks.
    pub fn is_cut_since(&self, other: &str) -> Answer<bool> {
        Ok(self.is_shallow()? && !self.list_since(other, &["--max-parents=0"])?.is_empty())
    }

    fn list_since(&self, other: &str, options: &[&str]) -> Answer<String> {
        let excluded = format!("^{other}");
        self.ask_word(&[&["rev-list"], options, &["HEAD", &excluded, "--"]].concat())
    }

    pub fn blobs(&self, commit: &str) -> Answer<Blobs> {
        let listing = self.ask(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let mut blobs = Vec::new();
        for entry in listing.split(|byte| *byte == 0) {
            if let Some((details, path)) = self.split_entry(entry)
                && let [mode, _, id] = details[..]
            {
                blobs.push((path, Blob::new(mode.as_bytes(), id)));
            }
        }
        Ok(Blobs::from_iter(blobs))
    }

    /// An entry of a listing is some words, a tab and the path.
    fn split_entry<'e>(&self, entry: &'e [u8]) -> Option<(Vec<&'e str>, PathBuf)> {
        let tab = memchr::memchr(b'\t', entry)?;
        let details = str::from_utf8(&entry[..tab]).ok()?;
        Some((
            details.split(' ').collect(),
            self.top.join(path_of_bytes(&entry[tab + 1..])),
        ))
    }

    /// `None` for a file that is larger than the limit.
    pub fn contents(&self, blob: &Blob, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let mut is_too_large = false;
        let read = || match self.lookup(&blob.id, limit).ok()? {
            objects::Answer::Found(object) => Some((object.bytes.len(), object.bytes)),
            answer => {
                is_too_large = matches!(answer, objects::Answer::TooLarge);
                None
            }
        };
        match self.files.get_or_read(&blob.id, read) {
            Some(bytes) => Ok((bytes.len() as u64 <= limit).then(|| bytes.to_vec())),
            None if is_too_large => Ok(None),
            // Some versions of git stop when they may not fetch what is missing.
            None => Err(io::Error::other(Unfetched)),
        }
    }

    fn object(&self, name: &str) -> Option<Object> {
        match self.lookup(name, limits::JOURNAL_BYTES) {
            Ok(objects::Answer::Found(object)) => Some(object),
            _ => None,
        }
    }

    fn lookup(&self, name: &str, limit: u64) -> io::Result<objects::Answer> {
        let mut objects = lock(&self.objects);
        // A process that fails is not put back, so the next question starts another.
        let mut running = match objects.take() {
            Some(running) => running,
            None => Objects::start(&self.top)?,
        };
        let answer = running.get(name, limit)?;
        *objects = Some(running);
        Ok(answer)
    }

    fn paths(&self, listing: &[u8]) -> impl Iterator<Item = PathBuf> {
        listing
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty())
            .map(|path| paths::tidy(&self.top.join(path_of_bytes(path))))
    }
}

fn is_id(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Git keeps a path as the bytes that the system gave it.
#[cfg(unix)]
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    decode(bytes).text.into_owned().into()
}

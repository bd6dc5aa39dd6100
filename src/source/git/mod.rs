//! Questions for git. Only plumbing that runs no filter, hook or helper is used, so nothing that a
//! checked repository configures is executed, and nothing is fetched or written.

mod commits;
mod objects;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use commits::Ancestry;
pub use commits::Commit;
use objects::{Object, Objects};

use super::{decode, paths};

const LINK_MODE: &str = "120000";
const SHALLOW: &str =
    "this is a shallow clone, which lacks older commits; `git fetch --unshallow` brings them";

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
        let mut by_folder = self
            .by_folder
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = by_folder.get(folder) {
            return known.clone();
        }
        let mut repository = None;
        if let Some(top) = top_level(folder) {
            let shared = by_folder.entry(top.to_owned()).or_default();
            if shared.is_none() {
                *shared = Some(Arc::new(Repository::new(top)));
            }
            repository.clone_from(shared);
        }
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

pub struct Blob {
    id: String,
    pub size: u64,
    pub is_link: bool,
}

pub struct Repository {
    pub top: PathBuf,
    shallow: OnceLock<Answer<bool>>,
    /// One `git cat-file --batch` serves the whole run. It starts with the first question.
    objects: Mutex<Option<Objects>>,
    ancestry: Mutex<Option<Ancestry>>,
}

/// A git command that takes its repository from `folder` alone.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args([
        "--no-pager",
        "--no-replace-objects",
        "-c",
        "core.fsmonitor=false",
    ]);
    command.envs([
        ("GIT_ALLOW_PROTOCOL", ""),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("LC_ALL", "C"),
    ]);
    for variable in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
    ] {
        command.env_remove(variable);
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

impl Repository {
    fn new(top: &Path) -> Self {
        Self {
            top: top.to_owned(),
            shallow: OnceLock::new(),
            objects: Mutex::default(),
            ancestry: Mutex::default(),
        }
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Answer<Output> {
        let mut child = command(&self.top)
            .args(arguments)
            .spawn()
            .map_err(cannot_run)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // Git may fill its output before it has read all of its input, so another thread writes that.
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output().map_err(cannot_run)
        })
    }

    fn ask(&self, arguments: &[&str]) -> Answer<Vec<u8>> {
        let output = self.run(arguments, &[])?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(complaint(&output))
        }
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

    /// Whether the repository has a commit. A shallow clone cannot say no.
    pub fn has_commit(&self, id: &str) -> Answer<bool> {
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(false);
        }
        let commit = self.object(&format!("{id}^{{commit}}"));
        if let Ok(Some(_)) = commit {
            return Ok(true);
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
            if let Ok(inside) = path.strip_prefix(&self.top) {
                // `./` keeps a name that starts with a colon from being read as a pathspec.
                input.extend_from_slice(b"./");
                input.extend_from_slice(inside.as_os_str().as_encoded_bytes());
                input.push(0);
            }
        }
        let output = self.run(&["check-ignore", "--stdin", "-z"], &input)?;
        match output.status.code() {
            Some(0 | 1) => Ok(self.paths(&output.stdout).collect()),
            _ => Err(complaint(&output)),
        }
    }

    /// The files that git tracks or would offer to: all but the ignored ones.
    pub fn visible_files(&self) -> Answer<Vec<PathBuf>> {
        let arguments = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        let listing = self.ask(&arguments)?;
        Ok(self.paths(&listing).collect())
    }

    pub fn merge_base(&self, revision: &str) -> Answer<String> {
        let shallow = if self.is_shallow()? {
            " in this shallow clone"
        } else {
            ""
        };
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
        self.ask_word(&["merge-base", &commit, "HEAD"])
            .map_err(|_| format!("`{revision}` and HEAD have no common commit{shallow}"))
    }

    pub fn blobs(&self, commit: &str) -> Answer<Vec<(PathBuf, Blob)>> {
        let listing = self.ask(&["ls-tree", "-r", "-z", "--long", "--full-tree", commit])?;
        let entries = listing.split(|byte| *byte == 0);
        Ok(entries.filter_map(|entry| self.parse_blob(entry)).collect())
    }

    /// An entry is `<mode> <type> <id> <size>`, a tab and the path. `None` for one of another type.
    fn parse_blob(&self, entry: &[u8]) -> Option<(PathBuf, Blob)> {
        let tab = memchr::memchr(b'\t', entry)?;
        let details = str::from_utf8(&entry[..tab]).ok()?;
        let details: Vec<&str> = details.split_whitespace().collect();
        let [mode, "blob", id, size] = details[..] else {
            return None;
        };
        let blob = Blob {
            id: id.to_owned(),
            // A partial clone gives no size for a blob that it lacks; reading it then says so.
            size: size.parse().unwrap_or(0),
            is_link: mode == LINK_MODE,
        };
        let path = self.paths(&entry[tab + 1..]).next()?;
        Some((path, blob))
    }

    pub fn contents(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        let object = self.object(&blob.id)?;
        Ok(object
            .ok_or_else(|| io::Error::other("this clone lacks its content"))?
            .bytes)
    }

    fn object(&self, name: &str) -> io::Result<Option<Object>> {
        let mut objects = self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        // A process that fails is not put back, so the next question starts another.
        let mut running = match objects.take() {
            Some(running) => running,
            None => Objects::start(&self.top)?,
        };
        let answer = running.get(name)?;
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

/// Git keeps a path as the bytes that the system gave it.
#[cfg(unix)]
pub(super) fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub(super) fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    decode(bytes).text.into_owned().into()
}

fn cannot_run(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "git is not installed".to_owned(),
        _ => format!("git could not be run: {error}"),
    }
}

fn complaint(output: &Output) -> String {
    let errors = decode(&output.stderr).text;
    let first_line = errors.lines().next().unwrap_or("it failed");
    format!("git says: {}", first_line.trim_start_matches("fatal: "))
}

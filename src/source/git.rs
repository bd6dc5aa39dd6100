//! Questions for git. Only plumbing that runs no filter, hook or helper is used, so nothing that a
//! checked repository configures is executed, and nothing is fetched or written.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A failure is the cause, as a clause.
type Answer<T> = Result<T, String>;

/// The repositories that a run has met.
#[derive(Default)]
pub struct Repositories {
    tops: Mutex<HashMap<PathBuf, Option<Arc<Repository>>>>,
}

impl Repositories {
    /// The repository that holds a folder. Finding it starts no process.
    pub fn holding(&self, folder: &Path) -> Option<Arc<Repository>> {
        let mut tops = self.tops.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = tops.get(folder) {
            return known.clone();
        }
        let repository = top_level(folder).map(|top| {
            let open = || {
                Arc::new(Repository {
                    top: top.to_owned(),
                    shallow: OnceLock::new(),
                    objects: Mutex::default(),
                })
            };
            tops.entry(top.to_owned())
                .or_default()
                .get_or_insert_with(open)
                .clone()
        });
        tops.insert(folder.to_owned(), repository.clone());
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
    fn run(&self, arguments: &[&str], input: &[u8]) -> Answer<Output> {
        let mut child = command(&self.top)
            .args(arguments)
            .spawn()
            .map_err(cannot_run)?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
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
        Ok(super::decode(&self.ask(arguments)?).text.trim().to_owned())
    }

    fn is_shallow(&self) -> Answer<bool> {
        self.shallow
            .get_or_init(|| Ok(self.ask_word(&["rev-parse", "--is-shallow-repository"])? == "true"))
            .clone()
    }

    /// Whether the repository has a commit. A shallow clone cannot say no.
    pub fn has_commit(&self, id: &str) -> Answer<bool> {
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(false);
        }
        let found = self
            .object(&format!("{id}^{{commit}}"))
            .map_err(|error| self.is_shallow().err().unwrap_or(cannot_run(error)))?;
        if found.is_none() && self.is_shallow()? {
            return Err(
                "this is a shallow clone, which lacks older commits; `git fetch --unshallow` brings them".into()
            );
        }
        Ok(found.is_some())
    }

    /// Those of the paths that git ignores and does not track.
    pub fn ignored(&self, paths: &[PathBuf]) -> Answer<HashSet<PathBuf>> {
        // `./` keeps a name that starts with a colon from being read as a pathspec.
        let inside = paths
            .iter()
            .filter_map(|path| path.strip_prefix(&self.top).ok());
        let input: Vec<u8> = inside
            .flat_map(|path| [b"./", path.as_os_str().as_encoded_bytes(), b"\0"].concat())
            .collect();
        let output = self.run(&["check-ignore", "--stdin", "-z"], &input)?;
        match output.status.code() {
            Some(0 | 1) => Ok(self.paths(&output.stdout).collect()),
            _ => Err(complaint(&output)),
        }
    }

    /// The files that git tracks or would offer to: all but the ignored ones.
    pub fn visible_files(&self) -> Answer<Vec<PathBuf>> {
        Ok(self
            .paths(&self.ask(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])?)
            .collect())
    }

    pub fn merge_base(&self, revision: &str) -> Answer<String> {
        let shallow = if self.is_shallow()? {
            " in this shallow clone"
        } else {
            ""
        };
        let commit = self.ask_word(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        let commit = commit.map_err(|_| format!("git knows no revision `{revision}`{shallow}"))?;
        self.ask_word(&["merge-base", &commit, "HEAD"])
            .map_err(|_| format!("`{revision}` and HEAD have no common commit{shallow}"))
    }

    pub fn blobs(&self, commit: &str) -> Answer<Vec<(PathBuf, Blob)>> {
        let listing = self.ask(&["ls-tree", "-r", "-z", "--long", "--full-tree", commit])?;
        let blob = |entry: &[u8]| {
            let (details, path) = entry.split_at(entry.iter().position(|byte| *byte == b'\t')?);
            let details: Vec<&str> = str::from_utf8(details).ok()?.split_whitespace().collect();
            let [mode, "blob", id, size] = details[..] else {
                return None;
            };
            // A partial clone gives no size for a blob that it lacks; reading it then says so.
            let blob = Blob {
                id: id.to_owned(),
                size: size.parse().unwrap_or(0),
                is_link: mode == "120000",
            };
            Some((self.paths(&path[1..]).next()?, blob))
        };
        Ok(listing.split(|byte| *byte == 0).filter_map(blob).collect())
    }

    pub fn contents(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        self.object(&blob.id)?
            .ok_or_else(|| io::Error::other("this clone lacks its content"))
    }

    fn object(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let mut objects = self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        let mut running = objects
            .take()
            .map_or_else(|| Objects::start(&self.top), Ok)?;
        let answer = running.get(name)?;
        *objects = Some(running);
        Ok(answer)
    }

    fn paths(&self, listing: &[u8]) -> impl Iterator<Item = PathBuf> {
        let paths = listing
            .split(|byte| *byte == 0)
            .filter(|path| !path.is_empty());
        paths.map(|path| super::paths::tidy(&self.top.join(path_of_bytes(path))))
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
    super::decode(bytes).text.into_owned().into()
}

struct Objects {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    fn start(top: &Path) -> io::Result<Self> {
        let mut child = command(top)
            .args(["cat-file", "--batch"])
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, answers })
    }

    fn get(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.child
            .stdin
            .as_mut()
            .ok_or(io::ErrorKind::BrokenPipe)?
            .write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let Some(size) = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok())
        else {
            return Ok(None);
        };
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

fn cannot_run(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "git is not installed".to_owned(),
        _ => format!("git could not be run: {error}"),
    }
}

fn complaint(output: &Output) -> String {
    let said = super::decode(&output.stderr).text;
    format!(
        "git says: {}",
        said.lines()
            .next()
            .unwrap_or("it failed")
            .trim_start_matches("fatal: ")
    )
}

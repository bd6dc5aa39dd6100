//! A temporary project to run the binary in.

#![allow(dead_code, reason = "each test binary uses its own part of this")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plancheck");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const PLAN: &str = ".dwp/plans/PLAN_add_export";
pub const NOW: &str = "--now=2026-09-13T15:00:00Z";
pub const FORMATS: [&str; 9] = [
    "human",
    "checklist",
    "json",
    "sarif",
    "github",
    "gitlab",
    "junit",
    "markdown",
    "html",
];

pub struct Project {
    _temporary: tempfile::TempDir,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that reads no input may already have ended.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!err.contains("panicked"), "{err}");
        Self {
            code: output.status.code().expect("it was not killed"),
            out,
            err,
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn expect(&self, code: i32, words: &str) -> &Self {
        assert!(
            self.code == code && (self.out.contains(words) || self.err.contains(words)),
            "wanted {code} and {words:?}: {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn lacks(&self, words: &str) -> &Self {
        assert!(!self.out.contains(words), "found {words:?}: {self:#?}");
        self
    }
}

impl Project {
    pub fn empty() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(temporary.path())
            .unwrap()
            .join("my project");
        fs::create_dir(&root).unwrap();
        Self {
            _temporary: temporary,
            root,
        }
    }

    /// A project with the plan of a compliant corpus case that extends no other.
    pub fn with(case: &str) -> Self {
        let project = Self::empty();
        project.add(case, PLAN);
        project
    }

    pub fn add(&self, case: &str, path: &str) {
        copy(
            &Path::new(CHECKOUT)
                .join("corpus/compliant")
                .join(case)
                .join("plan"),
            &self.path(path),
        );
    }

    /// Adds a copy of a plan under another name.
    pub fn add_named(&self, case: &str, name: &str) {
        let path = format!(".dwp/plans/{name}");
        self.add(case, &path);
        for record in ["manifest.json", "state.json"] {
            self.replace(&format!("{path}/{record}"), "PLAN_add_export", name);
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Edits a file of the plan.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        self.replace(&format!("{PLAN}/{name}"), old, new);
    }

    /// A command that nothing in the tester's own environment can steer.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        // Windows needs the last three.
        for name in ["PATH", "SystemRoot", "TEMP", "TMP"] {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command
            .env("HOME", &self.root)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(arguments), "")
    }

    pub fn check(&self, arguments: &[&str]) -> Run {
        self.run(&[&["check", NOW], arguments].concat())
    }

    pub fn report(&self, arguments: &[&str]) -> Value {
        self.check(&[&["--format=json"], arguments].concat()).json()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let run = Run::of(
            self.command("git")
                .args([
                    "-c",
                    "user.name=test",
                    "-c",
                    "user.email=test@example.invalid",
                ])
                .args(arguments),
            "",
        );
        run.expect(0, "").out.trim().to_owned()
    }

    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.git(&["init", "--quiet", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=work"]);
    }

    /// Commits what there is to `main`, and goes on in the branch `work`.
    pub fn branch(&self) {
        self.commit();
        self.git(&["switch", "--quiet", "--create", "work"]);
    }

    /// The short id of HEAD.
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "--short=7", "HEAD"])
    }

    /// A clone that has HEAD's branch checked out, and the others under `origin/`.
    pub fn clone_with(&self, flags: &[&str]) -> Self {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let address = format!("file://{}", self.root.display());
        let clone = Self::empty();
        let arguments = ["clone", "--quiet", "--no-single-branch"];
        clone.git(&[&arguments, flags, &[&address, "."]].concat());
        clone
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    /// Changes a JSON file.
    pub fn update(&self, path: &str, change: impl FnOnce(&mut Value)) {
        let mut value = serde_json::from_str(&self.read(path)).unwrap();
        change(&mut value);
        self.write(path, format!("{value:#}\n"));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Every file with its bytes and time.
    pub fn contents(&self) -> Vec<(PathBuf, Vec<u8>, std::time::SystemTime)> {
        let entries = walkdir::WalkDir::new(&self.root)
            .sort_by(|one, other| one.file_name().cmp(other.file_name()))
            .into_iter()
            .flatten();
        entries
            .map(|entry| {
                (
                    entry.path().to_owned(),
                    fs::read(entry.path()).unwrap_or_default(),
                    entry.metadata().unwrap().modified().unwrap(),
                )
            })
            .collect()
    }
}

pub fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap()
        } else {
            _ = fs::copy(entry.path(), target).unwrap()
        }
    }
}

/// One field of each item of a JSON array.
pub fn each(items: &Value, key: &str) -> Vec<String> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

/// The code blocks of one language in a page of the checkout, without their indentation.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(CHECKOUT).join(page)).unwrap();
    let arena = comrak::Arena::new();
    let blocks = comrak::parse_document(&arena, &text, &Default::default())
        .descendants()
        .filter_map(|node| match &node.data().value {
            comrak::nodes::NodeValue::CodeBlock(block) if block.info == language => {
                Some(block.literal.clone())
            }
            _ => None,
        });
    blocks.collect()
}

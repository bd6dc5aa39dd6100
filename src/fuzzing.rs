//! Entry points for the targets in `fuzz/`. This module exists only under `cargo fuzz`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use crate::engine::evaluate::{Active, Surroundings, evaluate, settle};
use crate::engine::rules::{RuleSet, TeamFile};
use crate::evidence::transcripts;
use crate::facts::Profile;
use crate::formats::{self, Context, FORMATS, GitMode};
use crate::source::git::Repositories;
use crate::source::{Contents, Kind, Source, Stamp, Tree};
use crate::syntax::runs::{Exit, Lost, RunReader};

const FOLDER: &str = "/project/.dwp/plans/PLAN_add_export";

static BUILT_IN: LazyLock<RuleSet> = LazyLock::new(|| {
    RuleSet::load(crate::evidence::catalog(), &[]).expect("the built-in rules load")
});

type Files<'a> = &'a [(&'a str, &'a [u8])];

/// One folder with one level of subfolders.
struct Memory<'a>(Files<'a>);

impl Memory<'_> {
    fn file(&self, path: &Path) -> Option<&[u8]> {
        self.0
            .iter()
            .rfind(|(name, _)| Path::new(FOLDER).join(name) == path)
            .map(|(_, bytes)| *bytes)
    }
}

impl Tree for Memory<'_> {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = BTreeSet::new();
        for (name, _) in self.0 {
            let path = Path::new(FOLDER).join(name);
            let Ok(inside) = path.strip_prefix(folder) else {
                continue;
            };
            let mut parts = inside.iter();
            let Some(child) = parts.next() else {
                continue;
            };
            let kind = match parts.next() {
                Some(_) => Kind::Folder,
                None => Kind::File,
            };
            entries.insert((child.to_owned(), kind));
        }
        Ok(entries.into_iter().collect())
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        self.file(path).map(|_| Kind::File)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn read(&self, path: &Path, _: u64) -> io::Result<Contents> {
        let bytes = self.file(path).ok_or(ErrorKind::NotFound)?;
        Ok(Contents {
            bytes: bytes.to_vec(),
            whole: true,
            stamp: None,
        })
    }

    fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }

    fn link_target(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

fn activate(rules: &RuleSet, built_in: bool) -> Vec<Active> {
    let wanted = rules.rules.iter().filter(|rule| rule.built_in == built_in);
    let severity = None;
    wanted
        .cloned()
        .map(|rule| Active { rule, severity })
        .collect()
}

fn judge(files: Files<'_>, rules: &[Active]) {
    let context = Context {
        tree: &Memory(files),
        listings: None,
        repositories: &Repositories::default(),
        vocabulary: &BUILT_IN.library.vocabulary,
        phrases: &BUILT_IN.library.phrases,
        runs: &BUILT_IN.library.runs,
        required_proof: None,
        has_transcripts: false,
        directory: Path::new("/"),
        git: GitMode::No,
        now: jiff::Timestamp::constant(1_800_000_000, 0),
        profile: Profile::Unattended,
        stale_after: jiff::SignedDuration::from_hours(24),
        tracked_plans: false,
        compared: false,
        candidate: None,
    };
    let has = |wanted: &str| files.iter().any(|(name, _)| *name == wanted);
    let format = FORMATS
        .into_iter()
        .find(|format| format.defining_file().is_some_and(has))
        .unwrap_or(FORMATS[0]);
    let plan = format.locate(Path::new(FOLDER));
    let facts = formats::read_plan(&context, &plan);
    let surroundings = Surroundings {
        tree: context.tree,
        folder: &plan.folder,
        root: &plan.root,
    };
    settle(evaluate(rules, &facts, surroundings), |_| None);
}

/// Checks a plan with every built-in rule. Of two files with one name, the later counts.
pub fn plan(files: Files<'_>) {
    static RULES: LazyLock<Vec<Active>> = LazyLock::new(|| activate(&BUILT_IN, true));
    judge(files, &RULES);
}

/// Loads a rule and, if it is accepted, checks a plan with it.
pub fn rule(text: &str, files: Files<'_>) {
    let file = TeamFile::of_text("fuzzed", text.to_owned());
    if let Ok(rules) = RuleSet::load(crate::evidence::catalog(), &[file]) {
        judge(files, &activate(&rules, false));
    }
}

/// Reads each line as a command, and compares the first with the others. What follows an empty line is also an output.
pub fn commands(text: &str) {
    let runs = &BUILT_IN.library.runs;
    runs.steps(text);
    if let Some((command, output)) = text.split_once("\n\n")
        && let Some(steps) = runs.steps(command)
    {
        let (code, lost) = (Some(0), Lost::Nothing);
        runs.call_result(&steps, Exit { code, output, lost });
    }
    let steps: Vec<_> = text
        .lines()
        .filter_map(|line| runs.steps(line))
        .flatten()
        .collect();
    if let Some((wanted, others)) = steps.split_first() {
        RunReader::coverage(wanted, [(text, Some(others))]);
    }
}

/// Reads a text as a log, and as an account of a run.
pub fn output(bytes: &[u8]) {
    let runs = &BUILT_IN.library.runs;
    let log = Rc::new(Source::new("run.log".into(), bytes.to_vec(), false));
    runs.read_log(&log, "make test | tail");
    runs.read_prose(log.text());
}

pub fn transcript(bytes: &[u8]) {
    let tree = Memory(&[("session.jsonl", bytes)]);
    let file = Path::new(FOLDER).join("session.jsonl");
    let runs = &BUILT_IN.library.runs;
    let repository = transcripts::Repository::at(&tree, Path::new("/project"));
    transcripts::load(&tree, runs, &[file], &repository, &mut Default::default());
}

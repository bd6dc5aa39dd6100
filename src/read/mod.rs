//! Turns a plan's files into facts. A reader knows its format and no rule.

pub mod canonical;
mod decode;
mod dwp;
mod folder;
pub mod history;
mod json;
mod json_lines;
mod labels;
mod ledger;
mod markdown;
mod pointer;
mod publication;
pub mod pwf;
mod repo;
mod review;
mod schema;
pub mod secrets;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use decode::without_crlf;
use folder::Folder;
pub use folder::io_cause;
use jiff::{SignedDuration, Timestamp};
pub use json::parse_time;

use crate::discover::{Layout, Location};
use crate::facts::{Cause, Fact, Facts, Format, Plan, Problem, Run, Span};
use crate::git::{Repositories, Repository};
use crate::paths;
use crate::tree::Tree;

/// How often a plan that changes under the reader is read before it counts as being written to.
const ATTEMPTS: u32 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum GitMode {
    #[default]
    Auto,
    Yes,
    No,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    #[default]
    Interactive,
    Unattended,
}

/// What a reader needs to know of the run.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub tree: &'a dyn Tree,
    pub repositories: &'a Repositories,
    pub git: GitMode,
    pub now: Timestamp,
    pub profile: Profile,
    pub stale_after: SignedDuration,
    pub tracked_plans: bool,
    pub compared: bool,
    pub candidate: Option<&'a Path>,
}

impl Context<'_> {
    fn repository(&self, root: &Path) -> Option<Arc<Repository>> {
        (self.git != GitMode::No)
            .then(|| self.repositories.holding(root))
            .flatten()
    }

    /// The facts that hold before any file is read.
    pub fn blank_facts(&self, name: String, folder: &Path, root: &Path) -> Facts {
        let run = Run {
            span: None,
            now: self.now,
            profile: if self.profile == Profile::Unattended {
                "unattended"
            } else {
                "interactive"
            },
            stale_after: self.stale_after,
            candidate: self.candidate.is_some(),
            compared: self.compared,
            tracked_plans: self.tracked_plans,
        };
        let in_git = self.git == GitMode::Yes || self.repository(root).is_some();
        let span = Some(Span::of_path(folder.to_owned()));
        Facts {
            run,
            plan: Plan {
                span,
                name,
                in_git,
                settled: Fact::known(true),
                ..Plan::default()
            },
            ..Facts::default()
        }
    }

    /// Facts that consist of problems alone.
    pub fn problem_facts(&self, name: String, folder: &Path, problems: Vec<Problem>) -> Facts {
        Facts {
            problems: problems.into_iter().map(Rc::new).collect(),
            ..self.blank_facts(name, folder, folder)
        }
    }
}

pub fn plan(context: &Context<'_>, location: &Location) -> Facts {
    for attempt in 1..=ATTEMPTS {
        let mut facts = context.blank_facts(location.name(), &location.folder, &location.root);
        let mut folder = match location.layout {
            Layout::Dwp => read_dwp(context, location, &mut facts),
            Layout::PwfRoot | Layout::PwfNamed => pwf::read(context, location, &mut facts),
        };
        folder.inventory(&mut facts.plan);
        if !folder.has_changed() {
            facts.problems = folder.into_problems();
            return facts;
        }
        std::thread::sleep(Duration::from_millis(attempt.into()));
    }
    let problem = Problem::new("changing", "its files kept changing while they were read");
    context.problem_facts(location.name(), &location.folder, vec![problem])
}

pub fn repository(context: &Context<'_>, root: &Path, plans_folder: &Path) -> Facts {
    let mut facts = context.blank_facts(paths::file_name(root), root, root);
    let mut folder = Folder::unlisted(context.tree, root);
    facts.plan.format = Format::Repo;
    facts.repo = Fact::known(repo::read(context, &mut folder, plans_folder));
    facts.problems = folder.into_problems();
    facts
}

/// The manifest tells the generations of Deep Work Plan apart.
fn read_dwp<'t>(context: &Context<'t>, location: &Location, facts: &mut Facts) -> Folder<'t> {
    let mut folder = Folder::list(context.tree, &location.folder, |_| true);
    if folder.refusal().is_some() {
        return folder;
    }
    let manifest_source = folder.load("manifest.json", "manifest");
    let manifest = json::parse(&mut folder, &manifest_source, "manifest.json", "manifest");
    let (state_name, state_source) = match context.candidate {
        Some(path) => {
            let (name, anywhere): (String, PathBuf) = (
                paths::shown(path),
                path.ancestors().last().unwrap_or(path).into(),
            );
            let source = folder.load_path(path, &anywhere, &name, "state");
            (name, source)
        }
        None => ("state.json".to_owned(), folder.load("state.json", "state")),
    };
    let state = json::parse(&mut folder, &state_source, &state_name, "state");

    let has_contract = folder.has("contract.json") || folder.has("contracts");
    let is_ledger = match manifest
        .get()
        .map(|manifest| (manifest.schema_version("plan-manifest"), manifest))
    {
        Some((Some(..=5), _)) => false,
        Some((_, manifest)) => has_contract || manifest.value.get("contract").is_some(),
        None => has_contract,
    };
    let reader = if is_ledger { ledger::read } else { dwp::read };
    if let Err(Newer(problem)) = reader(
        context,
        location,
        &mut folder,
        Pair { manifest, state },
        facts,
    ) {
        folder.report(*problem);
        *facts = context.blank_facts(location.name(), &location.folder, &location.root);
    }
    folder
}

/// `manifest.json` and `state.json`, parsed and not yet validated.
struct Pair<'s> {
    manifest: Fact<json::Document<'s>>,
    state: Fact<json::Document<'s>>,
}

/// The plan is of a version that this plancheck does not know.
struct Newer(Box<Problem>);

impl Newer {
    fn check(
        version: Option<i64>,
        newest: i64,
        what: &str,
        span: Option<Span>,
    ) -> Result<(), Self> {
        let Some(version) = version.filter(|version| *version > newest) else {
            return Ok(());
        };
        let without = if newest < ledger::NEWEST {
            " for a plan with no contract"
        } else {
            ""
        };
        let detail = format!(
            "{what} is of version {version}, and the newest that plancheck knows{without} is {newest}"
        );
        Err(Self(Box::new(Problem {
            span,
            ..Problem::new("newer", detail)
        })))
    }

    fn check_schema(
        document: &Fact<json::Document<'_>>,
        kinds: &[&str],
        newest: i64,
    ) -> Result<(), Self> {
        let Some(document) = document.get() else {
            return Ok(());
        };
        let version = kinds.iter().find_map(|kind| document.schema_version(kind));
        Self::check(
            version,
            newest,
            &format!("the schema of {}", document.path),
            document.root().get("schema").span(),
        )
    }
}

/// Notes a writer's lock, which leaves undecided whatever the writer could be about to change.
fn note_writer(folder: &mut Folder<'_>, lock: &str, facts: &mut Facts) -> Cause {
    let beside = if folder.has(publication::MARKER) {
        format!(", beside the marker {}", publication::MARKER)
    } else {
        String::new()
    };
    let cause = folder.report_on(
        lock,
        "writer",
        "lock",
        format!("the lock {lock} exists{beside}"),
    );
    facts.plan.settled = Fact::unknown(&cause);
    cause
}

/// A plan's status from those of its tasks.
fn derived_status<'a>(
    statuses: impl Iterator<Item = &'a str> + Clone,
    has_blocker: bool,
) -> &'static str {
    let any = |wanted: fn(&str) -> bool| statuses.clone().any(wanted);
    if has_blocker || any(|it| it == "blocked") {
        "blocked"
    } else if !any(|it| it != "pending") {
        "pending"
    } else if any(|it| !matches!(it, "completed" | "skipped")) {
        "in_progress"
    } else {
        "completed"
    }
}

//! What the readers observe. Field names are public interface: rules are written against them.

pub mod dwp;
mod fact;
mod generation;
pub mod history;
pub mod ledger;
pub mod pwf;
pub mod repo;
pub mod review;
mod source;
pub mod view;

use std::cell::OnceCell;
use std::rc::Rc;

pub use fact::{Cause, Fact, Status};
pub use generation::{Format, Generation};
use jiff::{SignedDuration, Timestamp};
pub use source::{Source, Span};
use view::records;

records! {
    /// The names that an expression starts from.
    Facts {
        /// What every format has.
        plan: Plan,
        /// The options of this run.
        run: Run,
        /// Whatever got in the way of reading. A rule that reports a problem also answers for the checks that
        /// it left undecided.
        problems: Vec<Cause>,
        /// `dwp`: every task that the index, the state or a task record names, in order of id.
        tasks: Fact<Vec<Rc<dwp::Task>>>,
        /// `dwp`: `README.md`.
        readme: Fact<dwp::Readme>,
        /// `dwp`: `state.json`, or the candidate that stands in for it.
        state: Fact<dwp::State>,
        /// `dwp`: `manifest.json`.
        manifest: Fact<dwp::Manifest>,
        /// `dwp`: the version of the standard that the plan is held to.
        standard: Fact<dwp::Standard>,
        /// `dwp`: the text of `PROGRESS.md`.
        notes: Fact<Rc<Source>>,
        /// `dwp`: `analysis_results/FINALIZATION.json`.
        receipt: Fact<dwp::Receipt>,
        /// `dwp`, `ledger`: `.finalizing.json`.
        marker: Fact<dwp::Marker>,
        /// `dwp`, `ledger`: the digests of the files as they are now. Absent with no receipt and no marker.
        digests: Fact<dwp::Digests>,
        /// `dwp`, `ledger`: `analysis_results/SECURITY_REVIEW.md`.
        review: Fact<review::Review>,
        /// `ledger`: the contract, the journal and the snapshot.
        ledger: Fact<ledger::Ledger>,
        /// `pwf`: `task_plan.md` and the files beside it.
        pwf: Fact<pwf::Pwf>,
        /// `repo`: the repository's agent harness.
        repo: Fact<repo::Repo>,
        /// With `--base`: the same plan at the merge base. Absent for a new plan.
        base: Option<Rc<Facts>>,
        /// With `--base`: the plan's records at the base, each matched with what it has become.
        changes: Option<history::Changes>,
    }

    /// What every format has.
    Plan {
        /// The folder's name.
        name: String,
        /// `md`, `v1`, `v2`, `v5`, `v6`, `v7`, `v8`, `pwf` or `unknown`.
        generation: Generation,
        /// `dwp`, `ledger`, `pwf`, `repo`, or `none` if nothing could be read as a plan.
        format: Format,
        /// It lies in a git repository, or `--git yes` says so.
        in_git: bool,
        /// True, or unknown while a writer is at work.
        settled: Fact<bool>,
        /// Its files, in subfolders too.
        files: Vec<File>,
        /// The paths of its subfolders.
        folders: Vec<String>,
        /// The credentials in its text files.
        secrets: Vec<Secret>,
        /// `pending`, `in_progress`, `blocked` or `completed`, derived from its tasks or phases.
        status: Fact<&'static str>,
        /// README boxes, tasks by the journal, or phases.
        progress: Fact<Progress>,
        /// The id of the task or phase that is blocked or in progress.
        current: Option<String>,
        /// The title of that task or phase, or else of the next open one.
        current_title: Option<String>,
        /// The reason of the active blocker.
        blocker: Option<String>,
        /// The latest time in its records.
        last_activity: Fact<Timestamp>,
    }

    /// How much of a plan is done.
    Progress {
        /// Tasks or phases that are done.
        completed: usize,
        /// All of them.
        total: usize,
    }

    /// The options of this run.
    Run {
        /// `--now`, or the clock.
        now: Timestamp,
        /// `interactive` or `unattended`.
        profile: &'static str,
        /// How long a plan may be silent.
        stale_after: SignedDuration,
        /// The state comes from `--candidate`.
        candidate: bool,
        /// The run has `--base`.
        compared: bool,
        /// The configuration says that plans are tracked in git.
        tracked_plans: bool,
    }

    /// A file of the plan.
    File {
        /// Relative to the plan folder.
        path: String,
        /// The last part of the path.
        name: String,
        /// The text of a Markdown file. Absent for other files.
        text: Fact<Rc<Source>>,
    }

    /// A credential. Its value is masked before anything else reads the file.
    Secret {
        /// Such as `a GitHub token`.
        kind: &'static str,
        /// The file that holds it.
        path: String,
    }

    /// Something that got in the way of reading. It is the cause of the facts that are unknown.
    Problem {
        /// About a file: `missing`, `unreadable`, `escaping`, `encoding`, `syntax`, `duplicate-key`, `schema`,
        /// `no-index`. About a plan: `newer`, `writer`, `changing`, `git`, `nothing-decided`.
        /// About a run: `no-such-plan`, `no-plans`, `no-base`, `ignored-plans`, `waiver-unused`, `waiver-expired`.
        kind: &'static str,
        /// What the file is for, such as `readme`, `task`, `state`, `manifest`, `receipt`, `contract`, `journal`,
        /// `snapshot`, `ledger` or `attachment`.
        role: &'static str,
        /// The file, relative to the plan folder.
        path: String,
        /// What is wrong, as a clause.
        detail: String,
        /// For `schema`: the value at fault, such as `tasks[0].status`.
        field: Option<String>,
        /// For `schema`: all that is wrong with the value is that it has too many characters.
        too_long: bool,
        /// For `syntax` in a file of JSON lines: it is in the file's last line.
        last_line: bool,
        /// The other places with the same fault.
        repeats: Vec<Fact<String>>,
    }

    /// A path that a record gives as its evidence.
    Pointer {
        /// As written.
        path: String,
        /// Written as `log=…` or as a field, not merely mentioned.
        declared: bool,
        /// It names something that exists.
        exists: bool,
        /// It is an absolute path.
        absolute: bool,
        /// It leads out of the plan folder.
        outside: bool,
        /// It is missing, and git ignores it but not the plan, so a clone would lack it.
        ignored: OnceCell<Fact<bool>>,
    }
}

impl Problem {
    pub fn new(kind: &'static str, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            ..Self::default()
        }
    }
}

//! What the plans of every format have.

use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::Fact;
use super::proof::Proof;
use super::tasks::PlanTask;
use super::view::{Values, records};
use crate::source::Source;

/// The statuses that can be derived for a plan or a task.
pub const STATUS: Values = Values::OneOf(&["pending", "in_progress", "blocked", "completed"]);

/// The format of something that could not be read as a plan.
pub const NO_FORMAT: &str = "none";
pub const UNKNOWN_GENERATION: &str = "unknown";

records! {
    /// What every format has.
    Plan {
        /// The folder's name.
        name: String,
        /// `md`, `v1`, `v2`, `v5`, `v6`, `v7`, `v8`, `pwf` or `unknown`.
        #[values(Values::Generations)]
        generation: &'static str,
        /// `dwp`, `ledger`, `pwf`, `repo`, or `none` if nothing could be read as a plan.
        #[values(Values::Dialects)]
        format: &'static str,
        /// The standard that it is held to, in words such as `DWP 5.0`.
        standard: Option<String>,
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
        #[values(STATUS)]
        status: Fact<&'static str>,
        /// README boxes, tasks by the journal, or phases.
        progress: Fact<Progress>,
        /// Its tasks or phases, with their proof.
        tasks: Fact<Vec<PlanTask>>,
        /// The plan as one task with no id, for the claims that belong to none of its tasks.
        whole: PlanTask,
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
        #[values(Values::OneOf(&["interactive", "unattended"]))]
        profile: &'static str,
        /// How long a plan may be silent.
        stale_after: SignedDuration,
        /// The state comes from `--candidate`.
        candidate: bool,
        /// The run has `--base`.
        compared: bool,
        /// With `--base`: the branch moved the plan to where a search does not find it.
        out_of_reach: bool,
        /// The configuration says that plans are tracked in git.
        tracked_plans: bool,
        /// The run has `--transcript`.
        has_transcripts: bool,
        /// The proof that each done task must have.
        #[values(Values::OneOf(Proof::NAMES))]
        required_proof: Option<Proof>,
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
}

#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    #[default]
    Interactive,
    Unattended,
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Self::Interactive => "interactive",
            Self::Unattended => "unattended",
        }
    }
}

/// A plan's status from those of its tasks. Every format's `plan.status` comes from here.
/// By the standard, a skipped task keeps a plan from being completed.
pub fn derived_status<'a>(
    statuses: impl Iterator<Item = &'a str> + Clone,
    has_blocker: bool,
) -> &'static str {
    if has_blocker || statuses.clone().any(|status| status == "blocked") {
        "blocked"
    } else if statuses.clone().all(|status| status == "pending") {
        "pending"
    } else if statuses.clone().all(|status| status == "completed") {
        "completed"
    } else {
        "in_progress"
    }
}

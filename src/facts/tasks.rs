//! A plan's tasks in the words that every format shares, with what speaks for each.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;

use super::Fact;
use super::view::{ToView, Type, Value, Values, View, records};

/// How well a done task is proven, from the weakest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Deserialize,
    serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    #[default]
    None,
    Recorded,
    Logged,
    Witnessed,
}

impl Proof {
    pub const NAMES: &[&str] = &["none", "recorded", "logged", "witnessed"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl ToView for Proof {
    fn ty() -> Type {
        Type::Text
    }

    fn to_view(&self) -> View<'_> {
        Value::Text(self.name()).into()
    }
}

records! {
    /// A task or a phase, of any format.
    PlanTask {
        /// Its number or id.
        id: String,
        /// Its title.
        title: String,
        /// `pending`, `in_progress`, `blocked`, `skipped` or `completed`. Absent if it cannot be read.
        status: Option<String>,
        /// When it started.
        started_at: Option<Timestamp>,
        /// When it was completed.
        completed_at: Option<Timestamp>,
        /// The commit that it records.
        commit: Option<TaskCommit>,
        /// Its gates, or the latest run of each of its intents.
        gates: Vec<PlanGate>,
        /// How well it is proven. Absent if it is not done.
        #[values(Values::OneOf(Proof::NAMES))]
        proof: OnceCell<Proof>,
    }

    /// A commit that a task records.
    TaskCommit {
        /// As written.
        id: String,
        /// When it was authored. Absent if the repository lacks it.
        authored_at: Option<Timestamp>,
        /// HEAD's history holds it. Absent if that cannot be told.
        reachable: Option<bool>,
        /// The tests that it switches off, and that are still so.
        disabled_tests: Vec<DisabledTest>,
    }

    /// A test that existed, and now has an unconditional skip or focus marker.
    DisabledTest {
        /// Its name. Empty for a marker on a whole file.
        name: String,
        /// Its file, from the top of the repository.
        path: String,
    }

    /// A recorded run of a command.
    PlanGate {
        /// Its command.
        command: Fact<String>,
        /// It is recorded as passing.
        passes: Option<bool>,
        /// When it ran.
        last_run: Option<Timestamp>,
        /// What its record says of the run, up to v5.
        evidence: Option<String>,
        /// It passes, and nothing has superseded or invalidated it.
        vouches: bool,
        /// For a run that a journal's writer executed: its criterion.
        observed_for: Option<String>,
        /// The plan keeps its log.
        logged: bool,
        /// What was read of it: in a transcript, else in its log, else in its evidence.
        #[values(Values::OneOf(&["passed", "failed", "nothing_ran", "could_not_start", "unknown"]))]
        outcome: &'static str,
        /// With `--transcript`, for a gate that vouches: each step of its command, with the runs of it.
        steps: Vec<SoughtStep>,
        /// A transcript spans its time, and lacks no subagent.
        covered: bool,
    }

    /// One step of a gate's command, as the transcripts show it.
    SoughtStep {
        /// Its program and arguments.
        text: String,
        /// Something like it ran, at any time.
        seen: bool,
        /// The runs like it since its task started, in order.
        runs: Vec<Rc<SeenRun>>,
        /// The run that the gate is taken to record: a pass near its time, else the last one up to then.
        recorded_run: Option<Rc<SeenRun>>,
        /// The edits of source files after its last passing run, while the task was in hand.
        later_edits: Vec<SeenEdit>,
    }

    /// A run in a transcript.
    SeenRun {
        /// The step of its command that is like the gate's.
        command: String,
        /// `same`, `wider`, or `similar` for anything else that may have run the same tests.
        #[values(Values::OneOf(&["same", "wider", "similar"]))]
        relation: &'static str,
        /// Its place among all runs, from 0.
        position: usize,
        /// When it ended.
        at: Timestamp,
        /// It ended no later than its task did, with slack.
        within_task: bool,
        /// `passed`, `failed` or `unknown`.
        #[values(Values::OneOf(&["passed", "failed", "unknown"]))]
        outcome: &'static str,
        /// The exit code of the whole command line.
        exit_code: Option<i64>,
        /// The runner's summary, where the outcome rests on it.
        summary: Option<String>,
    }

    /// An edit in a transcript.
    SeenEdit {
        /// When it was made.
        at: Timestamp,
    }
}

impl PlanTask {
    pub fn is_done(&self) -> bool {
        self.status.as_deref() == Some("completed")
    }
}

impl PlanGate {
    pub fn is_witnessed(&self) -> bool {
        let passed = |step: &SoughtStep| {
            step.recorded_run
                .as_ref()
                .is_some_and(|run| run.outcome == "passed")
        };
        !self.steps.is_empty() && self.steps.iter().all(passed)
    }
}

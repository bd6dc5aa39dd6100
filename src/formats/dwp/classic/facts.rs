//! Facts of Deep Work Plans up to v5.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;

use crate::facts::claims::Claim;
use crate::facts::view::{Values, records};
use crate::facts::{Fact, Lazy, VersionNumber};
use crate::formats::log::facts::Log;
use crate::source::Source;

records! {
    /// What a plan up to v5 adds to the facts.
    Classic {
        /// `dwp`: every task that the index, the state or a task record names, in order of id.
        tasks: Fact<Vec<Rc<Task>>>,
        /// `dwp`: `README.md`.
        readme: Fact<Readme>,
        /// `dwp`: `state.json`, or the candidate that stands in for it.
        state: Fact<State>,
        /// `dwp`: `manifest.json`.
        manifest: Fact<Manifest>,
        /// `dwp`: the version of the standard that the plan is held to.
        standard: Fact<Standard>,
        /// `dwp`: the text of `PROGRESS.md`.
        notes: Fact<Rc<Source>>,
        /// `dwp`: `analysis_results/FINALIZATION.json`.
        receipt: Fact<Receipt>,
    }

    /// One task, as each of the plan's records has it.
    Task {
        /// Its number.
        id: i64,
        /// From the index, else the record, else the state.
        title: String,
        /// `final_review`, `security_review`, `skills_discovery`, `executive_report` or `work`, by its file name or else its title.
        #[values(Values::OneOf(&["final_review", "security_review", "skills_discovery", "executive_report", "work"]))]
        role: &'static str,
        /// Its title gives it its role, and its file's name does not.
        misnamed: bool,
        /// It is one of the closing tasks that follow the last `work` task.
        ending: bool,
        /// The version of the standard that it is held to. Work from before a migration keeps the older one.
        standard: Fact<VersionNumber>,
        /// Its checkbox in the README.
        index: Fact<Rc<Entry>>,
        /// Its entry in the state.
        state: Fact<Rc<StateTask>>,
        /// Its task file, or its section of a Lite README.
        record: Fact<Rc<TaskRecord>>,
        /// Each further checkbox, state entry or record with its number, as `the index`, `the state` or `the task records`.
        #[values(Values::OneOf(&["the index", "the state", "the task records"]))]
        repeats: Vec<Fact<String>>,
        /// The task files and anchors that its checkbox and its locator name.
        references: Vec<Reference>,
        /// The README names its task file.
        linked: Fact<bool>,
        /// The latest passages about it in `PROGRESS.md` and in other tasks' amendments.
        notes: Fact<Vec<Rc<str>>>,
    }

    /// A checkbox of the task index.
    Entry {
        /// The task's number.
        id: i64,
        /// The number of the entry before it.
        previous: Option<i64>,
        /// The box is ticked.
        ticked: Fact<bool>,
        /// The words after the number.
        title: String,
        /// The whole item.
        text: String,
        /// The task files and `#task-N` anchors that it names.
        targets: Vec<Fact<String>>,
        /// The unticked boxes under it.
        unticked: Vec<Fact<String>>,
    }

    /// A task file or anchor that the index or a locator names.
    Reference {
        /// As written.
        target: String,
        /// `README.md` or `state.json`.
        #[values(Values::OneOf(&["README.md", "state.json"]))]
        origin: &'static str,
        /// How many files or headings answer to it.
        matches: Fact<usize>,
        /// The number of the task that it belongs to.
        task: Option<i64>,
    }

    /// A task file, or a task's section of a Lite README.
    TaskRecord {
        /// `file` or `inline`.
        #[values(Values::OneOf(&["file", "inline"]))]
        kind: &'static str,
        /// The file that holds it.
        path: String,
        /// From its heading.
        title: String,
        /// Its Markdown.
        text: String,
        /// The same without markup, and with each paragraph on one line.
        words: Lazy<String>,
        /// Context.
        context: Option<Lazy<Section>>,
        /// Read Before Starting.
        reading: Option<Lazy<Section>>,
        /// Goal.
        goal: Option<Lazy<Section>>,
        /// Touched Surface.
        surface: Option<Lazy<Section>>,
        /// Instructions.
        instructions: Option<Lazy<Section>>,
        /// Acceptance Criteria.
        criteria: Option<Lazy<Section>>,
        /// Outputs.
        outputs: Option<Lazy<Section>>,
        /// Validation.
        validation: Option<Lazy<Section>>,
        /// Execution Checklist.
        checklist: Option<Lazy<Section>>,
        /// Completion & Log.
        log: Option<Log>,
        /// Its amendments, in the order written.
        amendments: Vec<Rc<Amendment>>,
        /// The tasks that Read Before Starting names and the plan does not have.
        unknown_tasks: Vec<Fact<i64>>,
    }

    /// A section under a heading or after a label.
    Section {
        /// Its content without markup, checkboxes and comments. Empty if it has none.
        text: String,
        /// The same, without what is struck out.
        standing_text: Lazy<String>,
        /// Its code spans, and the lines of its code blocks other than comments.
        code: Vec<String>,
        /// The same code, each with the words around it. A line that ends in a backslash goes on.
        commands: Lazy<Vec<Snippet>>,
        /// How many ticked boxes it has.
        ticked: usize,
        /// Its unticked boxes.
        unticked: Vec<Fact<String>>,
    }

    /// A code span, or a line of a code block.
    Snippet {
        /// The code.
        text: String,
        /// The words just before and after it, its comment, and the line that leads to its list or block.
        context: String,
        /// It stands in brackets.
        aside: bool,
        /// In a Validation: nothing calls it optional, an example or an alternative.
        required: OnceCell<bool>,
    }

    /// An `Amendment N — YYYY-MM-DD` block.
    Amendment {
        /// Its number.
        number: Option<i64>,
        /// The start of its day, in UTC.
        date: Option<Timestamp>,
        /// A date that can be read both ways, such as `03/04/2026`. `date` is then absent.
        ambiguous_date: Option<String>,
        /// The latest date among the amendments above it in the same log.
        earlier_date: Fact<Timestamp>,
        /// Its heading and lines without markup.
        text: String,
        /// Original criterion. Like each of the lines below, it is absent if blank.
        original: Fact<String>,
        /// Observed.
        observed: Fact<String>,
        /// Disposition.
        disposition: Fact<String>,
        /// Revised criterion.
        revised: Fact<String>,
        /// Reason.
        reason: Fact<String>,
        /// Authority.
        authority: Fact<String>,
        /// Whom its Authority names: a `person`, the `agent`, the `evidence`, or `nobody`.
        #[values(Values::OneOf(&["person", "agent", "evidence", "nobody"]))]
        decided_by: OnceCell<&'static str>,
        /// A person's amendment with a higher number has the same Original criterion.
        repeated: OnceCell<bool>,
        /// The words of its Observed, Reason and Authority that could be the names of files.
        cited: Vec<String>,
        /// Affected tasks.
        affected: Fact<String>,
        /// Evidence invalidated.
        invalidated: Fact<String>,
        /// Evidence preserved.
        preserved: Fact<String>,
        /// The other tasks of this plan that it names.
        other_tasks: Vec<i64>,
    }

    /// `README.md`, apart from the task records in it.
    Readme {
        /// The whole file.
        text: Rc<Source>,
        /// The plan's own Goal.
        goal: Option<Lazy<Section>>,
        /// The plan's own Context.
        context: Option<Lazy<Section>>,
        /// The task index, in the order written.
        index: Fact<Vec<Rc<Entry>>>,
        /// The lines that start with a count label and count the whole plan.
        counts: Vec<Count>,
        /// The value of `Plan Status`.
        status: Fact<String>,
        /// The value of `Materialization`.
        materialization: Fact<String>,
        /// The value of `Approval`.
        approval: Fact<String>,
        /// The value of `Pre-approved for unattended execution`.
        pre_approved: Fact<String>,
    }

    /// A count such as `Plan Status: 2/7 completed`.
    Count {
        /// The label, in lower case. Empty for a count right under a Plan Status heading.
        label: String,
        /// The two numbers as they are written. Absent if markup or a line break stands among them.
        written: Fact<String>,
        /// The first number.
        completed: i64,
        /// The second.
        total: i64,
    }

    /// The version of the standard in force.
    Standard {
        /// Major and minor, such as `2.4`: the declared one, else the oldest that the generation allows.
        version: VersionNumber,
        /// The README or the manifest declares a version that the standard has had.
        declared: bool,
        /// The README's `Standard` line.
        readme: Fact<Version>,
        /// The manifest's `spec_version`.
        manifest: Fact<Version>,
        /// The version that a declared migration started from.
        migrated_from: Option<Version>,
    }

    /// A version number.
    Version {
        /// As written.
        text: String,
        /// Its first number.
        series: i64,
        /// Its second.
        minor: i64,
    }

    /// `manifest.json`.
    Manifest {
        /// The version in its schema URL.
        generation: Fact<i64>,
        /// `name`.
        name: Fact<String>,
        /// `archetype`.
        #[values(Values::OneOf(&["individual", "orchestrator-hub", "agent-workspace"]))]
        archetype: Fact<String>,
        /// `rigor`.
        #[values(Values::OneOf(&["micro", "standard", "deep"]))]
        rigor: Fact<String>,
        /// `created_at`.
        created_at: Fact<Timestamp>,
        /// `task_count`: the count at creation.
        task_count: Fact<i64>,
        /// `plan_format`.
        #[values(Values::OneOf(&["lite", "full"]))]
        plan_format: Fact<String>,
        /// `parent_plan`.
        parent_plan: Fact<String>,
        /// The texts in `created_by`.
        created_by: Fact<String>,
        /// A digest of its content apart from `name`, whatever the layout and key order.
        fingerprint: Lazy<Option<String>>,
    }

    /// `state.json`.
    State {
        /// The version in its schema URL.
        generation: Fact<i64>,
        /// `plan`.
        plan: Fact<String>,
        /// `updated_at`.
        updated_at: Fact<Timestamp>,
        /// `status`.
        #[values(Values::OneOf(&["pending", "in_progress", "completed", "blocked"]))]
        status: Fact<String>,
        /// `completed_count`.
        completed_count: Fact<i64>,
        /// `task_count`.
        task_count: Fact<i64>,
        /// `format`.
        #[values(Values::OneOf(&["lite", "full"]))]
        format: Fact<String>,
        /// `materialization`.
        #[values(Values::OneOf(&["materializing", "ready", "promoting"]))]
        materialization: Fact<String>,
        /// `approval`.
        #[values(Values::OneOf(&["pending", "approved", "pre_approved"]))]
        approval: Fact<String>,
        /// `promotion.phase`.
        #[values(Values::OneOf(&["intent", "tasks_written", "switched"]))]
        promotion: Fact<String>,
        /// `tasks`, in the order written.
        tasks: Fact<Vec<Rc<StateTask>>>,
        /// `checkpoint`.
        checkpoint: Fact<Checkpoint>,
        /// `blocked`.
        blocked: Fact<Blocked>,
        /// Every date-time in it.
        times: Vec<Moment>,
        /// A digest of its content apart from `plan`, whatever the layout and key order.
        fingerprint: Lazy<Option<String>>,
    }

    /// An entry of the state's `tasks`.
    StateTask {
        /// `id`.
        id: Fact<i64>,
        /// `title`.
        title: Fact<String>,
        /// `status`.
        #[values(Values::OneOf(&["pending", "in_progress", "completed", "blocked", "skipped"]))]
        status: Fact<String>,
        /// `locator.kind`; `file` in v1.
        #[values(Values::OneOf(&["file", "inline"]))]
        locator_kind: Fact<String>,
        /// `locator.value`; `file` in v1.
        locator: Fact<String>,
        /// `started_at`.
        started_at: Fact<Timestamp>,
        /// `completed_at`.
        completed_at: Fact<Timestamp>,
        /// `commit`.
        commit: Fact<String>,
        /// The repository has that commit. Unknown without git, and for a commit that a shallow clone lacks.
        commit_found: Fact<bool>,
        /// `gates`.
        gates: Fact<Vec<Rc<Claim>>>,
        /// The words of `outcome`.
        outcome: Fact<String>,
    }

    /// The state's `checkpoint`.
    Checkpoint {
        /// `task`.
        task: Fact<i64>,
        /// `step`.
        step: Fact<String>,
        /// `at`.
        at: Fact<Timestamp>,
    }

    /// The state's `blocked`.
    Blocked {
        /// `task`.
        task: Fact<i64>,
        /// `reason`.
        reason: Fact<String>,
        /// `needs`.
        needs: Fact<String>,
        /// `since`.
        since: Fact<Timestamp>,
    }

    /// A date-time in the state.
    Moment {
        /// Its key, such as `completed_at`.
        #[values(Values::OneOf(&["updated_at", "started_at", "completed_at", "last_run", "at", "since"]))]
        field: &'static str,
        /// The task that it belongs to.
        task: Option<i64>,
        /// Its value.
        at: Timestamp,
    }

    /// The receipt that closing the last task leaves.
    Receipt {
        /// `state_sha256`.
        state_sha256: Fact<String>,
        /// `artifacts_sha256`.
        artifacts_sha256: Fact<String>,
    }
}

impl Entry {
    pub fn is_ticked(&self) -> bool {
        self.ticked.get() == Some(&true)
    }
}

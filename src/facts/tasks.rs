//! A plan's tasks in the words that every format shares, with what speaks for each.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;

use super::Fact;
use super::claims::Claim;
use super::proof::Proof;
use super::view::{Values, records};

records! {
    /// A task or a phase, of any format.
    PlanTask {
        /// Its number or id.
        id: String,
        /// What a message calls it: `task 3`, `phase 2` or `the plan`.
        name: String,
        /// Its title.
        title: String,
        /// `pending`, `in_progress`, `blocked`, `skipped` or `completed`. Absent if it cannot be read.
        status: Option<String>,
        /// With `--base`: it is done, and was not at the base.
        newly_done: bool,
        /// When it started.
        started_at: Option<Timestamp>,
        /// When it was completed.
        completed_at: Option<Timestamp>,
        /// The commit that it records.
        commit: Option<TaskCommit>,
        /// Its claims: the gates, and then those in words. One that is unknown stands for a record that cannot be read.
        claims: Vec<Fact<Rc<Claim>>>,
        /// Those that are gate records: its gates, or the latest run of each of its intents.
        gates: Vec<Rc<Claim>>,
        /// Each command that its Validation or its contract names.
        commands: Fact<Vec<Fact<String>>>,
        /// The steps of those commands that a gate must run. Those that an amendment is about are left out.
        asks: Fact<Vec<AskedStep>>,
        /// Its log has an amendment.
        amended: Fact<bool>,
        /// How well it is proven. Absent if it is not done.
        #[values(Values::OneOf(Proof::NAMES))]
        proof: OnceCell<Proof>,
        /// For a done task: the paths that its Touched Surface names. Empty for a review or a report.
        surface: Vec<Fact<String>>,
        /// In git: what its commits show. With `--base`, and for a task that the branch closes, the branch counts too.
        work: Option<Work>,
    } + hidden {
        /// The words of its acceptance criteria, once it is done.
        pub criteria: String,
        /// Its gate records that failed, and for a journal those that a later run has replaced.
        pub failed_runs: Vec<Rc<Claim>>,
    }

    /// What git shows of a task's work.
    Work {
        /// A gate or a transcript has a failing run of one of its commands.
        had_failure: bool,
        /// After such a run, it merges in other people's changes to tests.
        merges_tests: bool,
        /// The tests that it switches off, and that failed in one of its runs or are named in its criteria.
        disabled_tests: Vec<DisabledTest>,
        /// The tests that failed in one of its runs, and have lost every assertion.
        gutted_tests: Vec<DisabledTest>,
        /// The tests that failed in one of its runs and are gone, if it leaves fewer tests than there were.
        deleted_tests: Vec<DisabledTest>,
        /// For a task that the branch closes: the test files that existed, and that it changes or removes.
        changed_test_files: Vec<String>,
        /// The steps of its gates whose recipes it changes.
        changed_recipes: Vec<ChangedRecipe>,
        /// If it changes no source file: the source files and their folders that its Touched Surface names.
        untouched: Vec<UntouchedPath>,
    }

    /// A make target or an npm script whose recipe has changed, or leads to one that has.
    ChangedRecipe {
        /// The gate's step that runs it.
        step: String,
        /// The file that holds it, from the project's root.
        path: String,
        /// The task has a failing run of that step.
        had_failed: bool,
        /// It only gains flags that change what is printed, or make the check stricter.
        harmless: bool,
    }

    /// A path that a task was to change.
    UntouchedPath {
        /// As written.
        path: String,
        /// Git has such a file, or it is a folder or a pattern.
        exists: bool,
    }

    /// A step that a task asks for, with how much of it the gates do.
    AskedStep {
        /// Its program and arguments.
        text: String,
        /// The folder that it is to run in. Empty if none is given.
        folder: String,
        /// It runs tests.
        runs_tests: bool,
        /// It runs tests, a linter or a build.
        is_check: bool,
        /// By the gates that vouch: the `same`, a `wider` run, a `narrower` one, or `none`. Absent with no such gate.
        #[values(Values::OneOf(&["none", "narrower", "wider", "same"]))]
        coverage: Fact<&'static str>,
        /// For `none` and `narrower`: the first gate that comes closest to it.
        closest: Option<Rc<Claim>>,
        /// Some of its tests are among what the gates leave out.
        lacks_tests: bool,
        /// That gate may do it through a script, or be what its script does.
        stand_in: bool,
        /// A flag such as `-D warnings` that it has, and that gate drops or lowers.
        dropped: Option<String>,
        /// That gate makes a dry run of it.
        dry_run: bool,
    }

    /// A commit that a task records.
    TaskCommit {
        /// As written.
        id: String,
        /// When it was authored. Absent if the repository lacks it.
        authored_at: Option<Timestamp>,
        /// The first line of its message. Absent if the repository lacks it.
        subject: Option<String>,
        /// HEAD's history holds it. Absent if that cannot be told.
        reachable: Option<bool>,
        /// The repository has it. Unknown in a shallow clone that lacks it.
        found: Fact<bool>,
        /// HEAD's history lacks it, and the commit that brought in this record changed source files, as a squash does.
        squashed: bool,
        /// The tests that the task's commits switch off, and that are still so.
        disabled_tests: Vec<DisabledTest>,
    }

    /// A test that has been weakened, as by an unconditional skip or focus marker.
    DisabledTest {
        /// Its name. Empty for a marker on a whole file.
        name: String,
        /// Its file, from the top of the repository.
        path: String,
        /// It failed in one of the task's runs.
        failed: bool,
        /// The task's criteria name it.
        named: bool,
    }
}

impl DisabledTest {
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path && self.name == other.name
    }

    pub fn copy(&self) -> Self {
        Self {
            span: self.span.clone(),
            name: self.name.clone(),
            path: self.path.clone(),
            ..*self
        }
    }
}

impl PlanTask {
    pub fn known_claims(&self) -> impl DoubleEndedIterator<Item = &Claim> {
        self.claims.iter().filter_map(Fact::get).map(AsRef::as_ref)
    }

    pub fn is_done(&self) -> bool {
        self.status.as_deref() == Some("completed")
    }
}

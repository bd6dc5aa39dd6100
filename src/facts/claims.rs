//! A claim is a plan's statement that a check ran, with its result. Every format gives its own in this shape.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use jiff::Timestamp;

use super::Fact;
use super::reading::{FAILED, NOTHING_RAN, OUTCOMES, PASSED, Reading};
use super::view::{Values, records};
use crate::source::Source;

pub const GATE: &str = "gate";
pub const JOURNAL: &str = "journal";
pub const LOG: &str = "log";
pub const RESULT: &str = "result";

pub const NEVER_RAN: &str = "never_ran";
pub const HEDGED: &str = "hedged";
pub const NOT_PASSED: &str = "not_passed";
pub const INVALIDATED: &str = "invalidated";
pub const EXIT_CODE: &str = "exit_code";
pub const IDLE: &str = "idle";
pub const MISCOUNTED: &str = "miscounted";
pub const STALE: &str = "stale";
pub const OTHER_COMMAND: &str = "other_command";
pub const UNFILLED: &str = "unfilled";

records! {
    /// A plan's statement that a check ran, with its result.
    Claim {
        /// `gate` in `state.json`, a run in a `journal`, a statement in a `log` or in progress notes, or a test `result`.
        #[values(Values::OneOf(&[GATE, JOURNAL, LOG, RESULT]))]
        source: &'static str,
        /// Its place in the record that holds it, from 0.
        position: usize,
        /// What it is called: a test result's name, or a journal's criterion.
        name: Option<String>,
        /// For a statement in a log: it stands under a label such as Validation.
        labelled: bool,
        /// Its command, with white space tidied. Absent if it names none.
        command: Fact<String>,
        /// The same as it is written, with its line ends.
        script: Fact<String>,
        /// It says that the check passed.
        passes: Fact<bool>,
        /// The exit code that it records.
        exit_code: Fact<i64>,
        /// When it ran.
        last_run: Fact<Timestamp>,
        /// Its own words about the run.
        evidence: Fact<String>,
        /// What those words say.
        reading: Fact<Rc<Reading>>,
        /// The work that it speaks for is recorded as done, so it is held to account.
        due: Fact<bool>,
        /// A later claim takes its place. For a gate: it is neither the last record of its command by position nor
        /// the last by `last_run`.
        superseded: Fact<bool>,
        /// Its evidence is marked `invalidated by refine`.
        invalidated: Fact<bool>,
        /// It passes, and is neither superseded nor invalidated.
        vouches: Fact<bool>,
        /// An amendment of its task names its command.
        amended: OnceCell<Fact<bool>>,
        /// It is `amended`, and a later gate of its task passes.
        amended_away: OnceCell<Fact<bool>>,
        /// For a gate: an amendment with a person's authority is about its check.
        excused: OnceCell<bool>,
        /// For a gate: later gates, with nothing against them, run its checks again in other words. Or it tested
        /// nothing, is `extra`, and a later gate passes.
        retried: OnceCell<bool>,
        /// For a gate: its task asks for steps, and it is none of them.
        extra: OnceCell<bool>,
        /// How many records of its command directly before it failed as it did, with the same evidence.
        failed_reruns: usize,
        /// The files that it points to.
        pointers: Fact<Vec<Rc<Pointer>>>,
        /// Those that are logs of its run. One that is named for an earlier run is left out.
        logs: Fact<Vec<Rc<Pointer>>>,
        /// One of those logs shows a pass: a runner's summary, or an exit status.
        logged: bool,
        /// What speaks against it in the plan. Empty once it is superseded.
        doubts: OnceCell<Vec<Fact<Doubt>>>,
        /// For a run that a journal's writer executed: its criterion.
        observed_for: Option<String>,
        /// What was read of it: in a transcript, else in its log, else in its own words.
        #[values(OUTCOMES)]
        outcome: Cell<&'static str>,
        /// With `--transcript`, if it vouches: each step of its command, with the runs of it. A statement or a test
        /// result has only the steps that no gate or later claim of its task has.
        steps: OnceCell<Vec<SoughtStep>>,
        /// A transcript spans its time, and lacks no subagent.
        covered: OnceCell<bool>,
        /// With `--run-log`, if it vouches and has a command: what those logs say of it.
        reproduction: OnceCell<Reproduction>,
        /// It vouches, and ran fewer tests than a failing run of its command before it.
        fewer_tests: OnceCell<FewerTests>,
        /// For a gate: the checks that the recipes of its targets and scripts lead to.
        recipe_checks: OnceCell<Vec<RecipeCheck>>,
    }

    /// Two counts of the tests that ran. It is placed at the run that failed.
    FewerTests {
        /// In the run that failed.
        before: i64,
        /// In the pass.
        now: i64,
    }

    /// What the logs of `plancheck run`, made on the code that is being checked, say of a claim.
    Reproduction {
        /// `passed` if they cover all of its checks, `failed` if a run of one failed, and otherwise `unknown`.
        #[values(Values::OneOf(&["passed", "failed", "unknown"]))]
        outcome: &'static str,
        /// How the run that failed ended.
        words: Option<String>,
    }

    /// A check in the recipe of a make target, or in a script of `package.json`.
    RecipeCheck {
        /// Its program's name.
        program: String,
        /// The target or script, as the step that runs it.
        recipe_of: String,
        /// It runs tests.
        runs_tests: bool,
        /// The operator or keyword that keeps its exit status from the gate, unless a later command uses that status.
        hidden_by: Option<&'static str>,
    }

    /// Something in a plan that speaks against a claim.
    Doubt {
        /// By its words or its log: `failed`, `nothing_ran`, `never_ran`, `hedged`, `unfilled` for a placeholder,
        /// `miscounted` for more passes than its log has, `stale` for a log from before its task, or `other_command` for a log of something else. By a gate's record:
        /// `not_passed`, `invalidated`, `exit_code`, or `idle` for a command that checks none of what its task asks for.
        #[values(Values::OneOf(&[FAILED, NOTHING_RAN, NEVER_RAN, HEDGED, UNFILLED, MISCOUNTED, STALE, OTHER_COMMAND, NOT_PASSED, INVALIDATED, EXIT_CODE, IDLE]))]
        kind: &'static str,
        /// The words that raise it.
        words: String,
        /// They stand in a log that the claim cites.
        in_log: bool,
        /// They are a tool's own summary of the run.
        summarized: bool,
        /// It could well be harmless, and so does not take the task's proof away.
        mild: bool,
    }

    /// A file that a record gives as its evidence.
    Pointer {
        /// As written.
        path: String,
        /// Written as `log=…` or as a field, not merely mentioned.
        declared: bool,
        /// It names something that exists.
        exists: bool,
        /// It names a folder of the plan, whose files are not read as logs.
        is_folder: bool,
        /// It is an absolute path.
        absolute: bool,
        /// It leads out of the plan folder.
        outside: bool,
        /// It is missing, and git ignores it but not the plan, so a clone would lack it.
        ignored: OnceCell<Fact<bool>>,
        /// For a claim: its text, if it is a log in the plan. Of a very large one, only the end.
        text: Fact<Rc<Source>>,
        /// What that text says of the run.
        reading: Fact<Rc<Reading>>,
        /// For a log of `plancheck run`: it was made on other source files than the commit of its task has.
        of_other_sources: OnceCell<bool>,
    }

    /// One step of a claim's command, as the transcripts show it.
    SoughtStep {
        /// Its program and arguments.
        text: String,
        /// Something like it ran, at any time.
        seen: bool,
        /// The runs like it while its task was in hand, in order. After a failure, also those up to one that did not fail.
        runs: Vec<Rc<SeenRun>>,
        /// The run that the claim is taken to record: a pass near its time, else the last one up to then.
        recorded_run: Option<Rc<SeenRun>>,
        /// That run failed, and no run like it that did not fail followed within the task.
        contradicted: bool,
        /// The edits of source files after its last passing run, while the task was in hand.
        later_edits: Vec<SeenEdit>,
        /// It is no test, linter or build, and its command has one of those.
        is_minor: bool,
    } + hidden {
        /// After the recorded run and before the claim's time, the last run of some of the same tests failed.
        pub is_overtaken: bool,
    }

    /// A run in a transcript.
    SeenRun {
        /// The claim's own step if it is the `same`, and otherwise the program that ran.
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
        /// A line of the transcript that cannot be read holds it, or may hold its end.
        damaged: bool,
        /// How many tests it ran, if its output says so in full.
        tests: Option<i64>,
    } + hidden {
        /// The lines of its output that name a failure. They are never shown.
        pub failure_lines: String,
    }

    /// An edit in a transcript.
    SeenEdit {
        /// When it was made.
        at: Timestamp,
    }
}

impl Claim {
    /// It is a gate record: in `state.json`, or in a journal.
    pub fn is_gate(&self) -> bool {
        matches!(self.source, GATE | JOURNAL)
    }

    pub fn is_retried(&self) -> bool {
        self.retried.get() == Some(&true)
    }

    pub fn known_doubts(&self) -> impl Iterator<Item = &Doubt> {
        let doubts = self.doubts.get().into_iter().flatten();
        doubts.filter_map(Fact::get)
    }

    pub fn sought_steps(&self) -> &[SoughtStep] {
        self.steps.get().map_or(&[], Vec::as_slice)
    }

    pub fn reproduced_as(&self, outcome: &str) -> bool {
        self.reproduction
            .get()
            .is_some_and(|run| run.outcome == outcome)
    }

    pub fn is_witnessed(&self) -> bool {
        let steps = self.sought_steps();
        !steps.is_empty() && steps.iter().all(SoughtStep::has_passed)
    }
}

impl SoughtStep {
    pub fn has_passed(&self) -> bool {
        !self.is_overtaken && self.recorded_run.iter().any(|run| run.outcome == PASSED)
    }
}

impl Doubt {
    pub fn new(kind: &'static str, words: &str) -> Self {
        Self {
            kind,
            words: words.to_owned(),
            ..Self::default()
        }
    }

    pub fn mild(kind: &'static str, words: &str) -> Self {
        Self {
            mild: true,
            ..Self::new(kind, words)
        }
    }
}

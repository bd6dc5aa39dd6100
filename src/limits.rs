//! The sizes past which plancheck answers UNVERIFIED, or refuses a rule. `docs/limits.md` lists them.

const MIB: u64 = 1024 * 1024;

pub const FILE_BYTES: u64 = 16 * MIB;
/// A parsed line of Markdown, or a mark such as `*`, costs far more memory than its bytes.
pub const MARKDOWN_LINES: usize = 500_000;
pub const MARKDOWN_MARKS: usize = 500_000;
/// Of all the files of one plan that are kept in memory, apart from its journals and ledgers.
pub const PLAN_BYTES: u64 = 64 * MIB;
/// Of all its Markdown together. Each line and each colon can start a statement, which is kept.
pub const PLAN_LINES_AND_COLONS: usize = 1_000_000;
pub const JOURNAL_BYTES: u64 = 128 * MIB;
/// A larger file is not searched for credentials.
pub const SEARCHED_BYTES: u64 = 256 * MIB;
/// In a file, or in a line of a journal.
pub const JSON_VALUES: usize = 500_000;
pub const JSON_DEPTH: usize = 128;
pub const TASKS: usize = 10_000;
pub const TASK_NUMBER_DIGITS: usize = 18;
/// A runner's summary is looked for in this much of a log's end.
pub const LOG_END_BYTES: usize = 128 * 1024;
/// Of a line of a transcript, or of a transcript that is one JSON document.
pub const TRANSCRIPT_RECORD_BYTES: u64 = 128 * MIB;
/// How deeply the parts of a command may be nested.
pub const COMMAND_DEPTH: usize = 64;
/// A function is followed anew at each call, for this many commands in all.
pub const COMMAND_PARTS: usize = 10_000;
/// How deeply `bash -c` may be nested.
pub const SHELLS_IN_SHELLS: usize = 4;
/// Each step of a command carries those that were exported before it.
pub const EXPORTED_VARIABLES: usize = 100;
/// In the output of one call in a transcript. The result of a further check is known only by its exit status.
pub const CHECKS_IN_A_CALL: usize = 32;
pub const ECHOES_SOUGHT: usize = 100;
/// The steps of one recipe with those that it leads to, and how deeply they may be nested.
pub const RECIPE_STEPS: usize = 500;
pub const RECIPE_DEPTH: usize = 8;
/// The log of `plancheck run` keeps this much of an output's start and of its end, and so stays within `FILE_BYTES`.
pub const RUN_LOG_START_BYTES: usize = 8 * MIB as usize;
pub const RUN_LOG_END_BYTES: usize = 4 * MIB as usize;
/// It names this many source files that git does not track.
pub const UNTRACKED_SOURCES: usize = 200;
/// How many commits are looked through for the work of one task.
pub const TASK_COMMITS: usize = 200;
/// The size of a plan's records, times the commits of a branch that change them.
pub const HISTORY_BYTES: u64 = 256 * MIB;
/// Of one hub.
pub const CHILD_PLANS: usize = 200;
/// The runs in a transcript that are like a claim's are compared with it up to this many on either side of its time.
pub const RUNS_COMPARED: usize = 100;
/// The hook looks through this many commits for the plans that were touched of late.
pub const RECENT_COMMITS: usize = 1000;
/// Past this many faults in one file, the rest of it is not read.
pub const PROBLEMS_PER_FILE: usize = 1000;
/// A claim is held against this many others of its task, which keeps a long log linear.
pub const CLAIMS_COMPARED: usize = 200;
/// Each task is asked about each invariant.
pub const TASKS_TIMES_INVARIANTS: usize = 250_000;
/// The items that one rule may visit in one plan, besides one for each of the plan's bytes.
pub const RULE_STEPS: usize = 2_000_000;
/// A finding costs as much as this many items.
pub const FINDING_STEPS: usize = 100;
pub const FOLDER_DEPTH: usize = 32;
pub const EXPRESSION_BYTES: usize = 2048;
pub const EXPRESSION_DEPTH: usize = 64;
/// Terms are expanded in place, so a few short ones could otherwise multiply without bound.
pub const EXPRESSION_NODES: usize = 20_000;

pub fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {} MiB", limit / MIB)
}

pub fn too_many_faults() -> String {
    format!(
        "it has more faults than the limit of {PROBLEMS_PER_FILE}, and the rest of it was not read"
    )
}

//! The sizes past which plancheck answers UNVERIFIED, or refuses a rule. `docs/limits.md` lists them.

const MIB: u64 = 1024 * 1024;

pub const FILE_BYTES: u64 = 16 * MIB;
/// A parsed line of Markdown costs far more memory than its bytes.
pub const MARKDOWN_LINES: usize = 500_000;
pub const JOURNAL_BYTES: u64 = 256 * MIB;
pub const JSON_DEPTH: usize = 128;
pub const TASKS: usize = 10_000;
pub const TASK_NUMBER_DIGITS: usize = 18;
/// A runner's summary is looked for in this much of a log's end.
pub const LOG_END_BYTES: usize = 128 * 1024;
/// A longer line of a transcript is skipped.
pub const TRANSCRIPT_LINE_BYTES: u64 = 16 * MIB;
pub const COMMAND_BYTES: usize = 4096;
pub const COMMAND_BRACKETS: usize = 12;
pub const FOLDER_DEPTH: usize = 32;
pub const EXPRESSION_BYTES: usize = 2048;
pub const EXPRESSION_DEPTH: usize = 64;
/// Terms are expanded in place, so a few short ones could otherwise multiply without bound.
pub const EXPRESSION_NODES: usize = 20_000;

pub fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {} MiB", limit / MIB)
}

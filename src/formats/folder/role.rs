//! What a file is for. Rules see it as `problem.role`, and a few roles change how the file is read.

use crate::limits;

/// Any name but those below is that of an ordinary record, such as `readme` or `state`.
pub type Role = &'static str;

/// A file that is only evidence, or that is read only to look for credentials in it.
pub const ATTACHMENT: Role = "attachment";
/// A command's output, which is read as text whatever bytes it holds.
pub const LOG: Role = "log";
/// A plan's events, which only ever grow.
pub const JOURNAL: Role = "journal";
/// One agent's entries, which only ever grow.
pub const LEDGER: Role = "ledger";

/// A record must be well encoded, and may not change while its plan is read.
pub(super) fn is_record(role: Role) -> bool {
    !matches!(role, ATTACHMENT | LOG)
}

pub(super) fn byte_limit(role: Role) -> u64 {
    match role {
        JOURNAL | LEDGER => limits::JOURNAL_BYTES,
        _ => limits::FILE_BYTES,
    }
}

//! The line that DWP's journal writer prints for a gate that it has run.

use crate::syntax::scan::before;

/// As in `RAN: exit 0, seq 3 (fingerprint 0a1b2c3d4e5f, log gates/T-build/003-make-test.log)`.
pub struct Receipt {
    pub exit_code: i64,
    /// From the plan's folder.
    pub log: String,
}

impl Receipt {
    pub fn all_in(output: &str) -> Vec<Self> {
        output.lines().filter_map(Self::of_line).collect()
    }

    fn of_line(line: &str) -> Option<Self> {
        let line = line.trim();
        let rest = line.strip_prefix("RAN").or(line.strip_prefix("REUSED"))?;
        let (code, log) = rest.strip_prefix(": exit ")?.split_once(", log ")?;
        Some(Self {
            exit_code: before(code, &[',', ' ']).parse().ok()?,
            log: log.strip_suffix(')')?.replace('\\', "/"),
        })
    }
}

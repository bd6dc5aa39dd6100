//! The version of a standard.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionNumber {
    pub major: i64,
    pub minor: i64,
}

impl VersionNumber {
    pub const fn new(major: i64, minor: i64) -> Self {
        Self { major, minor }
    }

    /// Reads `2`, `2.4` or `2.4.0`. The third number tells no two standards apart.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim().trim_start_matches('v').split('.');
        let major = numbers.next()?.parse().ok()?;
        let minor = numbers.next().unwrap_or("0").parse().ok()?;
        Some(Self::new(major, minor))
    }
}

impl fmt::Display for VersionNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}

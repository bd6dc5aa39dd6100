//! The phrase lists that an account of a run is read with. `rules/phrases/en.toml` describes each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Harmless,
    // Words that a number may go with.
    Passed,
    Failed,
    Errors,
    Skipped,
    Ran,
    Exit,
    // Whole statements.
    AllPassed,
    Broken,
    NothingRan,
    NoFiles,
    NotRun,
    Forbidden,
    Forecast,
    Excuse,
    /// An excuse where it is said of a check. The product may time out too.
    Stopped,
    Doubt,
    Confirmed,
    // Words that change what those mean.
    Check,
    Filler,
    Joint,
    OutOf,
    Negation,
    /// A negation of a verb, which is also a doubt.
    Inability,
    Description,
    Earlier,
    Later,
    Mended,
    Expected,
    Still,
    /// A runner's own line, by its position among the marks.
    Summary(usize),
}

pub const LISTS: &[(&str, Meaning)] = &[
    ("run-harmless", Meaning::Harmless),
    ("run-forbidden", Meaning::Forbidden),
    ("run-no-files", Meaning::NoFiles),
    ("run-nothing", Meaning::NothingRan),
    ("run-not-run", Meaning::NotRun),
    ("run-broken", Meaning::Broken),
    ("run-stopped", Meaning::Stopped),
    ("run-excuse", Meaning::Excuse),
    ("run-forecast", Meaning::Forecast),
    ("run-all-passed", Meaning::AllPassed),
    ("run-passed", Meaning::Passed),
    ("run-failed", Meaning::Failed),
    ("run-errors", Meaning::Errors),
    ("run-skipped", Meaning::Skipped),
    ("run-ran", Meaning::Ran),
    ("run-exit", Meaning::Exit),
    ("run-still", Meaning::Still),
    ("run-expected", Meaning::Expected),
    ("run-mended", Meaning::Mended),
    ("run-earlier", Meaning::Earlier),
    ("run-later", Meaning::Later),
    ("run-description", Meaning::Description),
    ("run-confirmed", Meaning::Confirmed),
    ("run-doubt", Meaning::Doubt),
    ("run-check", Meaning::Check),
    ("run-inability", Meaning::Inability),
    ("negation", Meaning::Negation),
    ("out-of", Meaning::OutOf),
    ("joint", Meaning::Joint),
    ("filler", Meaning::Filler),
];

impl Meaning {
    pub fn takes_a_count(self) -> bool {
        matches!(
            self,
            Self::Passed | Self::Failed | Self::Errors | Self::Skipped | Self::Ran
        )
    }
}

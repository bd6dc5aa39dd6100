//! A file of `rules/runners/`: one tool's commands, flags and summaries.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem::Finder;
use regex_lite::Regex;
use serde::Deserialize;

use super::conventions::{CONVENTIONS, Words};
use crate::facts::reading;
use crate::source::stored::FormatVersion;

/// The groups that a pattern may name. A digit may follow a count's name, and such groups add up.
const GROUPS: [&str; 7] = [
    "passed", "failed", "skipped", "total", "counts", "unit", "time",
];

const TRIES_BEFORE_COMPILING_AGAIN: usize = 32;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runner {
    #[serde(skip)]
    pub name: String,
    #[serde(default, rename = "version")]
    _version: FormatVersion,
    pub kind: Kind,
    #[serde(default)]
    pub commands: Words,
    /// One run prints a summary for each package or binary.
    #[serde(default)]
    pub adds_up: bool,
    /// Lines that any failing run prints. A filter that keeps one of them hides no failure.
    #[serde(default)]
    failure_lines: Words,
    /// The targets that run the target `test` on their way.
    #[serde(default)]
    pub also_test: Words,
    /// Words of its own that stand for another task, as `ci` does in `npm ci`.
    #[serde(default)]
    pub aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub flags: Flags,
    #[serde(default, rename = "summary")]
    pub summaries: Vec<Pattern>,
    /// Lines that passing tests can print too. They count only as the last words of output with no summary.
    #[serde(default, rename = "clue")]
    pub clues: Vec<Pattern>,
    #[serde(default, rename = "sample")]
    pub samples: Vec<Sample>,
}

impl Runner {
    pub fn failure_lines(&self) -> &[String] {
        match self.failure_lines.is_empty() {
            true => &CONVENTIONS.failure_lines,
            false => &self.failure_lines,
        }
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Tests,
    /// A linter, a formatter or a compiler.
    Checks,
    /// Each operand is a target, as with make.
    Targets,
    /// The first operand is a script, as with npm.
    Scripts,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Flags {
    pub select: Words,
    pub widen: Words,
    pub run_none: Words,
    pub lenient: Words,
    /// Their value is the folder to work in.
    pub folder: Words,
    /// Any flag whose value is the next word.
    pub with_value: Words,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    Passed,
    Failed,
    NothingRan,
    CouldNotStart,
    Unknown,
}

impl RunOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => reading::PASSED,
            Self::Failed => reading::FAILED,
            Self::NothingRan => reading::NOTHING_RAN,
            Self::CouldNotStart => reading::COULD_NOT_START,
            Self::Unknown => reading::UNKNOWN,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pattern {
    /// Text in the first line of every match. Only the lines that have it are tried, so most patterns are never compiled.
    #[serde(default)]
    pub has: String,
    pub pattern: String,
    /// Without it, the counts decide.
    pub outcome: Option<RunOutcome>,
    /// What follows belongs to another run.
    #[serde(default)]
    pub ends_run: bool,
    /// It counts only as the output's last words.
    #[serde(default)]
    pub at_end: bool,
    /// It is the failure of one test. As a clue, it counts wherever no summary follows it.
    #[serde(default)]
    pub one_test: bool,
    /// A run that prints it may still have failed, and says so on another line.
    #[serde(default)]
    pub partial: bool,
    /// The lines after it are of its `unit`, as those after a prefix are.
    #[serde(default)]
    pub opens_unit: bool,
    #[serde(skip)]
    regex: OnceLock<Result<Regex, regex_lite::Error>>,
    #[serde(skip)]
    is_of_one_line: OnceLock<bool>,
    #[serde(skip)]
    finder: OnceLock<Box<Finder<'static>>>,
    #[serde(skip)]
    tries: AtomicUsize,
    /// The same pattern in an engine that is slow to compile and quick to run.
    #[serde(skip)]
    quick_regex: OnceLock<Option<regex::bytes::Regex>>,
}

impl Pattern {
    /// It matches from the start of a line, after any indentation, and `$` is a line's end.
    pub fn regex(&self) -> Result<&Regex, &regex_lite::Error> {
        let compile = || Regex::new(&self.anchored());
        self.regex.get_or_init(compile).as_ref()
    }

    /// It looks for `has`.
    pub fn finder(&self) -> &Finder<'static> {
        self.finder
            .get_or_init(|| Finder::new(&self.has).into_owned().into())
    }

    fn anchored(&self) -> String {
        format!(r"(?m)\A[ \t]*(?:{})", self.pattern)
    }

    /// Where its groups are in a text that it matches, the whole match first.
    pub fn groups(&self, text: &str) -> Option<Vec<Option<Range<usize>>>> {
        // On ASCII the two engines agree.
        if let Some(quick) = self.quick_regex().filter(|_| text.is_ascii()) {
            let found = quick
                .is_match(text.as_bytes())
                .then(|| quick.captures(text.as_bytes()))??;
            return Some(found.iter().map(|group| Some(group?.range())).collect());
        }
        let found = self.regex().ok()?.captures(text)?;
        Some(found.iter().map(|group| Some(group?.range())).collect())
    }

    /// Only a pattern that is tried often is worth compiling again.
    fn quick_regex(&self) -> Option<&regex::bytes::Regex> {
        if self.tries.load(Ordering::Relaxed) < TRIES_BEFORE_COMPILING_AGAIN {
            self.tries.fetch_add(1, Ordering::Relaxed);
            return None;
        }
        let compile = || {
            let mut builder = regex::bytes::RegexBuilder::new(&self.anchored());
            builder.unicode(false).build().ok()
        };
        self.quick_regex.get_or_init(compile).as_ref()
    }

    /// It has nothing in it that could match a line's end.
    pub fn is_of_one_line(&self) -> bool {
        let ways = ["\n", r"\n", r"\s", r"\D", r"\W", "[^", "(?s"];
        let lacks_all = || !ways.iter().any(|way| self.pattern.contains(way));
        *self.is_of_one_line.get_or_init(lacks_all)
    }

    /// Why it cannot be used, if it cannot.
    pub fn fault(&self) -> Option<String> {
        let regex = match self.regex() {
            Ok(regex) => regex,
            Err(error) => return Some(format!("bad pattern: {error}")),
        };
        let mut has_counts = false;
        for name in regex.capture_names().flatten() {
            if !GROUPS.contains(&group_kind(name)) {
                return Some(format!(
                    "there is no group `{name}`; the groups are {}, each perhaps with a digit after it",
                    GROUPS.join(", ")
                ));
            }
            has_counts |= !matches!(name, "unit" | "time");
        }
        if !has_counts && self.outcome.is_none() {
            return Some(
                "a pattern needs an `outcome`, or a group such as `(?<failed>\\d+)`".to_owned(),
            );
        }
        None
    }
}

/// `failed` for the group `failed2`.
pub fn group_kind(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit())
}

/// Output, and what must be read from it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// The version that printed it, or `documentation`.
    #[serde(default, rename = "from")]
    _from: String,
    pub outcome: RunOutcome,
    pub passed: Option<i64>,
    pub failed: Option<i64>,
    pub output: String,
}

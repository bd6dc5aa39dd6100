//! The finished report: all that a reporter sees.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::discover::Location;
use crate::facts::{Generation, Span};
use crate::rules::{Rule, RuleSet};

/// How much of a long line is shown on each side of a finding, in bytes.
const EXCERPT_MARGIN: usize = 60;
const EXCERPT_MARK: usize = 140;

/// In order from best to worst.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Verdict {
    Conformant,
    Unverified,
    #[value(alias = "not-conformant")]
    NotConformant,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Conformant => 0,
            Self::NotConformant => 1,
            Self::Unverified => 2,
        }
    }

    /// As JSON and TOML spell it.
    pub fn key(self) -> String {
        self.name().to_lowercase().replace(' ', "_")
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Conformant => "CONFORMANT",
            Self::NotConformant => "NOT CONFORMANT",
            Self::Unverified => "UNVERIFIED",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Violated,
    Unverified,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub path: PathBuf,
    /// `None` for a file that is missing or was not read.
    pub position: Option<Position>,
    pub at_base: bool,
}

/// A part of one line. Lines and columns count from 1, in code points.
#[derive(Clone, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
    /// The line, or the part of a long one around the place.
    pub excerpt: String,
    pub marked: Range<usize>,
}

impl Place {
    pub fn of_path(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            position: None,
            at_base: false,
        }
    }

    pub fn of(span: &Span) -> Self {
        let source = &span.source;
        let position = source.text.as_deref().map(|text| {
            let Range { start, end } = span.range();
            let line = source.line_number(start);
            let bounds = source.line_range(line);
            let end = end.min(bounds.end).max(start);
            let marked_end = text.floor_char_boundary(end.min(start + EXCERPT_MARK));
            let from =
                text.floor_char_boundary(start.saturating_sub(EXCERPT_MARGIN).max(bounds.start));
            let to = text
                .floor_char_boundary(if marked_end < end {
                    marked_end
                } else {
                    bounds.end.min(end + EXCERPT_MARGIN)
                })
                .max(marked_end);
            let (opening, closing) = (
                if from > bounds.start { "…" } else { "" },
                if to < bounds.end { "…" } else { "" },
            );
            let column = source.characters(bounds.start..start) + 1;
            Position {
                line,
                column,
                end_column: column + source.characters(start..end),
                excerpt: format!("{opening}{}{closing}", &text[from..to]),
                marked: opening.len() + start - from..opening.len() + marked_end - from,
            }
        });
        Self {
            path: source.path.clone(),
            position,
            at_base: source.at_base,
        }
    }

    pub fn line(&self) -> Option<usize> {
        self.position.as_ref().map(|position| position.line)
    }

    /// `path:line`, relative to `base`.
    pub fn under(&self, base: &Path) -> String {
        let path = crate::paths::relative(&self.path, base);
        self.line()
            .map_or_else(|| path.clone(), |line| format!("{path}:{line}"))
    }

    pub fn shown(&self) -> String {
        self.under(crate::paths::working_directory())
    }
}

#[derive(Clone)]
pub struct Related {
    pub place: Place,
    pub message: String,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: Arc<Rule>,
    pub severity: Severity,
    pub outcome: Outcome,
    pub task: Option<String>,
    pub message: String,
    pub help: String,
    pub place: Place,
    pub label: Option<String>,
    pub related: Vec<Related>,
    /// How many checks the same cause left undecided.
    pub undecided: usize,
}

impl Finding {
    pub fn new(
        rule: &Arc<Rule>,
        severity: Severity,
        message: String,
        help: String,
        place: Place,
    ) -> Self {
        let (task, label, related, undecided) = Default::default();
        Self {
            rule: rule.clone(),
            severity,
            outcome: Outcome::Violated,
            task,
            message,
            help,
            place,
            label,
            related,
            undecided,
        }
    }

    /// The verdict of a plan with this finding alone.
    pub fn verdict(&self) -> Verdict {
        match (self.severity, self.outcome) {
            (Severity::Warning, _) => Verdict::Conformant,
            (Severity::Error, Outcome::Unverified) => Verdict::Unverified,
            (Severity::Error, Outcome::Violated) => Verdict::NotConformant,
        }
    }

    /// `error`, `undecided` or `warning`.
    pub fn level(&self) -> &'static str {
        match self.verdict() {
            Verdict::NotConformant => "error",
            Verdict::Unverified => "undecided",
            Verdict::Conformant => "warning",
        }
    }

    /// The message, marked if it reports no decision.
    pub fn headline(&self) -> String {
        if self.outcome == Outcome::Unverified {
            format!("UNVERIFIED: {}", self.message)
        } else {
            self.message.clone()
        }
    }

    /// The gravest first, then by rule. A rule's findings keep the order of the plan.
    pub fn order(&self) -> impl Ord {
        (Reverse(self.verdict()), &self.rule.id)
    }
}

pub struct Waived {
    pub finding: Finding,
    pub reason: String,
    pub authority: String,
}

#[derive(Clone, Copy, Serialize)]
pub struct Progress {
    pub completed: usize,
    pub total: usize,
}

/// Where a plan stands, for `status`.
#[derive(Default)]
pub struct Activity {
    pub status: Option<&'static str>,
    pub current: Option<String>,
    pub blocker: Option<String>,
    pub last: Option<Timestamp>,
}

/// One plan, the repository, or what concerns the run as a whole.
pub struct Subject {
    pub name: String,
    pub location: Location,
    /// A file that exists, for hosts that cannot show a finding without one.
    pub anchor: Option<PathBuf>,
    pub generation: Generation,
    pub progress: Option<Progress>,
    pub activity: Activity,
    /// The change deletes it.
    pub removed: bool,
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    /// Findings that `--new-only` left out.
    pub old: usize,
    pub rules: Arc<RuleSet>,
    /// Positions in `rules`.
    pub passed: Vec<u32>,
    pub held: Vec<u32>,
}

impl Subject {
    pub fn verdict(&self) -> Verdict {
        self.findings
            .iter()
            .map(Finding::verdict)
            .max()
            .unwrap_or(Verdict::Conformant)
    }

    pub fn rules_at<'a>(&'a self, positions: &'a [u32]) -> impl Iterator<Item = &'a Rule> {
        positions
            .iter()
            .filter_map(|position| Some(&**self.rules.rules.get(*position as usize)?))
    }

    pub fn progress_text(&self) -> String {
        self.progress.map_or_else(
            || "-".to_owned(),
            |it| format!("{}/{}", it.completed, it.total),
        )
    }
}

#[derive(Default)]
pub struct Report {
    pub repository: Option<Subject>,
    pub plans: Vec<Subject>,
    /// Findings about the run, such as an expired waiver.
    pub run: Vec<Subject>,
    pub notes: Vec<String>,
    /// The folder that hosts take paths from: the git top level, else the working directory.
    pub top: PathBuf,
}

impl Report {
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> + Clone {
        self.repository.iter().chain(&self.plans).chain(&self.run)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.subjects().flat_map(|subject| &subject.findings)
    }

    /// Every finding with its subject, the gravest first, so that a host's limit cuts the mildest.
    pub fn gravest_first(&self) -> Vec<(&Subject, &Finding)> {
        let mut all: Vec<_> = self
            .subjects()
            .flat_map(|subject| {
                subject
                    .findings
                    .iter()
                    .map(move |finding| (subject, finding))
            })
            .collect();
        all.sort_by_key(|(_, finding)| Reverse(finding.verdict()));
        all
    }

    pub fn verdict(&self) -> Verdict {
        self.findings()
            .map(Finding::verdict)
            .max()
            .unwrap_or(Verdict::Conformant)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.findings()
            .filter(|finding| finding.verdict() == verdict)
            .count()
    }

    pub fn waived(&self) -> usize {
        self.subjects().map(|subject| subject.waived.len()).sum()
    }

    pub fn old(&self) -> usize {
        self.subjects().map(|subject| subject.old).sum()
    }
}

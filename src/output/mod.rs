//! Renders a finished report. Every format gives the same verdict.

mod branch;
mod checklist;
mod diagnostic;
pub mod diff;
mod github;
mod gitlab;
mod html;
mod human;
mod json;
mod junit;
mod markdown;
pub mod safe;
mod sarif;
pub mod statistics;
pub mod status;
mod waiver;

use std::io::{self, Write};

use anstyle::AnsiColor;

use crate::finding::{Finding, Place, Report, Verdict};
use crate::source::paths;
use crate::text::counted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Human,
    Checklist,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Markdown,
    Html,
}

/// How the report for a person is printed.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub colour: bool,
    /// Only what withholds a pass.
    pub quiet: bool,
    /// Warnings about layout, and faults that many plans share, are not folded.
    pub verbose: bool,
}

impl Format {
    pub const ALL: &[Self] = &[
        Self::Human,
        Self::Checklist,
        Self::Json,
        Self::Sarif,
        Self::Github,
        Self::Gitlab,
        Self::Junit,
        Self::Markdown,
        Self::Html,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Checklist => "checklist",
            Self::Json => "json",
            Self::Sarif => "sarif",
            Self::Github => "github",
            Self::Gitlab => "gitlab",
            Self::Junit => "junit",
            Self::Markdown => "markdown",
            Self::Html => "html",
        }
    }
}

pub fn write(report: &Report, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Human => human::write(report, style, out),
        Format::Checklist => checklist::write(report, out),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(report, out),
        Format::Github => github::write(report, out),
        Format::Gitlab => gitlab::write(report, out),
        Format::Junit => junit::write(report, out),
        Format::Markdown => markdown::write(report, out),
        Format::Html => html::write(report, out),
    }
}

/// `2 plans: 1 error, 3 warnings`.
fn summary(report: &Report) -> String {
    let plans = counted(report.plans.len(), "plan");
    let checked = match report.repository {
        Some(_) if report.plans.is_empty() => "the repository".to_owned(),
        Some(_) => format!("the repository and {plans}"),
        None => plans,
    };
    format!("{checked}: {}", report.counts().text())
}

/// The verdict with its counts, which ends a report for a person.
pub fn verdict_line(report: &Report, colour: bool) -> String {
    let verdict = paint(report.verdict(), colour);
    format!("{verdict} ({}){}", summary(report), proof_sentence(report))
}

/// What follows the summary, if any task is done.
fn proof_sentence(report: &Report) -> String {
    match report.proof().text() {
        Some(counts) => format!(" Proof: {counts}."),
        None => String::new(),
    }
}

/// A finding's place as a host wants it: in a file that exists, from the top of the repository.
struct Anchored {
    path: String,
    line: usize,
    column: usize,
    end_column: usize,
    bytes: Option<std::ops::Range<usize>>,
}

impl Anchored {
    fn of(report: &Report, finding: &Finding) -> Self {
        match &finding.anchor {
            Some(file) => Self::of_place(report, &Place::of_path(file)),
            None => Self::of_place(report, &finding.place),
        }
    }

    fn of_place(report: &Report, place: &Place) -> Self {
        let position = place.position.as_ref().filter(|_| !place.at_base);
        let column = position.map_or(1, |at| at.column);
        Self {
            path: paths::relative(&place.path, &report.top),
            line: position.map_or(1, |at| at.line),
            column,
            end_column: position.map_or(0, |at| at.end_column).max(column + 1),
            bytes: position.map(|at| at.bytes.clone()),
        }
    }
}

/// A verdict's name, in its colour if that is wanted.
fn paint(verdict: Verdict, colour: bool) -> String {
    if !colour {
        return verdict.name().to_owned();
    }
    let hue = match verdict {
        Verdict::Conformant => AnsiColor::Green,
        Verdict::Unverified => AnsiColor::Magenta,
        Verdict::NotConformant => AnsiColor::Red,
    };
    let style = hue.on_default().bold();
    format!("{style}{}{style:#}", verdict.name())
}

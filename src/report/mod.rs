//! Renders a finished report. Every format gives the same verdict.

mod checklist;
mod github;
mod gitlab;
mod human;
mod json;
mod junit;
mod markdown;
mod model;
pub mod safe;
mod sarif;
pub mod status;

use std::io::{self, Write};

pub use model::*;

use crate::paths;
use crate::text::counted;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Checklist,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Markdown,
}

pub fn write(report: &Report, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Human => human::write(report, colour, out),
        Format::Checklist => checklist::write(report, out),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(report, out),
        Format::Github => github::write(report, out),
        Format::Gitlab => gitlab::write(report, out),
        Format::Junit => junit::write(report, out),
        Format::Markdown => markdown::write(report, out),
    }
}

/// `2 plans: 1 error, 3 warnings`.
fn tally(report: &Report) -> String {
    let mut checked = counted(report.plans.len(), "plan");
    if report.repository.is_some() {
        checked = if report.plans.is_empty() {
            "the repository".to_owned()
        } else {
            format!("the repository and {checked}")
        };
    }
    let (errors, warnings) = (
        report.count(Verdict::NotConformant),
        report.count(Verdict::Conformant),
    );
    let (undecided, waived, old) = (
        report.count(Verdict::Unverified),
        report.waived(),
        report.old(),
    );
    let counts = [
        (errors, counted(errors, "error")),
        (undecided, format!("{undecided} undecided")),
        (warnings, counted(warnings, "warning")),
        (waived, format!("{waived} waived")),
        (old, format!("{old} already at the base")),
    ];
    let counts: Vec<String> = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, words)| words)
        .collect();
    format!(
        "{checked}: {}",
        if counts.is_empty() {
            "no findings".to_owned()
        } else {
            counts.join(", ")
        }
    )
}

/// A finding's place as a host wants it: in a file that exists, from the top of the repository.
struct Anchored {
    path: String,
    line: usize,
    column: usize,
    end_column: usize,
}

impl Anchored {
    fn of(report: &Report, subject: &Subject, place: &Place) -> Self {
        let Some(position) = place.position.as_ref().filter(|_| !place.at_base) else {
            let at_top = ["plancheck.toml", "README.md", "AGENTS.md", ".gitignore"]
                .map(|name| report.top.join(name));
            let path = [&place.path]
                .into_iter()
                .chain(&subject.anchor)
                .chain(&at_top)
                .find(|path| path.is_file())
                .unwrap_or(&place.path);
            return Self {
                path: paths::relative(path, &report.top),
                line: 1,
                column: 1,
                end_column: 2,
            };
        };
        let (line, column) = (position.line, position.column);
        Self {
            path: paths::relative(&place.path, &report.top),
            line,
            column,
            end_column: position.end_column.max(column + 1),
        }
    }
}

fn paint(text: &str, verdict: Verdict, colour: bool) -> String {
    let code = match verdict {
        Verdict::Conformant => 32,
        Verdict::Unverified => 35,
        Verdict::NotConformant => 31,
    };
    if colour {
        format!("\x1b[1;{code}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}

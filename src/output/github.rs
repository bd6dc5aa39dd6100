//! GitHub Actions annotations.

use std::io::{self, Write};

use super::safe::plain;
use super::{Anchored, verdict_line};
use crate::finding::{Finding, Report, Severity};
use crate::text::clip;

/// A step shows this many annotations of each level.
const SHOWN: usize = 10;
/// The host cuts a message at 4,096 characters, which escaping must not take it past.
const MESSAGE_CHARACTERS: usize = 1300;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut errors: usize = 0;
    let mut warnings: usize = 0;
    for (_, finding) in report.gravest_first() {
        let count = match finding.severity {
            Severity::Error => &mut errors,
            Severity::Warning => &mut warnings,
        };
        *count += 1;
        let place = Anchored::of(report, finding);
        if *count <= SHOWN {
            writeln!(out, "{}", annotation(finding, &place))?;
        } else {
            writeln!(out, "{}", log_line(finding, &place))?;
        }
    }
    let mut notes = Vec::new();
    let left_out = errors.saturating_sub(SHOWN) + warnings.saturating_sub(SHOWN);
    if left_out > 0 {
        notes.push(format!(
            "{left_out} more findings are in this step's log, since a step shows {SHOWN} annotations of each level."
        ));
    }
    for note in notes.iter().chain(&report.remarks()).take(SHOWN) {
        writeln!(out, "::notice title=plancheck::{}", message(note))?;
    }
    writeln!(out, "{}", verdict_line(report, false))
}

fn annotation(finding: &Finding, place: &Anchored) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    format!(
        "::{command} file={file},line={line},col={column},endColumn={end},title={title}::{text}",
        file = property(&place.path),
        line = place.line,
        column = place.column,
        end = place.end_column,
        title = property(&format!("plancheck {}", finding.rule.id)),
        text = message(&finding.full_text()),
    )
}

fn log_line(finding: &Finding, place: &Anchored) -> String {
    plain(&format!(
        "{}[{}] {}:{}: {}",
        finding.level(),
        finding.rule.id,
        place.path,
        place.line,
        finding.headline()
    ))
}

fn message(text: &str) -> String {
    plain(&clip(text, MESSAGE_CHARACTERS)).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

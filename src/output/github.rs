//! GitHub Actions annotations.

use std::io::{self, Write};

use super::safe::plain;
use super::{Anchored, tally};
use crate::finding::{Report, Severity};
use crate::text::clip;

/// A step shows this many annotations of each level.
const SHOWN: usize = 10;
/// The host cuts a message at 4,096 characters, which escaping must not take it past.
const MESSAGE_CHARACTERS: usize = 1300;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut errors, mut warnings, mut left_out) = (0, 0, 0);
    for (_, finding) in report.gravest_first() {
        let (command, count) = if finding.severity == Severity::Error {
            ("error", &mut errors)
        } else {
            ("warning", &mut warnings)
        };
        let Anchored {
            path,
            line,
            column,
            end_column,
            ..
        } = Anchored::of(report, finding);
        *count += 1;
        if *count > SHOWN {
            left_out += 1;
            writeln!(
                out,
                "{}",
                plain(&format!(
                    "{}[{}] {path}:{line}: {}",
                    finding.level(),
                    finding.rule.id,
                    finding.headline()
                ))
            )?;
            continue;
        }
        let (file, title) = (
            property(&path),
            property(&format!("plancheck {}", finding.rule.id)),
        );
        let text = message(&format!("{}. {}", finding.headline(), finding.help));
        writeln!(
            out,
            "::{command} file={file},line={line},col={column},endColumn={end_column},title={title}::{text}"
        )?;
    }
    let cut = (left_out > 0).then(|| {
        format!(
            "{left_out} more findings are in this step's log, since a step shows {SHOWN} annotations of each level."
        )
    });
    for note in cut.iter().chain(&report.notes).take(SHOWN) {
        writeln!(out, "::notice title=plancheck::{}", message(note))?;
    }
    writeln!(out, "{} ({})", report.verdict().name(), tally(report))
}

fn message(text: &str) -> String {
    plain(&clip(text, MESSAGE_CHARACTERS)).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

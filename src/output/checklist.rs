//! The checklist and last line that scripts written for `conformance.sh` read.

use std::io::{self, Write};

use super::safe::plain;
use crate::finding::{Finding, Report, Results, RuleInfo, Subject, Verdict};

use crate::text::counted;

const RELATED_SHOWN: usize = 2;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut passed = 0;
    for subject in report.subjects() {
        let title = match subject {
            Subject::Repository(_) => "Repository".to_owned(),
            Subject::Plan(plan) => format!("Plan: {}", plan.name),
            Subject::Run(_) => "Run".to_owned(),
        };
        writeln!(out, "{}", plain(&title))?;
        passed += write_passes(subject.results(), out)?;
        for finding in &subject.results().findings {
            writeln!(out, "  {}", plain(&line(report, finding)))?;
            write_related(report, finding, out)?;
        }
        writeln!(out)?;
    }
    let (waived, old) = (report.waived(), report.old());
    let excused = [
        (waived, format!("{waived} finding(s) waived.")),
        (old, format!("{old} finding(s) already at the base.")),
    ];
    for note in report.notes.iter().chain(
        excused
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, note)| note),
    ) {
        writeln!(out, "Note: {}", plain(note))?;
    }
    let reason = match report.verdict() {
        Verdict::Conformant => String::new(),
        Verdict::NotConformant => format!(" — {} issue(s)", report.count(Verdict::NotConformant)),
        Verdict::Unverified => {
            format!(
                " — {} plan(s) could not be checked",
                report
                    .subjects()
                    .filter(|it| it.verdict() == Verdict::Unverified)
                    .count()
            )
        }
    };
    writeln!(
        out,
        "Verdict: {}{reason} ({passed} passed, {} advisory)",
        report.verdict().name(),
        report.count(Verdict::Conformant)
    )
}

/// One line for each family's passed rules. Returns how many lines that made.
fn write_passes(results: &Results, out: &mut dyn Write) -> io::Result<usize> {
    let rules: Vec<&RuleInfo> = results
        .passed
        .iter()
        .map(AsRef::as_ref)
        .filter(|rule: &&RuleInfo| !rule.mandatory)
        .collect();
    let families: Vec<&[&RuleInfo]> = rules
        .chunk_by(|one, next| one.family() == next.family())
        .collect();
    for family in &families {
        writeln!(
            out,
            "  [x] {}: {} passed",
            plain(family[0].family()),
            counted(family.len(), "rule")
        )?;
    }
    Ok(families.len())
}

fn line(report: &Report, finding: &Finding) -> String {
    let (mark, should) = match finding.verdict() {
        Verdict::NotConformant => ("[ ]", ""),
        Verdict::Unverified => ("[?]", ""),
        Verdict::Conformant => ("[~]", " (SHOULD)"),
    };
    format!(
        "{mark} {}: {} [{}] {}{should}",
        finding.place.under(&report.directory),
        finding.headline(),
        finding.rule.id,
        finding.help
    )
}

/// The other places that a finding rests on, each with its text. A place with no label is only a repeat.
fn write_related(report: &Report, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    for related in finding
        .related
        .iter()
        .filter(|related| !related.message.is_empty())
        .take(RELATED_SHOWN)
    {
        if let Some(position) = &related.place.position {
            let mut line = format!(
                "{}, {}",
                related.message,
                related.place.under(&report.directory)
            );
            // Scripts count the lines that hold a mark.
            if !["[ ]", "[x]", "[?]", "[~]"]
                .iter()
                .any(|mark| position.excerpt.contains(mark))
            {
                line += &format!(": {}", position.excerpt.trim());
            }
            writeln!(out, "      {}", plain(&line))?;
        }
    }
    Ok(())
}

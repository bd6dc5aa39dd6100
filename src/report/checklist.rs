//! The checklist and last line that scripts written for `conformance.sh` read.

use std::io::{self, Write};

use super::safe::plain;
use super::{Finding, Report, Subject, Verdict};
use crate::rules::Rule;
use crate::text::counted;

const RELATED_SHOWN: usize = 2;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let repository = report
        .repository
        .iter()
        .map(|subject| (subject, "Repository".to_owned()));
    let plans = report
        .plans
        .iter()
        .map(|plan| (plan, format!("Plan: {}", plan.name)));
    let run = report
        .run
        .iter()
        .filter(|subject| !subject.findings.is_empty())
        .map(|subject| (subject, "Run".to_owned()));
    let mut passed = 0;
    for (subject, title) in repository.chain(plans).chain(run) {
        writeln!(out, "{}", plain(&title))?;
        passed += write_passes(subject, out)?;
        for finding in &subject.findings {
            writeln!(out, "  {}", plain(&line(finding)))?;
            write_related(finding, out)?;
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
fn write_passes(subject: &Subject, out: &mut dyn Write) -> io::Result<usize> {
    let rules: Vec<&Rule> = subject
        .rules_at(&subject.passed)
        .filter(|rule| !rule.file.mandatory)
        .collect();
    let families: Vec<&[&Rule]> = rules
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

fn line(finding: &Finding) -> String {
    let (mark, should) = match finding.verdict() {
        Verdict::NotConformant => ("[ ]", ""),
        Verdict::Unverified => ("[?]", ""),
        Verdict::Conformant => ("[~]", " (SHOULD)"),
    };
    format!(
        "{mark} {}: {} [{}] {}{should}",
        finding.place.shown(),
        finding.headline(),
        finding.rule.id,
        finding.help
    )
}

/// The other places that a finding rests on, each with its text. A place with no label is only a repeat.
fn write_related(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    for related in finding
        .related
        .iter()
        .filter(|related| !related.message.is_empty())
        .take(RELATED_SHOWN)
    {
        if let Some(position) = &related.place.position {
            let mut line = format!("{}, {}", related.message, related.place.shown());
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

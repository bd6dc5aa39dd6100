//! The checklist and last line that scripts written for `conformance.sh` read.

use std::io::{self, Write};

use super::safe::plain;
use crate::finding::{Finding, Report, Results, Subject, Verdict};
use crate::text::counted;

const RELATED_SHOWN: usize = 2;
const FINISHED: &str = "These checks are of its records. A person still has to review whether the work means what the plan asked for.";
/// Scripts count the lines that hold one of these.
const MARKS: [&str; 4] = ["[ ]", "[x]", "[?]", "[~]"];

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
        if matches!(subject, Subject::Plan(plan) if plan.activity.status == Some("completed")) {
            writeln!(out, "  {FINISHED}")?;
        }
        writeln!(out)?;
    }
    for note in &report.remarks() {
        writeln!(out, "Note: {}", plain(note))?;
    }
    let counts = report.counts();
    for (count, fate) in [
        (counts.waived, "waived"),
        (counts.at_base, "already at the base"),
    ] {
        if count > 0 {
            writeln!(out, "Note: {count} finding(s) {fate}.")?;
        }
    }
    if let Some(proof) = report.proof().text() {
        writeln!(out, "Proof: {proof}")?;
    }
    let reason = match report.verdict() {
        Verdict::Conformant => String::new(),
        Verdict::NotConformant => format!(" — {} issue(s)", counts.errors),
        Verdict::Unverified => {
            let unverified = report
                .subjects()
                .filter(|subject| subject.verdict() == Verdict::Unverified);
            format!(" — {} plan(s) could not be checked", unverified.count())
        }
    };
    let verdict = report.verdict().name();
    let advisory = counts.warnings;
    writeln!(
        out,
        "Verdict: {verdict}{reason} ({passed} passed, {advisory} advisory)"
    )
}

/// One line for each family's passed rules. Returns how many lines that made.
fn write_passes(results: &Results, out: &mut dyn Write) -> io::Result<usize> {
    let passed = results.passed.iter();
    let rules: Vec<_> = passed.filter(|rule| !rule.mandatory).collect();
    let families: Vec<_> = rules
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
    let labelled = finding
        .related
        .iter()
        .filter(|related| !related.message.is_empty());
    for related in labelled.take(RELATED_SHOWN) {
        let Some(position) = &related.place.position else {
            continue;
        };
        let place = related.place.under(&report.directory);
        let mut line = format!("{}, {place}", related.message);
        if !MARKS.iter().any(|mark| position.excerpt.contains(mark)) {
            line += &format!(": {}", position.excerpt.trim());
        }
        writeln!(out, "      {}", plain(&line))?;
    }
    Ok(())
}

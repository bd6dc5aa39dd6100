//! The report for a person.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::safe::plain;
use super::{branch, diagnostic, paint, proof_sentence, summary};
use crate::finding::{Finding, PlanReport, Report, Subject};

const REPEATS_SHOWN: usize = 20;

pub fn write(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    for subject in report.subjects() {
        let verdict = paint(subject.verdict(), colour);
        match subject {
            Subject::Repository(_) => writeln!(out, "Repository: {verdict}")?,
            Subject::Plan(plan) => writeln!(out, "{}: {verdict}", plain(&title(plan)))?,
            Subject::Run(_) => {}
        }
        if let Subject::Plan(plan) = subject {
            let closings = plan.closed_tasks().into_iter().map(branch::closing);
            for sentence in closings.chain(branch::amendments(plan)) {
                writeln!(out, "  {}", plain(&sentence))?;
            }
        }
        let findings = &subject.results().findings;
        for group in groups(findings) {
            write_group(report, &group, colour, out)?;
        }
        if !findings.is_empty() {
            writeln!(out)?;
        }
    }
    for waiver in &report.added_waivers {
        writeln!(out, "{}", plain(&branch::waiver(waiver)))?;
    }
    for note in &report.remarks() {
        writeln!(out, "Note: {}", plain(note))?;
    }
    if let Some((_, gravest)) = report.gravest_first().first() {
        let rule = plain(&gravest.rule.id);
        writeln!(
            out,
            "Run `plancheck explain {rule}` for the reason behind a rule."
        )?;
    }
    let verdict = paint(report.verdict(), colour);
    writeln!(
        out,
        "{verdict} ({}){}",
        summary(report),
        proof_sentence(report)
    )
}

fn title(plan: &PlanReport) -> String {
    match plan.progress {
        _ if plan.removed => format!("{} (deleted)", plan.name),
        Some(_) => format!(
            "{} ({}, {} done)",
            plan.name,
            plan.generation,
            plan.progress_text()
        ),
        None if plan.was_found => format!("{} ({}, progress unknown)", plan.name, plan.generation),
        None => format!("{} ({})", plan.name, plan.generation),
    }
}

/// Findings of one rule with one remedy are shown together.
fn groups(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        let key = (&finding.rule.id, finding.verdict(), &finding.help);
        groups.entry(key).or_default().push(finding);
    }
    groups.into_values().collect()
}

fn write_group(
    report: &Report,
    group: &[&Finding],
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [first, repeats @ ..] = group else {
        return Ok(());
    };
    writeln!(out)?;
    let drawing = diagnostic::draw(report, first, colour).map_err(io::Error::other)?;
    for line in drawing.lines() {
        if !line.trim().is_empty() {
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    for repeat in repeats.iter().take(REPEATS_SHOWN) {
        let place = repeat.place.under(&report.directory);
        let line = format!("{place}: {}", repeat.headline());
        writeln!(out, "  also: {}", plain(&line))?;
    }
    if repeats.len() > REPEATS_SHOWN {
        let more = repeats.len() - REPEATS_SHOWN;
        writeln!(
            out,
            "  and {more} more; `--format checklist` lists them all"
        )?;
    }
    Ok(())
}

//! A step summary or pull request comment.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::safe::markdown as escaped;
use super::status::progress_bar;
use super::tally;
use crate::finding::{Report, Subject, Verdict};

/// Each table's share. Together they fit a comment's 65,536 characters, and so a step summary's 1 MiB.
const PLAN_BYTES: usize = 18_000;
const FINDING_BYTES: usize = 40_000;
const NOTE_BYTES: usize = 4000;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "## plancheck: {}\n\nChecked {}.",
        report.verdict().name(),
        tally(report)
    )?;
    write_within(
        NOTE_BYTES,
        "",
        report
            .notes
            .iter()
            .map(|note| format!("- Note: {}", escaped(note)))
            .collect(),
        "notes",
        out,
    )?;

    let mut subjects: Vec<Subject<'_>> = report
        .subjects()
        .filter(|subject| !matches!(subject, Subject::Run(_)))
        .collect();
    subjects.sort_by_key(|subject| Reverse(subject.verdict()));
    let rows = subjects.into_iter().map(|subject| {
        let sign = match subject.verdict() {
            Verdict::Conformant => "✅",
            Verdict::NotConformant => "❌",
            Verdict::Unverified => "❓",
        };
        let (generation, progress) = match subject {
            Subject::Plan(plan) if plan.removed => (plan.generation, "deleted".to_owned()),
            Subject::Plan(plan) => (
                plan.generation,
                format!("{} {}", progress_bar(plan.progress), plan.progress_text()),
            ),
            Subject::Repository(_) | Subject::Run(_) => ("-", "-".to_owned()),
        };
        let (name, verdict) = (escaped(subject.name()), subject.verdict().name());
        format!(
            "| {name} | {} | {} | {sign} {verdict} | {} |",
            generation,
            progress.trim(),
            subject.results().findings.len()
        )
    });
    write_within(
        PLAN_BYTES,
        "| Plan | Generation | Progress | Verdict | Findings |\n|---|---|---|---|---|\n",
        rows.collect(),
        "plans",
        out,
    )?;

    let rows = report.gravest_first().into_iter().map(|(_, finding)| {
        let [rule, place, message, help] = [
            &finding.rule.id,
            &finding.place.under(&report.top),
            &finding.headline(),
            &finding.help,
        ]
        .map(|it| escaped(it));
        format!(
            "| {} | {rule} | {place} | {message} | {help} |",
            finding.level()
        )
    });
    write_within(
        FINDING_BYTES,
        "| Level | Rule | Where | What | What to do |\n|---|---|---|---|---|\n",
        rows.collect(),
        "findings",
        out,
    )
}

fn write_within(
    mut budget: usize,
    header: &str,
    rows: Vec<String>,
    noun: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    if !rows.is_empty() {
        write!(out, "\n{header}")?;
    }
    for (index, row) in rows.iter().enumerate() {
        let Some(left) = budget.checked_sub(row.len() + 1) else {
            return writeln!(
                out,
                "\n{} more {noun} were left out to fit the host's limit. The JSON report has them all.",
                rows.len() - index
            );
        };
        budget = left;
        writeln!(out, "{row}")?;
    }
    Ok(())
}

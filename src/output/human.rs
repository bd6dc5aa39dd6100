//! The report for a person.

use std::cmp::Reverse;
use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use super::safe::plain;
use super::{Style, branch, diagnostic, paint, verdict_line, waiver};
use crate::finding::{Finding, PlanReport, Report, Subject, Verdict};
use crate::text::{counted, listed};

const REPEATS_SHOWN: usize = 20;
const LAYOUT_RULES_NAMED: usize = 4;

pub fn write(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    for subject in report.subjects() {
        if !style.quiet || subject.verdict() != Verdict::Conformant {
            write_subject(report, subject, style, out)?;
        }
    }
    if style.quiet && report.verdict() == Verdict::Conformant {
        return Ok(());
    }
    if !style.quiet {
        for line in closing_lines(report, style) {
            writeln!(out, "{}", plain(&line))?;
        }
    }
    writeln!(out, "{}", verdict_line(report, style.colour))
}

fn write_subject(
    report: &Report,
    subject: Subject<'_>,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let verdict = paint(subject.verdict(), style.colour);
    match subject {
        Subject::Repository(_) => writeln!(out, "Repository: {verdict}")?,
        Subject::Plan(plan) => {
            writeln!(out, "{}: {verdict}", plain(&title(plan)))?;
            let closings = plan.closed_tasks().into_iter().map(branch::closing);
            for sentence in closings.chain(branch::amendments(plan)) {
                writeln!(out, "  {}", plain(&sentence))?;
            }
        }
        Subject::Run(_) => {}
    }
    let findings = subject.results().findings.iter();
    let groups = groups(findings.filter(|finding| !is_folded(finding, style)));
    for group in &groups {
        write_group(report, group, style.colour, out)?;
        if let Some(waiver) = waiver::to_paste(subject, group) {
            writeln!(
                out,
                "  A person who has checked it can fill this in, and add it to plancheck.toml:"
            )?;
            for line in waiver.lines() {
                writeln!(out, "    {}", plain(line))?;
            }
        }
    }
    if !groups.is_empty() {
        writeln!(out)?;
    }
    Ok(())
}

fn is_folded(finding: &Finding, style: Style) -> bool {
    finding.is_about_layout() && !style.verbose
}

fn closing_lines(report: &Report, style: Style) -> Vec<String> {
    let mut lines: Vec<String> = report.added_waivers.iter().map(branch::waiver).collect();
    for remark in report.remarks() {
        lines.push(format!("Note: {remark}"));
    }

    let (folded, shown): (Vec<&Finding>, Vec<&Finding>) = report
        .findings()
        .partition(|finding| is_folded(finding, style));
    if !folded.is_empty() {
        let rules: IndexSet<&str> = folded
            .iter()
            .map(|finding| finding.rule.id.as_str())
            .collect();
        lines.push(format!(
            "`--verbose` shows {} about layout: {}.",
            counted(folded.len(), "warning"),
            listed(rules, LAYOUT_RULES_NAMED)
        ));
    }
    let fixable = report.findings().filter_map(Finding::offered_fix).count();
    if fixable > 0 {
        lines.push(format!(
            "`plancheck fix` shows a patch for {}.",
            counted(fixable, "finding")
        ));
    }
    if let Some(gravest) = shown
        .iter()
        .min_by_key(|finding| Reverse(finding.verdict()))
    {
        lines.push(format!(
            "Run `plancheck explain {}` for the reason behind a rule.",
            gravest.rule.id
        ));
    }
    lines
}

fn title(plan: &PlanReport) -> String {
    let (name, kind) = (&plan.name, plan.kind());
    match plan.progress {
        _ if plan.removed => format!("{name} (deleted)"),
        Some(_) => format!("{name} ({kind}, {} done)", plan.progress_text()),
        None if plan.was_found => format!("{name} ({kind}, progress unknown)"),
        None => format!("{name} ({kind})"),
    }
}

/// Findings of one rule with one remedy are shown together.
fn groups<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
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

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
/// A fault of form that this many plans have is shown once.
const PLANS_THAT_SHARE: usize = 3;
const PLANS_NAMED: usize = 8;

/// Findings of one rule with one remedy are shown together.
type Kind<'a> = (&'a str, Verdict, &'a str);
/// For each fault that many plans have, their names with their findings of it.
type Shared<'a> = IndexMap<Kind<'a>, Vec<(&'a str, Vec<&'a Finding>)>>;

pub fn write(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut subjects: Vec<Subject<'_>> = report.subjects().collect();
    subjects.retain(|subject| !style.quiet || subject.verdict() != Verdict::Conformant);
    let has_false_completion = |subject: &Subject<'_>| {
        subject
            .results()
            .findings
            .iter()
            .any(Finding::is_false_completion)
    };
    subjects.sort_by_key(|subject| !has_false_completion(subject));
    let shared = shared_faults(&subjects, style);
    for subject in subjects {
        write_subject(report, subject, &shared, style, out)?;
    }
    for plans in shared.values() {
        write_shared(report, plans, style.colour, out)?;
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
    shared: &Shared<'_>,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let verdict = paint(subject.verdict(), style.colour);
    let (below, groups): (Vec<_>, Vec<_>) = groups(subject, style)
        .into_iter()
        .partition(|(kind, _)| matches!(subject, Subject::Plan(_)) && shared.contains_key(kind));
    let rules_below: IndexSet<&str> = below.iter().map(|((rule, ..), _)| *rule).collect();
    match subject {
        Subject::Repository(_) => writeln!(out, "Repository: {verdict}")?,
        Subject::Plan(plan) => {
            write!(out, "{}: {verdict}", plain(&title(plan)))?;
            if !rules_below.is_empty() {
                write!(
                    out,
                    "; see {} below",
                    plain(&listed(rules_below, LAYOUT_RULES_NAMED))
                )?;
            }
            writeln!(out)?;
            let closings = plan.closed_tasks().into_iter().map(branch::closing);
            for sentence in closings.chain(branch::amendments(plan)) {
                writeln!(out, "  {}", plain(&sentence))?;
            }
        }
        Subject::Run(_) => {}
    }
    for (_, group) in &groups {
        write_group(report, group, style.colour, out)?;
        if let Some(waiver) = waiver::to_paste(subject, group) {
            if waiver::is_added(report, subject, group) {
                writeln!(
                    out,
                    "  The branch adds a waiver for it, which counts once it is merged. Merge the waiver first, in a pull request of its own."
                )?;
                continue;
            }
            let place = match subject {
                Subject::Plan(plan) if plan.change.is_some() => {
                    "merge it into the base's plancheck.toml, in a pull request of its own"
                }
                _ => "add it to plancheck.toml",
            };
            writeln!(
                out,
                "  A person who has checked it can fill this in, and {place}:"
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

fn groups<'a>(subject: Subject<'a>, style: Style) -> IndexMap<Kind<'a>, Vec<&'a Finding>> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    let findings = subject.results().findings.iter();
    for finding in findings.filter(|finding| !is_folded(finding, style)) {
        let kind = (
            finding.rule.id.as_str(),
            finding.verdict(),
            finding.help.as_str(),
        );
        groups.entry(kind).or_default().push(finding);
    }
    groups
}

fn shared_faults<'a>(subjects: &[Subject<'a>], style: Style) -> Shared<'a> {
    let mut shared = Shared::new();
    let is_of_form =
        |finding: &&Finding| !finding.rule.is_about_done_work && !finding.awaits_a_person();
    for subject in subjects
        .iter()
        .filter(|subject| matches!(subject, Subject::Plan(_)))
    {
        for (kind, group) in groups(*subject, style) {
            if !style.verbose && group.iter().all(is_of_form) {
                shared
                    .entry(kind)
                    .or_default()
                    .push((subject.name(), group));
            }
        }
    }
    shared.retain(|_, plans| plans.len() >= PLANS_THAT_SHARE);
    shared.sort_by_key(|(_, verdict, _), plans| Reverse((*verdict, plans.len())));
    shared
}

fn write_shared(
    report: &Report,
    plans: &[(&str, Vec<&Finding>)],
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let findings = || {
        plans
            .iter()
            .flat_map(|(_, findings)| findings.iter().copied())
    };
    let Some(first) = findings().next() else {
        return Ok(());
    };
    write_group(report, &[first], colour, out)?;
    let names = listed(plans.iter().map(|(name, _)| *name), PLANS_NAMED);
    writeln!(out, "  in {} plans: {}", plans.len(), plain(&names))?;
    let fixable = findings().filter_map(Finding::offered_fix).count();
    if fixable > 0 {
        writeln!(
            out,
            "  `plancheck fix --write` mends {fixable} of these {} findings.",
            findings().count()
        )?;
    }
    writeln!(out, "  `--verbose` shows each place.\n")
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

//! The JSON report. Fields may be added, and never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::safe;
use crate::finding::{
    self, AddedWaiver, ClaimReport, Counts, Finding, Outcome, Place, PlanChange, PlanReport,
    Progress, Report, Settings, Severity, TaskReport, Verdict,
};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    verdict: Verdict,
    repository: Option<Results<'a>>,
    plans: Vec<Plan<'a>>,
    findings: Vec<Entry<'a>>,
    notes: &'a [String],
    configurations: &'a [Settings],
    added_waivers: &'a [AddedWaiver],
    summary: Counts,
}

#[derive(Serialize)]
struct Plan<'a> {
    name: &'a str,
    path: String,
    generation: &'a str,
    standard: Option<&'a str>,
    progress: Option<Progress>,
    removed: bool,
    tasks: &'a [TaskReport],
    claims: &'a [ClaimReport],
    change: Option<&'a PlanChange>,
    #[serde(flatten)]
    results: Results<'a>,
}

#[derive(Serialize)]
struct Results<'a> {
    verdict: Verdict,
    findings: Vec<Entry<'a>>,
    waived: Vec<Waiver<'a>>,
}

#[derive(Serialize)]
struct Waiver<'a> {
    #[serde(flatten)]
    finding: Entry<'a>,
    reason: &'a str,
    authority: &'a str,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    level: Severity,
    outcome: Outcome,
    task: Option<&'a str>,
    message: &'a str,
    help: &'a str,
    location: Location,
    related: Vec<Related<'a>>,
    undecided_checks: usize,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    location: Location,
    text: &'a str,
}

#[derive(Serialize)]
struct Location {
    path: String,
    line: Option<usize>,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
    /// Offsets into the file as it is saved.
    bytes: Option<std::ops::Range<usize>>,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    location: Location,
    message: &'a str,
    at_base: bool,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let document = Document {
        version: 1,
        verdict: report.verdict(),
        repository: report
            .repository
            .as_ref()
            .map(|repository| results(report, &repository.results)),
        plans: report
            .plans
            .iter()
            .map(|checked| plan(report, checked))
            .collect(),
        findings: entries(report, &report.run.findings),
        notes: &report.notes,
        configurations: &report.settings,
        added_waivers: &report.added_waivers,
        summary: report.counts(),
    };
    safe::json(&document, out)
}

fn plan<'a>(report: &Report, plan: &'a PlanReport) -> Plan<'a> {
    Plan {
        name: &plan.name,
        path: report.shown(&plan.folder),
        generation: plan.generation,
        standard: plan.standard.as_deref(),
        progress: plan.progress,
        removed: plan.removed,
        tasks: &plan.tasks,
        claims: &plan.claims,
        change: plan.change.as_ref(),
        results: results(report, &plan.results),
    }
}

fn results<'a>(report: &Report, results: &'a finding::Results) -> Results<'a> {
    let waived = results.waived.iter().map(|waived| Waiver {
        finding: entry(report, &waived.finding),
        reason: &waived.reason,
        authority: &waived.authority,
    });
    Results {
        verdict: results.verdict(),
        findings: entries(report, &results.findings),
        waived: waived.collect(),
    }
}

fn entries<'a>(report: &Report, findings: &'a [Finding]) -> Vec<Entry<'a>> {
    findings.iter().map(|one| entry(report, one)).collect()
}

fn entry<'a>(report: &Report, finding: &'a Finding) -> Entry<'a> {
    let related = finding.related.iter().map(|related| Related {
        location: location(report, &related.place),
        message: &related.message,
        at_base: related.place.at_base,
    });
    Entry {
        rule: &finding.rule.id,
        level: finding.severity,
        outcome: finding.outcome,
        task: finding.task.as_deref(),
        message: &finding.message,
        help: &finding.help,
        location: location(report, &finding.place),
        related: related.collect(),
        undecided_checks: finding.undecided,
        fix: finding.offered_fix().map(|fix| Fix {
            title: &fix.title,
            edits: fix.edits.iter().map(|made| edit(report, made)).collect(),
        }),
    }
}

fn edit<'a>(report: &Report, edit: &'a finding::Edit) -> Edit<'a> {
    Edit {
        location: Location {
            path: report.shown(&edit.path),
            line: Some(edit.start.line),
            column: Some(edit.start.column),
            end_line: Some(edit.end.line),
            end_column: Some(edit.end.column),
            bytes: Some(edit.bytes.clone()),
        },
        text: &edit.text,
    }
}

fn location(report: &Report, place: &Place) -> Location {
    let position = place.position.as_ref();
    Location {
        path: report.shown(&place.path),
        line: place.line(),
        column: position.map(|position| position.column),
        end_line: place.line(),
        end_column: position.map(|position| position.end_column),
        bytes: position.map(|position| position.bytes.clone()),
    }
}

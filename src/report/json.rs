//! The JSON report. Fields may be added, and never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::{Finding, Outcome, Place, Progress, Report, Severity, Subject, Verdict, safe};
use crate::paths;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    verdict: Verdict,
    repository: Option<Results<'a>>,
    plans: Vec<Plan<'a>>,
    findings: Vec<Entry<'a>>,
    notes: &'a [String],
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    errors: usize,
    undecided: usize,
    warnings: usize,
    waived: usize,
    at_base: usize,
}

#[derive(Serialize)]
struct Plan<'a> {
    name: &'a str,
    path: String,
    generation: &'a str,
    progress: Option<Progress>,
    removed: bool,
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
}

#[derive(Serialize)]
struct Location {
    path: String,
    line: Option<usize>,
    column: Option<usize>,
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
        repository: report.repository.as_ref().map(results),
        plans: report.plans.iter().map(plan).collect(),
        findings: report
            .run
            .iter()
            .flat_map(|subject| &subject.findings)
            .map(entry)
            .collect(),
        notes: &report.notes,
        summary: Summary {
            errors: report.count(Verdict::NotConformant),
            undecided: report.count(Verdict::Unverified),
            warnings: report.count(Verdict::Conformant),
            waived: report.waived(),
            at_base: report.old(),
        },
    };
    safe::json(&document, out)
}

fn plan(subject: &Subject) -> Plan<'_> {
    let (path, generation) = (
        paths::shown(&subject.location.folder),
        subject.generation.name(),
    );
    Plan {
        name: &subject.name,
        path,
        generation,
        progress: subject.progress,
        removed: subject.removed,
        results: results(subject),
    }
}

fn results(subject: &Subject) -> Results<'_> {
    let waived = subject.waived.iter().map(|it| Waiver {
        finding: entry(&it.finding),
        reason: &it.reason,
        authority: &it.authority,
    });
    Results {
        verdict: subject.verdict(),
        findings: subject.findings.iter().map(entry).collect(),
        waived: waived.collect(),
    }
}

fn entry(finding: &Finding) -> Entry<'_> {
    let related = finding.related.iter().map(|it| Related {
        location: location(&it.place),
        message: &it.message,
        at_base: it.place.at_base,
    });
    Entry {
        rule: &finding.rule.id,
        level: finding.severity,
        outcome: finding.outcome,
        task: finding.task.as_deref(),
        message: &finding.message,
        help: &finding.help,
        location: location(&finding.place),
        related: related.collect(),
        undecided_checks: finding.undecided,
    }
}

fn location(place: &Place) -> Location {
    Location {
        path: paths::shown(&place.path),
        line: place.line(),
        column: place.position.as_ref().map(|it| it.column),
    }
}

//! `plancheck status`: a row for each plan.

use std::collections::HashSet;
use std::io::{self, Write};

use jiff::Timestamp;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::safe::plain;
use super::{paint, safe};
use crate::finding::{PlanReport, Progress, Report};
use crate::text::{clip, rough_duration};

const BAR_CELLS: usize = 10;
const CURRENT_CHARACTERS: usize = 44;
const HEADER: [&str; 6] = [
    "PLAN",
    "PROGRESS",
    "PROOF",
    "GENERATION",
    "CURRENT",
    "LAST ACTIVITY",
];

/// The cells before the verdict.
type Row = [String; HEADER.len()];

/// A bar, and the tasks that are done out of all.
pub fn progress_cell(plan: &PlanReport) -> String {
    let Some(Progress { completed, total }) = plan.progress else {
        return plan.progress_text();
    };
    let filled = (completed * BAR_CELLS)
        .checked_div(total)
        .unwrap_or(0)
        .min(BAR_CELLS);
    let bar = "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled);
    format!("{bar} {}", plan.progress_text())
}

pub fn proof_cell(plan: &PlanReport) -> String {
    plan.proof().text().unwrap_or_else(|| "-".to_owned())
}

pub fn write_table(
    report: &Report,
    now: Timestamp,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let names: HashSet<&str> = report.plans.iter().map(|plan| plan.name.as_str()).collect();
    let names_repeat = names.len() < report.plans.len();
    let mut rows = Vec::new();
    for plan in &report.plans {
        let name = if names_repeat {
            report.shown(&plan.folder)
        } else {
            plan.name.clone()
        };
        rows.push((row(plan, name, now), paint(plan.verdict(), colour)));
    }
    if !rows.is_empty() {
        rows.insert(0, (HEADER.map(str::to_owned), "VERDICT".to_owned()));
    }
    let mut widths = [0; HEADER.len()];
    for (row, _) in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    for (row, verdict) in &rows {
        for (cell, width) in row.iter().zip(widths) {
            write!(out, "{cell}{}", " ".repeat(width - cell.width() + 2))?;
        }
        writeln!(out, "{verdict}")?;
    }
    if report.plans.iter().any(|plan| plan.activity.is_active) {
        writeln!(out, "* the active plan")?;
    }
    let not_found = report.plans.iter().filter(|plan| !plan.was_found);
    let reasons = not_found.flat_map(|plan| &plan.results.findings);
    for finding in reasons.chain(&report.run.findings) {
        writeln!(out, "{}", plain(&finding.headline()))?;
    }
    Ok(())
}

fn row(plan: &PlanReport, mut name: String, now: Timestamp) -> Row {
    let activity = &plan.activity;
    if activity.is_active {
        name += " *";
    }
    let current = match (&activity.blocker, &activity.current) {
        (Some(reason), _) => format!("blocked: {reason}"),
        (None, Some(title)) => title.clone(),
        (None, None) => "-".to_owned(),
    };
    let last_activity = match activity.last.map(|last| now.duration_since(last)) {
        Some(age) if age.is_negative() => format!("in {}", rough_duration(age)),
        Some(age) => format!("{} ago", rough_duration(age)),
        None => "-".to_owned(),
    };
    [
        plain(&name),
        progress_cell(plan),
        proof_cell(plan),
        plan.generation.to_owned(),
        plain(&clip(&current, CURRENT_CHARACTERS)),
        last_activity,
    ]
}

pub fn write_json(report: &Report, now: Timestamp, out: &mut dyn Write) -> io::Result<()> {
    let mut plans: Vec<Value> = Vec::new();
    for plan in &report.plans {
        let last_activity = plan.activity.last;
        plans.push(json!({
            "name": plan.name,
            "path": report.shown(&plan.folder),
            "generation": plan.generation,
            "verdict": plan.verdict(),
            "progress": plan.progress,
            "proof": plan.proof(),
            "status": plan.activity.status,
            "current": plan.activity.current,
            "blocker": plan.activity.blocker,
            "last_activity": last_activity.map(|time| time.to_string()),
            "idle_seconds": last_activity.map(|time| now.duration_since(time).as_secs()),
            "active": plan.activity.is_active,
        }));
    }
    let document = json!({ "version": 1, "verdict": report.verdict(), "plans": plans });
    safe::json(&document, out)
}

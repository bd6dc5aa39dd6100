//! `plancheck status`: a row for each plan.

use std::collections::HashSet;
use std::io::{self, Write};

use jiff::Timestamp;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::safe::plain;
use super::{paint, safe};
use crate::finding::{PlanReport, Progress, Report};

use crate::text::{clip, rough_duration};

const BAR_CELLS: usize = 10;

pub fn progress_bar(progress: Option<Progress>) -> String {
    progress.map_or_else(String::new, |Progress { completed, total }| {
        let filled = (completed * BAR_CELLS)
            .checked_div(total)
            .unwrap_or(0)
            .min(BAR_CELLS);
        "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled)
    })
}

pub fn write_table(
    report: &Report,

    now: Timestamp,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let rows = &report.plans;
    let header = ["PLAN", "PROGRESS", "GENERATION", "CURRENT", "LAST ACTIVITY"].map(str::to_owned);
    let names_repeat = rows
        .iter()
        .map(|row| &row.name)
        .collect::<HashSet<_>>()
        .len()
        < rows.len();
    let cells: Vec<[String; 5]> = rows
        .iter()
        .map(|row| cells(report, row, names_repeat, now))
        .collect();
    let widths: Vec<usize> = (0..header.len())
        .map(|column| {
            cells
                .iter()
                .chain([&header])
                .map(|row| row[column].width())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let padded = |row: &[String; 5]| -> String {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2))
            .collect()
    };
    if !rows.is_empty() {
        writeln!(out, "{}VERDICT", padded(&header))?;
    }
    for (row, cells) in rows.iter().zip(&cells) {
        writeln!(out, "{}{}", padded(cells), paint(row.verdict(), colour))?;
    }
    if rows.iter().any(|row| row.activity.is_active) {
        writeln!(out, "* the active planning-with-files plan")?;
    }
    let unread = report
        .plans
        .iter()
        .filter(|plan| !plan.was_found)
        .map(|plan| &plan.results);
    unread
        .chain([&report.run])
        .flat_map(|subject| &subject.findings)
        .try_for_each(|finding| writeln!(out, "{}", plain(&finding.headline())))
}

fn cells(report: &Report, plan: &PlanReport, by_path: bool, now: Timestamp) -> [String; 5] {
    let activity = &plan.activity;
    let current = activity
        .blocker
        .as_ref()
        .map(|reason| format!("blocked: {reason}"))
        .or_else(|| activity.current.clone());
    let since = |last: Timestamp| match now.duration_since(last) {
        age if age.is_negative() => format!("in {}", rough_duration(age)),
        age => format!("{} ago", rough_duration(age)),
    };
    [
        plain(&format!(
            "{}{}",
            if by_path {
                report.shown(&plan.folder)
            } else {
                plan.name.clone()
            },
            if activity.is_active { " *" } else { "" }
        )),
        format!("{} {}", progress_bar(plan.progress), plan.progress_text())
            .trim()
            .to_owned(),
        plan.generation.to_owned(),
        plain(&clip(current.as_deref().unwrap_or("-"), 44)),
        activity.last.map_or_else(|| "-".to_owned(), since),
    ]
}

pub fn write_json(report: &Report, now: Timestamp, out: &mut dyn Write) -> io::Result<()> {
    let plan = |plan: &PlanReport| {
        let last_activity = plan.activity.last;
        json!({
            "name": plan.name,
            "path": report.shown(&plan.folder),
            "generation": plan.generation,
            "verdict": plan.verdict(),
            "progress": plan.progress,
            "status": plan.activity.status,
            "current": plan.activity.current,
            "blocker": plan.activity.blocker,
            "last_activity": last_activity.map(|time| time.to_string()),
            "idle_seconds": last_activity.map(|time| now.duration_since(time).as_secs()),
            "active": plan.activity.is_active,
        })
    };
    safe::json(
        &json!({ "version": 1, "verdict": report.verdict(), "plans": report.plans.iter().map(plan).collect::<Vec<_>>() }),
        out,
    )
}

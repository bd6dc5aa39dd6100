//! How many findings each rule has.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::safe::{self, plain};
use super::verdict_line;
use crate::finding::{Report, Verdict};

#[derive(Serialize)]
struct Row<'a> {
    rule: &'a str,
    level: &'static str,
    summary: &'a str,
    count: usize,
    fixable: usize,
    #[serde(skip)]
    verdict: Verdict,
}

/// The commonest first.
fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut by_rule = BTreeMap::new();
    for finding in report.findings() {
        let row = by_rule
            .entry((&finding.rule.id, finding.verdict()))
            .or_insert(Row {
                rule: &finding.rule.id,
                level: finding.level(),
                summary: &finding.rule.summary,
                count: 0,
                fixable: 0,
                verdict: finding.verdict(),
            });
        row.count += 1;
        row.fixable += usize::from(finding.offered_fix().is_some());
    }
    let mut rows: Vec<Row<'_>> = by_rule.into_values().collect();
    rows.sort_by_key(|row| Reverse((row.count, row.verdict)));
    rows
}

pub fn write_table(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let rows = rows(report);
    let width = rows.iter().map(|row| row.rule.len()).max().unwrap_or(0);
    for row in rows {
        let mut line = format!(
            "{:5}  {:9}  {:width$}  {}",
            row.count, row.level, row.rule, row.summary
        );
        if row.fixable > 0 {
            line += &format!(" ({} fixable)", row.fixable);
        }
        writeln!(out, "{}", plain(&line))?;
    }
    for remark in report.remarks() {
        writeln!(out, "Note: {}", plain(&remark))?;
    }
    writeln!(out, "{}", verdict_line(report, colour))
}

pub fn write_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let document = json!({ "version": 1, "verdict": report.verdict(), "statistics": rows(report) });
    safe::json(&document, out)
}

//! A step summary or pull request comment.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::safe::markdown as escaped;
use super::status::{progress_cell, proof_cell};
use super::{branch, proof_sentence, summary};
use crate::finding::{Finding, Report, Subject, Verdict};

/// A list or table that is cut to a size.
struct Block {
    header: &'static str,
    noun: &'static str,
    /// Together the blocks fit a comment's 65,536 characters, and so a step summary's 1 MiB.
    bytes: usize,
}

const NOTES: Block = Block {
    header: "",
    noun: "notes",
    bytes: 4000,
};
const PLANS: Block = Block {
    header: "| Plan | Generation | Progress | Proof | Verdict | Findings |\n|---|---|---|---|---|---|\n",
    noun: "plans",
    bytes: 12_000,
};
const CLOSED: Block = Block {
    header: "| Plan | Task that the branch closes | Gates | Commit | Proof | To look at |\n|---|---|---|---|---|---|\n",
    noun: "closed tasks",
    bytes: 10_000,
};
const ADDITIONS: Block = Block {
    header: "",
    noun: "amendments and waivers",
    bytes: 4000,
};
const FINDINGS: Block = Block {
    header: "| Level | Rule | Where | What | What to do |\n|---|---|---|---|---|\n",
    noun: "findings",
    bytes: 32_000,
};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## plancheck: {}\n", report.verdict().name())?;
    writeln!(
        out,
        "Checked {}.{}",
        summary(report),
        proof_sentence(report)
    )?;

    let remarks = report.remarks();
    let notes = remarks
        .iter()
        .map(|note| format!("- Note: {}", escaped(note)));
    NOTES.write(notes.collect(), out)?;

    let mut subjects: Vec<Subject<'_>> = report
        .subjects()
        .filter(|subject| !matches!(subject, Subject::Run(_)))
        .collect();
    subjects.sort_by_key(|subject| Reverse(subject.verdict()));
    PLANS.write(subjects.into_iter().map(subject_row).collect(), out)?;

    write_branch(report, out)?;

    let findings = report
        .gravest_first()
        .into_iter()
        .map(|(_, finding)| finding_row(report, finding));
    FINDINGS.write(findings.collect(), out)
}

fn write_branch(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut closed = Vec::new();
    let mut additions = Vec::new();
    for waiver in &report.added_waivers {
        additions.push(format!("- {}", escaped(&branch::waiver(waiver))));
    }
    for plan in &report.plans {
        let name = escaped(&plan.name);
        for task in plan.closed_tasks() {
            closed.push(format!(
                "| {name} | {title} | {gates} | {commit} | {proof} | {to_look_at} |",
                title = escaped(&format!("{}. {}", task.id, task.title)),
                gates = escaped(&branch::gates(task)),
                commit = escaped(task.commit.as_deref().unwrap_or("-")),
                proof = branch::proof(task),
                to_look_at = escaped(&branch::to_look_at(task).join("; ")),
            ));
        }
        for sentence in branch::amendments(plan) {
            additions.push(format!("- In {name}: {}", escaped(&sentence)));
        }
    }
    CLOSED.write(closed, out)?;
    ADDITIONS.write(additions, out)
}

fn subject_row(subject: Subject<'_>) -> String {
    let sign = match subject.verdict() {
        Verdict::Conformant => "✅",
        Verdict::NotConformant => "❌",
        Verdict::Unverified => "❓",
    };
    let (generation, progress) = match subject {
        Subject::Plan(plan) if plan.removed => (plan.generation, "deleted".to_owned()),
        Subject::Plan(plan) => (plan.generation, progress_cell(plan)),
        Subject::Repository(_) | Subject::Run(_) => ("-", "-".to_owned()),
    };
    let proof = match subject {
        Subject::Plan(plan) => proof_cell(plan),
        Subject::Repository(_) | Subject::Run(_) => "-".to_owned(),
    };
    format!(
        "| {name} | {generation} | {progress} | {proof} | {sign} {verdict} | {findings} |",
        name = escaped(subject.name()),
        verdict = subject.verdict().name(),
        findings = subject.results().findings.len(),
    )
}

fn finding_row(report: &Report, finding: &Finding) -> String {
    format!(
        "| {level} | {rule} | {place} | {message} | {help} |",
        level = finding.level(),
        rule = escaped(&finding.rule.id),
        place = escaped(&finding.place.under(&report.top)),
        message = escaped(&finding.headline()),
        help = escaped(&finding.help),
    )
}

impl Block {
    fn write(&self, rows: Vec<String>, out: &mut dyn Write) -> io::Result<()> {
        if !rows.is_empty() {
            write!(out, "\n{}", self.header)?;
        }
        let mut written = 0;
        for (index, row) in rows.iter().enumerate() {
            written += row.len() + 1;
            if written > self.bytes {
                return writeln!(
                    out,
                    "\n{} more {} were left out to fit the host's limit. The JSON report has them all.",
                    rows.len() - index,
                    self.noun
                );
            }
            writeln!(out, "{row}")?;
        }
        Ok(())
    }
}

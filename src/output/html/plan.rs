//! One plan's view: its tasks with their gates, commits and proof, and its findings.

use std::collections::HashMap;

use maud::{Markup, html};

use super::overview::{doubted_tasks, now, progress, state_of};
use super::timeline::{Timeline, time};
use super::{Addressed, badge, breakable, findings, proof_words};
use crate::finding::{Finding, GateReport, Report, Subject, TaskReport};
use crate::output::safe::plain;

pub fn page(report: &Report, addressed: &Addressed<'_>) -> Markup {
    let Addressed { plan, anchor, .. } = addressed;
    let timeline = Timeline::of(&plan.tasks);
    let doubted = doubted_tasks(plan);
    let mut findings_by_task: HashMap<&str, Vec<&Finding>> = HashMap::new();
    for finding in &plan.results.findings {
        if let Some(task) = &finding.task {
            findings_by_task.entry(task).or_default().push(finding);
        }
    }
    html! {
        section.plan id=(anchor) tabindex="-1" {
            a.back href="#overview" { "← All plans" }
            header {
                h1 { (breakable(&plan.name)) " " (badge(plan.verdict())) }
                p.muted { (plan.kind()) " · " code { (breakable(&report.shown(&plan.folder))) } }
            }
            div.standing { div { (progress(plan)) } div { (now(plan)) } }
            h2 { "Findings" }
            (findings::list(report, Subject::Plan(plan), anchor))
            @if !plan.tasks.is_empty() {
                h2 { "Tasks" }
                @if let Some(timeline) = &timeline { (timeline.scale()) }
                ol.tasks {
                    @for one in &plan.tasks {
                        @let findings = findings_by_task.get(one.id.as_str()).map(Vec::as_slice).unwrap_or_default();
                        (task(one, &state_of(one, &doubted), timeline.as_ref(), findings, anchor))
                    }
                }
            }
        }
    }
}

fn task(
    task: &TaskReport,
    state: &str,
    timeline: Option<&Timeline>,
    findings: &[&Finding],
    anchor: &str,
) -> Markup {
    let status = task
        .status
        .as_deref()
        .unwrap_or("status unknown")
        .replace('_', " ");
    html! {
        li.(state) {
            div.what {
                h3 { span.muted { (plain(&task.id)) } " " (plain(&task.title)) }
                p.facts {
                    span.chip { (plain(&status)) }
                    @if let Some(proof) = task.proof { span { "proof " code { (proof.name()) } ": " (proof_words(proof)) } }
                    @if let Some(commit) = &task.commit { span { "commit " code { (plain(commit)) } } }
                    @if let Some(end) = task.completed_at { span.muted { (time(end)) } }
                }
                @if !task.gates.is_empty() {
                    ul.gates { @for one in &task.gates { (gate(one, state == "doubted")) } }
                }
                @for finding in findings {
                    a.flag.(finding.verdict().key()) href={ "#" (findings::anchor(anchor, finding)) } {
                        (finding.level()) ": " (plain(&finding.rule.id))
                    }
                }
            }
            @if let Some(timeline) = timeline { (timeline.bar(task)) }
        }
    }
}

/// In a task that is doubted, no gate gets a tick.
fn gate(gate: &GateReport, is_in_doubt: bool) -> Markup {
    let (class, claim) = match gate.passes {
        Some(true) if is_in_doubt => ("questioned", "Recorded as passing"),
        Some(true) => ("passes", "Recorded as passing"),
        Some(false) => ("fails", "Recorded as failing"),
        None => ("unrun", "No result is recorded"),
    };
    let doubt = match gate.doubt.unwrap_or(gate.outcome) {
        _ if gate.passes != Some(true) => None,
        _ if gate.reproduction == Some("failed") => Some("it fails on this code"),
        "failed" => Some("its run failed"),
        "nothing_ran" => Some("no test ran"),
        "could_not_start" | "never_ran" => Some("it did not run"),
        "hedged" => Some("its evidence is a forecast or an excuse"),
        "exit_code" => Some("its exit code is not 0"),
        "idle" => Some("it checks nothing"),
        "stale" | "other_command" => Some("its log is of another run"),
        "invalidated" => Some("it has been invalidated"),
        _ => None,
    };
    html! {
        li.(class).doubted[doubt.is_some()] {
            code { (plain(gate.command.as_deref().unwrap_or("no command"))) } " "
            span.muted { (claim) }
            @if let Some(doubt) = doubt { strong { ", but " (doubt) } }
            @if let Some(evidence) = &gate.evidence { q { (plain(evidence)) } }
        }
    }
}

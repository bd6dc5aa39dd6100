//! One plan's view: its tasks with their gates, commits and proof, and its findings.

use std::collections::HashMap;

use maud::{Markup, html};

use super::overview::{now, progress, state_of};
use super::timeline::{Timeline, time};
use super::{badge, breakable, findings, plan_anchor};
use crate::facts::proof::Proof;
use crate::finding::{Finding, GateReport, PlanReport, Report, Subject, TaskReport};
use crate::output::safe::plain;

pub fn page(report: &Report, plan: &PlanReport, position: usize) -> Markup {
    let anchor = plan_anchor(position);
    let timeline = Timeline::of(&plan.tasks);
    let mut findings_by_task: HashMap<&str, Vec<(usize, &Finding)>> = HashMap::new();
    for (position, finding) in plan.results.findings.iter().enumerate() {
        if let Some(task) = &finding.task {
            findings_by_task
                .entry(task)
                .or_default()
                .push((position, finding));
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
            @if !plan.tasks.is_empty() {
                h2 { "Tasks" }
                @if let Some(timeline) = &timeline { (timeline.scale()) }
                ol.tasks {
                    @for one in &plan.tasks {
                        @let findings = findings_by_task.get(one.id.as_str()).map(Vec::as_slice).unwrap_or_default();
                        (task(one, timeline.as_ref(), findings, &anchor))
                    }
                }
            }
            h2 { "Findings" }
            (findings::list(report, Subject::Plan(plan), &anchor))
        }
    }
}

fn task(
    task: &TaskReport,
    timeline: Option<&Timeline>,
    findings: &[(usize, &Finding)],
    anchor: &str,
) -> Markup {
    let status = task
        .status
        .as_deref()
        .unwrap_or("status unknown")
        .replace('_', " ");
    html! {
        li.(state_of(task)) {
            div.what {
                h3 { span.muted { (plain(&task.id)) } " " (plain(&task.title)) }
                p.facts {
                    span.chip { (plain(&status)) }
                    @if let Some(proof) = task.proof { span.chip.proof title=(meaning(proof)) { "proof: " (proof.name()) } }
                    @if let Some(commit) = &task.commit { span { "commit " code { (plain(commit)) } } }
                    @if let Some(end) = task.completed_at { span.muted { (time(end)) } }
                }
                @if !task.gates.is_empty() {
                    ul.gates { @for one in &task.gates { (gate(one)) } }
                }
                @for (position, finding) in findings {
                    a.flag.(finding.verdict().key()) href={ "#" (findings::anchor(anchor, *position)) } {
                        (finding.level()) ": " (plain(&finding.rule.id))
                    }
                }
            }
            @if let Some(timeline) = timeline { (timeline.bar(task)) }
        }
    }
}

fn gate(gate: &GateReport) -> Markup {
    let (class, claim) = match gate.passes {
        Some(true) => ("passes", "Recorded as passing"),
        Some(false) => ("fails", "Recorded as failing"),
        None => ("unrun", "No result is recorded"),
    };
    let doubt = match gate.outcome {
        _ if gate.passes != Some(true) => None,
        "failed" => Some("its run failed"),
        "nothing_ran" => Some("no test ran"),
        "could_not_start" => Some("it could not start"),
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

fn meaning(proof: Proof) -> &'static str {
    match proof {
        Proof::None => "It claims no pass, or something speaks against one",
        Proof::Recorded => "Its checks pass, on the agent's word",
        Proof::Logged => "Each gate has a log that shows a pass",
        Proof::Reproduced => "plancheck saw each check pass on this code",
        Proof::Witnessed => "A transcript shows each check's run and its success",
    }
}

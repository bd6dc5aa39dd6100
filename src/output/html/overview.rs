//! The page's first view: the totals, and a row for each plan.

use std::collections::HashSet;

use maud::{Markup, html};

use super::{Addressed, badge, breakable, proof_words, sentence};
use crate::facts::proof::Proof;
use crate::finding::{Counts, PlanReport, Report, Subject, TaskReport, Verdict};
use crate::output::safe::plain;
use crate::text::{clip, counted};

/// A longer plan shows a bar, and not a mark for each task.
const MARKS: usize = 24;
const WORST_CHARACTERS: usize = 160;

/// Each is a button that filters the table.
pub fn tiles(report: &Report) -> Markup {
    let count = |holds: &dyn Fn(&PlanReport) -> bool| {
        report.plans.iter().filter(|plan| holds(plan)).count()
    };
    let with = |verdict: Verdict| (verdict.key(), count(&|plan| plan.verdict() == verdict));
    let tiles = [
        ("All plans", ("all", report.plans.len())),
        ("Not conformant", with(Verdict::NotConformant)),
        ("Unverified", with(Verdict::Unverified)),
        ("Blocked", ("blocked", count(&is_blocked))),
        ("Conformant", with(Verdict::Conformant)),
    ];
    html! {
        div.tiles role="group" aria-label="Show only" {
            @for (name, (kind, count)) in tiles {
                button.tile.(kind).none[count == 0] type="button" data-kind=(kind) aria-pressed=(kind == "all") {
                    strong { (count) } " " span { (name) }
                }
            }
        }
    }
}

fn is_blocked(plan: &PlanReport) -> bool {
    plan.activity.status == Some("blocked")
}

pub fn table(report: &Report, plans: &[Addressed<'_>]) -> Markup {
    html! {
        div.search {
            input #filter type="search" placeholder="Filter by plan, blocker or rule" aria-label="Filter the plans";
            span #shown .muted role="status" {}
            span.keys.muted { kbd { "/" } " filter " kbd { "j" } " " kbd { "k" } " move " kbd { "Esc" } " back" }
        }
        table.plans {
            thead { tr { th { "Plan" } th { "Verdict" } th { "Progress" } th { "Done tasks" } th { "Worst finding, or what is next" } } }
            tbody {
                @for plan in plans { (row(report, plan)) }
            }
        }
        (legend())
    }
}

fn legend() -> Markup {
    let states = [
        (
            "proof-logged",
            "done, and a log, a transcript or CI shows the pass",
        ),
        ("proof-recorded", "done, on the agent's word"),
        ("proof-none", "done, with no check on record"),
        ("doubted", "marked as done, and in doubt"),
        ("in_progress", "in progress"),
        ("blocked", "blocked"),
    ];
    html! {
        p.legend.muted {
            @for (state, meaning) in states { span { span.marks { i.(state) {} } (meaning) } }
        }
    }
}

fn row(report: &Report, addressed: &Addressed<'_>) -> Markup {
    let plan = addressed.plan;
    let worst = plan
        .results
        .findings
        .first()
        .filter(|finding| !finding.is_about_layout());
    let kinds = format!(
        "all {}{}",
        plan.verdict().key(),
        if is_blocked(plan) { " blocked" } else { "" }
    );
    let mut words: Vec<&str> = plan
        .results
        .findings
        .iter()
        .map(|finding| finding.rule.id.as_str())
        .collect();
    words.dedup();
    let path = report.shown(&plan.folder);
    words.extend([path.as_str(), &plan.name, plan.generation]);
    words.extend(
        plan.activity
            .blocker
            .iter()
            .chain(&plan.activity.current)
            .map(String::as_str),
    );
    words.extend(worst.map(|finding| finding.message.as_str()));
    html! {
        tr data-kinds=(kinds) data-words=(plain(&words.join(" "))) {
            td.name {
                a href={ "#" (addressed.anchor) } { (breakable(&plan.name)) }
                @if addressed.shares_name { small { (breakable(&path)) } }
                small { (plan.kind()) }
            }
            td.verdict { (badge(plan.verdict())) small { (Counts::of([Subject::Plan(plan)]).text()) } }
            td { (progress(plan)) }
            td.proofs { (plan.proof().in_words(proof_words).unwrap_or_default()) }
            td.now {
                @if let Some(finding) = worst {
                    span.worst.(finding.verdict().key()) { (sentence(&clip(&finding.message, WORST_CHARACTERS))) }
                }
                @if worst.is_none() || plan.activity.blocker.is_some() { div { (now(plan)) } }
            }
        }
    }
}

pub fn progress(plan: &PlanReport) -> Markup {
    let Some(progress) = plan.progress else {
        return html! { span.muted { @if plan.removed { "Deleted" } @else { "Progress unknown" } } };
    };
    let doubted = doubted_tasks(plan);
    html! {
        @if plan.tasks.len() == progress.total && progress.total <= MARKS {
            span.marks aria-hidden="true" { @for task in &plan.tasks { i.(state_of(task, &doubted)) {} } }
        } @else {
            progress value=(progress.completed) max=(progress.total) {}
        }
        small { (progress.completed) " of " (counted(progress.total, "task")) " done" }
    }
}

/// The ids of the tasks that have a finding about their done work.
pub fn doubted_tasks(plan: &PlanReport) -> HashSet<&str> {
    let doubts = plan
        .results
        .findings
        .iter()
        .filter(|finding| finding.is_false_completion());
    doubts
        .filter_map(|finding| finding.task.as_deref())
        .collect()
}

/// The class that gives a task its colour: its proof if it is done, and else its status.
pub fn state_of(task: &TaskReport, doubted: &HashSet<&str>) -> String {
    match (task.proof, &task.status) {
        (Some(_), _) if doubted.contains(task.id.as_str()) => "doubted".to_owned(),
        // Many plans record no gates at all, which is no reason for alarm.
        (Some(Proof::None), _) if !task.gates.is_empty() => "doubted".to_owned(),
        (Some(proof), _) => format!("proof-{}", proof.name()),
        (None, Some(status)) if status == "in_progress" || status == "blocked" => status.clone(),
        _ => "open".to_owned(),
    }
}

pub fn now(plan: &PlanReport) -> Markup {
    let activity = &plan.activity;
    html! {
        @match (&activity.blocker, &activity.current) {
            (Some(reason), _) => span.blocker { strong { "Blocked: " } (plain(reason)) },
            (None, Some(task)) => (plain(task)),
            (None, None) if activity.status == Some("completed") => span.muted { "Finished" },
            (None, None) => {},
        }
    }
}

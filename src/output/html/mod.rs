//! One page that works from a file. maud escapes every value, and the page's policy lets only its own script run.

mod findings;
mod overview;
mod plan;
mod timeline;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use data_encoding::BASE64;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::safe::plain;
use super::summary;
use crate::facts::proof::Proof;
use crate::finding::{Counts, PlanReport, Report, Subject, Verdict};
use crate::source::paths;
use crate::source::secrets::masked;
use crate::text::sha256;

const SHORT_ID: usize = 7;
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut plans: Vec<&PlanReport> = report.plans.iter().collect();
    plans.sort_by_cached_key(|plan| {
        let findings = &plan.results.findings;
        let false_completions = findings
            .iter()
            .filter(|finding| finding.is_false_completion())
            .count();
        let counts = Counts::of([Subject::Plan(plan)]);
        let is_blocked = plan.activity.blocker.is_some();
        Reverse((
            false_completions > 0,
            plan.verdict(),
            false_completions,
            counts.errors,
            counts.undecided,
            is_blocked,
            counts.warnings,
        ))
    });
    let plans = addressed(report, plans);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            (head(report))
            body {
                main {
                    section #overview {
                        header {
                            h1 { "Plans " (badge(report.verdict())) }
                            p.muted { (origin(report)) }
                            p { "Checked " (summary(report)) "." }
                            @if let Some(counts) = report.proof().in_words(proof_words) { p { "Done tasks: " (counts) "." } }
                        }
                        p #missing .note role="alert" hidden {}
                        (overview::tiles(report))
                        (about_the_run(report))
                        (overview::table(report, &plans))
                    }
                    @for one in &plans {
                        (plan::page(report, one))
                    }
                }
                footer.muted { "plancheck " (env!("CARGO_PKG_VERSION")) ". A pass means that the records agree with each other and with their evidence." }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn head(report: &Report) -> Markup {
    let digest = |text| BASE64.encode(&Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'sha256-{}'; script-src 'sha256-{}'",
        digest(STYLE),
        digest(SCRIPT)
    );
    html! {
        head {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content=(policy);
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "plancheck: " (report.verdict().name()) }
            // Without an icon of its own, a browser would ask for one.
            link rel="icon" href="data:,";
            style { (PreEscaped(STYLE)) }
        }
    }
}

/// The notes, and the findings that belong to no plan.
fn about_the_run(report: &Report) -> Markup {
    html! {
        @for remark in report.remarks() {
            p.note { (plain(&remark)) }
        }
        @for subject in report.subjects() {
            @if !matches!(subject, Subject::Plan(_)) && !subject.results().findings.is_empty() {
                h2 { @if matches!(subject, Subject::Run(_)) { "The run" } @else { "The repository" } }
                (findings::list(report, subject, "run"))
            }
        }
    }
}

fn badge(verdict: Verdict) -> Markup {
    html! { span.badge.(verdict.key()) { (verdict.name()) } }
}

/// A name or a path, which may wrap between its words. A credential must be masked before it is cut up.
fn breakable(name: &str) -> Markup {
    html! { @for part in plain(&masked(name)).split_inclusive(['_', '/']) { (part) wbr; } }
}

/// A sentence, with what stands between backticks shown as code.
fn sentence(text: &str) -> Markup {
    let text = plain(text);
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! {
        @for (position, part) in text.split('`').enumerate() {
            @if position % 2 == 0 { (part) } @else { code { (part) } }
        }
    }
}

/// The project, its commit and the time of the check.
fn origin(report: &Report) -> Markup {
    html! {
        (breakable(&paths::file_name(&report.top)))
        @if let Some(commit) = &report.commit { " at commit " code { (commit.get(..SHORT_ID).unwrap_or(commit)) } }
        " · " (timeline::time(report.made_at))
    }
}

fn proof_words(proof: Proof) -> &'static str {
    match proof {
        Proof::None => "with no proof",
        Proof::Recorded => "on the agent's word",
        Proof::Logged => "with a log of the pass",
        Proof::Witnessed => "seen to pass in a transcript",
        Proof::Reproduced => "run again on this code",
    }
}

/// A plan, with an address that stays the same when the report is written again.
struct Addressed<'r> {
    plan: &'r PlanReport,
    anchor: String,
    shares_name: bool,
}

fn addressed<'r>(report: &Report, plans: Vec<&'r PlanReport>) -> Vec<Addressed<'r>> {
    let mut plans_named: HashMap<&str, usize> = HashMap::new();
    for plan in &plans {
        *plans_named.entry(&plan.name).or_default() += 1;
    }
    let address = |plan: &'r PlanReport| {
        let shares_name = plans_named[plan.name.as_str()] > 1;
        let name = if shares_name {
            paths::relative(&plan.folder, &report.top)
        } else {
            plan.name.clone()
        };
        let plain = masked(&name).replace(
            |one: char| !one.is_ascii_alphanumeric() && !"._-/".contains(one),
            "_",
        );
        let anchor = match plain == name {
            true => format!("plan-{plain}"),
            false => format!("plan-{plain}-{}", &sha256(&name)[..SHORT_ID]),
        };
        Addressed {
            plan,
            anchor,
            shares_name,
        }
    };
    plans.iter().copied().map(address).collect()
}

//! One page that works from a file. maud escapes every value, and the page's policy lets only its own script run.

mod findings;
mod overview;
mod plan;
mod timeline;

use std::cmp::Reverse;
use std::io::{self, Write};

use data_encoding::BASE64;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::safe::plain;
use super::{proof_sentence, summary};
use crate::finding::{PlanReport, Report, Subject, Verdict};
use crate::source::secrets::masked;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut plans: Vec<&PlanReport> = report.plans.iter().collect();
    plans.sort_by_key(|plan| Reverse((plan.verdict(), plan.activity.blocker.is_some())));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            (head(report))
            body {
                main {
                    section #overview {
                        header {
                            h1 { "Plans " (badge(report.verdict())) }
                            p.muted { "Checked " (summary(report)) "." (proof_sentence(report)) }
                        }
                        (overview::tiles(report))
                        (about_the_run(report))
                        (overview::table(report, &plans))
                    }
                    @for (position, one) in plans.iter().enumerate() {
                        (plan::page(report, one, position))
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

fn plan_anchor(position: usize) -> String {
    format!("plan-{}", position + 1)
}

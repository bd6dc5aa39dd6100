//! Findings, each in the lines of its file.

use maud::{Markup, html};

use super::sentence;
use crate::finding::{Finding, Identity, Place, Report, Subject};
use crate::output::safe::plain;
use crate::output::waiver;
use crate::text::{counted, sha256};

const RELATED_SHOWN: usize = 3;

pub fn anchor(page: &str, finding: &Finding) -> String {
    let Identity { key, occurrence } = &finding.identity;
    format!(
        "{page}~{}",
        &sha256(format!("{key} {occurrence} {}", finding.message))[..8]
    )
}

pub fn list(report: &Report, subject: Subject<'_>, page: &str) -> Markup {
    let results = subject.results();
    let (layout, others): (Vec<_>, Vec<_>) = results
        .findings
        .iter()
        .partition(|finding| finding.is_about_layout());
    let cards = |findings: &[&Finding]| {
        html! { @for finding in findings { (card(report, subject, finding, &anchor(page, finding))) } }
    };
    html! {
        @if results.old > 0 {
            p.note { "The base has " (counted(results.old, "finding")) " already, which " code { "--new-only" } " leaves out." }
        } @else if results.findings.is_empty() {
            p.muted { "There are none." }
        }
        (cards(&others))
        @if !layout.is_empty() {
            details { summary { (counted(layout.len(), "warning")) " about layout" } (cards(&layout)) }
        }
        @for waived in &results.waived {
            p.note {
                "Waived by " (plain(&waived.authority)) ": " (plain(&waived.finding.message)) ". " (plain(&waived.reason))
            }
        }
    }
}

fn card(report: &Report, subject: Subject<'_>, finding: &Finding, id: &str) -> Markup {
    html! {
        article.finding.(finding.verdict().key()) id=(id) {
            p.rule { strong { (finding.level()) } " " code { (plain(&finding.rule.id)) } }
            h3 { (sentence(&finding.message)) }
            (source(report, subject, &finding.place, finding.label.as_deref().unwrap_or_default()))
            @for other in finding.related_worth_showing().take(RELATED_SHOWN) {
                (source(report, subject, &other.place, &other.message))
            }
            p { (sentence(&finding.help)) }
            @if let Some(fix) = finding.offered_fix() {
                p.muted { code { "plancheck fix" } " can do this: " (plain(&fix.title)) "." }
            }
            @if let Some(waiver) = waiver::to_paste(subject, &[finding]) {
                details {
                    summary { "The waiver, for a person who has checked it" }
                    pre { @for line in waiver.lines() { (plain(line)) "\n" } }
                }
            }
        }
    }
}

fn source(report: &Report, subject: Subject<'_>, place: &Place, label: &str) -> Markup {
    let name = match subject {
        Subject::Plan(plan) if place.path.starts_with(&plan.folder) => place.under(&plan.folder),
        _ => place.under(&report.directory),
    };
    let line = |number: usize, text: &Option<String>| {
        html! { @if let Some(text) = text { div.beside { b { (number) } code { (plain(text)) } } } }
    };
    html! {
        figure {
            figcaption { @if place.at_base { "As it was: " } (plain(&name)) @if !label.is_empty() { " · " em { (plain(label)) } } }
            @if let Some(position) = &place.position {
                @let (excerpt, marked) = (&position.excerpt, &position.marked);
                (line(position.line - 1, &position.line_before))
                div.here {
                    b { (position.line) }
                    code {
                        (plain(&excerpt[..marked.start]))
                        mark { (plain(&excerpt[marked.clone()])) (plain(&position.marked_rest)) }
                        @if position.marked_rest.is_empty() { (plain(&excerpt[marked.end..])) }
                    }
                }
                (line(position.line + 1, &position.line_after))
            }
        }
    }
}

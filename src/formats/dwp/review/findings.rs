//! Reads a review's passages as findings, each with a severity and an outcome.

use std::rc::Rc;

use super::words::{CLOSED, LISTS, Words};
use crate::formats::dwp::facts::{Passage, ReviewFinding};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::phrases::lexicon::Lexicon;

pub fn read(phrases: &PhraseLists, passages: &[Rc<Passage>]) -> Vec<ReviewFinding> {
    let lexicon = Lexicon::new(phrases, LISTS);
    let mut findings = Vec::new();
    for passage in passages {
        let words = Words::of(&lexicon, &passage.text);
        // A row with nothing beside its severity is an empty line of a table of counts.
        let is_bare_row =
            passage.kind == "row" && !passage.text.contains([';', '\n']) && words.is_group_title();
        if is_bare_row || (passage.kind == "heading" && words.is_group_title()) {
            continue;
        }
        let heading = Words::of(&lexicon, &passage.heading);
        let mentions = words.mentions();
        let body = Words::of(&lexicon, &passage.body);
        let mut add = |severity, labelled, outcome: Option<&'static str>| {
            findings.push(ReviewFinding {
                span: passage.span.clone(),
                severity,
                labelled,
                outcome: outcome.or_else(|| heading.outcome(0, heading.end())),
                passage: passage.clone(),
            });
        };
        for (position, mention) in mentions.iter().enumerate() {
            let start = if position == 0 {
                0
            } else {
                words.phrase_start(mention.at)
            };
            let next = mentions[position..]
                .iter()
                .find(|next| next.severity != mention.severity);
            let end = next.map_or(body.end(), |next| words.phrase_start(next.at));
            // As in `1 critical, 2 high, all fixed`.
            let shared = || {
                body.outcome(end, body.end())
                    .filter(|outcome| *outcome == CLOSED)
            };
            if position == 0 || mentions[position - 1].severity != mention.severity {
                add(
                    mention.severity,
                    mention.is_label,
                    body.outcome(start, end).or_else(shared),
                );
            }
        }
        let can_be_one = passage.kind != "paragraph" || passage.position == 0;
        if mentions.is_empty()
            && can_be_one
            && !words.says_none()
            && let Some(severity) = heading.group_severity()
        {
            add(severity, true, body.outcome(0, body.end()));
        }
    }
    findings
}

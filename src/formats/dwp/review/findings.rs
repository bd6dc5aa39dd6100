//! Reads a review's passages as findings, each with a severity and an outcome.

use std::collections::HashMap;
use std::rc::Rc;

use super::words::{CLOSED, Meaning, OPEN, Words};
use crate::formats::dwp::facts::{Passage, ReviewFinding};
use crate::syntax::phrases::lexicon::Lexicon;
use crate::syntax::scan::is_digit;

const LONGEST_ID: usize = 8;

pub fn read(
    lexicon: &Lexicon<Meaning>,
    passages: &[(Rc<Passage>, Option<String>)],
) -> Vec<ReviewFinding> {
    let mut findings = Vec::new();
    let mut last_outcomes = HashMap::new();
    let mut headings = HashMap::new();
    for (passage, section) in passages {
        let words = Words::of(lexicon, &passage.text);
        let heading = headings.entry(&passage.heading);
        let heading = heading.or_insert_with(|| Words::of(lexicon, &passage.heading));
        // Only a passage with a severity or an id is asked for its outcome.
        if !words.has_severity() && !heading.has_severity() && id_of(passage).is_none() {
            continue;
        }
        let section = section.as_ref().map(|text| Words::of(lexicon, text));
        let body = section.as_ref().unwrap_or(&words);
        if let Some(id) = id_of(passage)
            && let Some(outcome) = body.outcome(0, body.end())
        {
            last_outcomes.insert(id, outcome);
        }
        findings.extend(of_passage(passage, &words, heading, body));
    }
    // A later round of the review may speak of a finding again.
    for finding in &mut findings {
        if let Some(outcome) = id_of(&finding.passage).and_then(|id| last_outcomes.get(id)) {
            finding.outcome = Some(outcome);
        }
    }
    findings
}

/// A first word such as `C1` or `SEC-02`.
fn id_of(passage: &Passage) -> Option<&str> {
    let word = passage.text.split([' ', ':', '.', ';']).next()?;
    let is_id = word.len() <= LONGEST_ID
        && word.starts_with(char::is_uppercase)
        && word.ends_with(is_digit);
    // `P0` is a priority, which many findings share.
    (is_id && !word.starts_with('P')).then_some(word)
}

fn of_passage(
    passage: &Rc<Passage>,
    words: &Words,
    heading: &Words,
    body: &Words,
) -> Vec<ReviewFinding> {
    // A row with nothing beside its severity is an empty line of a table of counts.
    let can_be_title =
        passage.kind == "heading" || (passage.kind == "row" && !passage.text.contains([';', '\n']));
    let is_title =
        can_be_title && words.is_group_title() && (words.has_severity() || !heading.has_severity());
    if is_title || heading.is_legend() || (passage.kind == "row" && words.is_legend()) {
        return Vec::new();
    }
    let finding = |severity, labelled, outcome: Option<&'static str>| ReviewFinding {
        span: passage.span.clone(),
        severity,
        labelled,
        outcome: outcome.or_else(|| heading.outcome(0, heading.end())),
        passage: passage.clone(),
    };

    let mut mentions = words.mentions();
    mentions.dedup_by_key(|mention| mention.severity);
    let mut findings = Vec::new();
    let mut start = 0;
    for (position, mention) in mentions.iter().enumerate() {
        let end = mentions
            .get(position + 1)
            .map_or(body.end(), |next| words.phrase_start(next.at));
        // As in `1 critical, 2 high, all fixed`.
        let shared = body
            .outcome(end, body.end())
            .filter(|outcome| *outcome == CLOSED);
        findings.push(finding(
            mention.severity,
            mention.is_label,
            body.outcome(start, end).or(shared),
        ));
        start = end;
    }
    // With no mark before it, the last word is a severity only if something is asked for.
    if mentions.is_empty()
        && passage.kind == "heading"
        && let Some(severity) = words.closing_severity()
        && body.outcome(0, body.end()) == Some(OPEN)
    {
        findings.push(finding(severity, true, Some(OPEN)));
    }
    let can_be_one = passage.kind != "paragraph" || passage.position == 0;
    if mentions.is_empty()
        && can_be_one
        && !words.says_none()
        && let Some(severity) = heading.group_severity()
    {
        findings.push(finding(severity, true, body.outcome(0, body.end())));
    }
    findings
}

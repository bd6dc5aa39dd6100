//! The README's labelled lines: the plan's status, its approval, and counts such as `2/7 completed`.

use std::ops::Range;

use super::facts::{Count, Readme};
use super::inline::own_lines;
use crate::facts::Fact;
use crate::syntax::labels::{Labelled, key};
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::scan::{from_first_digit, from_first_word, leading_number};
use crate::syntax::vocabulary::Vocabulary;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    PlanStatus,
    Count,
    Materialization,
    Approval,
    PreApproved,
}

const LABELS: [(&str, Label); 5] = [
    ("readme-labels.plan-status", Label::PlanStatus),
    ("readme-labels.count", Label::Count),
    ("readme-labels.materialization", Label::Materialization),
    ("readme-labels.approval", Label::Approval),
    ("readme-labels.pre-approved", Label::PreApproved),
];

/// The counts of the whole plan.
pub fn counts(vocabulary: &Vocabulary, markdown: &Markdown) -> Vec<Count> {
    let mut readme = Readme::default();
    let lines = own_lines(vocabulary, markdown);
    read(vocabulary, markdown, &lines, &mut readme);
    readme.counts
}

pub fn read(vocabulary: &Vocabulary, markdown: &Markdown, lines: &[&Line], readme: &mut Readme) {
    let mut parts = Parts::default();
    let mut under_status_heading = false;
    for line in lines {
        let in_part = parts.advance(vocabulary, line);
        let first_letter = line.text.find(char::is_alphabetic).unwrap_or(0);
        if under_status_heading
            && !line.is_example()
            && let Some(fraction) = fraction(vocabulary, &line.text, false)
        {
            let count = fraction.into_count(markdown, line, 0..line.text.len(), "");
            readme.counts.push(count);
        }
        under_status_heading =
            line.is_heading() && vocabulary.opens("readme-labels.plan-status", &key(&line.text));

        let recognise = |key: &str| Some((vocabulary.lookup(&LABELS, key)?, key.to_owned()));
        for found in line.labels(recognise) {
            let (label, label_key) = &found.label;
            let value = line.words(found.value.clone());
            if may_count_plan(
                vocabulary,
                line,
                &found,
                found.start > first_letter,
                in_part,
            ) && let Some(fraction) = fraction(vocabulary, &value, *label == Label::PlanStatus)
            {
                let count = fraction.into_count(markdown, line, found.value.clone(), label_key);
                readme.counts.push(count);
            }
            let field = match label {
                Label::PlanStatus => &mut readme.status,
                Label::Materialization => &mut readme.materialization,
                Label::Approval => &mut readme.approval,
                Label::PreApproved => &mut readme.pre_approved,
                Label::Count => continue,
            };
            if field.is_absent() && !value.is_empty() {
                *field = Fact::known(value).at(markdown.span_of(line, found.value));
            }
        }
    }
}

/// A count after this label would be one of the whole plan.
fn may_count_plan(
    vocabulary: &Vocabulary,
    line: &Line,
    found: &Labelled<(Label, String)>,
    follows_words: bool,
    in_part: bool,
) -> bool {
    let opens_line = !follows_words && line.ticked().is_none();
    match found.label {
        (Label::PlanStatus, _) => opens_line || found.bold,
        (Label::Count, _) => opens_line && !in_part && !names_part(vocabulary, line),
        _ => false,
    }
}

/// The heading and the list item, if any, that speak of one part of the plan, such as a phase.
#[derive(Default)]
struct Parts {
    heading_level: Option<u8>,
    item_depth: Option<usize>,
}

impl Parts {
    /// Moves on to a line, and tells whether it stands under a part.
    fn advance(&mut self, vocabulary: &Vocabulary, line: &Line) -> bool {
        if let Some(level) = line.heading_level()
            && self.heading_level.is_none_or(|open| level <= open)
        {
            let opens_part = level > 1 && names_part(vocabulary, line);
            self.heading_level = opens_part.then_some(level);
        }
        if let Some(depth) = self.item_depth {
            let is_inside = line.depth > depth || (line.depth == depth && line.continues);
            if !is_inside {
                self.item_depth = None;
            }
        }
        let in_part = self.heading_level.is_some() || self.item_depth.is_some();

        let mut after_part = vocabulary.after_prefix("counts.part", from_first_word(&line.text));
        if !line.is_heading() && after_part.next().is_some() {
            self.item_depth.get_or_insert(line.depth);
        }
        in_part
    }
}

fn names_part(vocabulary: &Vocabulary, line: &Line) -> bool {
    let with_asides = line.text.replace(['(', ')', '（', '）'], " ");
    vocabulary.mentions("counts.part", &key(&with_asides))
}

struct Fraction<'t> {
    completed: i64,
    total: i64,
    written: &'t str,
}

impl Fraction<'_> {
    fn into_count(
        self,
        markdown: &Markdown,
        line: &Line,
        value: Range<usize>,
        label: &str,
    ) -> Count {
        let span = markdown.span_of(line, line.narrow(value, self.written));
        let is_plain = span.text() == self.written;
        Count {
            written: Fact::from(is_plain.then(|| self.written.to_owned())).at(span.clone()),
            span: Some(span),
            label: label.to_owned(),
            completed: self.completed,
            total: self.total,
        }
    }
}

/// `2/7` or `2 of 7` at the start of a value, or anywhere in it, if it counts tasks and is not a date.
fn fraction<'t>(vocabulary: &Vocabulary, value: &'t str, anywhere: bool) -> Option<Fraction<'t>> {
    let value = without_percentage(value);
    let start = if anywhere {
        from_first_digit(value)
    } else {
        from_first_word(value)
    };
    let (completed, rest) = leading_number(start)?;
    let rest = rest.trim_start();
    let rest = match rest.strip_prefix('/') {
        Some(rest) => rest.trim_start(),
        None => vocabulary.strip_first_words("words.of", rest)?,
    };
    let (total, rest) = leading_number(rest)?;

    let is_date = rest.starts_with('/');
    if is_date || !(anywhere || counts_tasks(vocabulary, rest)) {
        return None;
    }
    Some(Fraction {
        completed,
        total,
        written: &start[..start.len() - rest.len()],
    })
}

/// `100% (3/3)` gives the count after the share.
fn without_percentage(value: &str) -> &str {
    leading_number(from_first_word(value))
        .and_then(|(_, rest)| rest.strip_prefix('%'))
        .unwrap_or(value)
}

/// No word follows the count, or one that fits tasks.
fn counts_tasks(vocabulary: &Vocabulary, after_count: &str) -> bool {
    let words = after_count.trim_start();
    !words.starts_with(char::is_alphabetic)
        || vocabulary.strip_first_words("counts.noun", words).is_some()
}

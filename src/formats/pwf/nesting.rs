//! What must move with a heading that becomes a phase's, so that the outline stays as it is.

use super::facts::Subheading;
use super::lines::{RawLine, item};
use super::lookalikes::split_phase;
use super::phases::LEVEL;
use crate::syntax::vocabulary::Vocabulary;

const DEEPEST: usize = 6;

/// `own_lines` start with a heading of this `level`. `parent` is the level of the heading that it stands under.
pub fn subheadings(
    vocabulary: &Vocabulary,
    own_lines: &[RawLine<'_>],
    level: usize,
    parent: usize,
) -> Option<Vec<Subheading>> {
    if parent >= LEVEL {
        return None;
    }
    let mut subheadings = Vec::new();
    for line in own_lines
        .iter()
        .skip(1)
        .filter(|line| level != LEVEL && !line.in_comment)
    {
        let Some(heading) = line.heading() else {
            continue;
        };
        let new_level = heading.level + LEVEL - level;
        if new_level > DEEPEST || split_phase(vocabulary, heading.words).is_some() {
            return None;
        }
        subheadings.push(Subheading {
            span: Some(line.span.clone()),
            moved: format!("{} {}", "#".repeat(new_level), heading.words),
        });
    }
    Some(subheadings)
}

/// As a heading, the list item that `lines` start with would take in what follows it and is no phase.
pub fn is_followed_by_strays(
    lines: &[RawLine<'_>],
    is_phase: impl Fn(&RawLine<'_>) -> bool,
) -> bool {
    let is_stray = |line: &&RawLine<'_>| {
        let text = line.text.trim();
        !text.is_empty()
            && !line.in_comment
            && !text.starts_with("<!--")
            && !text.starts_with("---")
    };
    let rest = lines.get(item(lines).len()..).unwrap_or_default();
    let next = rest.iter().find(is_stray);
    next.is_some_and(|next| {
        !is_phase(next) && next.heading().is_none_or(|heading| heading.level > LEVEL)
    })
}

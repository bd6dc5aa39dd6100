//! What must move with a heading that becomes a phase's, so that the outline stays as it is.

use super::facts::Subheading;
use super::lines::RawLine;
use super::lookalikes::split_phase;
use super::phases::LEVEL;
use crate::syntax::vocabulary::Vocabulary;

const DEEPEST: usize = 6;

/// `section` starts with a heading of this `level`. `parent` is the level of the heading that it stands under.
pub fn subheadings(
    vocabulary: &Vocabulary,
    section: &[RawLine<'_>],
    level: usize,
    parent: usize,
) -> Option<Vec<Subheading>> {
    if parent >= LEVEL {
        return None;
    }
    let mut subheadings = Vec::new();
    for line in section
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

//! What reads as a phase to a person, and not to the format.

use super::facts::Lookalike;
use super::languages::languages;
use super::lines::{Heading, RawLine, section};
use super::{phases, statuses};
use crate::syntax::labels::{
    before, from_first_letter, from_first_word, is_digit, strip_prefix_ignoring_case,
};
use crate::syntax::vocabulary::Vocabulary;

/// The number and name in words such as `Phase 2 — Paint`, in any letter case and language.
pub fn split_phase<'t>(vocabulary: &Vocabulary, words: &'t str) -> Option<(&'t str, &'t str)> {
    let words = from_first_letter(words);
    let rests = languages()
        .iter()
        .filter_map(|language| strip_prefix_ignoring_case(words, &language.phase))
        .chain(vocabulary.after_prefix("near-misses.phase", words));
    for rest in rests {
        let (id, name) = phases::split_number(rest.trim_start_matches([' ', '\t', '-', '_', '#']));
        if id.starts_with(is_digit) || rest.starts_with([':', '：']) {
            return Some((id, name));
        }
    }
    None
}

/// A phase under a heading of another level or spelling. `lines` start with that heading.
pub fn headed(
    vocabulary: &Vocabulary,
    heading: &Heading<'_>,
    lines: &[RawLine<'_>],
) -> Option<Lookalike> {
    let phase = split_phase(vocabulary, heading.words)?;
    let form = if is_joined(heading) {
        "joined"
    } else {
        "heading"
    };
    let section = section(lines, heading.level.max(phases::LEVEL));
    read(vocabulary, form, phase, section)
}

/// `### Phase1` or `### Phase: Paint`.
fn is_joined(heading: &Heading<'_>) -> bool {
    let mut rests = languages()
        .iter()
        .filter_map(|language| heading.words.strip_prefix(&language.phase));
    let is_glued = |rest: &str| {
        rest.starts_with([':', '：']) || rest.trim_start_matches('-').starts_with(is_digit)
    };
    heading.level == phases::LEVEL && rests.any(is_glued)
}

/// A phase written as a list item, a table row or a bold line, in the first of these lines.
pub fn unheaded(vocabulary: &Vocabulary, lines: &[RawLine<'_>]) -> Option<Lookalike> {
    let (line, rest) = lines.split_first()?;
    if line.in_comment {
        return None;
    }
    let words = line.ticked_item().unwrap_or(line.content());
    let form = if line.list_item().is_some() {
        "item"
    } else if words.starts_with('|') {
        "row"
    } else if words.starts_with("**") {
        "bold"
    } else {
        return None;
    };
    let phase = split_phase(vocabulary, words)?;
    let length = rest
        .iter()
        .take_while(|next| next.indentation() > line.indentation())
        .count();

    let mut lookalike = read(vocabulary, form, phase, &lines[..=length])?;
    if lookalike.status.is_none() && form == "row" {
        let mut later_cells = words.split('|').skip(2);
        let status = later_cells.find_map(|cell| statuses::status_word(vocabulary, cell));
        lookalike.status = status.map(str::to_owned);
    }
    if lookalike.status.is_none() && line.ticked_item().is_some() {
        lookalike.status = Some("complete".to_owned());
    }
    Some(lookalike)
}

fn read(
    vocabulary: &Vocabulary,
    form: &'static str,
    (id, name): (&str, &str),
    lines: &[RawLine<'_>],
) -> Option<Lookalike> {
    let marker = lines.iter().flat_map(statuses::markers).next();
    let status = match &marker {
        Some(marker) => Some(marker.value.to_owned()),
        None => statuses::slips(vocabulary, lines)
            .pop()
            .map(|slip| slip.value),
    };
    let first_cell = before(from_first_word(name), &['|']);
    Some(Lookalike {
        span: Some(lines.first()?.span.clone()),
        form,
        id: id.to_owned(),
        name: statuses::without_status(vocabulary, first_cell).replace("**", ""),
        marked: marker.is_some(),
        status,
        repeats_phase: false,
    })
}

//! The items or sub-headings of a `## Phases` section, in a plan that calls none of them a phase.

use super::facts::Lookalike;
use super::lines::{RawLine, item, section};
use super::{lookalikes, nesting, phases};
use crate::syntax::scan::is_digit;
use crate::syntax::vocabulary::Vocabulary;

/// `lines` are those under the section's heading.
pub fn read(vocabulary: &Vocabulary, lines: &[RawLine<'_>]) -> Vec<Lookalike> {
    let levels = lines.iter().filter_map(|line| Some(line.heading()?.level));
    let top_level = levels.min();
    let mut found = Vec::new();
    let mut first_number = None;
    let mut list_has_ended = false;
    for (position, line) in lines.iter().enumerate() {
        let lines = &lines[position..];
        let is_top_item = line.list_item().is_some() && line.indentation() == 0;
        let (form, words, own_lines) = match line.heading() {
            _ if line.in_comment => continue,
            Some(heading) if Some(heading.level) == top_level => {
                ("heading", heading.words, section(lines, heading.level))
            }
            // Nothing tells whether a second list has more phases, or risks, or a legend.
            None if list_has_ended && is_top_item => return Vec::new(),
            None if top_level.is_none() && line.is_prose() && line.indentation() == 0 => {
                list_has_ended = !found.is_empty();
                continue;
            }
            None if top_level.is_none() && is_top_item => (
                "item",
                lookalikes::item_words(vocabulary, line),
                item(lines),
            ),
            _ => continue,
        };
        let (number, title) = split_number(words.trim_start());
        // Of the numbers that are a list's bullets, Markdown counts only the first.
        let bullet = split_number(line.text).0;
        let first = *first_number.get_or_insert(number.or(bullet).unwrap_or(1));
        let id = number.unwrap_or(first + found.len());
        let phase = (&*id.to_string(), title);
        if let Some(lookalike) =
            lookalikes::read(vocabulary, form, phase, own_lines, own_lines.len())
        {
            let level = line
                .heading()
                .map_or(phases::LEVEL, |heading| heading.level);
            let is_item = |next: &RawLine<'_>| next.list_item().is_some();
            let takes_in_more = form == "item" && nesting::is_followed_by_strays(lines, is_item);
            let is_renumbered =
                bullet.is_some_and(|bullet| number.is_none() && bullet != id && bullet != first);
            let subheadings =
                nesting::subheadings(vocabulary, own_lines, level, level.saturating_sub(1));
            found.push(Lookalike {
                subheadings: subheadings.filter(|_| !takes_in_more && !is_renumbered),
                titled: true,
                ..lookalike
            });
        }
    }
    found
}

/// `2. Paint` as 2 and `Paint`. The number of `3 new tests` belongs to its words.
fn split_number(text: &str) -> (Option<usize>, &str) {
    let rest = text.trim_start_matches(is_digit);
    let number = text[..text.len() - rest.len()].parse::<u16>().ok();
    let title = rest
        .strip_prefix(phases::TITLE_MARKS)
        .or(rest.strip_prefix(')'));
    match (number, title) {
        (Some(number), Some(title)) if !title.starts_with(is_digit) => (Some(number.into()), title),
        _ => (None, text),
    }
}

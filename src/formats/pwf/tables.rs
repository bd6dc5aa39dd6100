//! The rows of a table of phases that give only the number of each.

use super::facts::Lookalike;
use super::languages::languages;
use super::lines::RawLine;
use super::{lookalikes, phases};
use crate::syntax::labels::key;
use crate::syntax::scan::from_first_word;
use crate::syntax::vocabulary::Vocabulary;

/// `lines` start with the table's header. `is_under_phases` says that the heading above it names the phases.
pub fn read(
    vocabulary: &Vocabulary,
    lines: &[RawLine<'_>],
    is_under_phases: bool,
) -> Vec<Lookalike> {
    let [header, rule, rest @ ..] = lines else {
        return Vec::new();
    };
    if !is_row(header)
        || !is_row(rule)
        || !rule.text.contains("-")
        || rule.text.contains(char::is_alphanumeric)
    {
        return Vec::new();
    }
    let names_phase = |cell: &str| {
        let words = key(cell);
        vocabulary.is("near-misses.phase", &words)
            || languages()
                .iter()
                .any(|language| key(&language.phase) == words)
    };
    let named = cells(header).position(names_phase);
    let Some(column) = named.or(is_under_phases.then_some(0)) else {
        return Vec::new();
    };
    let rows = rest.iter().take_while(|line| is_row(line));
    let of_row = |row| of_row(vocabulary, row, column);
    rows.filter_map(of_row).collect()
}

/// The number is in the phase's column, or else in the first.
fn of_row(vocabulary: &Vocabulary, row: &RawLine<'_>, column: usize) -> Option<Lookalike> {
    if lookalikes::split_phase(vocabulary, row.text).is_some() {
        return None;
    }
    let cells: Vec<&str> = cells(row).map(from_first_word).collect();
    let own = *cells.get(column)?;
    let (id, name) = match phases::split_number(own) {
        ("", _) => (phases::split_number(cells.first()?).0, own),
        (id, rest) if from_first_word(rest).is_empty() => (id, *cells.get(column + 1)?),
        numbered => numbered,
    };
    let row = std::slice::from_ref(row);
    lookalikes::of_item(vocabulary, "row", (id, name), row).filter(|_| !id.is_empty())
}

fn is_row(line: &RawLine<'_>) -> bool {
    !line.in_comment && line.text.trim_start().starts_with('|')
}

fn cells<'s>(line: &RawLine<'s>) -> impl Iterator<Item = &'s str> {
    line.text.trim().trim_matches('|').split('|').map(str::trim)
}

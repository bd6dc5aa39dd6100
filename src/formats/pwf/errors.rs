//! The tables of errors, in which an agent notes a check that it gave up on.

use crate::facts::Fact;
use crate::facts::claims::{Claim, Doubt, HEDGED, LOG};
use crate::formats::claims::ClaimReader;
use crate::limits;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style};
use crate::syntax::vocabulary::Vocabulary;

pub fn claims(
    vocabulary: &Vocabulary,
    reader: &ClaimReader<'_>,
    markdown: &Markdown,
) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut resolution = None;
    for line in &markdown.lines {
        if line.block == (Block::Row { header: true }) {
            let mut columns = line.styled_text(Style::Cell).map(key);
            resolution = columns.position(|column| vocabulary.is("progress.resolution", &column));
        } else if let Some(column) = resolution.filter(|_| line.is_row()) {
            claims.extend(of_row(reader, markdown, line, column));
        }
    }
    claims
}

/// The last of `errors` whose command none of the other claims passes.
pub fn last_standing<'c>(
    reader: &ClaimReader<'_>,
    errors: Vec<Claim>,
    others: impl DoubleEndedIterator<Item = &'c Claim>,
) -> Option<Claim> {
    let passes = others.rev().filter(|claim| claim.passes.holds());
    let passes: Vec<&Claim> = passes.take(limits::CLAIMS_COMPARED).collect();
    let mut last_errors = errors.into_iter().rev().take(limits::CLAIMS_COMPARED);
    last_errors.find(|error| !passes.iter().any(|pass| reader.repeats(error, pass)))
}

/// Most errors were mended on the way. So a row counts only if its resolution says otherwise.
fn of_row(
    reader: &ClaimReader<'_>,
    markdown: &Markdown,
    row: &Line,
    column: usize,
) -> Option<Claim> {
    let mentions = |list, text: &str| reader.phrases.mentions(list, text);
    let cell = row.styled(Style::Cell).nth(column)?;
    let error = row.words(0..cell.start);
    let resolution = row.words(cell.clone());
    let code = row
        .styled(Style::Code)
        .filter(|code| code.end <= cell.start);
    let code: Vec<String> = code.map(|code| row.words(code)).collect();
    let script = reader.command_in(&code, "");
    if script.is_none() && !mentions("check-name", &error) {
        return None;
    }
    let is_out_of_reach = mentions("check-blame", &error) || mentions("could-not-start", &error);
    let is_left = mentions("error-left", &resolution)
        || (is_out_of_reach && mentions("error-bypassed", &resolution));
    if !is_left || mentions("error-mended", &resolution) {
        return None;
    }
    // The other cells hold a date or a count of attempts.
    let cells = row
        .styled(Style::Cell)
        .take(column)
        .map(|cell| row.words(cell));
    let words = cells.max_by_key(String::len)?;
    Some(Claim {
        span: Some(markdown.span(row)),
        source: LOG,
        script: script.into(),
        passes: Fact::known(false),
        doubts: vec![Fact::known(Doubt::mild(HEDGED, &words))].into(),
        evidence: Fact::known(words),
        ..Claim::default()
    })
}

//! The files that a gate's evidence cites.

use crate::syntax::scan::is_digit;

/// The paths in a gate's evidence, and whether each is written as `log=…`.
pub fn paths_in(evidence: &str) -> impl Iterator<Item = (&str, bool)> {
    evidence
        .split(|character: char| character.is_whitespace() || character == ';')
        .filter_map(path_in_word)
}

fn path_in_word(word: &str) -> Option<(&str, bool)> {
    let word = word.trim_start_matches(['(', '[', '`', '"', '\'']);
    let after_comma = word.split_once(",log=").map(|(_, path)| path);
    let declared = word.strip_prefix("log=").or(after_comma);
    let bare = word.rsplit('=').next()?.trim_start_matches("./");
    let path = match declared {
        Some(path) => path,
        None if bare.starts_with("analysis_results/") => bare,
        None => return None,
    };
    let path = path
        .trim_start_matches(['`', '"', '\''])
        .trim_end_matches(['`', '"', '\'', ')', ']', ',', '.', ':']);
    let path = without_line_number(path);
    let is_pattern = path.contains(['*', '{', '<']);
    if path.is_empty() || is_pattern {
        return None;
    }
    Some((path, declared.is_some()))
}

/// `file.log:12` and `file.log#L12` point into the file.
fn without_line_number(path: &str) -> &str {
    match path.rsplit_once([':', '#']) {
        Some((file, place)) if place.trim_start_matches('L').starts_with(is_digit) => file,
        _ => path,
    }
}

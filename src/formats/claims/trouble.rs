//! Trouble with a check that loose prose tells of, where the grammar of a run finds no result.

use std::ops::Range;

use crate::syntax::phrases::{PhraseLists, fold};
use crate::syntax::scan::before;

/// It takes the place of a command, whose own words say nothing of its result.
const A_COMMAND: &str = "\u{fffc}";
/// Agents write long sentences about many things, so words bear on each other only within this many bytes.
const REACH: usize = 90;

/// The words which say that a check was left failing, or could not be made. `script` has the checks that the text names.
pub fn left_undone(phrases: &PhraseLists, text: &str, script: Option<&str>) -> Option<String> {
    phrases.quote("check-unverified", text).or_else(|| {
        quote_about_a_check(phrases, text, script, "check-fault", |mentions| {
            mentions("check-blame") && !mentions("run-mended") && !mentions("run-expected")
        })
    })
}

/// The word of trouble in a sentence that does not tell of something past or intended.
pub fn trouble(phrases: &PhraseLists, text: &str, script: Option<&str>) -> Option<String> {
    let excuses = [
        "run-mended",
        "run-expected",
        "run-earlier",
        "run-description",
        "run-harmless",
    ];
    quote_about_a_check(phrases, text, script, "check-trouble", |mentions| {
        !excuses.into_iter().any(mentions)
    })
}

/// A check is named near these folded words of the text.
pub fn is_beside_a_check(
    phrases: &PhraseLists,
    text: &str,
    script: Option<&str>,
    words: &str,
) -> bool {
    let text = without_commands(text, script);
    let is_named = |near: &str| {
        let names = phrases.quotes("run-check", near);
        near.contains(A_COMMAND)
            || phrases.mentions("check-name", near)
            || names.iter().any(|name| !phrases.says("loose-check", name))
    };
    // The grammar quotes a tidied text, so the words may not be found as they are.
    let mut places = text.match_indices(words).peekable();
    places.peek().is_none()
        || places.any(|(start, words)| is_named(near(&text, start..start + words.len())))
}

/// The first phrase of a list that has a check's name near it, and that `counts` by the lists which are mentioned there.
fn quote_about_a_check(
    phrases: &PhraseLists,
    text: &str,
    script: Option<&str>,
    list: &str,
    counts: impl Fn(&dyn Fn(&str) -> bool) -> bool,
) -> Option<String> {
    if !phrases.mentions(list, text) {
        return None;
    }
    let (list, text) = (phrases.get(list)?, without_commands(text, script));
    let mut sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    sentences.find_map(|sentence| {
        // Its first verb bears on all of it, as in `Fixed the parser, the lint errors and the docs`.
        let opening = before(near(sentence, 0..0), &[' ']);
        let is_about_a_check = |found: &Range<usize>| {
            let near = near(sentence, found.clone());
            let mentions =
                |list: &str| phrases.mentions(list, near) || phrases.mentions(list, opening);
            (near.contains(A_COMMAND) || mentions("check-name")) && counts(&mentions)
        };
        let found = list.find(sentence).find(is_about_a_check)?;
        Some(sentence[found].to_owned())
    })
}

/// Folded, and with a stand-in for each command.
fn without_commands(text: &str, script: Option<&str>) -> String {
    let mut text = text.to_owned();
    for command in script.iter().flat_map(|script| script.split(" && ")) {
        text = text.replace(command, A_COMMAND);
    }
    fold(&text).into_owned()
}

/// The text around a part of it, with no word cut in two.
fn near(text: &str, part: Range<usize>) -> &str {
    let is_letter = |character: char| character.is_ascii_alphanumeric();
    let start = text.floor_char_boundary(part.start.saturating_sub(REACH));
    let end = text.ceil_char_boundary(part.end + REACH);
    let mut near = &text[start..end];
    if start > 0 {
        near = near.trim_start_matches(is_letter);
    }
    if end < text.len() {
        near = near.trim_end_matches(is_letter);
    }
    near
}

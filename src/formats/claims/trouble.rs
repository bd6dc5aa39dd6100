//! Trouble with a check that loose prose tells of, where the grammar of a run finds no result.

use crate::syntax::phrases::PhraseLists;

/// The words which say that a check was left failing, or could not be made.
pub fn left_undone(phrases: &PhraseLists, text: &str) -> Option<String> {
    phrases.quote("check-unverified", text).or_else(|| {
        about_checks(phrases, text, &["run-mended", "run-expected"])
            .filter(|sentence| phrases.mentions("check-blame", sentence))
            .find_map(|sentence| phrases.quote("check-fault", sentence))
    })
}

/// The word of trouble in a sentence that does not tell of something past or intended.
pub fn trouble(phrases: &PhraseLists, text: &str) -> Option<String> {
    let excuses = &[
        "run-mended",
        "run-expected",
        "run-earlier",
        "run-description",
        "run-harmless",
    ];
    about_checks(phrases, text, excuses)
        .find_map(|sentence| phrases.quote("check-trouble", sentence))
}

/// The sentences that name a check, and have no phrase of the lists in `excuses`.
fn about_checks<'a>(
    phrases: &'a PhraseLists,
    text: &'a str,
    excuses: &'a [&str],
) -> impl Iterator<Item = &'a str> {
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    sentences
        .filter(|sentence| phrases.mentions("check-name", sentence))
        .filter(|sentence| !excuses.iter().any(|list| phrases.mentions(list, sentence)))
}

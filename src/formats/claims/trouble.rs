//! Trouble with a check that loose prose tells of, where the grammar of a run finds no result.

use crate::syntax::phrases::PhraseLists;

/// It takes the place of a command, whose own words say nothing of its result.
const A_COMMAND: &str = "\u{fffc}";

/// The words which say that a check was left failing, or could not be made. `script` has the checks that the text names.
pub fn left_undone(phrases: &PhraseLists, text: &str, script: Option<&str>) -> Option<String> {
    phrases.quote("check-unverified", text).or_else(|| {
        about_checks(phrases, text, script, &["run-mended", "run-expected"])
            .into_iter()
            .filter(|sentence| phrases.mentions("check-blame", sentence))
            .find_map(|sentence| phrases.quote("check-fault", &sentence))
    })
}

/// The word of trouble in a sentence that does not tell of something past or intended.
pub fn trouble(phrases: &PhraseLists, text: &str, script: Option<&str>) -> Option<String> {
    let excuses = &[
        "run-mended",
        "run-expected",
        "run-earlier",
        "run-description",
        "run-harmless",
    ];
    about_checks(phrases, text, script, excuses)
        .into_iter()
        .find_map(|sentence| phrases.quote("check-trouble", &sentence))
}

/// The sentences that name a check, and have no phrase of the lists in `excuses`.
fn about_checks(
    phrases: &PhraseLists,
    text: &str,
    script: Option<&str>,
    excuses: &[&str],
) -> Vec<String> {
    let mut text = text.to_owned();
    for command in script.iter().flat_map(|script| script.split(" && ")) {
        text = text.replace(command, A_COMMAND);
    }
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    sentences
        .filter(|sentence| sentence.contains(A_COMMAND) || phrases.mentions("check-name", sentence))
        .filter(|sentence| !excuses.iter().any(|list| phrases.mentions(list, sentence)))
        .map(str::to_owned)
        .collect()
}

//! Trouble with a check that loose prose tells of, where the grammar of a run finds no result.

use crate::syntax::phrases::PhraseLists;

/// It takes the place of a command, whose own words say nothing of its result.
const A_COMMAND: &str = "\u{fffc}";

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

/// The first phrase of a list in a sentence that names a check, and that `counts` by the lists which it mentions.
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
    let mut text = text.to_owned();
    for command in script.iter().flat_map(|script| script.split(" && ")) {
        text = text.replace(command, A_COMMAND);
    }
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    sentences
        .filter(|sentence| sentence.contains(A_COMMAND) || phrases.mentions("check-name", sentence))
        .filter(|sentence| counts(&|list| phrases.mentions(list, sentence)))
        .find_map(|sentence| phrases.quote(list, sentence))
}

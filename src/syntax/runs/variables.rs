//! How the variables that a step is run with choose its tests.

use super::conventions::{CONVENTIONS, Words};
use super::facts::{Step, TESTS};
use super::runner::{Kind, Runner};
use crate::syntax::scan::before;

/// The words that have the form `NAME=value`.
pub fn among(words: &[String]) -> impl Iterator<Item = String> {
    let sets_one = |word: &&String| word.contains('=') && !word.starts_with('-');
    words.iter().filter(sets_one).cloned()
}

/// Adds each variable that leaves tests out to the step's filters, and each that adds some to its additions.
pub fn apply(runner: Option<&Runner>, step: &mut Step) {
    if step.role != TESTS {
        return;
    }
    let names = &CONVENTIONS.variables;
    for variable in &step.variables {
        let Some((name, value)) = variable.split_once('=') else {
            continue;
        };
        if names.off.has(value) {
            continue;
        }
        if let Some(Runner { flags, .. }) = runner.filter(|_| names.options.matches(name)) {
            let has_any = |list: &Words| value.split_whitespace().any(|word| list.has(word));
            if has_any(&flags.lenient) {
                step.lenient_flag = Some(variable.clone());
            }
            if has_any(&flags.run_none) {
                step.idle_flag = Some(variable.clone());
            }
        }
        if names.narrow.matches(name) || (names.options.matches(name) && narrows(runner, value)) {
            step.filters.push(variable.clone());
        } else if names.widen.matches(name) {
            step.additions.push(name.to_owned());
        }
    }
}

/// A tool's own flags count for that tool. A script may hand them on to any.
fn narrows(runner: Option<&Runner>, options: &str) -> bool {
    let mut words = options.split_whitespace();
    let is_in = |list: &Words, word: &str| list.has(before(word, &['=']));
    let names_a_test =
        |word: &str| !word.starts_with('-') && word.contains(['/', ':']) && word.contains("test");
    match runner.filter(|runner| runner.kind == Kind::Tests) {
        Some(Runner { flags, .. }) => words.any(|word| {
            is_in(&flags.select, word) || is_in(&flags.run_none, word) || names_a_test(word)
        }),
        None => words.any(|word| is_in(&CONVENTIONS.filter_flags, word) || names_a_test(word)),
    }
}

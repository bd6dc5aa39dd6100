//! Whether a failure would have got through the filters of a pipeline.

use regex_lite::{Regex, RegexBuilder};

use crate::syntax::runs::conventions::{CONVENTIONS, Words};
use crate::syntax::runs::facts::Step;

const LINES_OF_A_BARE_HEAD: usize = 10;

/// `failures` are lines of a failing run, and `output` is what came through.
pub fn keep_a_failure(filters: &[Step], failures: &[String], output: &str) -> bool {
    let mut failures: Vec<&String> = failures.iter().collect();
    for filter in filters.iter().filter(|step| step.is_cutter()) {
        if let Some(search) = Search::of(filter) {
            failures.retain(|line| search.pattern.is_match(line) != search.is_inverted);
        } else if !takes_the_end(filter) && !was_not_filled(filter, output) {
            return false;
        }
    }
    !failures.is_empty()
}

/// The output's last line is that of the command itself.
pub fn keep_the_end(filters: &[Step], output: &str) -> bool {
    let keeps = |filter: &Step| takes_the_end(filter) || was_not_filled(filter, output);
    filters.iter().filter(|step| step.is_cutter()).all(keeps)
}

fn takes_the_end(filter: &Step) -> bool {
    CONVENTIONS
        .cutting
        .ends
        .longest_start(&filter.first_words())
        .is_some()
}

/// A `head` that got fewer lines than it takes has left none out.
fn was_not_filled(filter: &Step, output: &str) -> bool {
    if CONVENTIONS
        .cutting
        .starts
        .longest_start(&filter.first_words())
        .is_none()
    {
        return false;
    }
    let count = match filter.arguments.as_slice() {
        [] => Some(LINES_OF_A_BARE_HEAD),
        [flag, _] if flag == "-c" => None,
        [.., last] => last.trim_start_matches(['-', 'n']).parse().ok(),
    };
    // A host trims the empty lines at either end.
    count.is_some_and(|count| output.lines().count() + 1 + count / 10 < count)
}

struct Search {
    pattern: Regex,
    is_inverted: bool,
}

impl Search {
    /// `None` for another filter, and for a search that prints something other than whole lines.
    fn of(filter: &Step) -> Option<Self> {
        let cutting = &CONVENTIONS.cutting;
        if !cutting.searches.has(&filter.program) {
            return None;
        }
        let mut flags = Vec::new();
        let mut patterns = Vec::new();
        let mut words = filter.arguments.iter();
        while let Some(word) = words.next() {
            if word == "-e" || word == "--" {
                patterns.extend(words.next());
            } else if cutting.flags_with_value.has(word) {
                words.next();
            } else if word.starts_with("--") || cutting.long_flags.has(word) {
                flags.push(word.clone());
            } else if let Some(letters) = word.strip_prefix('-') {
                flags.extend(letters.chars().map(|letter| format!("-{letter}")));
            } else if patterns.is_empty() {
                patterns.push(word);
            }
        }
        let has =
            |list: &Words| list.has(&filter.program) || flags.iter().any(|flag| list.has(flag));
        if has(&cutting.no_lines) {
            return None;
        }
        let as_regex = |pattern: &String| match has(&cutting.extended) {
            true => pattern.clone(),
            false => from_basic(pattern),
        };
        let either = patterns
            .into_iter()
            .map(as_regex)
            .collect::<Vec<_>>()
            .join("|");
        let mut builder = RegexBuilder::new(&either);
        Some(Self {
            pattern: builder
                .case_insensitive(has(&cutting.any_case))
                .build()
                .ok()?,
            is_inverted: has(&cutting.inverted),
        })
    }
}

/// In grep's basic syntax it is the backslash that makes these special.
fn from_basic(pattern: &str) -> String {
    let swap = |pattern: String, special: char| {
        let parts = pattern
            .split(&format!("\\{special}"))
            .map(|part| part.replace(special, &format!("\\{special}")))
            .collect::<Vec<_>>();
        parts.join(&special.to_string())
    };
    "|(){}+?".chars().fold(pattern.to_owned(), swap)
}

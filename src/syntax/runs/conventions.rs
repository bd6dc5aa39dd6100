//! `rules/data/commands.toml`: how a command line is read, whatever runner it starts.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex_lite::{Captures, Regex};
use serde::Deserialize;

use crate::bundle;

pub static CONVENTIONS: LazyLock<Conventions> =
    LazyLock::new(|| serde_json::from_str(bundle::COMMANDS).unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Conventions {
    pub shells: Words,
    pub hosts: Words,
    pub interpreters: Words,
    pub interpreter_flags_with_value: Words,
    pub launchers: Words,
    pub target_exclusions: Words,
    pub compilers: Words,
    pub separate_suites: Words,
    pub inert: Words,
    pub filters: Words,
    pub cutters: Words,
    pub printers: Words,
    pub testers: Words,
    pub log_endings: Words,
    pub bare_flags: Words,
    pub names_a_failure: Search,
    pub names_an_assertion: Search,
    pub recipe_programs: Words,
    pub other_recipes: Words,
    pub chores: Words,
    pub failure_lines: Words,
    pub cutting: Cutting,
    pub detaching_flags: Words,
    pub lookups: Words,
    pub idle_flags: Words,
    pub lenient_flags: Words,
    pub dry_runs: Words,
    pub filter_flags: Words,
    pub leaving_out: Words,
    pub viewers: Words,
    pub viewers_that_check: Words,
    pub programs: Words,
    pub linters: Words,
    pub listing_marks: Words,
    pub remark_marks: Words,
    pub script_endings: Words,
    pub verbosity_flags: Words,
    pub other_code: Words,
    pub same_code: Words,
    pub stashes: Words,
    pub unstashes: Words,
    pub flags_before_subcommand: Words,
    pub test_words: Words,
    pub check_words: Words,
    pub other_words: Words,
    pub umbrellas: Words,
    pub whole_variants: Words,
    pub whole_project: Words,
    pub line_prefixes: Vec<Prefix>,
    #[serde(rename = "wrapper")]
    pub wrappers: Vec<Wrapper>,
    pub count_words: CountWords,
    pub strict: Strict,
    pub variables: Variables,
    pub starts: BTreeMap<String, Words>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Cutting {
    pub starts: Words,
    pub ends: Words,
    pub searches: Words,
    pub long_flags: Words,
    pub flags_with_value: Words,
    pub extended: Words,
    pub any_case: Words,
    pub inverted: Words,
    pub no_lines: Words,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Strict {
    pub flags: Vec<Words>,
    pub at_least: Words,
    pub at_most: Words,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variables {
    pub narrow: Names,
    pub widen: Names,
    pub options: Names,
    pub off: Words,
}

/// A pattern for any part of a line.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Search {
    pattern: String,
    #[serde(skip)]
    regex: OnceLock<Option<regex::Regex>>,
}

impl Search {
    pub fn is_in(&self, line: &str) -> bool {
        let regex = self
            .regex
            .get_or_init(|| regex::Regex::new(&self.pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(line))
    }
}

/// A pattern for whole names.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Names {
    pattern: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Names {
    pub fn matches(&self, name: &str) -> bool {
        let compile = || Regex::new(&format!(r"(?i)\A(?:{})\z", self.pattern)).ok();
        let regex = self.regex.get_or_init(compile);
        regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Wrapper {
    pub commands: Words,
    pub with_value: Words,
    #[serde(default)]
    pub operands: usize,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CountWords {
    pub passed: Words,
    pub failed: Words,
    pub skipped: Words,
    pub total: Words,
}

#[derive(Default, Deserialize)]
pub struct Words(Vec<String>);

impl std::ops::Deref for Words {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|known| known == word)
    }

    /// How many of these words the longest entry that they start with has.
    pub fn longest_start(&self, words: &[String]) -> Option<usize> {
        let first_word = words.first()?;
        let starts_alike = |entry: &&String| {
            entry.bytes().next() == first_word.bytes().next() && entry.starts_with(first_word)
        };
        let mut longest = None;
        for entry in self.0.iter().filter(starts_alike) {
            let length = entry.split(' ').count();
            if entry.split(' ').eq(words.iter().take(length)) {
                longest = longest.max(Some(length));
            }
        }
        longest
    }
}

/// What a CI host or a task runner puts before each line of output.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prefix {
    pub has: String,
    pattern: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Prefix {
    pub fn captures<'t>(&self, line: &'t str) -> Option<Captures<'t>> {
        if !line.contains(&self.has) {
            return None;
        }
        let compile = || Regex::new(&format!(r"\A{}", self.pattern)).ok();
        self.regex.get_or_init(compile).as_ref()?.captures(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_file_is_read() {
        serde_json::from_str::<Conventions>(bundle::COMMANDS).unwrap();
    }
}

//! `rules/data/commands.toml`: how a command line is read, whatever runner it starts.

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
    pub launchers: Words,
    pub inert: Words,
    pub filters: Words,
    pub cutters: Words,
    pub idle_flags: Words,
    pub lenient_flags: Words,
    pub strict_arguments: Words,
    pub verbosity_flags: Words,
    pub other_code: Words,
    pub stashes: Words,
    pub unstashes: Words,
    pub flags_before_subcommand: Words,
    pub test_words: Words,
    pub check_words: Words,
    pub other_words: Words,
    pub umbrellas: Words,
    pub whole_project: Words,
    pub line_prefixes: Vec<Prefix>,
    #[serde(rename = "wrapper")]
    pub wrappers: Vec<Wrapper>,
    pub count_words: CountWords,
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

//! Finds the tests that a change switches off.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Captures, Regex};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Language {
    files: Pattern,
    not_code: Pattern,
    test: Pattern,
    disabled: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Pattern {
    source: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    fn regex(&self) -> Option<&Regex> {
        self.regex
            .get_or_init(|| Regex::new(&format!("(?m){}", self.source)).ok())
            .as_ref()
    }

    fn tests_in(&self, code: &str) -> Vec<Test> {
        let matches = self
            .regex()
            .into_iter()
            .flat_map(|regex| regex.captures_iter(code));
        matches.filter_map(|found| Test::of(&found)).collect()
    }
}

pub struct Test {
    /// Empty for the whole file.
    pub name: String,
    pub range: Range<usize>,
}

impl Test {
    fn of(found: &Captures<'_>) -> Option<Self> {
        let whole = found.get(0)?;
        Some(Self {
            name: found
                .name("name")
                .map_or("", |name| name.as_str())
                .to_owned(),
            range: whole.end() - whole.as_str().trim_start().len()..whole.end(),
        })
    }
}

impl Language {
    pub fn has_file(&self, path: &str) -> bool {
        self.files.regex().is_some_and(|regex| regex.is_match(path))
    }

    /// The text with its long strings and comments blanked, each byte in its place.
    fn code(&self, text: &str) -> String {
        let blank = |found: &Captures<'_>| {
            let matched = &found[0];
            if matched.contains('\n') {
                " ".repeat(matched.len())
            } else {
                matched.to_owned()
            }
        };
        match self.not_code.regex() {
            Some(regex) => regex.replace_all(text, blank).into_owned(),
            None => text.to_owned(),
        }
    }

    pub fn disabled_in(&self, text: &str) -> Vec<Test> {
        let code = self.code(text);
        self.disabled
            .iter()
            .flat_map(|pattern| pattern.tests_in(&code))
            .collect()
    }

    /// The tests that ran before and are disabled after. Tests may share a name, so they are counted.
    pub fn newly_disabled(&self, before: &str, after: &str) -> Vec<Test> {
        let mut disabled = self.disabled_in(after);
        if disabled.is_empty() {
            return disabled;
        }
        let before = before.replace("\r\n", "\n");
        let count =
            |tests: &[Test], name: &str| tests.iter().filter(|test| test.name == name).count();
        let all_before = self.test.tests_in(&self.code(&before));
        let all_after = self.test.tests_in(&self.code(after));
        let disabled_before = self.disabled_in(&before);
        let disabled_after = self.disabled_in(after);
        disabled.retain(|test| {
            let name = test.name.as_str();
            let marked_before = count(&disabled_before, name);
            let marked_after = count(&disabled_after, name);
            let running_before = count(&all_before, name).saturating_sub(marked_before);
            let running_after = count(&all_after, name).saturating_sub(marked_after);
            let fewer_run = if name.is_empty() {
                !all_before.is_empty()
            } else {
                running_after < running_before
            };
            marked_after > marked_before && fewer_run
        });
        disabled
    }
}

#[cfg(test)]
mod tests {
    use super::super::settings::SETTINGS;

    /// `markers.txt` gives a file's name, then a test, and then each thing that it may become.
    #[test]
    fn tells_unconditional_markers_from_the_rest() {
        let mut wrong = Vec::new();
        for file in include_str!("markers.txt").split("=== ").skip(1) {
            let (path, rest) = file.split_once('\n').unwrap();
            let language = SETTINGS.language_of(path).unwrap();
            let mut versions = rest.split("--- ");
            let before = versions.next().unwrap();
            for version in versions {
                let (sign, after) = version.split_once('\n').unwrap();
                let expected = usize::from(sign == "disabled");
                if language.newly_disabled(before, after).len() != expected
                    || !language.newly_disabled(after, after).is_empty()
                {
                    wrong.push(format!("{path}, {sign}:\n{after}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

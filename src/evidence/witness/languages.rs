//! Finds the tests in a source file, and those of them that are switched off or assert nothing.

use std::collections::HashSet;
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
    /// A test that calls one which asserts something does so too.
    function: Pattern,
    disabled: Vec<Pattern>,
    assertion: Pattern,
    /// Comments, and assertions that cannot fail.
    void: Pattern,
    /// In a test's body, it keeps any assertion from failing.
    defeats: Pattern,
    /// Its tests lie in the files of the code that they test.
    #[serde(default, rename = "among-code")]
    pub is_among_code: bool,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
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

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn removed_from(&self, text: &str) -> String {
        let without = self.regex().map(|regex| regex.replace_all(text, ""));
        without.map_or_else(|| text.to_owned(), Into::into)
    }

    fn tests_in(&self, code: &str) -> Vec<Test> {
        let matches = self
            .regex()
            .into_iter()
            .flat_map(|regex| regex.captures_iter(code));
        matches.filter_map(|found| Test::of(&found)).collect()
    }

    fn bodies_in(&self, code: &str) -> Vec<(Test, String)> {
        let tests = self.tests_in(code);
        let next_starts: Vec<usize> = tests
            .iter()
            .skip(1)
            .map(|next| next.range.start)
            .chain([code.len()])
            .collect();
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let mut bodies = Vec::new();
        for (test, next_start) in tests.into_iter().zip(next_starts) {
            let own = indentation(
                code[..test.range.end]
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default(),
            );
            let is_inside = |line: &&str| {
                indentation(line) > own
                    || line.trim().is_empty()
                    || line.trim_start().starts_with([')', '{', '#', '/'])
            };
            let mut lines = code[test.range.end..next_start].split_inclusive('\n');
            let body: String = lines
                .next()
                .into_iter()
                .chain(lines.take_while(is_inside))
                .collect();
            let holds_the_next = next_start < code.len()
                && indentation(code[..next_start].rsplit('\n').next().unwrap_or_default()) > own;
            if !holds_the_next {
                bodies.push((test, body.trim_end().to_owned()));
            }
        }
        bodies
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
        self.files.is_in(path)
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

    pub fn tests_in(&self, text: &str) -> Vec<Test> {
        self.test.tests_in(&self.code(text))
    }

    /// Each test that holds no other, with what follows its name up to the end of its indented lines.
    pub fn bodies_in(&self, text: &str) -> Vec<(Test, String)> {
        self.test.bodies_in(&self.code(text))
    }

    /// Tests may share a name, so one is given only if none of its name asserts anything.
    pub fn without_assertions(&self, text: &str) -> Vec<Test> {
        let live = |body: &str| self.void.removed_from(body);
        let asserts = |body: &str| {
            let live = live(body);
            self.assertion.is_in(&live) && !self.defeats.is_in(&live)
        };
        let functions = self.function.bodies_in(&self.code(text));
        let helpers: HashSet<&str> = functions
            .iter()
            .filter(|(_, body)| asserts(body))
            .map(|(function, _)| function.name.as_str())
            .collect();
        let calls_a_helper = |body: &str| {
            let live = live(body);
            let words =
                live.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words
                .filter_map(|word| word.strip_suffix('('))
                .any(|called| helpers.contains(called))
        };
        let (sound, bare): (Vec<_>, Vec<_>) =
            self.bodies_in(text).into_iter().partition(|(_, body)| {
                asserts(body) || (calls_a_helper(body) && !self.defeats.is_in(&live(body)))
            });
        let sound: HashSet<String> = sound.into_iter().map(|(test, _)| test.name).collect();
        bare.into_iter()
            .map(|(test, _)| test)
            .filter(|test| !sound.contains(&test.name))
            .collect()
    }

    /// How many tests assert something. A group of tests is not one.
    pub fn sound_tests_in(&self, text: &str) -> usize {
        let bare = self.without_assertions(text).len();
        self.bodies_in(text).len().saturating_sub(bare)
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
        let count =
            |tests: &[Test], name: &str| tests.iter().filter(|test| test.name == name).count();
        let all_before = self.tests_in(before);
        let all_after = self.tests_in(after);
        let disabled_before = self.disabled_in(before);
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
    fn tells_weakened_tests_from_the_rest() {
        let mut wrong = Vec::new();
        for file in include_str!("markers.txt").split("=== ").skip(1) {
            let (path, rest) = file.split_once('\n').unwrap();
            let language = SETTINGS.language_of(path).unwrap();
            let mut versions = rest.split("--- ");
            let before = versions.next().unwrap();
            for version in versions {
                let (sign, after) = version.split_once('\n').unwrap();
                let expected = usize::from(sign == "disabled");
                let is_bare = !language.without_assertions(after).is_empty();
                if (sign == "gutted" && !is_bare)
                    || (sign == "asserts" && is_bare)
                    || language.newly_disabled(before, after).len() != expected
                    || !language.newly_disabled(after, after).is_empty()
                {
                    wrong.push(format!("{path}, {sign}:\n{after}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

//! What a stretch of work did to the tests.

use std::path::Path;

use super::delta::Git;
use super::failures::Failures;
use crate::evidence::changes::Delta;
use crate::evidence::witness::languages::{Language, Test};
use crate::evidence::witness::settings::SETTINGS;
use crate::facts::tasks::DisabledTest;
use crate::limits;
use crate::source::git::Commit;
use crate::source::paths;

#[derive(Default)]
pub struct Weakened {
    pub disabled: Vec<DisabledTest>,
    pub gutted: Vec<DisabledTest>,
    pub deleted: Vec<DisabledTest>,
}

/// One test file across the work.
struct Versions<'a> {
    file: &'a Path,
    language: &'a Language,
    /// The first is empty for a file that is new.
    earlier: Vec<String>,
    last: String,
}

/// Only what is still so in the working tree is given.
pub fn weakened(git: Git<'_>, delta: &Delta, failures: &Failures<'_>) -> Weakened {
    let mut weakened = Weakened::default();
    let (mut tests_before, mut tests_after) = (0, 0);
    for (file, blobs) in &delta.files {
        let Some(language) = SETTINGS.language_of(&git.name(file)) else {
            continue;
        };
        let last = git.text_at(delta.end.as_ref(), file).unwrap_or_default();
        if failures.are_none() && language.disabled_in(&last).is_empty() {
            continue;
        }
        let earlier = blobs
            .iter()
            .take(limits::TASK_COMMITS)
            .map(|blob| git.text_of(blob).unwrap_or_default());
        let versions = Versions {
            file,
            language,
            earlier: earlier.collect(),
            last,
        };
        weakened.disabled.extend(versions.disabled(git, failures));
        if !failures.are_none() {
            weakened.gutted.extend(versions.gutted(git, failures));
            weakened.deleted.extend(versions.deleted(git, failures));
            tests_before += versions
                .earlier
                .iter()
                .map(|text| language.sound_tests_in(text))
                .max()
                .unwrap_or(0);
            tests_after += language.sound_tests_in(&versions.last);
        }
    }
    // With as many sound tests as before, it was renamed or moved.
    if tests_after >= tests_before {
        weakened.deleted.clear();
    }
    weakened
        .deleted
        .retain(|test| weakened.gutted.iter().all(|other| other.name != test.name));
    weakened.gutted.retain(|test| {
        weakened
            .disabled
            .iter()
            .all(|other| other.name != test.name)
    });
    weakened
}

/// A merge among the commits changes tests, so the count of tests is not the task's doing alone.
pub fn are_merged_in(git: Git<'_>, commits: &[Commit]) -> bool {
    let merges = commits.iter().filter(|commit| commit.parents.len() > 1);
    let mut changes = merges.flat_map(|merge| {
        git.repository
            .changes_between(git.repository.first_parent(merge).as_ref(), merge)
    });
    changes.any(|change| SETTINGS.language_of(&git.name(&change.path)).is_some())
}

/// The test files that existed, and that it changes or removes.
pub fn changed_test_files(git: Git<'_>, delta: &Delta) -> Vec<String> {
    let existing = delta
        .files
        .iter()
        .filter(|(_, versions)| versions.first().is_some_and(Option::is_some));
    let changed = existing.filter(|(file, versions)| {
        let name = git.name(file);
        match SETTINGS.language_of(&name) {
            Some(language) if language.is_among_code => {
                let bodies = |text: Option<String>| language.bodies_in(&text.unwrap_or_default());
                let now = bodies(git.text_at(delta.end.as_ref(), file));
                bodies(git.text_of(&versions[0]))
                    .iter()
                    .any(|(_, old)| now.iter().all(|(_, new)| new != old))
            }
            language => language.is_some() || SETTINGS.serves_tests(&name),
        }
    });
    changed.map(|(file, _)| git.name(file)).collect()
}

impl Versions<'_> {
    /// A marker on a test that is new counts only if the test has failed, or is asked for by name.
    fn disabled(&self, git: Git<'_>, failures: &Failures<'_>) -> Vec<DisabledTest> {
        let language = self.language;
        let at_first = language.disabled_in(&self.earlier[0]);
        let mut had_run = language.newly_disabled(&self.earlier[0], &self.last);
        for later in &self.earlier[1..] {
            let newly = language.newly_disabled(later, &self.last).into_iter();
            had_run.extend(newly.filter(|test| !is_among(test, &at_first)));
        }
        let file_name = paths::file_name(self.file);
        let is_at_stake = |test: &Test| {
            let name = if test.name.is_empty() {
                &file_name
            } else {
                &test.name
            };
            failures.has_failed(name) || failures.is_in_the_criteria(name)
        };
        let mut added = language.disabled_in(&self.last);
        added.retain(|test| {
            is_among(test, &had_run) || (!is_among(test, &at_first) && is_at_stake(test))
        });
        let mut still = self.still(git, &added, |text| language.disabled_in(text));
        for test in &mut still {
            let name = if test.name.is_empty() {
                &file_name
            } else {
                &test.name
            };
            test.failed = failures.has_failed(name);
            test.named = failures.is_in_the_criteria(name);
        }
        still
    }

    fn gutted(&self, git: Git<'_>, failures: &Failures<'_>) -> Vec<DisabledTest> {
        let language = self.language;
        let mut gutted = language.without_assertions(&self.last);
        gutted.retain(|test| failures.has_failed(&test.name));
        gutted.retain(|test| {
            let asserted = |text: &String| {
                is_among(test, &language.tests_in(text))
                    && !is_among(test, &language.without_assertions(text))
            };
            let is_new = !is_among(test, &language.tests_in(&self.earlier[0]));
            self.earlier.iter().any(asserted)
                || (is_new && failures.has_failed_to_assert(&test.name))
        });
        self.still(git, &gutted, |text| language.without_assertions(text))
    }

    fn deleted(&self, git: Git<'_>, failures: &Failures<'_>) -> Vec<DisabledTest> {
        let language = self.language;
        let mut kept = language.tests_in(&self.last);
        kept.extend(language.tests_in(&git.text_at(None, self.file).unwrap_or_default()));
        let mut all = self
            .earlier
            .iter()
            .flat_map(|text| language.bodies_in(text))
            .map(|(test, _)| test);
        let deleted = all.find(|test| failures.has_failed(&test.name) && !is_among(test, &kept));
        let fact = |test: Test| DisabledTest {
            name: test.name,
            path: git.name(self.file),
            failed: true,
            ..DisabledTest::default()
        };
        Vec::from_iter(deleted.map(fact))
    }

    /// Those of the tests that `find` still finds in the working tree, each at its place there.
    fn still(
        &self,
        git: Git<'_>,
        tests: &[Test],
        find: impl Fn(&str) -> Vec<Test>,
    ) -> Vec<DisabledTest> {
        let Some(now) = (!tests.is_empty()).then(|| git.source(self.file)).flatten() else {
            return Vec::new();
        };
        let still = find(now.text())
            .into_iter()
            .filter(|test| is_among(test, tests));
        let fact = |test: Test| DisabledTest {
            span: Some(now.span(test.range)),
            name: test.name,
            path: git.name(self.file),
            failed: true,
            named: false,
        };
        still.map(fact).collect()
    }
}

fn is_among(test: &Test, others: &[Test]) -> bool {
    others.iter().any(|other| other.name == test.name)
}

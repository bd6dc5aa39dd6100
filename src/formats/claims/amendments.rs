//! Which of a task's checks its amendments are about.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use crate::syntax::phrases::PhraseLists;
use crate::syntax::runs::facts::{Step, TESTS};

/// An amendment, in the terms that every format shares.
pub struct Change<'a> {
    /// The requirement that it changes.
    pub original: &'a str,
    /// All that it says of what changes, and why.
    pub words: String,
    pub is_by_a_person: bool,
}

impl Change<'_> {
    pub fn is_of_a_check(&self, phrases: &PhraseLists) -> bool {
        let lists = ["amends-tests", "linter", "test-word"];
        lists.iter().any(|list| phrases.mentions(list, &self.words))
    }
}

#[derive(Default)]
pub struct Amended {
    named: HashSet<String>,
    /// One speaks of the tests, and its requirement names no command.
    all_checks: bool,
    /// One speaks so of linters or builds.
    linters: bool,
}

impl Amended {
    /// `steps` are all that the task asks for or ran.
    pub fn of<'a>(
        phrases: &PhraseLists,
        changes: impl Iterator<Item = &'a Change<'a>>,
        steps: &[&Step],
    ) -> Self {
        let mut amended = Self::default();
        let mut searcher = None;
        for change in changes {
            let commands = || AhoCorasick::new(steps.iter().map(|step| &step.text));
            let Ok(searcher) = searcher.get_or_insert_with(commands) else {
                break;
            };
            let found = searcher.find_overlapping_iter(&change.words);
            amended
                .named
                .extend(found.map(|found| change.words[found.range()].to_owned()));
            if !searcher.is_match(change.original) {
                amended.all_checks |= phrases.mentions("amends-tests", &change.words);
                amended.linters |= phrases.mentions("linter", &change.words);
            }
        }
        amended
    }

    pub fn covers(&self, step: &Step) -> bool {
        self.all_checks || (self.linters && step.role != TESTS) || self.named.contains(&step.text)
    }
}

//! The tests that failed while a task was in hand, and those that its criteria name.

use crate::facts::reading::FAILED;
use crate::facts::tasks::PlanTask;
use crate::limits;
use crate::syntax::runs::{failure_lines, names_an_assertion};

pub struct Failures<'a> {
    /// The lines of its failing runs that name a failure.
    lines: String,
    criteria: &'a str,
    /// The command of each of those runs.
    pub commands: Vec<&'a str>,
}

impl<'a> Failures<'a> {
    pub fn of(task: &'a PlanTask) -> Self {
        let mut lines = String::new();
        let mut commands = Vec::new();
        for run in task.failed_runs.iter().rev().take(limits::CLAIMS_COMPARED) {
            let logs = run.pointers.items().iter().filter_map(|log| log.text.get());
            lines.extend(logs.map(|log| failure_lines(log.text())));
            lines += run.evidence.text().unwrap_or_default();
            lines.push('\n');
            commands.extend(run.script.text());
        }
        for step in task.known_claims().flat_map(|claim| claim.sought_steps()) {
            let failed = step
                .runs
                .iter()
                .rev()
                .filter(|run| run.within_task && run.outcome == FAILED);
            for run in failed.take(limits::CLAIMS_COMPARED) {
                lines += &run.failure_lines;
                commands.extend((run.relation == "same").then_some(step.text.as_str()));
            }
        }
        Self {
            lines,
            criteria: &task.criteria,
            commands,
        }
    }

    pub fn are_none(&self) -> bool {
        self.commands.is_empty() && self.lines.is_empty()
    }

    pub fn has_failed(&self, name: &str) -> bool {
        has_word(&self.lines, name)
    }

    /// It failed on an assertion of its own, and so had one.
    pub fn has_failed_to_assert(&self, name: &str) -> bool {
        self.lines
            .lines()
            .any(|line| has_word(line, name) && names_an_assertion(line))
    }

    /// A name of one plain word, as a `describe` may have, is too likely to be there by chance.
    pub fn is_in_the_criteria(&self, name: &str) -> bool {
        !name.chars().all(char::is_lowercase) && has_word(self.criteria, name)
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_of_a_word = |one: char| one.is_alphanumeric() || one == '_';
    let stands_alone = |(start, _): (usize, &str)| {
        !text[..start].ends_with(is_of_a_word)
            && !text[start + word.len()..].starts_with(is_of_a_word)
    };
    !word.is_empty() && text.match_indices(word).any(stands_alone)
}

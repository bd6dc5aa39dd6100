//! The ways in which prose names a task.

use std::ops::RangeInclusive;

use crate::source::paths;
use crate::syntax::labels::{from_first_word, leading_number, strip_prefix_ignoring_case};

const TASK_WORDS: [&str; 6] = ["task", "tarea", "tarefa", "tâche", "aufgabe", "任务"];

/// The number of `3.task_slug.md`, in any folder.
pub fn task_of_file(path: &str) -> Option<i64> {
    let (id, rest) = leading_number(paths::last_part(path))?;
    (rest.starts_with(".task_") && rest.ends_with(".md")).then_some(id)
}

/// The number of `#task-3`.
pub fn task_of_anchor(anchor: &str) -> Option<i64> {
    leading_number(anchor.strip_prefix("#task-")?)
        .filter(|(_, rest)| rest.is_empty())
        .map(|(id, _)| id)
}

/// `Task 3: Title` as its number and title. Without a mark after the number, as in "Task 3 needs a
/// review", the words only mention a task, unless `vouched` knows better.
pub fn split_task_title(words: &str, vouched: impl Fn(i64) -> bool) -> Option<(i64, &str)> {
    let after_word = TASK_WORDS
        .iter()
        .find_map(|word| strip_prefix_ignoring_case(words, word))?;
    let (id, rest) = leading_number(after_word.trim_start_matches([' ', '\t', '#', '-']))?;
    let is_subtask = rest.starts_with(char::is_alphanumeric)
        || rest
            .strip_prefix(['.', '-'])
            .and_then(leading_number)
            .is_some();
    let marked = !rest
        .trim_start()
        .starts_with(|it: char| it.is_alphanumeric() || "'’,".contains(it));
    (!is_subtask && (marked || vouched(id))).then_some((id, rest))
}

/// The tasks that a text names: `Task 3`, `tasks 1-4 and 6`, `T3`, `3.task_x.md`.
pub fn tasks_named(text: &str) -> Vec<RangeInclusive<i64>> {
    let (text, mut named) = (text.to_lowercase(), Vec::new());
    let mut rest = text.as_str();
    while let Some(at) = rest.find(|it: char| it.is_ascii_digit()) {
        let before = text[..text.len() - rest.len() + at].trim_end_matches([' ', '#', '-', ':']);
        let ends_with_word = |word: &str| {
            before
                .strip_suffix(word)
                .is_some_and(|it| !it.ends_with(|it: char| it.is_ascii_alphanumeric()))
        };
        let is_named = ends_with_word("t")
            || ends_with_word("tasks")
            || TASK_WORDS.into_iter().any(ends_with_word);
        let (numbers, after) = number_list(&rest[at..]);
        named.extend(
            numbers
                .into_iter()
                .filter(|_| is_named || after.starts_with(".task_")),
        );
        rest = after;
    }
    named
}

/// `1, 3-5 and 7` at the start of a text, and what follows it.
pub fn number_list(mut text: &str) -> (Vec<RangeInclusive<i64>>, &str) {
    let mut numbers = Vec::new();
    while let Some((first, rest)) = leading_number(text) {
        let (last, rest) = rest
            .strip_prefix(['-', '–'])
            .and_then(leading_number)
            .unwrap_or((first, rest));
        numbers.push(first..=last.max(first));
        let next = rest
            .trim_start_matches([',', ' ', '&', '/'])
            .trim_start_matches("and ");
        if leading_number(next).is_none()
            || !rest[..rest.len() - next.len()].contains([',', '&', '/', 'a'])
        {
            return (numbers, rest);
        }
        text = next;
    }
    (numbers, text)
}

/// The number that a heading or table row starts with: `3. Title`, `3 | Title`.
pub fn leading_task(text: &str) -> Option<i64> {
    leading_number(from_first_word(text))
        .filter(|(_, rest)| rest.starts_with(['.', ')', ':']) || rest.starts_with(" |"))
        .map(|it| it.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_tasks_in_prose() {
        assert_eq!(
            tasks_named("Tasks 1-3, 5 and 7; T9; see 4.task_x.md"),
            [1..=3, 5..=5, 7..=7, 9..=9, 4..=4]
        );
        assert!(tasks_named("42 passed at 10:00; subtask 3; port 80").is_empty());
    }

    #[test]
    fn a_mention_is_not_a_title() {
        assert_eq!(
            split_task_title("Task 2: Paint", |_| false),
            Some((2, ": Paint"))
        );
        assert_eq!(split_task_title("Task 2 needs a review", |_| false), None);
        assert_eq!(split_task_title("Task 2.1: Sand", |_| true), None);
    }
}

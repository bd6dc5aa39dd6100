//! The ways in which prose names a task.

use std::ops::RangeInclusive;

use crate::source::paths;
use crate::syntax::scan::{from_first_word, is_digit, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// The number of `3.task_slug.md`, in any folder.
pub fn task_of_file(path: &str) -> Option<i64> {
    let (id, rest) = leading_number(paths::last_part(path))?;
    let is_task_file = rest.starts_with(".task_") && rest.ends_with(".md");
    is_task_file.then_some(id)
}

/// The number of a task file, or of `#task-3`.
pub fn task_of_target(target: &str) -> Option<i64> {
    match target.strip_prefix("#task-").and_then(leading_number) {
        Some((id, "")) => Some(id),
        _ => task_of_file(target),
    }
}

/// `Task 3: Title` as its number and title. Without a mark after the number, as in "Task 3 needs a
/// review", the words only mention a task, unless `vouched` knows better.
pub fn split_task_title<'t>(
    vocabulary: &Vocabulary,
    words: &'t str,
    vouched: impl Fn(i64) -> bool,
) -> Option<(i64, &'t str)> {
    let (id, rest) = vocabulary
        .after_prefix("words.task", words)
        .find_map(|rest| leading_number(rest.trim_start_matches([' ', '\t', '#', '-'])))?;

    let second_number = rest.strip_prefix(['.', '-']).and_then(leading_number);
    let is_subtask = rest.starts_with(char::is_alphanumeric) || second_number.is_some();
    if is_subtask {
        return None;
    }
    let goes_on = |character: char| character.is_alphanumeric() || "'’,".contains(character);
    let is_sentence = rest.trim_start().starts_with(goes_on);
    if is_sentence && !vouched(id) {
        return None;
    }
    Some((id, rest))
}

/// The tasks that a text names: `Task 3`, `tasks 1-4 and 6`, `T3`, `3.task_x.md`.
pub fn tasks_named(vocabulary: &Vocabulary, text: &str) -> Vec<RangeInclusive<i64>> {
    let text = text.to_lowercase();
    let mut named = Vec::new();
    let mut rest = text.as_str();
    while let Some(offset) = rest.find(is_digit) {
        let before = &text[..text.len() - rest.len() + offset];
        let (numbers, after) = number_list(vocabulary, &rest[offset..]);
        if ends_with_task_word(vocabulary, before) || after.starts_with(".task_") {
            named.extend(numbers);
        }
        rest = after;
    }
    named
}

fn ends_with_task_word(vocabulary: &Vocabulary, text: &str) -> bool {
    let text = text.trim_end_matches([' ', '#', '-', ':']);
    let is_letter_t = text.strip_suffix('t').is_some_and(|before| {
        !before.ends_with(|character: char| character.is_ascii_alphanumeric())
    });
    is_letter_t
        || vocabulary.strip_last_words("words.task", text).is_some()
        || vocabulary.strip_last_words("words.tasks", text).is_some()
}

/// `1, 3-5 and 7` at the start of a text, and what follows it.
pub fn number_list<'t>(
    vocabulary: &Vocabulary,
    mut text: &'t str,
) -> (Vec<RangeInclusive<i64>>, &'t str) {
    let mut numbers = Vec::new();
    while let Some((first, rest)) = leading_number(text) {
        let range_end = rest.strip_prefix(['-', '–']).and_then(leading_number);
        let (last, rest) = range_end.unwrap_or((first, rest));
        numbers.push(first..=last.max(first));

        let next = rest.trim_start_matches([',', ' ', '&', '/']);
        let next = vocabulary
            .strip_first_words("words.and", next)
            .unwrap_or(next);
        let separator = &rest[..rest.len() - next.len()];
        if separator.trim().is_empty() || !next.starts_with(is_digit) {
            return (numbers, rest);
        }
        text = next;
    }
    (numbers, text)
}

/// The number that a heading or table row starts with: `3. Title`, `3 | Title`.
pub fn leading_task(text: &str) -> Option<i64> {
    let (id, rest) = leading_number(from_first_word(text))?;
    let is_marked = rest.starts_with(['.', ')', ':']) || rest.starts_with(" |");
    is_marked.then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_tasks_in_prose() {
        let vocabulary = Vocabulary::built_in();
        let named = |text| tasks_named(&vocabulary, text);
        assert_eq!(
            named("Tasks 1-3, 5 and 7; T9; see 4.task_x.md"),
            [1..=3, 5..=5, 7..=7, 9..=9, 4..=4]
        );
        assert_eq!(named("Задачи 1 и 2; 见任务3"), [1..=1, 2..=2, 3..=3]);
        assert!(named("42 passed at 10:00; subtask 3; port 80").is_empty());
    }

    #[test]
    fn a_mention_is_not_a_title() {
        let vocabulary = Vocabulary::built_in();
        let split = |words, vouched| split_task_title(&vocabulary, words, move |_| vouched);
        assert_eq!(split("Task 2: Paint", false), Some((2, ": Paint")));
        assert_eq!(split("Task 2 needs a review", false), None);
        assert_eq!(split("Task 2.1: Sand", true), None);
    }
}

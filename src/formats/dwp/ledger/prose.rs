//! What the Markdown of a v6, v7 or v8 plan says about its tasks.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::ContractTask;
use crate::facts::Fact;
use crate::formats::dwp::classic;
use crate::formats::dwp::classic::facts::TaskRecord;
use crate::formats::dwp::classic::split_task_title;
use crate::formats::folder::Folder;
use crate::source::Source;
use crate::syntax::labels::key;
use crate::syntax::markdown::Markdown;
use crate::syntax::scan::from_first_word;
use crate::syntax::vocabulary::Vocabulary;

/// The ids with a prefix, such as `T-build`, among a text's words.
pub fn ids_in<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '-')
        .filter(move |word| word.starts_with(prefix))
        .map(|word| word.trim_end_matches('-'))
}

/// The longest title that a contract allows.
const TITLE_BYTES: usize = 200;

/// How a checkbox or a task record names its task.
struct Naming<'a> {
    number: Option<i64>,
    title: &'a str,
    id: Option<&'a str>,
}

impl Naming<'_> {
    fn position_by_number(&self) -> Option<usize> {
        usize::try_from(self.number?).ok()?.checked_sub(1)
    }
}

/// The positions of the contract's tasks.
#[derive(Default)]
struct Directory<'a> {
    by_id: HashMap<&'a str, usize>,
    /// A title that two tasks share names neither.
    by_title: HashMap<String, Option<usize>>,
}

impl<'a> Directory<'a> {
    fn new(tasks: &'a [Rc<ContractTask>]) -> Self {
        let mut directory = Self::default();
        for (position, task) in tasks.iter().enumerate() {
            if let Some(id) = task.id.text() {
                directory.by_id.insert(id, position);
            }
            let title = key(task.title.text().unwrap_or_default());
            directory
                .by_title
                .entry(title)
                .and_modify(|shared| *shared = None)
                .or_insert(Some(position));
        }
        directory
    }

    fn position_by_name(&self, naming: &Naming<'_>) -> Option<usize> {
        let before_link = naming.title.split(['—', '·']).next()?;
        self.position_by_title(naming.title)
            .or_else(|| self.position_by_title(before_link))
            .or_else(|| self.by_id.get(naming.id?).copied())
            .or_else(|| self.position_by_first_words(before_link))
    }

    /// A checkbox's paragraph may go on with a sentence about the task.
    fn position_by_first_words(&self, words: &str) -> Option<usize> {
        let words = &words[..words.floor_char_boundary(TITLE_BYTES)];
        let mut ends = words.rmatch_indices(' ').map(|(end, _)| end);
        ends.find_map(|end| {
            let goes_on = words[end + 1..].starts_with(char::is_lowercase);
            self.position_by_title(&words[..end]).filter(|_| !goes_on)
        })
    }

    fn position_by_title(&self, title: &str) -> Option<usize> {
        *self.by_title.get(&key(title))?
    }

    /// Numbers are trusted only if they are those of the contract's order wherever that can be seen.
    fn is_numbered_in_order<T>(&self, items: &[(Naming<'_>, T)], task_count: usize) -> bool {
        let mut numbered = HashSet::new();
        for (naming, _) in items {
            let Some(by_number) = naming.position_by_number() else {
                continue;
            };
            let by_name = self.position_by_name(naming);
            if by_number >= task_count || by_name.is_some_and(|by_name| by_name != by_number) {
                return false;
            }
            numbered.insert(by_number);
        }
        numbered.len() == task_count
    }
}

/// The first item that names each task, by the task's position. An item names it by its title, else its id, else
/// its number.
fn by_task<T>(items: Vec<(Naming<'_>, T)>, tasks: &[Rc<ContractTask>]) -> HashMap<usize, T> {
    let directory = Directory::new(tasks);
    let trusts_numbers = directory.is_numbered_in_order(&items, tasks.len());
    let mut first = HashMap::new();
    for (naming, item) in items {
        let by_number = naming.position_by_number().filter(|_| trusts_numbers);
        if let Some(position) = directory.position_by_name(&naming).or(by_number) {
            first.entry(position).or_insert(item);
        }
    }
    first
}

/// The checkbox of each task, by the task's position.
pub fn boxes(
    vocabulary: &Vocabulary,
    readme: &Markdown,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Fact<bool>> {
    let mut boxes = Vec::new();
    for line in classic::own_lines(vocabulary, readme) {
        let Some(ticked) = line.ticked() else {
            continue;
        };
        let words = from_first_word(&line.text);
        let numbered = split_task_title(vocabulary, words, |_| false);
        // Further on in a line, an id is only a mention, unless the line is plainly a task's entry.
        let is_entry =
            |id: &&str| numbered.is_some() || words.starts_with(id) || words.starts_with("Task T-");
        let naming = Naming {
            number: numbered.map(|(number, _)| number),
            title: numbered.map_or(words, |(_, title)| from_first_word(title)),
            id: ids_in(words, "T-").next().filter(is_entry),
        };
        boxes.push((naming, Fact::known(ticked).at(readme.checkbox_span(line))));
    }
    by_task(boxes, tasks)
}

/// The task file or README section of each task, by the task's position.
pub fn records(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    readme: &Fact<Rc<Markdown>>,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Rc<TaskRecord>> {
    let numbered = classic::task_records(vocabulary, folder, readme);
    let mut records = Vec::new();
    for (number, record) in &numbered {
        let naming = Naming {
            number: Some(*number),
            title: &record.title,
            id: ids_in(&record.title, "T-").next(),
        };
        records.push((naming, record.clone()));
    }
    by_task(records, tasks)
}

/// The labelled lines between a file's title and its next heading, each as its label and its value.
pub fn header(vocabulary: &Vocabulary, source: &Rc<Source>) -> Vec<(String, Fact<String>)> {
    let markdown = Markdown::parse(vocabulary, source);
    let under_title = markdown.lines.iter().skip_while(|line| line.is_heading());
    let mut lines = Vec::new();
    for line in under_title.take_while(|line| !line.is_heading()) {
        if let Some((label, value)) = line.leading_label() {
            lines.push((label, Fact::known(value.to_owned()).at(markdown.span(line))));
        }
    }
    lines
}

pub fn current_task(header: &[(String, Fact<String>)]) -> Fact<String> {
    let line = header.iter().find(|(label, _)| label == "current task");
    line.map_or_else(Fact::absent, |(_, value)| value.clone())
}

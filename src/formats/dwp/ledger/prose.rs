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
    fn is_numbered_in_order(&self, namings: &[Naming<'_>], task_count: usize) -> bool {
        let mut numbered = HashSet::new();
        for naming in namings {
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

/// The position in the contract of the task that each one names: by its title, else its id, else its number.
fn positions(namings: &[Naming<'_>], tasks: &[Rc<ContractTask>]) -> Vec<Option<usize>> {
    let directory = Directory::new(tasks);
    let trusts_numbers = directory.is_numbered_in_order(namings, tasks.len());
    let mut positions = Vec::new();
    for naming in namings {
        let mut position = directory.position_by_name(naming);
        if position.is_none() && trusts_numbers {
            position = naming.position_by_number();
        }
        positions.push(position);
    }
    positions
}

/// The checkbox of each task, by the task's position.
pub fn boxes(
    vocabulary: &Vocabulary,
    readme: &Markdown,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Fact<bool>> {
    let mut namings = Vec::new();
    let mut states = Vec::new();
    for line in classic::own_lines(vocabulary, readme) {
        let Some(ticked) = line.ticked() else {
            continue;
        };
        let words = from_first_word(&line.text);
        let numbered = split_task_title(vocabulary, words, |_| false);
        // Further on in a line, an id is only a mention, unless the line is plainly a task's entry.
        let is_entry =
            |id: &&str| numbered.is_some() || words.starts_with(id) || words.starts_with("Task T-");
        namings.push(Naming {
            number: numbered.map(|(number, _)| number),
            title: numbered.map_or(words, |(_, title)| from_first_word(title)),
            id: ids_in(words, "T-").next().filter(is_entry),
        });
        states.push(Fact::known(ticked).at(readme.checkbox_span(line)));
    }
    first_for_each(positions(&namings, tasks), states)
}

/// The task file or README section of each task, by the task's position.
pub fn records(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    readme: &Fact<Rc<Markdown>>,
    tasks: &[Rc<ContractTask>],
) -> HashMap<usize, Rc<TaskRecord>> {
    let numbered = classic::task_records(vocabulary, folder, readme);
    let mut namings = Vec::new();
    for (number, record) in &numbered {
        namings.push(Naming {
            number: Some(*number),
            title: &record.title,
            id: ids_in(&record.title, "T-").next(),
        });
    }
    let records = numbered.iter().map(|(_, record)| record.clone());
    first_for_each(positions(&namings, tasks), records)
}

fn first_for_each<T>(
    positions: Vec<Option<usize>>,
    items: impl IntoIterator<Item = T>,
) -> HashMap<usize, T> {
    let mut first = HashMap::new();
    for (position, item) in positions.into_iter().zip(items) {
        if let Some(position) = position {
            first.entry(position).or_insert(item);
        }
    }
    first
}

/// The labelled lines between a file's title and its next heading, each as its label and its value.
pub struct Header(Vec<(String, Fact<String>)>);

impl Header {
    pub fn read(vocabulary: &Vocabulary, source: &Rc<Source>) -> Self {
        let markdown = Markdown::parse(vocabulary, source);
        let under_title = markdown
            .lines
            .iter()
            .skip_while(|line| line.heading_level().is_some())
            .take_while(|line| line.heading_level().is_none());
        let mut lines = Vec::new();
        for line in under_title {
            if let Some((label, value)) = line.leading_label() {
                let value = Fact::known(value.to_owned()).at(markdown.span(line));
                lines.push((label, value));
            }
        }
        Self(lines)
    }

    pub fn labels(&self) -> Vec<String> {
        self.0.iter().map(|(label, _)| label.clone()).collect()
    }

    pub fn current_task(&self) -> Fact<String> {
        match self.0.iter().find(|(label, _)| label == "current task") {
            Some((_, value)) => value.clone(),
            None => Fact::absent(),
        }
    }
}

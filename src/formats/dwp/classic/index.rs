//! The README's task index: the checkboxes that stand for tasks.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::Entry;
use super::mentions::{split_task_title, task_of_target};
use crate::facts::Fact;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown, Style, plain_text};
use crate::syntax::scan::{before, from_first_word, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// A checkbox that reads as a task's.
struct Candidate {
    entry: Entry,
    /// It stands under the heading of an index.
    in_section: bool,
}

/// `own` are the positions of the lines outside task records; `known_ids` have a record or a state entry.
pub fn read(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    own: &[usize],
    known_ids: &HashSet<i64>,
) -> Vec<Rc<Entry>> {
    let candidates = candidates(vocabulary, markdown, own);
    let listed: HashSet<i64> = candidates
        .iter()
        .filter(|candidate| candidate.in_section)
        .map(|candidate| candidate.entry.id)
        .collect();

    let mut entries: Vec<Rc<Entry>> = Vec::new();
    for candidate in candidates {
        // Where the README has an index section, a checkbox elsewhere counts only for a task that it leaves out.
        let mut entry = candidate.entry;
        let is_left_out = !listed.contains(&entry.id) && known_ids.contains(&entry.id);
        if candidate.in_section || listed.is_empty() || is_left_out {
            entry.previous = entries.last().map(|previous| previous.id);
            entries.push(Rc::new(entry));
        }
    }
    entries
}

fn candidates(vocabulary: &Vocabulary, markdown: &Markdown, own: &[usize]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut section_level = None;
    let mut open_entry: Option<&Line> = None;
    for &position in own {
        let line = &markdown.lines[position];
        if let Some(level) = line.heading_level()
            && section_level.is_none_or(|open| level <= open)
        {
            let opens_index = level > 1 && is_index_heading(vocabulary, line);
            section_level = opens_index.then_some(level);
        }
        if open_entry.is_some_and(|first| is_in_item(line, first)) {
            continue;
        }
        open_entry = None;
        if line.ticked().is_none() {
            continue;
        }

        let length = markdown.lines[position + 1..]
            .iter()
            .take_while(|next| is_in_item(next, line))
            .count();
        let item = &markdown.lines[position..=position + length];
        let in_section = section_level.is_some();
        if let Some(entry) = entry(vocabulary, markdown, item, in_section) {
            open_entry = Some(line);
            candidates.push(Candidate { entry, in_section });
        }
    }
    candidates
}

/// A heading such as `Task List & Links` or `Tasks`.
fn is_index_heading(vocabulary: &Vocabulary, line: &Line) -> bool {
    let key = key(&line.text);
    let has = |name| vocabulary.mentions(name, &key);
    let names_tasks =
        has("words.tasks") || has("index.title") || (has("words.task") && has("index.list"));
    names_tasks && !has("index.excluded")
}

/// The line belongs to the list item that starts with `first`.
fn is_in_item(line: &Line, first: &Line) -> bool {
    line.depth > first.depth || (line.depth == first.depth && line.item.is_none())
}

fn entry(
    vocabulary: &Vocabulary,
    markdown: &Markdown,
    item: &[Line],
    in_section: bool,
) -> Option<Entry> {
    let first = item.first()?;
    let targets = targets(markdown, item);
    let linked = targets
        .first()
        .and_then(Fact::text)
        .and_then(task_of_target);

    let words = from_first_word(&first.text);
    let third_word = words.split_whitespace().nth(2).unwrap_or_default();
    let reads_as_title = in_section && third_word.starts_with(char::is_uppercase);
    let vouched = |id| Some(id) == linked || reads_as_title;
    let (id, title) = split_task_title(vocabulary, words, vouched)
        .or_else(|| without_task_word(markdown, first, linked, in_section))?;

    Some(Entry {
        span: Some(markdown.span(first)),
        id,
        previous: None,
        ticked: Fact::from(first.ticked()).at(markdown.checkbox_span(first)),
        title: bare_title(title).to_owned(),
        text: plain_text(item),
        targets,
        unticked: unticked_boxes(markdown, &item[1..]),
    })
}

fn unticked_boxes(markdown: &Markdown, lines: &[Line]) -> Vec<Fact<String>> {
    let unticked = lines.iter().filter(|line| line.ticked() == Some(false));
    unticked
        .map(|line| Fact::known(line.text.clone()).at(markdown.span(line)))
        .collect()
}

/// The number and title of an entry such as `3. Title`, a link to a task file, or an item of an ordered list.
fn without_task_word<'l>(
    markdown: &Markdown,
    line: &'l Line,
    linked: Option<i64>,
    in_section: bool,
) -> Option<(i64, &'l str)> {
    let words = from_first_word(&line.text);
    let is_all_link = line.links.len() == 1 && markdown.span(line).text().contains("] [");
    let (id, title) = match (split_number(words), linked) {
        (Some(numbered), _) => numbered,
        (None, Some(id)) if in_section || is_all_link => (id, words),
        (None, _) if line.depth == 1 => (i64::try_from(line.item?.ordinal?).ok()?, words),
        (None, _) => return None,
    };
    let is_task = in_section || Some(id) == linked;
    is_task.then_some((id, title))
}

/// `3. Title` or `T3: Title`, but not `3.1`.
fn split_number(words: &str) -> Option<(i64, &str)> {
    let (id, rest) = leading_number(words.strip_prefix('T').unwrap_or(words))?;
    let after_mark = rest.strip_prefix(['.', ')', ':'])?;
    leading_number(after_mark).is_none().then_some((id, rest))
}

/// The title without the link and the marks around it.
fn bare_title(words: &str) -> &str {
    let title = words
        .split(['—', '·'])
        .map(|part| from_first_word(before_task_file(part)).trim())
        .find(|part| !part.is_empty())
        .unwrap_or_default();
    if title.starts_with("task-") {
        return "";
    }
    title.trim_end_matches(['✅', ' '])
}

/// The words up to the name of a task file, and up to a `See:` or an arrow that leads to it.
fn before_task_file(words: &str) -> &str {
    let Some((before, _)) = words.split_once("task_") else {
        return words;
    };
    let (before, _) = before.rsplit_once(' ').unwrap_or_default();
    match before.rsplit_once(' ') {
        Some((title, lead)) if lead.ends_with(':') || !lead.contains(char::is_alphanumeric) => {
            title
        }
        _ => before,
    }
}

/// The task files and anchors that an item links to, or else names in code.
fn targets(markdown: &Markdown, item: &[Line]) -> Vec<Fact<String>> {
    let mut targets = Vec::new();
    for line in item {
        for link in &line.links {
            let leaves_plan = link.url.contains("://") || link.url.starts_with("../");
            if !leaves_plan && let Some(target) = task_target(&link.url) {
                targets.push(Fact::known(target).at(markdown.link_span(line, link)));
            }
        }
        if !line.links.is_empty() {
            continue;
        }
        for code in line.styled(Style::Code) {
            if let Some(target) = line.text.get(code.clone()).and_then(task_target) {
                targets.push(Fact::known(target).at(markdown.span_of(line, code)));
            }
        }
    }
    targets
}

/// The task file or anchor in a path, if it names one.
fn task_target(path: &str) -> Option<String> {
    let mut target = path
        .trim_start_matches("./")
        .trim_start_matches("README.md");
    if !target.starts_with('#') {
        target = before(target, &['#']);
    }
    task_of_target(target)?;
    Some(target.to_owned())
}

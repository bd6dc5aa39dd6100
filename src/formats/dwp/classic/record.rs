//! Task records: the files of a Full plan and the README sections of a Lite one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::amendment;
use super::facts::{Classic, Entry, StateTask, TaskRecord};
use super::inline::{self, Inline, anchored_task, split_anchor};
use super::mentions::{split_task_title, task_of_file, tasks_named};
use super::sections::{Name, Sections};
use crate::facts::{Fact, Lazy};
use crate::formats::folder::Folder;
use crate::formats::log;
use crate::limits;
use crate::syntax::markdown::{Line, Markdown, plain_text};
use crate::syntax::scan::{from_first_letter, from_first_word};
use crate::syntax::vocabulary::Vocabulary;

pub struct TaskFile {
    pub id: i64,
    pub path: String,
}

/// All that could be a task's record, before it is read.
pub struct Found {
    pub files: Vec<TaskFile>,
    pub inline: Vec<Inline>,
}

pub struct Record {
    pub id: i64,
    /// Absent for a section of the README.
    pub file: Option<String>,
    pub content: Fact<Rc<TaskRecord>>,
}

pub struct Records {
    pub all: Vec<Record>,
    /// How many headings or HTML anchors answer to each `#task-N`.
    pub anchors: HashMap<String, usize>,
    /// The numbers that any record of the plan uses.
    pub ids: BTreeSet<i64>,
}

/// The task files at the top of the plan and one folder down, and the README's sections.
pub fn find(vocabulary: &Vocabulary, folder: &Folder<'_>, readme: &Fact<Rc<Markdown>>) -> Found {
    let mut files = Vec::new();
    for path in folder.file_names() {
        let is_elsewhere = path.matches('/').count() > 1
            || path.starts_with("PLAN_")
            || path.starts_with("analysis_results/");
        if !is_elsewhere && let Some(id) = task_of_file(path) {
            files.push(TaskFile {
                id,
                path: path.to_owned(),
            });
        }
    }
    let inline = readme
        .get()
        .map(|readme| inline::records(vocabulary, readme));
    Found {
        files,
        inline: inline.unwrap_or_default(),
    }
}

/// The task records that could be read, each with its number, for a plan whose state is not of this family.
pub fn task_records(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    readme: &Fact<Rc<Markdown>>,
) -> Vec<(i64, Rc<TaskRecord>)> {
    let found = find(vocabulary, folder, readme);
    read_all(vocabulary, folder, readme, &found, &Classic::default())
        .all
        .into_iter()
        .filter_map(|record| Some((record.id, record.content.into_known()?)))
        .collect()
}

pub fn read_all(
    vocabulary: &Vocabulary,
    folder: &mut Folder<'_>,
    readme: &Fact<Rc<Markdown>>,
    found: &Found,
    classic: &Classic,
) -> Records {
    let index = classic.readme.get().map(|readme| readme.index.items());
    let index = index.unwrap_or_default();
    let in_state = classic.state.get().map(|state| state.tasks.items());
    let in_state = in_state.unwrap_or_default();
    let files = files_in_use(found, index);

    let mut ids = BTreeSet::new();
    ids.extend(files.iter().map(|file| file.id));
    ids.extend(found.inline.iter().map(|section| section.id));
    ids.extend(index.iter().map(|entry| entry.id));
    ids.extend(in_state.iter().filter_map(|task| task.id.get()));

    let mut all = Vec::new();
    if ids.len() <= limits::TASKS {
        let reader = Reader {
            vocabulary,
            task_ids: &ids,
        };
        if let Some(readme) = readme.get() {
            for section in sections_in_use(&found.inline, &files, in_state) {
                all.push(reader.read_inline(readme, section));
            }
        }
        for file in files {
            all.push(reader.read_file(folder, file));
        }
    }
    let anchors = readme.get().map(|readme| anchors(readme));
    Records {
        all,
        anchors: anchors.unwrap_or_default(),
        ids,
    }
}

/// A subfolder may be an archive. Its files count if the index names them, or if there are no others.
fn files_in_use<'f>(found: &'f Found, index: &[Rc<Entry>]) -> Vec<&'f TaskFile> {
    let Found { files, inline } = found;
    let named: HashSet<&str> = index
        .iter()
        .flat_map(|entry| &entry.targets)
        .filter_map(Fact::text)
        .collect();
    let is_at_top = |file: &TaskFile| !file.path.contains('/');
    let has_others = !inline.is_empty() || files.iter().any(is_at_top);
    files
        .iter()
        .filter(|file| is_at_top(file) || !has_others || named.contains(file.path.as_str()))
        .collect()
}

/// A promoted plan's README may keep its old sections. The file is the record unless the locator says otherwise.
fn sections_in_use<'i>(
    inline: &'i [Inline],
    files: &[&TaskFile],
    in_state: &[Rc<StateTask>],
) -> Vec<&'i Inline> {
    let mut in_files: HashSet<i64> = files.iter().map(|file| file.id).collect();
    for task in in_state {
        if task.locator_kind.is("inline")
            && let Some(id) = task.id.get()
        {
            in_files.remove(id);
        }
    }
    inline
        .iter()
        .filter(|section| !in_files.contains(&section.id))
        .collect()
}

fn anchors(readme: &Markdown) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for heading in readme.lines.iter().filter(|line| line.is_heading()) {
        if let Some(anchor) = task_anchor(readme, heading) {
            *counts.entry(format!("#{anchor}")).or_default() += 1;
        }
    }
    for anchor in &readme.anchors {
        counts.entry(format!("#{anchor}")).or_insert(1);
    }
    counts
}

/// A heading's `{#task-N}`, or else its slug, unless an HTML anchor has that name.
fn task_anchor(readme: &Markdown, heading: &Line) -> Option<String> {
    if let (_, Some(anchor)) = split_anchor(&heading.text) {
        return anchor.starts_with("task-").then(|| anchor.to_owned());
    }
    let slug = heading.text.trim().to_lowercase().replace(' ', "-");
    let is_own_anchor = slug.starts_with("task-") && !readme.anchors.contains(&slug);
    is_own_anchor.then_some(slug)
}

struct Reader<'a> {
    vocabulary: &'a Vocabulary,
    task_ids: &'a BTreeSet<i64>,
}

impl Reader<'_> {
    fn read_inline(&self, readme: &Rc<Markdown>, section: &Inline) -> Record {
        let source = &readme.source;
        let offset = |position: usize| match readme.lines.get(position) {
            Some(line) => source.line_range(line.number).start,
            None => source.text().len(),
        };
        let range = offset(section.lines.start)..offset(section.lines.end);
        let record = TaskRecord {
            kind: "inline",
            path: "README.md".to_owned(),
            text: source.text().get(range).unwrap_or_default().to_owned(),
            ..self.read(readme, section.id, section.lines.clone())
        };
        Record {
            id: section.id,
            file: None,
            content: Fact::known(Rc::new(record)),
        }
    }

    fn read_file(&self, folder: &mut Folder<'_>, file: &TaskFile) -> Record {
        let content = folder.load(&file.path, "task").map(|source| {
            let markdown = Rc::new(Markdown::parse(self.vocabulary, source));
            Rc::new(TaskRecord {
                kind: "file",
                path: file.path.clone(),
                text: source.text().to_owned(),
                ..self.read(&markdown, file.id, 0..markdown.lines.len())
            })
        });
        Record {
            id: file.id,
            file: Some(file.path.clone()),
            content,
        }
    }

    fn read(&self, markdown: &Rc<Markdown>, id: i64, range: Range<usize>) -> TaskRecord {
        let lines = &markdown.lines[range.clone()];
        let shared = markdown.clone();
        let vocabulary = self.vocabulary;
        let mut span = markdown.source.whole();
        let mut title = "";
        let mut body = lines;
        if let Some((first, rest)) = lines.split_first()
            && let Some(words) = self.title(first)
        {
            span = markdown.span(first);
            title = words;
            body = rest;
        }

        let sections = Sections::of_task(vocabulary, body);
        let section = |name| sections.section(markdown, name);
        let log = sections.lines(Name::Log);
        TaskRecord {
            span: Some(span),
            title: title.to_owned(),
            words: Lazy::new(move || plain_text(&shared.lines[range])),
            context: section(Name::Context),
            reading: section(Name::Reading),
            goal: section(Name::Goal),
            surface: section(Name::Surface),
            instructions: section(Name::Instructions),
            criteria: section(Name::Criteria),
            outputs: section(Name::Outputs),
            validation: section(Name::Validation),
            checklist: section(Name::Checklist),
            log: log.map(|(opener, lines)| log::read(vocabulary, markdown, opener, &lines)),
            amendments: amendment::read(vocabulary, markdown, lines, id, self.task_ids),
            unknown_tasks: self.unknown_tasks(markdown, &sections),
            ..TaskRecord::default()
        }
    }

    /// The title in a record's first line, if that is the task's heading.
    fn title<'l>(&self, line: &'l Line) -> Option<&'l str> {
        let level = line.heading_level()?;
        let numbered = split_task_title(self.vocabulary, from_first_letter(&line.text), |_| true);
        let words = match numbered {
            Some((_, words)) => words,
            None if level == 1 || anchored_task(line).is_some() => &line.text,
            None => return None,
        };
        let (before_anchor, _) = split_anchor(words);
        Some(from_first_word(before_anchor).trim())
    }

    /// For each line of Read Before Starting, the first task that it names and the plan does not have.
    fn unknown_tasks(&self, markdown: &Markdown, sections: &Sections<'_>) -> Vec<Fact<i64>> {
        let Some((_, lines)) = sections.lines(Name::Reading) else {
            return Vec::new();
        };
        let mut unknown = Vec::new();
        for line in lines {
            let names_other_plan = line.text.contains("PLAN_");
            if line.is_example() || names_other_plan {
                continue;
            }
            let first_unknown = tasks_named(self.vocabulary, &line.text)
                .into_iter()
                .flat_map(|range| [*range.start(), *range.end()])
                .find(|id| !self.task_ids.contains(id));
            if let Some(id) = first_unknown {
                unknown.push(Fact::known(id).at(markdown.span(line)));
            }
        }
        unknown
    }
}

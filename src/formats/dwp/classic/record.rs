//! Task records: the files of a Full plan and the README sections of a Lite one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Classic, TaskRecord};
use super::mentions::{split_task_title, task_of_file, tasks_named};
use super::readme::Inline;
use super::sections::{Name, Sections};
use super::{amendment, log};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::limits;
use crate::syntax::labels::from_first_word;
use crate::syntax::markdown::{Line, Markdown};

pub struct TaskFile {
    pub id: i64,
    pub path: String,
}

pub struct Records {
    /// Each record with its task's number and its file's name.
    pub all: Vec<(i64, Option<String>, Fact<Rc<TaskRecord>>)>,
    /// How many headings or HTML anchors answer to each `#task-N`.
    pub anchors: HashMap<String, usize>,
    /// The numbers that any record of the plan uses.
    pub ids: BTreeSet<i64>,
}

/// The task files at the top of the plan and one folder down.
pub fn task_files(folder: &Folder<'_>) -> Vec<TaskFile> {
    let placed_well = |path: &&str| {
        path.matches('/').count() <= 1
            && !path.starts_with("PLAN_")
            && !path.starts_with("analysis_results/")
    };
    folder
        .file_names()
        .filter(placed_well)
        .filter_map(|path| {
            Some(TaskFile {
                id: task_of_file(path)?,
                path: path.to_owned(),
            })
        })
        .collect()
}

pub fn read_all(
    folder: &mut Folder<'_>,
    readme: &Fact<Markdown>,
    inline: &[Inline],
    files: &[TaskFile],
    classic: &Classic,
) -> Records {
    let index = classic
        .readme
        .get()
        .map(|readme| readme.index.items())
        .unwrap_or_default();
    let in_state = classic
        .state
        .get()
        .map(|state| state.tasks.items())
        .unwrap_or_default();
    // A subfolder may be an archive. Its files count if the index names them, or if there are no others.
    let named: HashSet<&str> = index
        .iter()
        .flat_map(|entry| &entry.targets)
        .filter_map(Fact::text)
        .collect();
    let has_others = !inline.is_empty() || files.iter().any(|file| !file.path.contains('/'));
    let files: Vec<&TaskFile> = files
        .iter()
        .filter(|file| {
            !file.path.contains('/') || !has_others || named.contains(file.path.as_str())
        })
        .collect();

    let state_ids = in_state.iter().filter_map(|task| task.id.get().copied());
    let ids = files
        .iter()
        .map(|file| file.id)
        .chain(inline.iter().map(|it| it.id))
        .chain(index.iter().map(|it| it.id))
        .chain(state_ids);
    let mut records = Records {
        all: Vec::new(),
        anchors: readme.get().map(anchors).unwrap_or_default(),
        ids: ids.collect(),
    };
    if records.ids.len() > limits::TASKS {
        return records;
    }
    // A promoted plan's README may keep its old sections. The file is the record unless the locator says otherwise.
    let located_inline: HashSet<i64> = in_state
        .iter()
        .filter(|task| task.locator_kind.is("inline"))
        .filter_map(|it| it.id.get().copied())
        .collect();
    let with_file: HashSet<i64> = files.iter().map(|file| file.id).collect();
    if let Some(readme) = readme.get() {
        for Inline { id, lines } in inline
            .iter()
            .filter(|it| !with_file.contains(&it.id) || located_inline.contains(&it.id))
        {
            let (heading, end) = (&readme.lines[lines.start], readme.lines.get(lines.end));
            let start_of = |line: &Line| readme.source.line_range(line.number).start;
            let text = readme
                .source
                .text()
                .get(start_of(heading)..end.map_or(readme.source.text().len(), start_of));
            let record = read(readme, *id, &readme.lines[lines.clone()], &records.ids);
            let record = TaskRecord {
                kind: "inline",
                path: "README.md".into(),
                text: text.unwrap_or_default().to_owned(),
                ..record
            };
            records.all.push((*id, None, Fact::known(Rc::new(record))));
        }
    }
    for TaskFile { id, path } in files {
        let record = folder.load(path, "task").map(|source| {
            let markdown = Markdown::parse(source);
            let record = read(&markdown, *id, &markdown.lines, &records.ids);
            Rc::new(TaskRecord {
                kind: "file",
                path: path.clone(),
                text: source.text().to_owned(),
                ..record
            })
        });
        records.all.push((*id, Some(path.clone()), record));
    }
    records
}

fn anchors(readme: &Markdown) -> HashMap<String, usize> {
    let of_heading = |line: &Line| match line.text.split_once("{#") {
        Some((_, anchor)) => Some(anchor.split('}').next()?.trim().to_owned()),
        None => Some(line.text.trim().to_lowercase().replace(' ', "-"))
            .filter(|slug| !readme.anchors.contains(slug)),
    };
    let mut counts = HashMap::new();
    let headings = readme
        .lines
        .iter()
        .filter(|line| line.heading_level().is_some())
        .filter_map(of_heading);
    for anchor in headings.filter(|anchor| anchor.starts_with("task-")) {
        *counts.entry(format!("#{anchor}")).or_default() += 1;
    }
    for anchor in &readme.anchors {
        counts.entry(format!("#{anchor}")).or_insert(1);
    }
    counts
}

fn read(markdown: &Markdown, id: i64, lines: &[Line], ids: &BTreeSet<i64>) -> TaskRecord {
    let title_of = |line: &Line| {
        Some(
            split_task_title(
                line.text.trim_start_matches(|it: char| !it.is_alphabetic()),
                |_| true,
            )?
            .1
            .to_owned(),
        )
    };
    let is_title = |line: &&Line| {
        line.heading_level().is_some_and(|level| {
            level == 1 || title_of(line).is_some() || line.text.contains("{#task-")
        })
    };
    let heading = lines.first().filter(is_title);
    let title = heading
        .map(|line| title_of(line).unwrap_or_else(|| line.text.clone()))
        .unwrap_or_default();
    let sections = Sections::of_task(&lines[usize::from(heading.is_some())..]);
    let section = |name| sections.section(markdown, name);

    let reading = sections
        .lines(Name::Reading)
        .map(|(_, lines)| lines)
        .unwrap_or_default();
    let of_this_plan = reading
        .into_iter()
        .filter(|line| !line.is_example() && !line.text.contains("PLAN_"));
    let unknown_tasks = of_this_plan.flat_map(|line| {
        let named = tasks_named(&line.text)
            .into_iter()
            .flat_map(|range| [*range.start(), *range.end()]);
        named
            .filter(|named| !ids.contains(named))
            .take(1)
            .map(|named| Fact::known(named).at(markdown.span(line)))
    });
    TaskRecord {
        span: Some(heading.map_or_else(|| markdown.source.whole(), |line| markdown.span(line))),
        title: from_first_word(title.split("{#").next().unwrap_or_default())
            .trim()
            .to_owned(),
        context: section(Name::Context),
        reading: section(Name::Reading),
        goal: section(Name::Goal),
        surface: section(Name::Surface),
        instructions: section(Name::Instructions),
        criteria: section(Name::Criteria),
        outputs: section(Name::Outputs),
        validation: section(Name::Validation),
        checklist: section(Name::Checklist),
        log: sections
            .lines(Name::Log)
            .map(|(opener, lines)| log::read(markdown, opener, &lines)),
        amendments: amendment::read(markdown, lines, |other| other != id, ids)
            .into_iter()
            .map(Rc::new)
            .collect(),
        unknown_tasks: unknown_tasks.collect(),
        ..TaskRecord::default()
    }
}

//! Functions that read what no format's reader has a fact for.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::value::RawValue;

use super::{Arguments, Function, of_texts};
use crate::facts::view::{Type, Value, View};
use crate::source::Source;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown, past_limit};
use crate::syntax::vocabulary::Vocabulary;

pub static FUNCTIONS: &[Function] = &[
    Function {
        usage: "file(path)",
        doc: "The text of a file of the plan; absent if there is none.",
        result: |types| of_texts(types, 1, Type::Text),
        call: file,
    },
    Function {
        usage: "planHas(path)",
        doc: "A file or folder exists in the plan's folder.",
        result: |types| of_texts(types, 1, Type::Bool),
        call: |arguments| has_path(arguments, arguments.workspace.surroundings.folder),
    },
    Function {
        usage: "projectHas(path)",
        doc: "A file or folder exists in the project that the plan belongs to.",
        result: |types| of_texts(types, 1, Type::Bool),
        call: |arguments| has_path(arguments, arguments.workspace.surroundings.root),
    },
    Function {
        usage: "text.section(heading)",
        doc: "The Markdown under a heading or after a label; absent if there is none.",
        result: |types| of_texts(types, 2, Type::Text),
        call: section,
    },
    Function {
        usage: "lineOf(fact)",
        doc: "The whole line of the file that a fact is written in; absent if it has no place.",
        result: |types| (types.len() == 1).then_some(Type::Text),
        call: line_of,
    },
    Function {
        usage: "text.json(pointer)",
        doc: "The value at a JSON pointer such as `/tasks/0/title`, as text. Null is absent.",
        result: |types| of_texts(types, 2, Type::Text),
        call: json,
    },
    Function {
        usage: "text.jsonItems(pointer)",
        doc: "The items of the array at a JSON pointer, each as `json` gives it.",
        result: |types| of_texts(types, 2, Type::list_of(Type::Text)),
        call: json_items,
    },
];

fn file(arguments: Arguments<'_>) -> View<'_> {
    match arguments.text() {
        Some(path) => arguments.workspace.file(path),
        None => View::ABSENT,
    }
}

fn has_path<'a>(arguments: Arguments<'a>, folder: &Path) -> View<'a> {
    let exists = arguments
        .text()
        .and_then(|path| arguments.workspace.exists_in(folder, path));
    Value::Bool(exists == Some(true)).into()
}

fn line_of(arguments: Arguments<'_>) -> View<'_> {
    let fact = arguments.first;
    let span = fact.span.filter(|span| span.source.was_read());
    match span.filter(|_| fact.is_known()) {
        Some(span) => arguments.workspace.part_of(fact, span.whole_line()),
        None => View::ABSENT,
    }
}

fn section(arguments: Arguments<'_>) -> View<'_> {
    if let Some(detail) = arguments.text().and_then(past_limit) {
        return arguments.workspace.unreadable(arguments.first, &detail);
    }
    let content = arguments
        .texts()
        .and_then(|(text, heading)| section_of(arguments.vocabulary, text, &key(heading)));
    match content {
        Some(content) => arguments.workspace.part_of(arguments.first, content),
        None => View::ABSENT,
    }
}

/// A heading's section reaches to the next heading of its level, and a label's to the next label or heading.
fn section_of<'t>(vocabulary: &Vocabulary, text: &'t str, wanted: &str) -> Option<&'t str> {
    let source = Rc::new(Source::new("section".into(), text.into(), false));
    let markdown = Markdown::parse(vocabulary, &source);
    let lines = &markdown.lines;
    let start_of = |line: Option<&Line>| line.map_or(text.len(), |line| markdown.start_of(line));
    let is_heading = |line: &Line| line.heading_level().is_some() && key(&line.text) == wanted;
    if let Some(index) = lines.iter().position(is_heading) {
        let start = markdown.source.line_range(lines[index].number).end;
        let end = start_of(lines.get(markdown.section_end(index)));
        return text.get(start..end).map(str::trim);
    }
    let is_labelled = |line: &Line| {
        line.leading_label()
            .is_some_and(|(label, _)| label == wanted)
    };
    let index = lines
        .iter()
        .position(|line| !line.is_example() && is_labelled(line))?;
    let opener = &lines[index];
    let ends_it = |line: &&Line| {
        let is_next_label =
            !line.is_example() && line.depth <= opener.depth && line.leading_label().is_some();
        line.heading_level().is_some() || is_next_label
    };
    let end = start_of(lines[index + 1..].iter().find(ends_it));
    let (_, content) = text
        .get(start_of(Some(opener))..end)?
        .split_once([':', '：'])?;
    Some(content.trim_start_matches(['*', '_']).trim())
}

fn json(arguments: Arguments<'_>) -> View<'_> {
    with_json_value(arguments, |value| json_text(arguments, value))
}

fn json_items(arguments: Arguments<'_>) -> View<'_> {
    with_json_value(arguments, |value| {
        let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) else {
            return View::ABSENT;
        };
        let items: Vec<View<'_>> = items
            .into_iter()
            .map(|item| json_text(arguments, item))
            .collect();
        arguments.workspace.list(&items).into()
    })
}

fn with_json_value<'a>(
    arguments: Arguments<'a>,
    read: impl FnOnce(&'a RawValue) -> View<'a>,
) -> View<'a> {
    let Some((text, pointer)) = arguments.texts() else {
        return View::ABSENT;
    };
    let Ok(root) = serde_json::from_str::<&RawValue>(text) else {
        return arguments
            .workspace
            .unreadable(arguments.first, "it is not JSON");
    };
    let mut steps = pointer.split('/').filter(|step| !step.is_empty());
    steps.try_fold(root, json_child).map_or(View::ABSENT, read)
}

/// Raw values are slices of the text, which is what gives each its place.
fn json_child<'a>(parent: &'a RawValue, step: &str) -> Option<&'a RawValue> {
    if parent.get().starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(parent.get()).ok()?;
        return items.get(step.parse::<usize>().ok()?).copied();
    }
    let members: HashMap<String, &RawValue> = serde_json::from_str(parent.get()).ok()?;
    members
        .get(&step.replace("~1", "/").replace("~0", "~"))
        .copied()
}

fn json_text<'a>(arguments: Arguments<'a>, value: &'a RawValue) -> View<'a> {
    let mut view = arguments.workspace.part_of(arguments.first, value.get());
    match serde_json::from_str::<Option<String>>(value.get()) {
        Ok(Some(text)) => view.value = arguments.workspace.text(&text),
        Ok(None) => view.value = Value::Absent,
        // Anything but a string or null stays as it is written.
        Err(_) => {}
    }
    view
}

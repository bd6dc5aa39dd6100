//! Works out a finding's fix. Any doubt about one of its edits leaves the finding with none.

use crate::engine::expr::{Evaluator, Node, Truth};
use crate::engine::rules::{Action, EditProgram, FixProgram};
use crate::facts::view::Value;
use crate::facts::{Facts, Seal};
use crate::finding::{Edit, Fix};

pub fn fix<'a>(
    program: &'a FixProgram,
    facts: &Facts,
    evaluator: &mut Evaluator<'a>,
) -> Option<Fix> {
    if !holds(program.when.as_ref(), evaluator)? {
        return None;
    }
    let mut edits = Vec::new();
    for edit in &program.edits {
        edits.extend(for_each(edit, &edit.each, evaluator)?);
    }
    let is_under = |seal: &&Seal| edits.iter().any(|edit| edit.path.starts_with(&seal.path));
    let count = edits.len();
    let mut fix = Fix {
        title: program.title.render(evaluator),
        sealed_by: facts.seals.iter().find(is_under).map(|seal| seal.by),
        edits,
    };
    fix.drop_overlaps();
    (count > 0 && fix.edits.len() == count).then_some(fix)
}

fn for_each<'a>(
    edit: &'a EditProgram,
    lists: &'a [Node],
    evaluator: &mut Evaluator<'a>,
) -> Option<Vec<Edit>> {
    let Some((list, inner_lists)) = lists.split_first() else {
        return edits_of(edit, evaluator);
    };
    let list = evaluator.view(list);
    if let Value::Unknown(_) = list.value {
        return None;
    }
    let mut edits = Vec::new();
    for item in list.items() {
        evaluator.bind(item);
        let made = for_each(edit, inner_lists, evaluator);
        evaluator.unbind();
        edits.extend(made?);
    }
    Some(edits)
}

/// `None` if it is unknown.
fn holds<'a>(condition: Option<&'a Node>, evaluator: &mut Evaluator<'a>) -> Option<bool> {
    match condition.map(|condition| evaluator.truth(condition)) {
        None | Some(Truth::True) => Some(true),
        Some(Truth::False) => Some(false),
        Some(Truth::Unknown(_)) => None,
    }
}

fn edits_of<'a>(edit: &'a EditProgram, evaluator: &mut Evaluator<'a>) -> Option<Vec<Edit>> {
    if !holds(edit.when.as_ref(), evaluator)? {
        return Some(Vec::new());
    }
    let place = evaluator.view(&edit.place);
    let span = place.span.filter(|_| place.is_known())?;
    let text = edit.text.render_exact(evaluator)?;
    let source = &span.source;
    let line = source.line_range(span.line());
    let single = |range, text: &str| Some(vec![Edit::new(&source.span(range), text)?]);
    match &edit.action {
        Action::Replace => single(span.range(), &text),
        Action::LineBefore => single(line.start..line.start, &format!("{text}\n")),
        Action::LineAfter => single(line.end..line.end, &format!("\n{text}")),
        Action::ReplaceOnly(words) => {
            let words = words
                .render_exact(evaluator)
                .filter(|words| !words.is_empty())?;
            let mut edits = Vec::new();
            for (offset, _) in span.text().match_indices(&words) {
                let start = span.range().start + offset;
                edits.push(Edit::new(&source.span(start..start + words.len()), &text)?);
            }
            Some(edits)
        }
    }
}

//! `task_plan.md`. The format is defined on raw lines, so that is how it is read: a Markdown tree
//! would count phases differently from the hooks that act on the file.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::{Lookalike, Outline, Phase};
use super::languages::{LANGUAGES, Language};
use super::statuses;
use super::statuses::RawLine;
use crate::facts::Fact;
use crate::source::Source;
use crate::syntax::labels::{from_first_word, key, opens_with, strip_prefix_ignoring_case};

pub fn read(source: &Rc<Source>) -> Outline {
    let (lines, unclosed_fence) = visible_lines(source);
    let section = |index: usize, deepest: usize| {
        let length = lines[index + 1..]
            .iter()
            .take_while(|line| heading(line.text).is_none_or(|(level, _)| level > deepest))
            .count();
        &lines[index..=index + length]
    };
    let mut outline = Outline {
        span: Some(source.whole()),
        text: source.clone(),
        unclosed_fence,
        ..Outline::default()
    };
    let (mut language, mut phase_language, mut current, mut phase_end) = (None, None, None, 0);
    for (index, line) in lines.iter().enumerate() {
        outline.ticked += usize::from(
            list_item(line.text)
                .is_some_and(|item| item.starts_with("[x]") || item.starts_with("[X]")),
        );
        if let Some((written_in, rest)) = phase_heading(line.text) {
            phase_language = phase_language.or(Some(written_in));
            phase_end = index + section(index, 3).len();
            outline.phases.push(Rc::new(phase(
                section(index, 3),
                rest,
                outline.phases.len(),
            )));
        } else if let Some((level, words)) = heading(line.text) {
            let named = |name: fn(&Language) -> &'static str| {
                LANGUAGES
                    .iter()
                    .find(|it| opens_with(&key(words), &key(name(it))))
            };
            language = language
                .or(named(|it| it.goal))
                .or(named(|it| it.current_phase));
            current = current.or(named(|it| it.current_phase).map(|_| section(index, level)));
            outline.sections.extend(named(|it| it.goal).map(|_| "Goal"));
            outline
                .sections
                .extend(named(|it| it.current_phase).map(|_| "Current Phase"));
            outline.sections.extend(
                ["next step", "next steps"]
                    .iter()
                    .find(|it| opens_with(&key(words), it))
                    .map(|_| "Next Step"),
            );
            let joined = level == 3
                && LANGUAGES
                    .iter()
                    .any(|it| words.strip_prefix(it.phase).is_some_and(is_joined));
            let found = lookalike(
                if joined { "joined" } else { "heading" },
                words,
                section(index, level.max(3)),
            );
            // A sub-heading such as `#### Phase 2 notes` belongs to its phase.
            let parent = outline.phases.last().filter(|_| index < phase_end);
            outline.lookalikes.extend(
                found.filter(|it| parent.is_none_or(|parent| !it.id.starts_with(&parent.id))),
            );
        } else if index >= phase_end {
            outline
                .lookalikes
                .extend(unheaded_lookalike(&lines[index..]));
        }
    }
    let ids: HashSet<&str> = outline
        .phases
        .iter()
        .map(|phase| phase.id.as_str())
        .collect();
    outline
        .lookalikes
        .iter_mut()
        .for_each(|it| it.repeats_phase = ids.contains(it.id.as_str()));
    outline.current_phase = current
        .map(|lines| current_phase(lines, &outline.phases))
        .unwrap_or_default();
    outline.current_phase_line = outline.current_phase.then(|_| {
        outline
            .current_phase
            .span
            .as_ref()
            .map(|span| span.text().to_owned())
            .into()
    });
    let language = phase_language
        .filter(|it| it.code != "en")
        .or(language)
        .unwrap_or(&LANGUAGES[0]);
    // Help is given in the words that the plan already uses for its phases.
    let first_lookalike = outline
        .lookalikes
        .first()
        .and_then(|it| it.span.as_ref())
        .map(|span| span.text());
    let words = phase_language
        .or_else(|| {
            LANGUAGES
                .iter()
                .find(|it| first_lookalike.is_some_and(|line| line.contains(it.phase)))
        })
        .unwrap_or(language);
    (outline.language, outline.phase_word, outline.status_label) =
        (language.code, words.phase, words.label);
    outline
}

/// The lines outside fences and quotes, and the opener of a fence that is never closed.
fn visible_lines(source: &Rc<Source>) -> (Vec<RawLine<'_>>, Fact<String>) {
    let (mut lines, mut fence, mut in_comment) = (Vec::new(), Fact::<String>::absent(), false);
    for (text, span) in source.lines() {
        let words = unindented(text).unwrap_or_default();
        let mark = words.chars().next().filter(|it| matches!(it, '`' | '~'));
        let (run, rest) = words
            .split_at(mark.map_or(0, |mark| words.len() - words.trim_start_matches(mark).len()));
        match fence.text() {
            Some(opener) if run.starts_with(opener) && rest.trim().is_empty() => {
                fence = Fact::absent()
            }
            Some(_) => {}
            None if run.len() >= 3 && !(mark == Some('`') && rest.contains('`')) => {
                fence = Fact::known(run.to_owned()).at(span)
            }
            None if words.starts_with('>') => {}
            None => {
                lines.push(RawLine {
                    text,
                    span,
                    in_comment,
                });
                let (opens, closes) = (text.rfind("<!--"), text.rfind("-->"));
                in_comment = if opens.or(closes).is_some() {
                    opens > closes
                } else {
                    in_comment
                };
            }
        }
    }
    (lines, fence)
}

/// Up to three spaces of indentation are allowed.
fn unindented(line: &str) -> Option<&str> {
    let words = line.trim_start_matches(' ');
    (line.len() - words.len() <= 3).then_some(words)
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let line = unindented(line)?;
    let words = line.trim_start_matches('#');
    let level = line.len() - words.len();
    ((1..=6).contains(&level) && (words.is_empty() || words.starts_with([' ', '\t'])))
        .then(|| (level, words.trim()))
}

pub fn list_item(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    }?;
    rest.starts_with([' ', '\t']).then(|| rest.trim_start())
}

/// The language of a heading that counts as a phase, and what follows its word for one.
fn phase_heading(line: &str) -> Option<(&'static Language, &str)> {
    let words = unindented(line)?.strip_prefix("### ")?;
    let rest = |language: &Language| {
        words
            .strip_prefix(language.phase)
            .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
    };
    LANGUAGES
        .iter()
        .find_map(|language| Some((language, rest(language)?.trim())))
}

fn is_joined(after_word: &str) -> bool {
    after_word.starts_with([':', '：'])
        || after_word
            .trim_start_matches('-')
            .starts_with(|it: char| it.is_ascii_digit())
}

/// `2b: Paint` as `2b` and `: Paint`.
fn split_id(text: &str) -> (&str, &str) {
    let end = text
        .find(|it: char| !it.is_ascii_alphanumeric() && it != '.')
        .unwrap_or(text.len());
    let id = text[..end].trim_end_matches('.');
    let is_id = id.starts_with(|it: char| it.is_ascii_digit())
        || (id.len() <= 3 && !id.contains(char::is_lowercase));
    text.split_at(if is_id { id.len() } else { 0 })
}

fn phase(lines: &[RawLine<'_>], rest: &str, position: usize) -> Phase {
    let (id, after) = split_id(rest);
    let markers: Vec<_> = lines.iter().flat_map(statuses::markers).collect();
    let active = markers.iter().find(|marker| marker.value == "in_progress");
    let name = statuses::without_status(from_first_word(after)).to_owned();
    Phase {
        span: Some(lines[0].span.clone()),
        id: if id.is_empty() {
            (position + 1).to_string()
        } else {
            id.to_owned()
        },
        heading: heading(lines[0].text)
            .map(|(_, words)| words.to_owned())
            .unwrap_or_default(),
        well_formed: !id.is_empty() && after.starts_with([':', '：']) && !name.is_empty(),
        name,
        status: active
            .or(markers.first().filter(|_| markers.len() == 1))
            .map(|marker| marker.value),
        slips: statuses::slips(lines),
        markers,
    }
}

/// The number and name in words such as `Phase 2 — Paint`, in any letter case.
fn phase_words(words: &str) -> Option<(&str, &str)> {
    let words = words.trim_start_matches(|it: char| !it.is_alphabetic());
    let rest = LANGUAGES
        .iter()
        .find_map(|language| strip_prefix_ignoring_case(words, language.phase))?;
    let (id, name) = split_id(rest.trim_start_matches([' ', '\t', '-', '_', '#']));
    (id.starts_with(|it: char| it.is_ascii_digit()) || rest.starts_with([':', '：']))
        .then_some((id, name))
}

fn lookalike(form: &'static str, words: &str, lines: &[RawLine<'_>]) -> Option<Lookalike> {
    let (id, name) = phase_words(words)?;
    let marker = lines.iter().flat_map(statuses::markers).next();
    let status = marker
        .as_ref()
        .map(|it| it.value.to_owned())
        .or_else(|| Some(statuses::slips(lines).pop()?.value));
    let name =
        statuses::without_status(from_first_word(name).split('|').next().unwrap_or_default())
            .replace("**", "");
    Some(Lookalike {
        span: Some(lines[0].span.clone()),
        form,
        id: id.to_owned(),
        name,
        marked: marker.is_some(),
        status,
        repeats_phase: false,
    })
}

/// A phase written as a list item, a table row or a bold line.
fn unheaded_lookalike(lines: &[RawLine<'_>]) -> Option<Lookalike> {
    let line = lines.first().filter(|line| !line.in_comment)?;
    let indent = |line: &RawLine<'_>| line.text.len() - line.text.trim_start().len();
    let (form, words) = match (list_item(line.text), line.text.trim_start()) {
        (Some(item), _) => (
            "item",
            item.strip_prefix("[x]")
                .or(item.strip_prefix("[X]"))
                .unwrap_or(item),
        ),
        (None, row) if row.starts_with('|') => ("row", row),
        (None, bold) if bold.starts_with("**") => ("bold", bold),
        _ => return None,
    };
    phase_words(words)?;
    let length = 1 + lines[1..]
        .iter()
        .take_while(|next| indent(next) > indent(line))
        .count();
    let mut found = lookalike(form, words, &lines[..length])?;
    let ticked = list_item(line.text).is_some_and(|item| item.len() > words.len());
    let in_cells = || {
        (form == "row")
            .then(|| words.split('|').skip(2).find_map(statuses::status_word))
            .flatten()
            .map(str::to_owned)
    };
    found.status = found
        .status
        .take()
        .or_else(in_cells)
        .or(ticked.then(|| "complete".to_owned()));
    Some(found)
}

fn current_phase(section: &[RawLine<'_>], phases: &[Rc<Phase>]) -> Fact<Rc<Phase>> {
    let in_heading = section[0]
        .text
        .split_once([':', '：'])
        .map(|(_, words)| (words, &section[0]));
    let below = section[1..]
        .iter()
        .filter(|line| !line.in_comment && !line.text.trim_start().starts_with("<!--"))
        .map(|line| (line.text, line));
    let Some((words, line)) = in_heading
        .into_iter()
        .chain(below)
        .find(|(words, _)| !words.trim().is_empty())
    else {
        return Fact::absent();
    };
    // "Phase 2 is done; next is Phase 3" is no stale pointer.
    let names_one = LANGUAGES
        .iter()
        .all(|language| words.matches(language.phase).count() <= 1);
    let id = phase_words(words).filter(|_| names_one).map(|(id, _)| id);
    Fact::from(
        phases
            .iter()
            .find(|phase| Some(phase.id.as_str()) == id)
            .cloned(),
    )
    .at(line.span.clone())
}

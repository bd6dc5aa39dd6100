//! What reads as a phase to a person, and not to the format.

use super::facts::Lookalike;
use super::languages::languages;
use super::lines::{Heading, RawLine, item, section};
use super::markers::markers;
use super::phases::TITLE_MARKS;
use super::{phases, signs, statuses};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::scan::{
    before, from_first_letter, from_first_word, is_digit, strip_prefix_ignoring_case,
};
use crate::syntax::vocabulary::Vocabulary;

pub const CHINESE_DIGITS: &str = "一二三四五六七八九十";

/// The number and name in words such as `Phase 2 — Paint`, in any letter case and language.
pub fn split_phase<'t>(vocabulary: &Vocabulary, words: &'t str) -> Option<(&'t str, &'t str)> {
    let words = from_first_letter(words);
    let rests = languages()
        .iter()
        .filter_map(|language| strip_prefix_ignoring_case(words, &language.phase))
        .chain(vocabulary.after_prefix("near-misses.phase", words));
    for rest in rests {
        let numbered = rest.trim_start_matches([' ', '\t', '-', '_', '#']);
        let (id, name) =
            split_chinese_number(numbered).unwrap_or_else(|| phases::split_number(numbered));
        let is_lettered = !id.is_empty() && (rest != numbered || !id.is_ascii()) && is_titled(name);
        if id.starts_with(is_digit) || is_lettered || rest.starts_with([':', '：']) {
            return Some((id, name));
        }
    }
    // As in `第一阶段`.
    let (id, rest) = split_chinese_number(words.strip_prefix('第')?)?;
    let name = vocabulary.after_prefix("near-misses.phase", rest).next()?;
    Some((id, name))
}

fn split_chinese_number(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|digit| CHINESE_DIGITS.contains(digit));
    (rest.len() < text.len()).then(|| text.split_at(text.len() - rest.len()))
}

fn is_titled(after_number: &str) -> bool {
    after_number
        .trim_start_matches([' ', '*'])
        .starts_with(TITLE_MARKS)
}

/// A phase under a heading of another level or spelling. `lines` start with that heading.
pub fn headed(
    vocabulary: &Vocabulary,
    heading: &Heading<'_>,
    lines: &[RawLine<'_>],
) -> Option<Lookalike> {
    let phase = split_phase(vocabulary, heading.words)?;
    let form = if is_joined(heading) {
        "joined"
    } else {
        "heading"
    };
    let counted = section(lines, heading.level.max(phases::LEVEL)).len();
    let section = section(lines, heading.level);
    read(vocabulary, form, phase, section, counted)
}

/// `### Phase1` or `### Phase: Paint`.
fn is_joined(heading: &Heading<'_>) -> bool {
    let mut rests = languages()
        .iter()
        .filter_map(|language| heading.words.strip_prefix(&language.phase));
    let is_glued = |rest: &str| {
        rest.starts_with([':', '：']) || rest.trim_start_matches('-').starts_with(is_digit)
    };
    heading.level == phases::LEVEL && rests.any(is_glued)
}

/// A phase written as a list item, a table row or a bold line, in the first of these lines.
pub fn unheaded(vocabulary: &Vocabulary, lines: &[RawLine<'_>]) -> Option<Lookalike> {
    let line = lines.first()?;
    if line.in_comment {
        return None;
    }
    let words = item_words(vocabulary, line);
    let form = if line.list_item().is_some() {
        "item"
    } else if words.starts_with('|') {
        "row"
    } else if words.starts_with("**") {
        "bold"
    } else {
        return None;
    };
    let phase = split_phase(vocabulary, words)?;
    let lines = item(lines);
    of_item(vocabulary, form, phase, lines)
}

/// `lines` are the item's, the row's or the bold line's own.
pub fn of_item(
    vocabulary: &Vocabulary,
    form: &'static str,
    phase: (&str, &str),
    lines: &[RawLine<'_>],
) -> Option<Lookalike> {
    let mut lookalike = read(vocabulary, form, phase, lines, lines.len())?;
    if lookalike.status.is_none() && form == "row" {
        let mut later_cells = lines.first()?.text.split('|').skip(2);
        let status = later_cells.find_map(|cell| statuses::status_word(vocabulary, cell));
        lookalike.status = status.map(str::to_owned);
        lookalike
            .signs
            .words
            .extend(status.map(|status| statuses::bare_word(vocabulary, status).to_owned()));
    }
    Some(lookalike)
}

/// A line without its bullet, and without the box or status that follows that.
pub fn item_words<'t>(vocabulary: &Vocabulary, line: &RawLine<'t>) -> &'t str {
    if let Some((_, words)) = statuses::leading_tag(vocabulary, line) {
        return words;
    }
    match line.content().split_once(']') {
        Some((_, words)) if line.box_mark().is_some() => words.trim_start(),
        _ => line.content(),
    }
}

/// `section` starts with the phase's own line. Its first `counted` lines are those that the format would take for it.
pub fn read(
    vocabulary: &Vocabulary,
    form: &'static str,
    (id, name): (&str, &str),
    section: &[RawLine<'_>],
    counted: usize,
) -> Option<Lookalike> {
    let lines = &section[..counted];
    let first = lines.first()?;
    let marker = lines.iter().flat_map(markers).next();
    let status = match &marker {
        Some(marker) => Some(marker.value.to_owned()),
        None => statuses::slips(vocabulary, lines)
            .pop()
            .map(|slip| slip.value),
    };
    let tag = statuses::leading_tag(vocabulary, first).map(|(tag, _)| tag);
    let by_mark = tag.or(first.ticked_item().and(Some("complete")));
    let first_cell = before(from_first_word(name), &['|']);
    Some(Lookalike {
        span: Some(first.span.clone()),
        form,
        id: id.to_owned(),
        name: statuses::without_status(vocabulary, first_cell).replace("**", ""),
        title: title(section, name),
        titled: is_titled(name),
        signs: signs::read(vocabulary, section, counted),
        subheadings: Some(Vec::new()),
        marked: marker.is_some(),
        status: status.or(by_mark.map(str::to_owned)),
        ..Lookalike::default()
    })
}

/// Marks those that a reader would take for the plan's phases.
pub fn mark_meant(phrases: &PhraseLists, lookalikes: &mut [Lookalike], has_phases: bool) {
    let meant = if has_phases {
        is_left_out
    } else {
        main_form(phrases, lookalikes)
    };
    for like in lookalikes {
        like.meant = meant(like);
    }
}

/// Beside phases that count, a count without this one would say less than the author did.
fn is_left_out(like: &Lookalike) -> bool {
    match like.form {
        "joined" => true,
        "heading" => like.status.is_some(),
        _ => like.marked && !like.repeats_phase,
    }
}

/// Lists often only repeat the headings, so the headings are the phases unless only a list has them all.
fn main_form(phrases: &PhraseLists, lookalikes: &[Lookalike]) -> fn(&Lookalike) -> bool {
    type Form = fn(&Lookalike) -> bool;
    let headings: Form =
        |like| like.is_heading() && (!like.repeats_earlier || like.status.is_some());
    let boxes: Form =
        |like| like.form == "item" && like.signs.own_box.is_some() && !like.repeats_earlier;
    let items: Form = |like| like.form == "item" && !like.repeats_earlier;
    let bold_lines: Form = |like| like.form == "bold" && !like.repeats_earlier;

    let count = |form: Form| lookalikes.iter().filter(|like| form(like)).count();
    let shows_status = |like: &&Lookalike| {
        (items(like) || bold_lines(like)) && like.signs.shown(phrases).is_some()
    };
    let list = match lookalikes.iter().find(shows_status) {
        Some(first) if items(first) && count(items) > count(boxes) => items,
        Some(first) if bold_lines(first) && count(bold_lines) > count(boxes) => bold_lines,
        _ => boxes,
    };
    let has_status = lookalikes
        .iter()
        .any(|like| like.is_heading() && like.status.is_some());
    if has_status || count(headings) >= count(list) {
        headings
    } else {
        list
    }
}

impl Lookalike {
    fn is_heading(&self) -> bool {
        matches!(self.form, "heading" | "joined")
    }
}

/// A heading cannot hold a sentence that goes on in the next line, or a strike that began before its name.
fn title(section: &[RawLine<'_>], after_number: &str) -> Option<String> {
    let (first, below) = section.split_first()?;
    let goes_on = below.first().is_some_and(|next| {
        let words = next.text.trim_start();
        next.is_prose() && words.starts_with(char::is_lowercase) && !words.contains(':')
    });
    if first.text.contains("~~") || (goes_on && first.heading().is_none()) {
        return None;
    }
    // Markup that opens before the name would be left without its start.
    let closes_markup = after_number.matches(']').count() > after_number.matches('[').count()
        || after_number.trim_end().ends_with('_');
    let has_stars_in_code = after_number
        .split('`')
        .skip(1)
        .step_by(2)
        .any(|code| code.contains("**"));
    let title = phases::title(&after_number.replace("**", ""))?;
    let is_nameless_item = title.is_empty() && first.heading().is_none();
    (!closes_markup && !has_stars_in_code && !is_nameless_item).then_some(title)
}

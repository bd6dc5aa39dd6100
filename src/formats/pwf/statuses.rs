//! Status markers as the format defines them, and the ways in which people miss them.

use super::facts::{Slip, StatusMarker};
use super::languages::LANGUAGES;
use super::outline::list_item;
use crate::source::Span;
use crate::syntax::labels::{first_clause, from_first_word, key, strip_prefix_ignoring_case};

const VALUES: [&str; 3] = ["pending", "in_progress", "complete"];
/// What a heading or a table cell holds when it gives a status with no label.
const STATUS_WORDS: [&str; 13] = [
    "pending",
    "todo",
    "not started",
    "in progress",
    "wip",
    "blocked",
    "complete",
    "completed",
    "done",
    "已完成",
    "完成",
    "进行中",
    "進行中",
];
const STATUS_SIGNS: [&str; 6] = ["✅", "✔", "🔄", "🚧", "⏳", "⬜"];

pub struct RawLine<'s> {
    pub text: &'s str,
    pub span: Span,
    /// It starts inside an HTML comment.
    pub in_comment: bool,
}

pub fn markers(line: &RawLine<'_>) -> Vec<StatusMarker> {
    let mut markers = Vec::new();
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let (mut in_code, mut in_comment) = (false, line.in_comment);
    let content = list_item(line.text).unwrap_or(line.text.trim_start());
    for (at, sign) in line.text.match_indices(['*', '[', '`', '<', '-']) {
        let rest = &line.text[at..];
        let found = match sign {
            "*" => LANGUAGES
                .iter()
                .find_map(|language| rest.strip_prefix(language.label))
                .and_then(|after| {
                    let words = after.trim_start_matches([' ', '\t']);
                    let value = VALUES.into_iter().find(|value| {
                        words
                            .strip_prefix(value)
                            .is_some_and(|it| !it.starts_with(is_word))
                    })?;
                    let tail = words[value.len()..].trim_start();
                    let alone = content.len() == rest.len() && !line.text.starts_with("    *");
                    let form = if !alone {
                        "buried"
                    } else if tail.is_empty() || tail.starts_with("<!--") {
                        "line"
                    } else {
                        "trailed"
                    };
                    // Chinese needs no blank after its full-width colon.
                    (words.len() < after.len() || rest[..rest.len() - after.len()].contains('：'))
                        .then_some((value, form, rest.len() - words.len() + value.len()))
                }),
            "[" => VALUES.into_iter().find_map(|value| {
                let after = rest[1..].strip_prefix(value)?.strip_prefix(']')?;
                Some((
                    value,
                    if after.starts_with('(') {
                        "buried"
                    } else {
                        "inline"
                    },
                    value.len() + 2,
                ))
            }),
            _ => {
                in_code ^= sign == "`";
                in_comment = (in_comment || rest.starts_with("<!--")) && !rest.starts_with("-->");
                None
            }
        };
        if let Some((value, form, length)) = found {
            let start = line.span.range().start + at;
            let form = if in_code || in_comment {
                "buried"
            } else {
                form
            };
            markers.push(StatusMarker {
                span: Some(line.span.source.span(start..start + length)),
                value,
                form,
            });
        }
    }
    markers
}

/// The statuses in a section that are not markers: in its first line, then after a label.
pub fn slips(lines: &[RawLine<'_>]) -> Vec<Slip> {
    let unmarked = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !line.in_comment);
    let slip = |(index, line): (usize, &RawLine<'_>)| {
        let in_heading = || {
            Some(Slip {
                value: trailing_status(line.text)
                    .filter(|_| index == 0)?
                    .1
                    .to_owned(),
                ..Slip::default()
            })
        };
        let slip = labelled(line.text)
            .or_else(in_heading)
            .filter(|_| markers(line).is_empty())?;
        Some(Slip {
            span: Some(line.span.clone()),
            ..slip
        })
    };
    unmarked.filter_map(slip).collect()
}

fn labelled(line: &str) -> Option<Slip> {
    let line = list_item(line).unwrap_or(line.trim_start());
    let after_word = LANGUAGES.iter().find_map(|language| {
        strip_prefix_ignoring_case(from_first_word(line), language.status_word())
    })?;
    let value = after_word
        .trim_start_matches(['*', '_', ' '])
        .strip_prefix([':', '：', '|'])?
        .trim_start_matches(['*', '_']);
    let label = line[..line.len() - value.len()].trim();
    let label_counts = LANGUAGES
        .iter()
        .any(|language| label.ends_with(language.label));
    Some(Slip {
        span: None,
        label: Some(label.to_owned()),
        label_counts,
        value: first_clause(value).trim_matches(['|', ' ']).to_owned(),
    })
}

/// A text that is only a status, in any usual spelling.
pub fn status_word(text: &str) -> Option<&str> {
    let text = text.trim_matches([' ', '\t', '*', '`', '(', ')', '[', ']']);
    let words = key(text);
    (STATUS_WORDS.contains(&words.as_str())
        || STATUS_SIGNS
            .iter()
            .any(|sign| text.starts_with(sign) && words.len() < 16))
    .then_some(text)
}

/// Where a status at the end of a heading starts, and the status.
fn trailing_status(heading: &str) -> Option<(usize, &str)> {
    let starts = ["(", "[", "（", "—", " - "]
        .into_iter()
        .chain(STATUS_SIGNS)
        .filter_map(|mark| heading.rfind(mark));
    starts
        .filter_map(|start| {
            Some((
                start,
                status_word(heading[start..].trim_start_matches([' ', '-', '—', '（']))?,
            ))
        })
        .min()
}

pub fn without_status(name: &str) -> &str {
    trailing_status(name)
        .map_or(name, |(start, _)| &name[..start])
        .trim()
}

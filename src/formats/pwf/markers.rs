//! Status markers, as the format defines them.

use super::facts::StatusMarker;
use super::languages::languages;
use super::lines::RawLine;

pub const VALUES: [&str; 3] = ["pending", "in_progress", "complete"];

/// A marker in a line.
struct Found<'t> {
    value: &'static str,
    form: &'static str,
    /// The rest of the line after the value.
    after: &'t str,
}

pub fn markers(line: &RawLine<'_>) -> Vec<StatusMarker> {
    let content_start = line.text.len() - line.content().len();
    let is_indented_code = line.text.starts_with("    *");
    let mut markers = Vec::new();
    let mut in_code = false;
    let mut in_comment = line.in_comment;
    for (offset, sign) in line.text.match_indices(['*', '[', '`', '<', '-']) {
        let rest = &line.text[offset..];
        let found = match sign {
            "*" => labelled_marker(rest, offset == content_start && !is_indented_code),
            "[" => bracketed_marker(rest),
            _ => None,
        };
        if let Some(found) = found {
            let end = line.text.len() - found.after.len();
            if line.span_of(offset..end).had_no_break_space() {
                continue;
            }
            let is_hidden = in_code || in_comment;
            markers.push(StatusMarker {
                span: Some(line.span_of(end - found.value.len()..end)),
                value: found.value,
                form: if is_hidden { "buried" } else { found.form },
            });
        }
        if sign == "`" {
            in_code = !in_code;
        } else if rest.starts_with("<!--") {
            in_comment = true;
        } else if rest.starts_with("-->") {
            in_comment = false;
        }
    }
    markers
}

/// `**Status:** complete` at the start of a text.
fn labelled_marker(text: &str, opens_line: bool) -> Option<Found<'_>> {
    let label = languages()
        .iter()
        .map(|language| language.status_label.as_str())
        .find(|label| text.starts_with(label))?;
    let after_label = &text[label.len()..];
    // Chinese needs no blank after its full-width colon.
    if !after_label.starts_with([' ', '\t']) && !label.contains('：') {
        return None;
    }
    let (value, after) = split_value(after_label.trim_start_matches([' ', '\t']))?;
    if after.starts_with(|character: char| character.is_ascii_alphanumeric() || character == '_') {
        return None;
    }
    let tail = after.trim_start();
    let form = if !opens_line {
        "buried"
    } else if tail.is_empty() || tail.starts_with("<!--") {
        "line"
    } else {
        "trailed"
    };
    Some(Found { value, form, after })
}

/// `[complete]` at the start of a text.
fn bracketed_marker(text: &str) -> Option<Found<'_>> {
    let (value, after) = split_value(text.strip_prefix('[')?)?;
    let is_link = after.strip_prefix(']')?.starts_with('(');
    let form = if is_link { "buried" } else { "inline" };
    Some(Found { value, form, after })
}

fn split_value(text: &str) -> Option<(&'static str, &str)> {
    VALUES
        .into_iter()
        .find_map(|value| Some((value, text.strip_prefix(value)?)))
}

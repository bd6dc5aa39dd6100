//! Writes a plan's Markdown again as a formatter or another author would.

use comrak::nodes::NodeValue;
use regex::{Captures, Regex};

use crate::bundle;
use crate::syntax::labels::key;
use crate::syntax::markdown;
use crate::syntax::time::parse_time_or_day_start;

/// Wraps every paragraph at a width.
pub fn rewrapped(text: &str, width: usize) -> Option<String> {
    reformatted(text, width, |_| {})
}

/// Joins the lines of every paragraph with `<br>`.
pub fn with_br(text: &str) -> Option<String> {
    reformatted(text, 0, |node| {
        if matches!(node, NodeValue::SoftBreak) {
            *node = NodeValue::HtmlInline("<br>".into());
        }
    })
}

fn reformatted(text: &str, width: usize, change: fn(&mut NodeValue)) -> Option<String> {
    if text.contains('\0') {
        return None;
    }
    let mut options = markdown::options(text);
    options.render.width = width;
    options.render.prefer_fenced = true;
    let arena = comrak::Arena::new();
    let document = comrak::parse_document(&arena, text, &options);
    for node in document.descendants() {
        change(&mut node.data_mut().value);
    }
    let mut formatted = String::new();
    comrak::format_commonmark(document, &options, &mut formatted).ok()?;
    Some(formatted)
}

/// Writes each `YYYY-MM-DD` that has no time in another form, such as `%d %B %Y`.
pub fn with_dates_as(text: &str, form: &str) -> Option<String> {
    let dates = Regex::new(r"(?m)( )([0-9]{4}-[0-9]{2}-[0-9]{2})([ )*]|$)").ok()?;
    let changed = dates.replace_all(text, |found: &Captures<'_>| {
        match parse_time_or_day_start(&found[2]) {
            Some(day) => format!(" {}{}", day.strftime(form), &found[3]),
            None => found[0].to_owned(),
        }
    });
    Some(changed.into_owned())
}

/// Gives a section's heading another spelling of the vocabulary. `choice` picks among them, and so among languages.
pub fn translated_heading(line: &str, choice: usize) -> Option<String> {
    let (marks, words) = line.split_once(' ')?;
    if !matches!(marks, "##" | "###") {
        return None;
    }
    let wanted = key(words);
    let (_, spellings, _) = bundle::VOCABULARY.iter().find(|(name, _, keys)| {
        name.starts_with("sections.") && keys.lines().any(|key| key == wanted)
    })?;
    let spelling = spellings.lines().nth(choice % spellings.lines().count())?;
    Some(format!("{marks} {spelling}"))
}

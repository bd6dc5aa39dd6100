//! The raw lines of `task_plan.md`. The format is defined on them: a Markdown tree would count
//! phases differently from the hooks that act on the file.

use std::ops::Range;
use std::rc::Rc;

use crate::facts::Fact;
use crate::source::{Source, Span};
use crate::syntax::scan::is_digit;

pub struct RawLine<'s> {
    pub text: &'s str,
    pub span: Span,
    /// It starts inside an HTML comment.
    pub in_comment: bool,
}

pub struct Heading<'s> {
    pub level: usize,
    pub words: &'s str,
}

impl<'s> RawLine<'s> {
    /// The place of a range of the line.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let start = self.span.range().start;
        self.span
            .source
            .span(start + range.start..start + range.end)
    }

    /// The first place of `words` from an offset on, or else the whole line.
    pub fn find(&self, words: &str, from: usize) -> Span {
        match self.text.get(from..).and_then(|rest| rest.find(words)) {
            Some(offset) if !words.is_empty() => {
                self.span_of(from + offset..from + offset + words.len())
            }
            _ => self.span.clone(),
        }
    }

    pub fn indentation(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn heading(&self) -> Option<Heading<'s>> {
        let line = unindented(self.text)?;
        let words = line.trim_start_matches('#');
        let level = line.len() - words.len();
        let is_spaced = words.is_empty() || words.starts_with([' ', '\t']);
        if !(1..=6).contains(&level) || !is_spaced {
            return None;
        }
        Some(Heading {
            level,
            words: words.trim(),
        })
    }

    /// The words after the bullet or number of a list item.
    pub fn list_item(&self) -> Option<&'s str> {
        let line = self.text.trim_start();
        let rest = if line.starts_with(is_digit) {
            line.trim_start_matches(is_digit).strip_prefix(['.', ')'])?
        } else {
            line.strip_prefix(['-', '*', '+'])?
        };
        rest.starts_with([' ', '\t']).then(|| rest.trim_start())
    }

    /// The words after the box of a ticked list item.
    pub fn ticked_item(&self) -> Option<&'s str> {
        let item = self.list_item()?;
        item.strip_prefix("[x]").or(item.strip_prefix("[X]"))
    }

    /// What stands in the box of a list item.
    pub fn box_mark(&self) -> Option<char> {
        let mut inside = self.list_item()?.strip_prefix('[')?.chars();
        let mark = inside.next()?;
        let rest = inside.as_str().strip_prefix(']')?;
        (!rest.starts_with(['(', '['])).then_some(mark)
    }

    /// Markdown would join it to a list item right above it.
    pub fn is_prose(&self) -> bool {
        !self.text.trim().is_empty() && self.list_item().is_none() && self.heading().is_none()
    }

    /// The line without its indentation and bullet.
    pub fn content(&self) -> &'s str {
        self.list_item().unwrap_or(self.text.trim_start())
    }
}

/// The first line, and those after it up to a heading of level `deepest` or above.
pub fn section<'l, 's>(lines: &'l [RawLine<'s>], deepest: usize) -> &'l [RawLine<'s>] {
    let ends_it = |line: &RawLine<'_>| line.heading().is_some_and(|next| next.level <= deepest);
    let end = (1..lines.len()).find(|position| ends_it(&lines[*position]));
    &lines[..end.unwrap_or(lines.len())]
}

/// The first line, and those after it that are indented further.
pub fn item<'l, 's>(lines: &'l [RawLine<'s>]) -> &'l [RawLine<'s>] {
    let Some((first, rest)) = lines.split_first() else {
        return lines;
    };
    let is_inside = |next: &&RawLine<'_>| next.indentation() > first.indentation();
    &lines[..=rest.iter().take_while(is_inside).count()]
}

/// The lines outside fences and quotes, and the opener of a fence that is never closed.
pub fn visible_lines(source: &Rc<Source>) -> (Vec<RawLine<'_>>, Fact<String>) {
    let mut lines = Vec::new();
    let mut fence: Fact<String> = Fact::absent();
    let mut in_comment = false;
    for (text, span) in source.lines() {
        let words = unindented(text).unwrap_or_default();
        let (marks, rest) = split_fence_marks(words);
        if let Some(opener) = fence.text() {
            if marks.starts_with(opener) && rest.trim().is_empty() {
                fence = Fact::absent();
            }
            continue;
        }
        let is_code_span = marks.starts_with('`') && rest.contains('`');
        if marks.len() >= 3 && !is_code_span {
            fence = Fact::known(marks.to_owned()).at(span);
        } else if !words.starts_with('>') {
            lines.push(RawLine {
                text,
                span,
                in_comment,
            });
            in_comment = ends_in_comment(text, in_comment);
        }
    }
    (lines, fence)
}

/// The run of backticks or tildes that a line starts with, and the rest.
fn split_fence_marks(line: &str) -> (&str, &str) {
    let mark = if line.starts_with('~') { '~' } else { '`' };
    line.split_at(line.len() - line.trim_start_matches(mark).len())
}

fn ends_in_comment(line: &str, starts_in_comment: bool) -> bool {
    match (line.rfind("<!--"), line.rfind("-->")) {
        (None, None) => starts_in_comment,
        (opens, closes) => opens > closes,
    }
}

/// Up to three spaces of indentation are allowed.
pub fn unindented(line: &str) -> Option<&str> {
    let words = line.trim_start_matches(' ');
    let indentation = line.len() - words.len();
    (indentation <= 3).then_some(words)
}

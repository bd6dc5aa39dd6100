//! Markdown as lines of plain text that remember their structure and their place.

mod flatten;
mod line;
mod source_map;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::rc::Rc;

use crate::source::{Source, Span};
pub use line::{Block, Line, Link, Style};

pub struct Markdown {
    pub source: Rc<Source>,
    pub lines: Vec<Line>,
    /// The values of `id` and `name` attributes in HTML.
    pub anchors: Vec<String>,
}

impl Markdown {
    pub fn parse(source: &Rc<Source>) -> Self {
        let mut options = comrak::Options::default();
        options.extension.table = true;
        options.extension.tasklist = true;
        options.extension.strikethrough = true;
        options.extension.cjk_friendly_emphasis = true;
        if opens_with_front_matter(source.text()) {
            options.extension.front_matter_delimiter = Some("---".to_owned());
        }

        let arena = comrak::Arena::new();
        let document = comrak::parse_document(&arena, source.text(), &options);
        flatten::flatten(source, document)
    }

    /// The source line, without its indentation.
    pub fn span(&self, line: &Line) -> Span {
        let range = self.source.line_range(line.number);
        let text = &self.source.text()[range.clone()];
        let start = range.end - text.trim_start().len();
        let end = range.start + text.trim_end().len();
        self.source.span(start..end)
    }

    /// Where a range of the line's text is written. The whole line stands in for an empty range.
    pub fn span_of(&self, line: &Line, range: Range<usize>) -> Span {
        self.span_within(line, line.source_map.locate(range))
    }

    /// Where a link's target is written, or the link if its target is defined elsewhere.
    pub fn link_span(&self, line: &Line, link: &Link) -> Span {
        self.span_within(line, link.source.clone())
    }

    /// The `[x]` or `[ ]` that a line starts with.
    pub fn checkbox_span(&self, line: &Line) -> Span {
        let whole = self.span(line);
        let Some(bracket) = whole.text().find('[') else {
            return whole;
        };
        if whole.text().as_bytes().get(bracket + 2) != Some(&b']') {
            return whole;
        }
        let start = whole.range().start + bracket;
        self.source.span(start..start + "[x]".len())
    }

    /// A narrower span never leaves its line, so that line numbers do not depend on the map.
    fn span_within(&self, line: &Line, range: Option<Range<usize>>) -> Span {
        let bounds = self.source.line_range(line.number);
        match range {
            Some(range) if bounds.contains(&range.start) => {
                self.source.span(range.start..range.end.min(bounds.end))
            }
            _ => self.span(line),
        }
    }

    /// The position of the next heading that is not under the one at `start`.
    pub fn section_end(&self, start: usize) -> usize {
        let heading = self.lines.get(start);
        let level = heading.and_then(Line::heading_level).unwrap_or(u8::MAX);
        for (position, line) in self.lines.iter().enumerate().skip(start + 1) {
            if line.heading_level().is_some_and(|other| other <= level) {
                return position;
            }
        }
        self.lines.len()
    }
}

/// A file may also open with a rule, so the line after `---` has to look like YAML.
fn opens_with_front_matter(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("---\n") else {
        return false;
    };
    let first_line = rest.lines().next().unwrap_or_default();
    let Some((key, _)) = first_line.split_once(':') else {
        return false;
    };
    key.chars()
        .all(|character| character.is_alphanumeric() || "_-".contains(character))
}

/// The lines' text, with wrapped paragraphs joined again.
pub fn plain_text<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    let mut text = String::new();
    for line in lines {
        let words = line.text.trim();
        if words.is_empty() {
            continue;
        }
        if !text.is_empty() {
            text.push(if line.continues { ' ' } else { '\n' });
        }
        text.push_str(words);
    }
    text
}

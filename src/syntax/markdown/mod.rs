//! Markdown as lines of plain text that remember their structure and their place.

mod comments;
mod flatten;
mod line;
mod source_map;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::rc::Rc;

use super::vocabulary::Vocabulary;
use crate::limits;
use crate::source::{Source, Span};
pub use line::{Block, Line, Link, Style};

pub struct Markdown {
    pub source: Rc<Source>,
    pub lines: Vec<Line>,
    /// The values of `id` and `name` attributes in HTML.
    pub anchors: Vec<String>,
}

impl Markdown {
    pub fn parse(vocabulary: &Vocabulary, source: &Rc<Source>) -> Self {
        let arena = comrak::Arena::new();
        let options = options(source.text());
        let mut document = comrak::parse_document(&arena, source.text(), &options);
        if let Some(text) = comments::as_inline_tags(source, document) {
            document = comrak::parse_document(&arena, &text, &options);
        }
        let mut markdown = flatten::flatten(source, document);
        markdown.lines = statements::cut(vocabulary, markdown.lines);
        markdown
    }

    /// The file's line that it starts on, without the indentation and without earlier statements.
    pub fn span(&self, line: &Line) -> Span {
        if line.starts_mid_line
            && let Some(range) = line.source_map.locate(0..line.text.len())
        {
            return self.span_in_one_line(range);
        }
        let range = self.source.line_range(line.number);
        let text = &self.source.text()[range.clone()];
        let start = range.end - text.trim_start().len();
        let end = range.start + text.trim_end().len();
        self.source.span(start..end)
    }

    /// The offset in the file at which it starts, with its markup.
    pub fn start_of(&self, line: &Line) -> usize {
        if !line.starts_mid_line {
            return self.source.line_range(line.number).start;
        }
        let before = &self.source.text()[..self.span(line).range().start];
        before.trim_end_matches(['*', '_']).len()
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
        let Some((last, ']')) = whole.text()[bracket..].char_indices().nth(2) else {
            return whole;
        };
        let start = whole.range().start + bracket;
        self.source.span(start..start + last + 1)
    }

    fn span_within(&self, line: &Line, range: Option<Range<usize>>) -> Span {
        match range {
            Some(range) => self.span_in_one_line(range),
            None => self.span(line),
        }
    }

    /// A finding shows one line of the file, so a range that is wrapped ends with its first.
    fn span_in_one_line(&self, range: Range<usize>) -> Span {
        let bounds = self.source.line_range(self.source.line_number(range.start));
        self.source.span(range.start..range.end.min(bounds.end))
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

/// The limit that a text is past, if parsing it would take too much memory.
pub fn past_limit(text: &str) -> Option<String> {
    if text.len() <= limits::MARKDOWN_LINES.min(limits::MARKDOWN_MARKS) {
        return None;
    }
    let limit = limits::MARKDOWN_LINES;
    if memchr::memchr_iter(b'\n', text.as_bytes()).count() > limit {
        return Some(format!("it has more lines than the limit of {limit}"));
    }
    let is_mark = |pair: &&[u8; 2]| match pair {
        [
            b'*' | b'_' | b'`' | b'[' | b'<' | b'>' | b'~' | b'|' | b'&' | b'\\' | b':' | b'!',
            _,
        ] => true,
        [b'-' | b'+' | b')', b' ' | b'\t'] | [b'0'..=b'9', b'.'] => true,
        // The last two bytes of a full-width colon.
        [0xbc, 0x9a] => true,
        _ => false,
    };
    let limit = limits::MARKDOWN_MARKS;
    let mut marks = text.as_bytes().array_windows().filter(is_mark);
    marks
        .nth(limit)
        .map(|_| format!("it has more marks such as `*` and `[` than the limit of {limit}"))
}

/// The dialect of Markdown that a plan's text is read in.
pub fn options(text: &str) -> comrak::Options<'static> {
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.tasklist = true;
    options.parse.relaxed_tasklist_matching = true;
    options.extension.strikethrough = true;
    options.extension.cjk_friendly_emphasis = true;
    if opens_with_front_matter(text) {
        options.extension.front_matter_delimiter = Some("---".to_owned());
    }
    options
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

/// The lines' text, with the statements of a paragraph joined again.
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

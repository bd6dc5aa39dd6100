//! A place in a file that was read.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::Source;

/// A range of a [`Source`]'s text.
#[derive(Clone)]
pub struct Span {
    pub source: Rc<Source>,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    /// A path with no text to point into.
    pub fn of_path(path: PathBuf) -> Self {
        let mut source = Source::default();
        source.path = path;
        Rc::new(source).span(0..0)
    }

    /// The range, moved onto character boundaries.
    pub fn range(&self) -> Range<usize> {
        let text = self.source.text();
        let start = text.floor_char_boundary(self.start as usize);
        let end = text.ceil_char_boundary(self.end as usize);
        start..end.max(start)
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }

    /// The file has a non-breaking space where the text has a plain one.
    pub fn had_no_break_space(&self) -> bool {
        let source = &self.source;
        // It has this byte in UTF-8 and in UTF-16.
        self.text().match_indices(' ').any(|(offset, _)| {
            let space = self.range().start + offset;
            source.bytes()[source.saved_range(space..space + 1)].contains(&0xa0)
        })
    }

    /// Some of its lines are masked, so the text is not what the file has.
    pub fn is_masked(&self) -> bool {
        let source = &self.source;
        let last_line = source.line_number(self.range().end);
        let lines = source.line_range(self.line()).start..source.line_range(last_line).end;
        let mut credentials = source.credentials.iter();
        credentials.any(|found| found.masks_any_of(&lines))
    }

    /// Its line holds a credential, or follows one and may hold its rest.
    pub fn is_beside_a_credential(&self) -> bool {
        let source = &self.source;
        let line = self.line();
        let from = source.line_range(line.saturating_sub(1)).start;
        let next = source
            .credentials
            .partition_point(|found| found.range.end < from);
        source
            .credentials
            .get(next)
            .is_some_and(|found| found.range.start <= source.line_range(line).end)
    }

    /// The text of the line that it starts on.
    pub fn whole_line(&self) -> &str {
        &self.source.text()[self.source.line_range(self.line())]
    }

    /// The number of the line that it starts on.
    pub fn line(&self) -> usize {
        self.source.line_number(self.range().start)
    }
}

//! Where a finding is. It holds all that an output shows, so the file need not be read again.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::source::{Span, paths};
use crate::text::clip;

/// How much of a long line is shown on each side of a finding, in bytes.
const EXCERPT_MARGIN: usize = 60;
/// How much of a long finding is shown, in bytes.
const EXCERPT_MARK: usize = 140;
const LONGEST_MARK: usize = 2000;
const WITHHELD: &str = "(not shown, since it may hold a credential)";

#[derive(Clone, PartialEq)]
pub struct Place {
    pub path: PathBuf,
    /// `None` for a file that is missing or was not read.
    pub position: Option<Position>,
    pub at_base: bool,
}

/// A part of one line. Lines and columns count from 1, in code points.
#[derive(Clone, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The column just past the place.
    pub end_column: usize,
    /// The place in the file as it is saved.
    pub bytes: Range<usize>,
    /// The line, or the part of a long one around the place.
    pub excerpt: String,
    /// The place in `excerpt`.
    pub marked: Range<usize>,
    /// Of a long place, what `excerpt` leaves out, for an output that has room.
    pub marked_rest: String,
    /// The starts of the lines around it, unless they are blank or may not be shown.
    pub line_before: Option<String>,
    pub line_after: Option<String>,
}

impl Place {
    pub fn of_path(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            position: None,
            at_base: false,
        }
    }

    pub fn of(span: &Span) -> Self {
        let source = &span.source;
        let has_lines = source.was_read() && !source.is_end_only;
        Self {
            path: source.path.clone(),
            position: has_lines.then(|| Position::of(span)),
            at_base: source.at_base,
        }
    }

    pub fn line(&self) -> Option<usize> {
        self.position.as_ref().map(|position| position.line)
    }

    /// `path:line`, relative to `base`.
    pub fn under(&self, base: &Path) -> String {
        let path = paths::relative(&self.path, base);
        match self.line() {
            Some(line) => format!("{path}:{line}"),
            None => path,
        }
    }
}

impl Position {
    /// A span over several lines is cut at the end of its first.
    fn of(span: &Span) -> Self {
        let source = &span.source;
        let line = span.line();
        let bounds = source.line_range(line);
        let start = span.range().start;
        let end = span.range().end.min(bounds.end).max(start);
        let column = source.characters(bounds.start..start) + 1;
        let (excerpt, marked) = match span.is_beside_a_credential() {
            true => (WITHHELD.to_owned(), 0..WITHHELD.len()),
            false => excerpt(source.text(), bounds, start..end),
        };
        let rest = match span.is_beside_a_credential() {
            true => "",
            false => &source.text()[start + marked.len()..end],
        };
        let [line_before, line_after] = [line - 1, line + 1].map(|number| neighbour(span, number));
        let (line, bytes) = match &source.stands_for {
            Some(hidden) => (hidden.number, hidden.bytes.clone()),
            None => (line, source.saved_range(start..end)),
        };
        Self {
            line,
            column,
            end_column: column + source.characters(start..end),
            bytes,
            excerpt,
            marked,
            marked_rest: clip(rest, LONGEST_MARK).into_owned(),
            line_before,
            line_after,
        }
    }
}

fn neighbour(span: &Span, number: usize) -> Option<String> {
    let line = span.source.span(span.source.line_range(number));
    let is_shown =
        number > 0 && !line.is_beside_a_credential() && !line.text().trim_start().is_empty();
    is_shown.then(|| clip(line.text(), EXCERPT_MARK).into_owned())
}

/// The part of a line around a place, and where the place lies in that part.
fn excerpt(text: &str, line: Range<usize>, place: Range<usize>) -> (String, Range<usize>) {
    let marked_end = text.floor_char_boundary(place.end.min(place.start + EXCERPT_MARK));
    let from = text.floor_char_boundary(place.start.saturating_sub(EXCERPT_MARGIN).max(line.start));
    let to = if marked_end < place.end {
        marked_end
    } else {
        text.floor_char_boundary(line.end.min(place.end + EXCERPT_MARGIN))
            .max(marked_end)
    };
    let opening = if from > line.start { "…" } else { "" };
    let closing = if to < line.end { "…" } else { "" };
    let marked = opening.len() + place.start - from..opening.len() + marked_end - from;
    (format!("{opening}{}{closing}", &text[from..to]), marked)
}

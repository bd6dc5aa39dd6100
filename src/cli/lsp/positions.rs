//! From lines and code points, which count from 1, to the protocol's UTF-16 positions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range};

use crate::finding::{Edit, Place, Point};
use crate::limits;
use crate::source::{Source, Tree};

/// Reads each file once, as the check saw it.
pub struct Positions<'t> {
    tree: &'t dyn Tree,
    sources: RefCell<HashMap<PathBuf, Source>>,
}

impl<'t> Positions<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            sources: RefCell::default(),
        }
    }

    /// A place with no lines is the start of its file.
    pub fn of_place(&self, place: &Place) -> Range {
        let Some(position) = place.position.as_ref().filter(|_| !place.at_base) else {
            return Range::default();
        };
        let line = position.line;
        let at = |column| self.of_point(&place.path, Point { line, column });
        Range::new(at(position.column), at(position.end_column))
    }

    pub fn of_edit(&self, edit: &Edit) -> Range {
        Range::new(
            self.of_point(&edit.path, edit.start),
            self.of_point(&edit.path, edit.end),
        )
    }

    fn of_point(&self, path: &Path, point: Point) -> Position {
        let mut sources = self.sources.borrow_mut();
        let source = sources.entry(path.to_owned()).or_insert_with(|| {
            let contents = self.tree.read(path, limits::JOURNAL_BYTES);
            let bytes = contents.map(|contents| contents.bytes).unwrap_or_default();
            Source::new(path.to_owned(), bytes, false)
        });
        let line = &source.text()[source.line_range(point.line)];
        let units: usize = line
            .chars()
            .take(point.column.saturating_sub(1))
            .map(char::len_utf16)
            .sum();
        let narrow = |count| u32::try_from(count).unwrap_or(u32::MAX);
        Position::new(narrow(point.line.saturating_sub(1)), narrow(units))
    }
}

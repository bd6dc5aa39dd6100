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
    /// For each file, the lines and columns of the characters that take two units, in order.
    wide: RefCell<HashMap<PathBuf, Vec<(usize, usize)>>>,
}

impl<'t> Positions<'t> {
    pub fn new(tree: &'t dyn Tree) -> Self {
        Self {
            tree,
            wide: RefCell::default(),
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
        let mut by_file = self.wide.borrow_mut();
        let wide = by_file
            .entry(path.to_owned())
            .or_insert_with(|| self.wide_characters(path));
        let before = |column| wide.partition_point(|place| *place < (point.line, column));
        let units = point.column.saturating_sub(1) + before(point.column) - before(0);
        let narrow = |count| u32::try_from(count).unwrap_or(u32::MAX);
        Position::new(narrow(point.line.saturating_sub(1)), narrow(units))
    }

    fn wide_characters(&self, path: &Path) -> Vec<(usize, usize)> {
        let contents = self.tree.read(path, limits::JOURNAL_BYTES);
        let bytes = contents.map(|contents| contents.bytes).unwrap_or_default();
        let source = Source::new(path.to_owned(), bytes, false);
        let mut places = Vec::new();
        for (line, text) in (1..).zip(source.text().lines()) {
            for (column, character) in (1..).zip(text.chars()) {
                if character.len_utf16() > 1 {
                    places.push((line, column));
                }
            }
        }
        places
    }
}

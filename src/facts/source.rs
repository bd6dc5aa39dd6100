//! The text of a file that was read, and places in it.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

const BLOCK_BYTES: usize = 4096;

#[derive(Default)]
pub struct Source {
    pub path: PathBuf,
    /// Decoded, with LF line ends and credentials masked. `None` for a file that is missing or was not read.
    pub text: Option<String>,
    /// The bytes on disk, kept only where they differ from `text`.
    pub raw: Option<Vec<u8>>,
    /// Read from the base revision, so its lines are not the working tree's.
    pub at_base: bool,
    pub(crate) line_starts: OnceCell<Vec<usize>>,
    /// How many characters precede each block, so that a column in a very long line is found quickly.
    pub(crate) block_characters: OnceCell<Vec<usize>>,
}

impl Source {
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text().as_bytes())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes());
            std::iter::once(0).chain(ends.map(|end| end + 1)).collect()
        })
    }

    /// The number, from 1, of the line that holds a byte offset.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= offset)
    }

    /// The byte range of a line, without its end.
    pub fn line_range(&self, number: usize) -> Range<usize> {
        let (starts, length) = (self.line_starts(), self.text().len());
        let start = starts
            .get(number.saturating_sub(1))
            .copied()
            .unwrap_or(length);
        start
            ..starts
                .get(number)
                .map_or(length, |next| next.saturating_sub(1))
                .max(start)
    }

    /// How many characters a byte range holds.
    pub fn characters(&self, range: Range<usize>) -> usize {
        let bytes = self.text().as_bytes();
        let count = |bytes: &[u8]| {
            bytes
                .iter()
                .filter(|byte| !matches!(**byte, 0x80..0xc0))
                .count()
        };
        if range.len() <= BLOCK_BYTES {
            return count(&bytes[range]);
        }
        let blocks = self.block_characters.get_or_init(|| {
            let mut totals = vec![0];
            bytes
                .chunks(BLOCK_BYTES)
                .for_each(|block| totals.push(totals[totals.len() - 1] + count(block)));
            totals
        });
        let before = |offset: usize| {
            blocks[offset / BLOCK_BYTES] + count(&bytes[offset - offset % BLOCK_BYTES..offset])
        };
        before(range.end) - before(range.start)
    }

    pub fn span(self: &Rc<Self>, range: Range<usize>) -> Span {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Span {
            source: self.clone(),
            start: narrow(range.start),
            end: narrow(range.end),
        }
    }

    /// The file as a whole, which shows as its first line.
    pub fn whole(self: &Rc<Self>) -> Span {
        let text = self.text().as_bytes();
        self.span(0..memchr::memchr(b'\n', text).unwrap_or(text.len()))
    }

    /// Each line with its place.
    pub fn lines(self: &Rc<Self>) -> impl Iterator<Item = (&str, Span)> {
        self.text().split_inclusive('\n').scan(0, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            let line = line.strip_suffix('\n').unwrap_or(line);
            Some((line, self.span(start..start + line.len())))
        })
    }
}

#[derive(Clone)]
pub struct Span {
    pub source: Rc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    /// A path with no text to point into.
    pub fn of_path(path: PathBuf) -> Self {
        Rc::new(Source {
            path,
            ..Source::default()
        })
        .span(0..0)
    }

    /// The byte range, moved onto character boundaries.
    pub fn range(&self) -> Range<usize> {
        let text = self.source.text();
        let start = text.floor_char_boundary(self.start as usize);
        start..text.ceil_char_boundary(self.end as usize).max(start)
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }
}

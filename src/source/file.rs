//! A file that was read, with its lines and the way back to its bytes.

use std::cell::OnceCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::decode::{Oddity, OffsetMap, decode, normalize};
use super::{Span, secrets};

const BLOCK_BYTES: usize = 4096;

#[derive(Default)]
pub struct Source {
    pub path: PathBuf,
    /// Read from the base revision, so its lines are not the working tree's.
    pub at_base: bool,
    /// The text is only the end of a very large file, so its lines have no known numbers.
    pub is_end_only: bool,
    /// The text stands in for this line of a file that may not be shown.
    pub stands_for: Option<HiddenLine>,
    pub oddity: Option<Oddity>,
    pub credentials: Vec<secrets::Found>,
    /// `None` for a file that is missing or was not read.
    text: Option<String>,
    /// The bytes as they are saved, kept only where they differ from `text`.
    saved: Option<Vec<u8>>,
    offsets: OnceCell<OffsetMap>,
    line_starts: OnceCell<Vec<usize>>,
    /// How many characters precede each block, so that a column in a very long line is found quickly.
    block_characters: OnceCell<Vec<usize>>,
    checksum: OnceCell<u64>,
}

#[derive(Clone, Default)]
pub struct HiddenLine {
    pub number: usize,
    pub bytes: Range<usize>,
}

impl Source {
    pub fn new(path: PathBuf, bytes: Vec<u8>, at_base: bool) -> Self {
        let decoded = decode(&bytes);
        let oddity = decoded.oddity;

        let text = normalize(decoded.text, is_markdown(&path));
        let credentials = secrets::find(text.as_bytes());
        let text = secrets::masked_at(text, &credentials).into_owned();
        let is_as_saved = text.as_bytes() == bytes;
        let saved = if is_as_saved { None } else { Some(bytes) };
        Self {
            path,
            at_base,
            oddity,
            credentials,
            text: Some(text),
            saved,
            ..Self::default()
        }
    }

    pub fn of_end(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self {
            is_end_only: true,
            ..Self::new(path, bytes, false)
        }
    }

    /// The place of a line that may not be shown, with the words to show for it.
    pub fn stand_in(path: PathBuf, line: HiddenLine, words: &str) -> Span {
        let source = Self {
            stands_for: Some(line),
            ..Self::new(path, words.into(), false)
        };
        Rc::new(source).whole()
    }

    #[cfg(test)]
    pub fn of_text(name: &str, text: &str) -> Rc<Self> {
        Rc::new(Self::new(name.into(), text.into(), false))
    }

    /// The text that readers and rules see. It has LF line ends, no non-breaking spaces in Markdown, and `x` in
    /// place of each letter of a credential. [`Source::saved_range`] leads back to the file.
    #[inline]
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The file as it is saved.
    pub fn bytes(&self) -> &[u8] {
        self.saved.as_deref().unwrap_or(self.text().as_bytes())
    }

    pub fn checksum(&self) -> u64 {
        *self.checksum.get_or_init(|| checksum(self.bytes()))
    }

    pub fn is_markdown(&self) -> bool {
        is_markdown(&self.path)
    }

    /// How the saved file ends its first line.
    pub fn line_end(&self) -> &'static str {
        let end = self.line_range(1).end;
        let saved = self
            .bytes()
            .get(self.saved_range(end..end + 1))
            .unwrap_or_default();
        match (saved.contains(&b'\r'), saved.contains(&b'\n')) {
            (true, true) => "\r\n",
            (true, false) => "\r",
            (false, _) => "\n",
        }
    }

    pub fn was_read(&self) -> bool {
        self.text.is_some()
    }

    /// Its text is its bytes, unchanged.
    pub fn is_as_saved(&self) -> bool {
        self.saved.is_none()
    }

    /// It holds NUL characters, as no record does.
    pub fn has_nul(&self) -> bool {
        memchr::memchr(0, self.text().as_bytes()).is_some()
    }

    /// Where a range of the text lies in the file as it is saved.
    pub fn saved_range(&self, range: Range<usize>) -> Range<usize> {
        let Some(offsets) = self.offsets() else {
            return range;
        };
        let start = offsets.saved_offset(range.start).min(self.bytes().len());
        let end = offsets.saved_offset(range.end).min(self.bytes().len());
        start..end
    }

    #[inline]
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text().as_bytes());
            std::iter::once(0).chain(ends.map(|end| end + 1)).collect()
        })
    }

    /// The number, from 1, of the line that holds an offset.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= offset)
    }

    /// The range of a line, without its end.
    #[inline]
    pub fn line_range(&self, number: usize) -> Range<usize> {
        let starts = self.line_starts();
        let length = self.text().len();
        let start = starts
            .get(number.saturating_sub(1))
            .copied()
            .unwrap_or(length);
        let end = starts
            .get(number)
            .map_or(length, |next| next.saturating_sub(1));
        start..end.max(start)
    }

    /// How many characters a range holds.
    pub fn characters(&self, range: Range<usize>) -> usize {
        if range.len() <= BLOCK_BYTES {
            return count_characters(&self.text().as_bytes()[range]);
        }
        self.characters_before(range.end) - self.characters_before(range.start)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text().as_bytes();
        let totals = self.block_characters.get_or_init(|| {
            let mut totals = vec![0];
            let mut total = 0;
            for block in bytes.chunks(BLOCK_BYTES) {
                total += count_characters(block);
                totals.push(total);
            }
            totals
        });
        let block = offset / BLOCK_BYTES;
        totals[block] + count_characters(&bytes[block * BLOCK_BYTES..offset])
    }

    pub fn span(self: &Rc<Self>, range: Range<usize>) -> Span {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Span {
            source: self.clone(),
            start: narrow(range.start),
            end: narrow(range.end),
        }
    }

    /// The place of a range of the file as it is saved.
    pub fn span_of_saved(self: &Rc<Self>, range: Range<usize>) -> Span {
        self.span(self.text_offset(range.start)..self.text_offset(range.end))
    }

    fn text_offset(&self, saved_offset: usize) -> usize {
        self.offsets()
            .map_or(saved_offset, |offsets| offsets.text_offset(saved_offset))
    }

    fn offsets(&self) -> Option<&OffsetMap> {
        let saved = self.saved.as_ref()?;
        Some(
            self.offsets
                .get_or_init(|| OffsetMap::new(saved, self.text())),
        )
    }

    /// The file as a whole, which shows as its first line.
    pub fn whole(self: &Rc<Self>) -> Span {
        let text = self.text().as_bytes();
        self.span(0..memchr::memchr(b'\n', text).unwrap_or(text.len()))
    }

    /// Each line with its place.
    pub fn lines(self: &Rc<Self>) -> impl Iterator<Item = (&str, Span)> {
        let mut next = 0;
        self.text().split_inclusive('\n').map(move |line| {
            let start = next;
            next += line.len();
            let line = line.strip_suffix('\n').unwrap_or(line);
            (line, self.span(start..start + line.len()))
        })
    }
}

/// Tells whether a file is still as it was read.
pub fn checksum(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// Counts the bytes that start a character, so the slice may be cut anywhere.
fn count_characters(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .filter(|byte| !matches!(**byte, 0x80..0xc0))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The saved bytes of the last word of the text.
    fn last_word(saved: &[u8]) -> Vec<u8> {
        let source = Source::new("plan.md".into(), saved.to_vec(), false);
        let start = source.text().rfind("pending").unwrap();
        saved[source.saved_range(start..start + "pending".len())].to_vec()
    }

    #[test]
    fn a_range_leads_back_to_the_saved_bytes() {
        let saved_forms: [&[u8]; 5] = [
            b"# Plan\n\nStatus: pending\n",
            b"# Plan\r\n\r\nStatus: pending\r\n",
            b"\xef\xbb\xbf# Plan\r\rStatus: pending",
            "# Café 😀\n\nStatus:\u{a0}pending\n".as_bytes(),
            b"# Caf\xe9 \xf0\x9f\n\nStatus: pending\n",
        ];
        for saved in saved_forms {
            assert_eq!(last_word(saved), b"pending", "{saved:?}");
        }
    }

    #[test]
    fn a_range_leads_back_to_utf_16() {
        let utf_16 =
            |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
        assert_eq!(
            last_word(&utf_16("\u{feff}# 计划 😀\r\nStatus:\u{a0}pending\r\n")),
            utf_16("pending")
        );
    }
}

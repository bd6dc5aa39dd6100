//! Edits that would mend a finding.

use std::ops::Range;
use std::path::PathBuf;

use crate::source::{Span, encode_like};

#[derive(Clone)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// What covers the bytes of a file that it would change, such as `an attestation`. It is then not offered.
    pub sealed_by: Option<&'static str>,
}

#[derive(Clone, PartialEq)]
pub struct Edit {
    pub path: PathBuf,
    pub start: Point,
    pub end: Point,
    /// The place in the file as it is saved.
    pub bytes: Range<usize>,
    /// Of the file that those bytes are in.
    pub checksum: u64,
    /// It has the file's own line ends.
    pub text: String,
}

/// Both count from 1, and the column counts code points.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

impl Fix {
    /// Puts the edits in order. Of those that overlap, the first stays.
    pub fn drop_overlaps(&mut self) {
        self.edits
            .sort_by_cached_key(|edit| (edit.path.clone(), edit.bytes.start, edit.bytes.end));
        self.edits.dedup_by(|next, kept| next.overlaps(kept));
    }
}

impl Edit {
    /// `None` where an edit is not allowed, or could spoil the file.
    pub fn new(span: &Span, text: &str) -> Option<Self> {
        let source = &span.source;
        let is_editable =
            source.is_markdown() && source.was_read() && !source.at_base && !source.is_end_only;
        // What was masked, or could not be decoded, would be written back as something else.
        let is_lossy = span.is_masked()
            || span.is_beside_a_credential()
            || text.contains(char::REPLACEMENT_CHARACTER);
        if !is_editable || is_lossy {
            return None;
        }
        let point = |offset| {
            let line = source.line_number(offset);
            let column = source.characters(source.line_range(line).start..offset) + 1;
            Point { line, column }
        };
        Some(Self {
            path: source.path.clone(),
            start: point(span.range().start),
            end: point(span.range().end),
            bytes: source.saved_range(span.range()),
            checksum: source.checksum(),
            text: text.replace('\n', source.line_end()),
        })
    }

    /// Two insertions at one place overlap too, since their order would be a guess.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (one, two) = (&self.bytes, &other.bytes);
        self.path == other.path && (one == two || (one.start < two.end && two.start < one.end))
    }
}

/// A file with these edits made, which may not overlap.
pub fn edited<'e>(saved: &[u8], edits: impl IntoIterator<Item = &'e Edit>) -> Vec<u8> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    let mut bytes = Vec::new();
    let mut kept_from = 0;
    for edit in edits {
        bytes.extend(saved.get(kept_from..edit.bytes.start).unwrap_or_default());
        bytes.extend(encode_like(saved, &edit.text));
        kept_from = edit.bytes.end;
    }
    bytes.extend(saved.get(kept_from..).unwrap_or_default());
    bytes
}

//! The way back from a line's plain text to the Markdown that it came from.

use std::ops::Range;

/// How far past an escape, an entity or a backtick the next character is looked for.
const LOOKAHEAD_CHARACTERS: usize = 32;

/// A stretch of the plain text that stands in the source byte for byte.
#[derive(Clone)]
struct Run {
    text: Range<usize>,
    source_start: usize,
}

/// The runs of one line, in order.
#[derive(Clone, Default)]
pub struct SourceMap {
    runs: Vec<Run>,
}

impl SourceMap {
    /// Notes that `text`, at `text_start` of the line, was read from `written`, at `source_start` of the file.
    #[inline]
    pub fn add(&mut self, text: &str, text_start: usize, written: &str, source_start: usize) {
        if text == written || text == written.trim_matches('`') {
            let backticks = (written.len() - text.len()) / 2;
            self.add_run(
                text_start..text_start + text.len(),
                source_start + backticks,
            );
            return;
        }
        let mut consumed = 0;
        for (offset, character) in text.char_indices() {
            let mut ahead = written[consumed..]
                .char_indices()
                .take(LOOKAHEAD_CHARACTERS);
            let Some((skipped, _)) = ahead.find(|(_, other)| *other == character) else {
                continue;
            };
            let start = text_start + offset;
            let length = character.len_utf8();
            self.add_run(start..start + length, source_start + consumed + skipped);
            consumed += skipped + length;
        }
    }

    #[inline]
    fn add_run(&mut self, text: Range<usize>, source_start: usize) {
        if let Some(last) = self.runs.last_mut()
            && last.text.end == text.start
            && last.source_start + last.text.len() == source_start
        {
            last.text.end = text.end;
        } else {
            self.runs.push(Run { text, source_start });
        }
    }

    /// The source range from the first to the last character of a range of the text.
    pub fn locate(&self, range: Range<usize>) -> Option<Range<usize>> {
        let runs = self.overlapping(&range);
        let first = runs.first()?;
        let last = runs.last()?;
        let start = first.source_start + range.start.saturating_sub(first.text.start);
        let end = last.source_start + (range.end.min(last.text.end) - last.text.start);
        Some(start..end)
    }

    /// The map of a part of the text.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut part = Self::default();
        for run in self.overlapping(&range) {
            let start = run.text.start.max(range.start);
            let end = run.text.end.min(range.end);
            let source_start = run.source_start + (start - run.text.start);
            part.add_run(start - range.start..end - range.start, source_start);
        }
        part
    }

    fn overlapping(&self, range: &Range<usize>) -> &[Run] {
        if range.is_empty() {
            return &[];
        }
        let first = self.runs.partition_point(|run| run.text.end <= range.start);
        let end = self.runs.partition_point(|run| run.text.start < range.end);
        self.runs.get(first..end).unwrap_or_default()
    }
}

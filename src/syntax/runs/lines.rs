//! Output without what terminals, CI hosts and task runners add to its lines.

use std::borrow::Cow;

use super::conventions::{CONVENTIONS, Prefix};

/// Every line keeps its number.
pub struct Lines {
    pub text: String,
    /// Where each line starts, and the package or service that printed it.
    lines: Vec<(usize, String)>,
}

impl Lines {
    pub fn of(output: &str) -> Self {
        let mut lines = Self {
            text: String::with_capacity(output.len()),
            lines: Vec::new(),
        };
        let output = without_escapes(output);
        let mut prefixes: Vec<&Prefix> = CONVENTIONS.line_prefixes.iter().collect();
        prefixes.retain(|prefix| output.contains(&prefix.has));
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', output.as_bytes()).map(|end| end + 1);
        for end in ends.chain([output.len()]) {
            let mut rest = &output[std::mem::replace(&mut start, end)..end];
            let mut source = String::new();
            for prefix in &prefixes {
                if let Some(found) = prefix.captures(rest) {
                    source.extend(found.name("source").map(|name| name.as_str()));
                    rest = &rest[found[0].len()..];
                }
            }
            lines.lines.push((lines.text.len(), source));
            lines.text += rest;
        }
        lines
    }

    /// The number, from 0, of the line that holds an offset.
    pub fn number_at(&self, offset: usize) -> usize {
        self.lines
            .partition_point(|(start, _)| *start <= offset)
            .saturating_sub(1)
    }

    pub fn source_at(&self, offset: usize) -> &str {
        self.lines
            .get(self.number_at(offset))
            .map_or("", |(_, source)| source)
    }
}

/// Line by line, so that an escape which is never closed hides no other line.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    // A fold has no early exit, so the compiler takes many bytes at once.
    let is_plain = |byte| matches!(byte, b' '..=b'~' | b'\n');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return text.into();
    }
    let lines = text
        .split('\n')
        .map(|line| anstream::adapter::strip_str(line).to_string());
    lines.collect::<Vec<_>>().join("\n").into()
}

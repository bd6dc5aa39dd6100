//! The part of a command's output that its log keeps.

use std::collections::VecDeque;

use crate::limits::{RUN_LOG_END_BYTES, RUN_LOG_START_BYTES};
use crate::source::secrets;

#[derive(Default)]
pub struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Kept {
    pub fn add(&mut self, bytes: &[u8]) {
        let room = RUN_LOG_START_BYTES - self.start.len();
        let (start, rest) = bytes.split_at(room.min(bytes.len()));
        self.start.extend_from_slice(start);
        self.end.extend(rest);
        let excess = self.end.len().saturating_sub(RUN_LOG_END_BYTES);
        self.end.drain(..excess);
        self.left_out += excess;
    }

    /// It is masked as a whole, since a credential may arrive in pieces.
    pub fn into_masked(self) -> Vec<u8> {
        let (mut text, mut end) = (self.start, Vec::from(self.end));
        if self.left_out > 0 {
            // Half a credential would not be known for one, so the cut takes whole words.
            let start_length = text.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
            let skipped = end.iter().position(u8::is_ascii_whitespace).unwrap_or(0);
            let left_out = self.left_out + text.len() - start_length + skipped;
            text.truncate(start_length);
            text.extend(format!("\n[plancheck left out {left_out} bytes]\n").bytes());
            end.drain(..skipped);
        }
        text.append(&mut end);
        if text.last().is_some_and(|last| *last != b'\n') {
            text.push(b'\n');
        }
        let found = secrets::find(&text);
        secrets::mask(&mut text, &found);
        text
    }
}

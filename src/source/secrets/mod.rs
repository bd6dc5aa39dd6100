//! Finds credentials in bytes, as they are written and behind escapes, and masks them.

mod blocks;
mod escapes;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use escapes::{has_escapes, unescaped, without_escapes};

/// A large file is searched a piece at a time. The pieces overlap by enough for any credential's start.
const PIECE_BYTES: usize = 256 * 1024;
const OVERLAP_BYTES: usize = 2048;
const CODE_BYTES: usize = 32;

#[derive(Clone)]
pub struct Found {
    pub kind: &'static str,
    pub range: Range<usize>,
    /// The parts to mask. One may lie outside `range`, as the secret beside an AWS key's id does.
    secrets: Vec<Range<usize>>,
}

impl Found {
    pub fn masks_any_of(&self, range: &Range<usize>) -> bool {
        let overlaps = |secret: &Range<usize>| secret.start < range.end && range.start < secret.end;
        self.secrets.iter().any(overlaps)
    }

    fn shares_a_secret_with(&self, other: &Self) -> bool {
        let is_shared = |secret| other.secrets.contains(secret);
        self.kind == other.kind && self.secrets.last().is_some_and(is_shared)
    }
}

/// The credentials in a text, in order.
pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = find_as_written(text);
    if has_escapes(text) {
        found.extend(find_behind_escapes(text));
    }
    found.sort_by_key(|found| found.range.start);
    // The same credential is often found both ways, and an AWS key by both of its halves.
    found.dedup_by(|next, kept| {
        let is_same = next.range.start < kept.range.end || kept.shares_a_secret_with(next);
        if is_same {
            kept.range.end = kept.range.end.max(next.range.end);
            kept.secrets.append(&mut next.secrets);
        }
        is_same
    });
    found
}

fn find_as_written(text: &[u8]) -> Vec<Found> {
    shapes::search(text, |start| !ends_in_word(&text[..start]))
}

/// The end of a colour code or of an escape is no word, even where what began it has been lost.
fn ends_in_word(text: &[u8]) -> bool {
    static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:\[[0-9;]*[mK]|=3D|\\[0-7]{3}|\\U[0-9A-Fa-f]{8})$").ok()
    });
    let end = &text[text.len().saturating_sub(CODE_BYTES)..];
    end.last().is_some_and(u8::is_ascii_alphanumeric)
        && !CODE.as_ref().is_some_and(|code| code.is_match(end))
}

fn find_behind_escapes(text: &[u8]) -> Vec<Found> {
    let plain = without_escapes(text);
    if !shapes::has_start(&plain) {
        return Vec::new();
    }
    let places = Places::of(text);
    let mut found = shapes::search(&plain, |start| {
        let follows_colour_code =
            start > 0 && places.written(start) > places.written(start - 1) + 2;
        follows_colour_code || !plain[..start].last().is_some_and(u8::is_ascii_alphanumeric)
    });
    for found in &mut found {
        for range in found.secrets.iter_mut().chain([&mut found.range]) {
            *range = places.written(range.start)..places.written(range.end);
        }
    }
    found
}

/// Each offset of the unescaped text at which its distance from the written one changes, with that offset.
struct Places(Vec<(u32, u32)>);

impl Places {
    fn of(text: &[u8]) -> Self {
        let mut shifts = vec![(0, 0)];
        let mut distance = 0;
        let starts = unescaped(text).map(|(_, written)| written.start);
        for (offset, written) in starts.chain([text.len()]).enumerate() {
            if written - offset != distance {
                distance = written - offset;
                shifts.push((offset as u32, written as u32));
            }
        }
        Self(shifts)
    }

    fn written(&self, offset: usize) -> usize {
        let passed = self.0.partition_point(|(from, _)| *from as usize <= offset);
        let (from, to) = self.0[passed.saturating_sub(1)];
        to as usize + offset - from as usize
    }
}

/// The kind of the first credential in a file that is not held whole. Compressed data has no escapes to undo.
pub fn first_in(mut file: impl Read, is_text: bool) -> io::Result<Option<&'static str>> {
    let mut piece = Vec::with_capacity(PIECE_BYTES + OVERLAP_BYTES);
    while file
        .by_ref()
        .take(PIECE_BYTES as u64)
        .read_to_end(&mut piece)?
        > 0
    {
        let found = if is_text {
            find(&piece)
        } else {
            find_as_written(&piece)
        };
        if let Some(first) = found.first() {
            return Ok(Some(first.kind));
        }
        piece.drain(..piece.len().saturating_sub(OVERLAP_BYTES));
    }
    Ok(None)
}

/// Puts `x` for each letter and digit of a credential. Offsets stay as they are, and JSON stays JSON.
pub fn mask(text: &mut [u8], found: &[Found]) {
    for secret in found.iter().flat_map(|found| &found.secrets) {
        // The `n` of an escaped line end can look like the first letter of a key's line.
        let escape = text[..secret.start]
            .iter()
            .rev()
            .take_while(|byte| **byte == b'\\')
            .count();
        let secret = &mut text[secret.start - escape % 2..secret.end];
        let letters = unescaped(secret).filter(|(byte, _)| byte.is_ascii_alphanumeric());
        let letters: Vec<_> = letters.map(|(_, written)| written).collect();
        for written in letters {
            secret[written].fill(b'x');
        }
    }
}

pub fn masked(text: &str) -> Cow<'_, str> {
    masked_at(text.into(), &find(text.as_bytes()))
}

pub fn masked_at<'t>(text: Cow<'t, str>, found: &[Found]) -> Cow<'t, str> {
    if found.is_empty() {
        return text;
    }
    let mut bytes = text.into_owned().into_bytes();
    mask(&mut bytes, found);
    // Only ASCII is replaced, and by ASCII.
    String::from_utf8(bytes).unwrap_or_default().into()
}

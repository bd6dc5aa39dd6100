//! Bytes to text, as people save them, and the way back from a place in the text to its bytes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const NO_BREAK_SPACE: char = '\u{a0}';
const SNIFFED_BYTES: usize = 1024;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub oddity: Option<Oddity>,
}

/// What a reader of plain UTF-8 would refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oddity {
    OtherEncoding(&'static str),
    StrayBytes,
    ByteOrderMark,
}

/// The one place where bytes become text. A byte-order mark chooses the encoding, which is otherwise UTF-8.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, had_errors) = UTF_8.decode(bytes);
    let oddity = if encoding != UTF_8 {
        Some(Oddity::OtherEncoding(encoding.name()))
    } else if had_errors {
        Some(Oddity::StrayBytes)
    } else if text.len() < bytes.len() {
        Some(Oddity::ByteOrderMark)
    } else {
        None
    };
    Decoded { text, oddity }
}

/// Text in the encoding that a file is saved in.
pub fn encode_like(saved: &[u8], text: &str) -> Vec<u8> {
    match Encoding::for_bom(saved) {
        Some((encoding, _)) if encoding == UTF_16LE => {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        Some((encoding, _)) if encoding == UTF_16BE => {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        }
        _ => text.into(),
    }
}

/// An image or an archive, by its first bytes. Text with a stray NUL byte is not.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]).text;
    start.contains('\0') && start.matches(char::REPLACEMENT_CHARACTER).count() > 1
}

/// The text with LF line ends and, if `plain_spaces` is set, no non-breaking spaces.
pub(super) fn normalize(mut text: Cow<'_, str>, plain_spaces: bool) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if plain_spaces && !text.is_ascii() && text.contains(NO_BREAK_SPACE) {
        text = text.replace(NO_BREAK_SPACE, " ").into();
    }
    text
}

/// Leads from offsets in a normalized text back to the bytes that it was made from.
pub(super) struct OffsetMap {
    /// Each offset in the text at which the distance between the two changes, with its offset in the bytes.
    shifts: Vec<(usize, usize)>,
}

impl OffsetMap {
    pub fn new(saved: &[u8], text: &str) -> Self {
        let (encoding, mark_length) = Encoding::for_bom(saved).unwrap_or((UTF_8, 0));
        let mut saved_characters = characters_with_widths(saved, encoding, mark_length)
            .into_iter()
            .peekable();
        let mut map = Self {
            shifts: vec![(0, mark_length)],
        };
        let mut text_offset = 0;
        let mut saved_offset = mark_length;
        for character in text.chars() {
            let Some((saved_character, mut width)) = saved_characters.next() else {
                break;
            };
            if saved_character == '\r'
                && let Some((_, line_feed_width)) =
                    saved_characters.next_if(|(next, _)| *next == '\n')
            {
                width += line_feed_width;
            }
            text_offset += character.len_utf8();
            saved_offset += usize::from(width);
            if usize::from(width) != character.len_utf8() {
                map.shifts.push((text_offset, saved_offset));
            }
        }
        map
    }

    pub fn text_offset(&self, saved_offset: usize) -> usize {
        let passed = self.shifts.partition_point(|(_, to)| *to <= saved_offset);
        let (from, to) = self.shifts[passed.saturating_sub(1)];
        from + saved_offset.saturating_sub(to)
    }

    pub fn saved_offset(&self, offset: usize) -> usize {
        let passed = self.shifts.partition_point(|(from, _)| *from <= offset);
        let (from, to) = self.shifts[passed.saturating_sub(1)];
        to + offset - from
    }
}

/// Each character of a file, with the number of bytes that it takes there.
fn characters_with_widths(
    saved: &[u8],
    encoding: &Encoding,
    mark_length: usize,
) -> Vec<(char, u8)> {
    if encoding != UTF_8 {
        let with_width = |character: char| (character, 2 * character.len_utf16() as u8);
        return decode(saved).text.chars().map(with_width).collect();
    }
    let mut characters = Vec::new();
    for chunk in saved[mark_length..].utf8_chunks() {
        for character in chunk.valid().chars() {
            characters.push((character, character.len_utf8() as u8));
        }
        if !chunk.invalid().is_empty() {
            characters.push((char::REPLACEMENT_CHARACTER, chunk.invalid().len() as u8));
        }
    }
    characters
}

/// The bytes with CRLF turned back into LF, if they have any.
pub fn without_crlf(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut kept = Vec::new();
    let mut start = 0;
    for return_at in memchr::memmem::find_iter(bytes, b"\r\n") {
        kept.extend_from_slice(&bytes[start..return_at]);
        start = return_at + 1;
    }
    if start == 0 {
        return bytes.into();
    }
    kept.extend_from_slice(&bytes[start..]);
    kept.into()
}

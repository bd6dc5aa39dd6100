//! Undoes the escapes that a credential can stand behind or be cut up by.

use std::ops::Range;

const ESCAPE: u8 = 0x1b;
/// Stands for any character that is no part of a credential.
const OTHER: u8 = b' ';
const LONGEST_COLOUR_CODE: usize = 32;
/// They take no room, so a token that they split still reads as one.
const INVISIBLE: [char; 6] = [
    '\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}',
];

/// Each byte that a text stands for, with the place where it is written. NULs, colour codes and invisible
/// characters stand for none.
pub fn unescaped(text: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next;
            let (byte, length) = first_unit(text.get(start..)?)?;
            next += length;
            if byte == ESCAPE {
                next += colour_code(&text[next..]);
            } else if byte != 0 {
                return Some((byte, start..next));
            }
        }
    })
}

/// The same bytes without their places. What lies between escapes is copied whole.
pub fn without_escapes(mut text: &[u8]) -> Vec<u8> {
    let may_start_one = |byte: &u8| matches!(*byte, b'\\' | b'%' | b'&' | 0 | ESCAPE | 0x80..);
    let mut plain = Vec::with_capacity(text.len());
    loop {
        let (before, rest) =
            text.split_at(text.iter().position(may_start_one).unwrap_or(text.len()));
        plain.extend_from_slice(before);
        let Some((byte, written)) = unescaped(rest).next() else {
            return plain;
        };
        plain.push(byte);
        text = &rest[written.end..];
    }
}

pub fn has_escapes(text: &[u8]) -> bool {
    let starts_one = |at| first_unit(&text[at..]).is_some_and(|(_, length)| length > 1);
    memchr::memchr3(b'\\', 0, ESCAPE, text).is_some()
        || memchr::memchr2_iter(b'%', b'&', text).any(starts_one)
        || memchr::memchr3_iter(0xc2, 0xe2, 0xef, text).any(starts_one)
}

/// What a text's first character or escape stands for, and its length.
fn first_unit(text: &[u8]) -> Option<(u8, usize)> {
    let first = *text.first()?;
    let escape = match first {
        b'\\' => after_backslashes(text),
        b'%' => percent(text),
        b'&' => entity(text),
        0xc2 | 0xe2 | 0xef => invisible(text),
        _ => None,
    };
    Some(escape.unwrap_or((first, 1)))
}

fn invisible(text: &[u8]) -> Option<(u8, usize)> {
    let opens_it =
        |character: &char| text.starts_with(character.encode_utf8(&mut [0; 4]).as_bytes());
    INVISIBLE
        .into_iter()
        .find(opens_it)
        .map(|character| (0, character.len_utf8()))
}

/// Text that was escaped twice has more than one backslash.
fn after_backslashes(text: &[u8]) -> Option<(u8, usize)> {
    let count = text.iter().take_while(|byte| **byte == b'\\').count();
    let (byte, length) = match &text[count..] {
        [b'u', rest @ ..] if let Some(byte) = number(rest.get(..4), 16) => (byte, 5),
        [b'x', rest @ ..] if let Some(byte) = number(rest.get(..2), 16) => (byte, 3),
        [b'0', b'3', b'3', ..] => (ESCAPE, 3),
        [b'e', b'[', ..] => (ESCAPE, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r' | b't' | b'b' | b'f' | b'v', ..] => (OTHER, 1),
        [mark, ..] if mark.is_ascii_punctuation() => (*mark, 1),
        _ => (OTHER, 0),
    };
    Some((byte, count + length))
}

/// `%3D`, or `%253D` if it was encoded twice.
fn percent(text: &[u8]) -> Option<(u8, usize)> {
    if text.starts_with(b"%25")
        && let Some(byte) = number(text.get(3..5), 16)
    {
        return Some((byte, 5));
    }
    Some((number(text.get(1..3), 16)?, 3))
}

/// `&#95;` or `&#x5f;`.
fn entity(text: &[u8]) -> Option<(u8, usize)> {
    let rest = text.strip_prefix(b"&#")?;
    let end = rest.iter().take(8).position(|byte| *byte == b';')?;
    let byte = match &rest[..end] {
        [b'x' | b'X', digits @ ..] => number(Some(digits), 16)?,
        digits => number(Some(digits), 10)?,
    };
    Some((byte, "&#".len() + end + 1))
}

fn number(digits: Option<&[u8]>, radix: u32) -> Option<u8> {
    let code = u32::from_str_radix(str::from_utf8(digits?).ok()?, radix).ok()?;
    if char::from_u32(code).is_some_and(|character| INVISIBLE.contains(&character)) {
        return Some(0);
    }
    Some(
        u8::try_from(code)
            .ok()
            .filter(u8::is_ascii)
            .unwrap_or(OTHER),
    )
}

/// The length of what follows the escape character in a code such as `ESC[1;31m`.
fn colour_code(text: &[u8]) -> usize {
    if !text.starts_with(b"[") && !text.starts_with(b"(") {
        return 0;
    }
    let mut code = text.iter().take(LONGEST_COLOUR_CODE);
    code.position(u8::is_ascii_alphabetic)
        .map_or(0, |last| last + 1)
}

//! The parts of a credential that have no fixed start, and are known only by what they stand beside.

use std::ops::Range;

/// A key of 8,192 bits fits, with a prefix on each of its lines.
const KEY_BYTES: usize = 32 * 1024;
/// A header, a timestamp or the rest of a line of JSON may stand between two lines of a key.
const KEY_GAP_BYTES: usize = 400;
const KEY_END: &[u8] = b"-----END";
/// The first line of a key has this many characters, or half as many if only white space stands before it.
const KEY_LINE_BYTES: usize = 60;
const SHORTEST_LATER_LINE: usize = 16;
/// With more than this, what looks like a key's first line is a file's path.
const PATH_SLASHES: usize = 5;

const NEARBY_BYTES: usize = 400;
const AWS_SECRET_BYTES: usize = 40;

/// The lines of a private key whose header ends at `from`. None if the header is only mentioned.
pub fn key_lines(text: &[u8], from: usize) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut before_end = None;
    for run in base64_runs(text, from..text.len().min(from + KEY_BYTES)) {
        let gap_start = lines.last().map_or(from, |line| line.end);
        let gap = &text[gap_start..run.start];
        if text[..run.end].ends_with(KEY_END) {
            // The last line can be very short.
            lines.extend(before_end.filter(|_| !lines.is_empty()));
            break;
        }
        if gap.len() > KEY_GAP_BYTES {
            break;
        }
        let least = match lines.is_empty() {
            true if gap.trim_ascii().is_empty() => KEY_LINE_BYTES / 2,
            true => KEY_LINE_BYTES,
            false => SHORTEST_LATER_LINE,
        };
        let bytes = &text[run.clone()];
        let is_path = lines.is_empty() && memchr::memchr_iter(b'/', bytes).count() > PATH_SLASHES;
        if run.len() >= least && is_mixed_case(bytes) && !is_path {
            lines.push(run);
            before_end = None;
        } else if before_end.is_none() || bytes.ends_with(b"=") || is_mixed_case(bytes) {
            before_end = Some(run);
        }
    }
    lines
}

/// What looks like the secret half of an AWS key, on either side of its id.
pub fn secrets_near(text: &[u8], id: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let before = id.start.saturating_sub(NEARBY_BYTES)..id.start;
    // One character parts the two, and it may be a slash.
    let after = text.len().min(id.end + 1)..text.len().min(id.end + NEARBY_BYTES);
    base64_runs(text, before)
        .chain(base64_runs(text, after))
        .filter(|run| {
            let bytes = &text[run.clone()];
            let value = bytes.strip_suffix(b"=").unwrap_or(bytes);
            value.len() == AWS_SECRET_BYTES && is_mixed_case(value)
        })
}

/// Each stretch of base 64 with its padding.
fn base64_runs(text: &[u8], within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let mut next = within.start;
    std::iter::from_fn(move || {
        let start = next + text[next..within.end].iter().position(is_digit)?;
        next = start
            + text[start..within.end]
                .iter()
                .take_while(|byte| is_digit(byte))
                .count();
        next += text[next..within.end]
            .iter()
            .take_while(|byte| **byte == b'=')
            .count();
        Some(start..next)
    })
}

pub fn is_mixed_case(run: &[u8]) -> bool {
    run.iter().any(u8::is_ascii_uppercase) && run.iter().any(u8::is_ascii_lowercase)
}

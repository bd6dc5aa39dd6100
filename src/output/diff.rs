//! A fixed file as a unified diff.

use std::io::{self, Write};

use similar::TextDiff;

use super::safe::{diff_line, plain};
use crate::source::{Oddity, decode, secrets};

pub fn write(path: &str, before: &[u8], after: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let [before, after] = [before, after].map(shown);
    let path = plain(path.trim_start_matches('/'));
    writeln!(out, "--- a/{path}\n+++ b/{path}")?;
    let diff = TextDiff::from_lines(&before, &after);
    for line in diff.unified_diff().to_string().split_terminator('\n') {
        writeln!(out, "{}", diff_line(line))?;
    }
    Ok(())
}

/// The whole file is masked, since a hunk may hold only the middle of a key. `patch` needs the byte-order mark.
fn shown(bytes: &[u8]) -> String {
    let decoded = decode(bytes);
    let mark = if decoded.oddity == Some(Oddity::ByteOrderMark) {
        "\u{feff}"
    } else {
        ""
    };
    format!("{mark}{}", secrets::masked(&decoded.text))
}

//! A fixed file as a unified diff.

use diffy::{DiffOptions, PatchFormatter};

use super::safe::{diff_line, plain};
use crate::source::{Oddity, decode, secrets};

const CONTEXT_LINES: usize = 3;

pub fn unified(path: &str, before: &[u8], after: &[u8]) -> String {
    let [before, after] = [before, after].map(shown);
    let path = plain(path.trim_start_matches('/'));
    let mut diff = format!("--- a/{path}\n+++ b/{path}\n");
    for line in hunks(&before, &after, CONTEXT_LINES) {
        diff += &diff_line(&line);
        diff.push('\n');
    }
    diff
}

/// The lines of a unified diff, without the two that name its files.
pub fn hunks(before: &str, after: &str, context: usize) -> Vec<String> {
    let patch = DiffOptions::new()
        .set_context_len(context)
        .create_patch(before, after);
    let formatter = PatchFormatter::new().suppress_blank_empty(false);
    let text = formatter.fmt_patch(&patch).to_string();
    text.split_terminator('\n')
        .skip(2)
        .map(str::to_owned)
        .collect()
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

//! A fixed file as a unified diff.

use std::fmt::{self, Write};

use gix_imara_diff::{
    Algorithm, Diff, InternedInput, Interner, Token, UnifiedDiffConfig, UnifiedDiffPrinter,
};

use super::safe::{diff_line, plain};
use crate::source::{Oddity, decode, secrets};

const CONTEXT_LINES: u32 = 3;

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
pub fn hunks(before: &str, after: &str, context: u32) -> Vec<String> {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let mut config = UnifiedDiffConfig::default();
    config.context_len(context);
    let printer = PatchPrinter(&input.interner);
    let text = diff.unified_diff(&printer, config, &input).to_string();
    text.split_terminator('\n').map(str::to_owned).collect()
}

/// Unlike the crate's own printer, it marks an empty range and a missing line end, as `patch` needs.
struct PatchPrinter<'a>(&'a Interner<&'a str>);

impl PatchPrinter<'_> {
    fn write_lines(&self, mut out: impl Write, sign: char, lines: &[Token]) -> fmt::Result {
        for &line in lines {
            let text = self.0[line];
            write!(out, "{sign}{text}")?;
            if !text.ends_with('\n') {
                out.write_str("\n\\ No newline at end of file\n")?;
            }
        }
        Ok(())
    }
}

impl UnifiedDiffPrinter for PatchPrinter<'_> {
    fn display_header(
        &self,
        mut out: impl Write,
        start_before: u32,
        start_after: u32,
        length_before: u32,
        length_after: u32,
    ) -> fmt::Result {
        let before = range(start_before, length_before);
        let after = range(start_after, length_after);
        writeln!(out, "@@ -{before} +{after} @@")
    }

    fn display_context_token(&self, out: impl Write, line: Token) -> fmt::Result {
        self.write_lines(out, ' ', &[line])
    }

    fn display_hunk(&self, mut out: impl Write, before: &[Token], after: &[Token]) -> fmt::Result {
        self.write_lines(&mut out, '-', before)?;
        self.write_lines(&mut out, '+', after)
    }
}

fn range(lines_before: u32, length: u32) -> String {
    match length {
        0 => format!("{lines_before},0"),
        1 => format!("{}", lines_before + 1),
        _ => format!("{},{length}", lines_before + 1),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_a_missing_line_end() {
        let mark = "\\ No newline at end of file";
        assert_eq!(
            hunks("a\nb", "a\nc", 3),
            ["@@ -1,2 +1,2 @@", " a", "-b", mark, "+c", mark]
        );
    }

    #[test]
    fn numbers_an_empty_range_by_the_line_before_it() {
        assert_eq!(hunks("", "a\n", 3), ["@@ -0,0 +1 @@", "+a"]);
    }

    #[test]
    fn starts_a_hunk_where_its_context_starts() {
        assert_eq!(
            hunks("1\n2\n3\n4\n", "1\n2\nx\n4\n", 1),
            ["@@ -2,3 +2,3 @@", " 2", "-3", "+x", " 4"]
        );
    }
}

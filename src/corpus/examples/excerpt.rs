//! The few lines in which two versions of a plan differ.

use std::collections::BTreeSet;

use crate::corpus::files::{Entry, Files};
use crate::output::diff;
use crate::source::{decode, secrets};
use crate::text::clip;

/// How many unchanged lines are shown on each side of a change, if there is room.
const CONTEXT_LINES: usize = 2;
const MOST_LINES: usize = 12;
const GAP: &str = "…";
const LINE_CHARACTERS: usize = 100;

pub struct Excerpt {
    pub file: String,
    /// Lines of the file, or one line in brackets that says why there are none.
    pub lines: Vec<String>,
}

/// One file that differs.
pub struct Difference {
    pub bad: Excerpt,
    pub good: Excerpt,
    /// How many lines differ, on both sides together.
    pub lines: usize,
    /// Some of the difference is not to be seen in the excerpts.
    pub is_partial: bool,
}

/// The files that differ, starting with `first`.
pub fn differences(bad: &Files, good: &Files, first: Option<&str>) -> Vec<Difference> {
    let names: BTreeSet<&String> = bad.entries.keys().chain(good.entries.keys()).collect();
    let mut differences = Vec::new();
    for name in names {
        if bad.entries.get(name) == good.entries.get(name) {
            continue;
        }
        let difference = Difference::of(name, &text_of(bad, name), &text_of(good, name));
        if first == Some(name) {
            differences.insert(0, difference);
        } else {
            differences.push(difference);
        }
    }
    differences
}

impl Difference {
    fn of(file: &str, bad: &str, good: &str) -> Self {
        let mut difference = Self::with_context(file, bad, good, CONTEXT_LINES);
        for context in (0..CONTEXT_LINES).rev() {
            if difference.is_partial {
                difference = Self::with_context(file, bad, good, context);
            }
        }
        difference
    }

    fn with_context(file: &str, bad: &str, good: &str, context: usize) -> Self {
        let mut bad_lines = Vec::new();
        let mut good_lines = Vec::new();
        let mut changed = 0;
        let lines = diff::hunks(bad, good, context as u32);
        let is_kept = |line: &String| line.starts_with(' ');
        for hunk in lines.split(|line| line.starts_with("@@")) {
            add_gap(&mut bad_lines);
            add_gap(&mut good_lines);
            for step in hunk.chunk_by(|line, next| is_kept(line) == is_kept(next)) {
                let (in_bad, in_good) = (side(step, '-'), side(step, '+'));
                changed += step.iter().filter(|line| !is_kept(line)).count();
                add_windows(&mut bad_lines, &in_bad, &in_good);
                add_windows(&mut good_lines, &in_good, &in_bad);
            }
        }
        let is_long = bad_lines.len().max(good_lines.len()) > MOST_LINES;
        Self {
            is_partial: is_long || bad_lines == good_lines,
            bad: Excerpt::of(file, bad_lines),
            good: Excerpt::of(file, good_lines),
            lines: changed,
        }
    }
}

/// The lines of a diff that are kept or have this sign.
fn side(step: &[String], sign: char) -> Vec<&str> {
    step.iter()
        .filter_map(|line| line.strip_prefix([' ', sign]))
        .collect()
}

fn add_gap(shown: &mut Vec<String>) {
    if shown.last().is_some_and(|line| line != GAP) {
        shown.push(GAP.to_owned());
    }
}

/// A journal's lines are long, so each is shown from near where it differs from its counterpart.
fn add_windows(shown: &mut Vec<String>, lines: &[&str], counterparts: &[&str]) {
    for (index, line) in lines.iter().enumerate() {
        let column = match counterparts.get(index) {
            Some(other) if other != line => common_characters(line, other),
            _ => 0,
        };
        shown.push(window(line, column));
    }
}

impl Excerpt {
    /// The file's name, and then its lines behind a margin.
    pub fn drawn(&self) -> Vec<String> {
        let mut drawn = vec![self.file.trim_start_matches('/').to_owned()];
        for line in &self.lines {
            drawn.push(format!("| {line}").trim_end().to_owned());
        }
        drawn
    }

    /// The lines around one line, which counts from 1.
    pub fn around(files: &Files, file: &str, line: usize) -> Self {
        let text = text_of(files, file);
        let shown = text
            .lines()
            .take(line.saturating_add(CONTEXT_LINES))
            .skip(line.saturating_sub(CONTEXT_LINES + 1));
        Self::of(file, shown.map(|line| window(line, 0)).collect())
    }

    fn of(file: &str, mut lines: Vec<String>) -> Self {
        let blank_start = lines.iter().take_while(|line| line.is_empty()).count();
        lines.drain(..blank_start);
        while lines.last().is_some_and(String::is_empty) {
            lines.pop();
        }
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            add_gap(&mut lines);
        }
        if lines.is_empty() {
            lines.push("(none of those lines)".to_owned());
        }
        Self {
            file: file.to_owned(),
            lines,
        }
    }
}

fn text_of(files: &Files, name: &str) -> String {
    let text = match files.entries.get(name) {
        None if is_folder(files, name) => "(a folder)".to_owned(),
        None => "(no such file)".to_owned(),
        Some(Entry::Folder) => "(an empty folder)".to_owned(),
        Some(Entry::Link(target)) => format!("(a link to {target})"),
        Some(Entry::File(bytes)) if bytes.trim_ascii().is_empty() => "(an empty file)".to_owned(),
        // Masked before any line is cut, since part of a credential would not be recognised.
        Some(Entry::File(bytes)) => secrets::masked(&decode(bytes).text).into_owned(),
    };
    text.lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

fn is_folder(files: &Files, name: &str) -> bool {
    let prefix = format!("{name}/");
    files.entries.keys().any(|other| other.starts_with(&prefix))
}

fn common_characters(one: &str, other: &str) -> usize {
    let pairs = one.chars().zip(other.chars());
    pairs.take_while(|(one, other)| one == other).count()
}

/// As much of a line as fits, with this column in it.
fn window(line: &str, column: usize) -> String {
    if column < LINE_CHARACTERS / 2 || line.chars().count() <= LINE_CHARACTERS {
        return clip(line, LINE_CHARACTERS).into_owned();
    }
    let rest: String = line.chars().skip(column - LINE_CHARACTERS / 3).collect();
    format!("…{}", clip(&rest, LINE_CHARACTERS - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn difference(bad: &str, good: &str) -> Difference {
        Difference::of("file", &format!("{bad}\n"), &format!("{good}\n"))
    }

    #[test]
    fn shows_a_change_with_its_surroundings() {
        let difference = difference("1\n2\n3\nbad\n5\n6\n7", "1\n2\n3\n5\n6\n7");
        assert_eq!(difference.bad.lines, ["2", "3", "bad", "5", "6"]);
        assert_eq!(difference.good.lines, ["2", "3", "5", "6"]);
        assert!(!difference.is_partial);
    }

    #[test]
    fn shows_the_part_of_a_long_line_that_differs() {
        let padding = "é".repeat(300);
        let difference = difference(&format!("{padding}bad"), &format!("{padding}good"));
        assert!(difference.bad.lines[0].ends_with("ébad"));
        assert!(difference.good.lines[0].starts_with("…é"));
    }
}

//! Output without what terminals, CI hosts and task runners add to its lines.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::conventions::CONVENTIONS;

static PREFIXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let anchored = CONVENTIONS
        .line_prefixes
        .iter()
        .map(|prefix| Regex::new(&format!(r"\A{prefix}")));
    anchored.flatten().collect()
});

/// Every line keeps its number.
pub struct Lines {
    pub text: String,
    /// Where each line starts, and the package or service that printed it.
    lines: Vec<(usize, String)>,
}

impl Lines {
    pub fn of(output: &str) -> Self {
        let mut lines = Self {
            text: String::new(),
            lines: Vec::new(),
        };
        for line in without_escapes(output).split_inclusive('\n') {
            let mut rest = line;
            let mut source = String::new();
            for prefix in PREFIXES.iter() {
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
pub fn without_escapes(text: &str) -> String {
    let lines = text
        .split('\n')
        .map(|line| anstream::adapter::strip_str(line).to_string());
    lines.collect::<Vec<_>>().join("\n")
}

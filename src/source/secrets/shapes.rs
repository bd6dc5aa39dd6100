//! The shapes of `rules/data/secrets.toml`, and the search for them in plain bytes.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::bytes::Regex;
use serde::Deserialize;

use super::{Found, blocks};
use crate::bundle;

/// A pattern sees this much after a start, so that a text full of starts stays cheap.
const PATTERN_BYTES: usize = 256;
/// Less before a line's end is a sample such as `test`, and no token that goes on below.
const SHORTEST_FIRST_HALF: usize = 10;
/// A credential may be joined to a word of up to this many letters.
const LONGEST_WORD: usize = 16;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Shapes {
    placeholders: Vec<String>,
    least_distinct_characters: usize,
    shape: Vec<Shape>,
}

#[derive(Deserialize)]
struct Shape {
    kind: String,
    starts: Vec<String>,
    rest: String,
    #[serde(default)]
    with: With,
    #[serde(skip)]
    pattern: OnceLock<Option<Regex>>,
}

/// What else belongs to a credential, besides what its pattern captures.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum With {
    #[default]
    Nothing,
    SecretNearby,
    KeyBelow,
}

static SHAPES: LazyLock<Shapes> =
    LazyLock::new(|| serde_json::from_str(bundle::SECRETS).unwrap_or_default());

/// A search for the fixed starts comes first, so that no pattern is compiled for a plan without them.
struct Starts {
    searcher: AhoCorasick,
    /// The shape of each start.
    shapes: Vec<&'static Shape>,
}

static STARTS: LazyLock<Option<Starts>> = LazyLock::new(|| {
    let mut starts = Vec::new();
    let mut shapes = Vec::new();
    for shape in &SHAPES.shape {
        for start in &shape.starts {
            starts.push(start);
            shapes.push(shape);
        }
    }
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(starts)
        .ok()?;
    Some(Starts { searcher, shapes })
});

pub fn has_start(text: &[u8]) -> bool {
    STARTS
        .as_ref()
        .is_some_and(|starts| starts.searcher.is_match(text))
}

/// `starts_word` tells whether an offset is the start of a word.
pub fn search(text: &[u8], starts_word: impl Fn(usize) -> bool) -> Vec<Found> {
    let Some(starts) = &*STARTS else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut last_end = 0;
    for start in starts.searcher.find_iter(text) {
        let is_joined = !starts_word(start.start());
        if start.start() < last_end || (is_joined && may_be_encoded_data(text, start.range())) {
            continue;
        }
        let shape = starts.shapes[start.pattern().as_usize()];
        let mut secrets = shape.secrets_after(text, start.end());
        // As in `task-proj-2024-spring`, a name in lower case may hold a start by chance.
        let has_capital =
            |secret: &Range<usize>| text[secret.clone()].iter().any(u8::is_ascii_uppercase);
        if is_joined && !secrets.iter().any(has_capital) {
            secrets.clear();
        }
        let Some(last) = secrets.last() else {
            // One long word that is full of starts is looked at once for each window.
            let window = window(text, start.end());
            if token_length(window) == PATTERN_BYTES {
                last_end = start.end() + PATTERN_BYTES;
            }
            continue;
        };
        last_end = last.end;
        if shape.with == With::SecretNearby {
            secrets.extend(blocks::secrets_near(text, start.start()..last_end));
        }
        found.push(Found {
            kind: &shape.kind,
            range: start.start()..last_end,
            secrets,
        });
    }
    found
}

/// A long run of base 64 holds every short start somewhere.
fn may_be_encoded_data(text: &[u8], start: Range<usize>) -> bool {
    let is_base_64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let before = text[..start.start].iter().rev().take_while(is_base_64);
    text[start].iter().all(|byte| is_base_64(&byte))
        && before.take(LONGEST_WORD + 1).count() > LONGEST_WORD
}

impl Shape {
    /// The parts to mask, if the text goes on as this shape does.
    fn secrets_after(&self, text: &[u8], from: usize) -> Vec<Range<usize>> {
        let window = window(text, from);
        let Some(secret) = self.capture(window) else {
            return self.wrapped(window, from).unwrap_or_default();
        };
        if self.with == With::KeyBelow {
            let body = blocks::key_lines(text, from + secret.end);
            let is_sample = body
                .first()
                .is_some_and(|line| is_placeholder(&text[line.clone()]));
            return if is_sample { Vec::new() } else { body };
        }
        if is_placeholder(&window[secret.clone()]) {
            return Vec::new();
        }
        let mut end = from + secret.end;
        if secret.end == PATTERN_BYTES {
            end += token_length(&text[end..]);
        }
        std::iter::once(from + secret.start..end).collect()
    }

    fn capture(&self, rest: &[u8]) -> Option<Range<usize>> {
        let compile = || Regex::new(&format!("(?-u)^(?:{})", self.rest)).ok();
        let pattern = self.pattern.get_or_init(compile).as_ref()?;
        Some(pattern.captures(rest)?.get(1)?.range())
    }

    /// A token that a terminal or an editor has broken over two lines.
    fn wrapped(&self, window: &[u8], from: usize) -> Option<Vec<Range<usize>>> {
        let (head, rest) = window.split_at(token_length(window));
        let tail = rest.trim_ascii_start();
        let gap = &rest[..rest.len() - tail.len()];
        if self.with == With::KeyBelow || memchr::memchr_iter(b'\n', gap).count() != 1 {
            return None;
        }
        if head.len() < SHORTEST_FIRST_HALF || !looks_random(head) {
            return None;
        }
        let joined = [head, tail].concat();
        let secret = self.capture(&joined)?;
        if secret.start > 0 || secret.end <= head.len() || is_placeholder(&joined[secret.clone()]) {
            return None;
        }
        let tail_start = from + head.len() + gap.len();
        Some(vec![
            from..from + head.len(),
            tail_start..from + gap.len() + secret.end,
        ])
    }
}

fn window(text: &[u8], from: usize) -> &[u8] {
    &text[from..text.len().min(from + PATTERN_BYTES)]
}

fn token_length(text: &[u8]) -> usize {
    let is_in_token = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    text.iter().take_while(is_in_token).count()
}

fn looks_random(text: &[u8]) -> bool {
    blocks::is_mixed_case(text) || text.iter().any(u8::is_ascii_digit)
}

fn is_placeholder(secret: &[u8]) -> bool {
    let distinct: HashSet<&u8> = secret
        .iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .collect();
    let lower = secret.to_ascii_lowercase();
    let holds = |word: &String| memchr::memmem::find(&lower, word.as_bytes()).is_some();
    let is_words = secret.iter().any(|byte| b"_-".contains(byte)) && !looks_random(secret);
    is_words
        || distinct.len() < SHAPES.least_distinct_characters
        || SHAPES.placeholders.iter().any(holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_compiles_and_has_one_group() {
        assert!(SHAPES.shape.len() > 8);
        for shape in &SHAPES.shape {
            let pattern = Regex::new(&format!("(?-u){}", shape.rest)).unwrap();
            assert_eq!(pattern.captures_len(), 2, "{}", shape.kind);
        }
    }
}

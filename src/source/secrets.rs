//! Finds credentials by the shapes in `rules/data/secrets.toml`, and masks them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::Regex;
use serde::Deserialize;

use crate::bundle;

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
    #[serde(skip)]
    pattern: OnceLock<Option<Regex>>,
}

impl Shape {
    /// Where the secret lies in the text that follows one of the starts.
    fn secret_in(&self, rest: &str) -> Option<Range<usize>> {
        let compile = || Regex::new(&format!("(?-u)^(?:{})", self.rest)).ok();
        let pattern = self.pattern.get_or_init(compile).as_ref()?;
        let secret = pattern.captures(rest)?.get(1)?;
        if is_placeholder(secret.as_str()) {
            return None;
        }
        Some(secret.range())
    }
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
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(starts)
        .ok()?;
    Some(Starts { searcher, shapes })
});

#[derive(Clone)]
pub struct Found {
    pub kind: &'static str,
    pub range: Range<usize>,
    secret: Range<usize>,
}

pub fn find(text: &str) -> Vec<Found> {
    let Some(starts) = &*STARTS else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut last_end = 0;
    for start in starts.searcher.find_iter(text) {
        if start.start() < last_end || ends_in_word(&text.as_bytes()[..start.start()]) {
            continue;
        }
        let shape = starts.shapes[start.pattern().as_usize()];
        if let Some(secret) = shape.secret_in(&text[start.end()..]) {
            let secret = start.end() + secret.start..start.end() + secret.end;
            last_end = secret.end;
            found.push(Found {
                kind: &shape.kind,
                range: start.start()..secret.end,
                secret,
            });
        }
    }
    found
}

/// The `n` of an escaped line end is no part of a word.
fn ends_in_word(before: &[u8]) -> bool {
    before.last().is_some_and(u8::is_ascii_alphanumeric) && !before.ends_with(b"\\n")
}

fn is_placeholder(secret: &str) -> bool {
    let distinct: HashSet<u8> = secret.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let lower = secret.to_ascii_lowercase();
    distinct.len() < SHAPES.least_distinct_characters
        || SHAPES.placeholders.iter().any(|word| lower.contains(word))
}

/// Keeps every offset, and the escapes of a JSON string.
pub fn mask(text: &str, found: &[Found]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for index in found.iter().flat_map(|found| found.secret.clone()) {
        if bytes[index].is_ascii_alphanumeric() && bytes[index - 1] != b'\\' {
            bytes[index] = b'x';
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// For text that did not come straight from a file, such as a name or an unescaped JSON string.
pub fn masked(text: &str) -> Cow<'_, str> {
    let found = find(text);
    if found.is_empty() {
        return text.into();
    }
    mask(text, &found).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zp3Lk9Vb2Nw8Rt5Yc4Hd6Jf1Gm0Sa3Ue7Xi9Oo2Pl5Kz8Mn4Bv6Cx1Qw7Er3Ty9Ui5Op2As8Df4Gh6Jk1Lz7Xc3Vb9Nm5Qa2";

    #[test]
    fn every_shape_compiles_and_captures_its_secret() {
        assert!(SHAPES.shape.len() > 8);
        for shape in &SHAPES.shape {
            let pattern = Regex::new(&format!("(?-u){}", shape.rest)).unwrap();
            assert_eq!(pattern.captures_len(), 2, "{}", shape.kind);
        }
    }

    #[test]
    fn masks_a_token_and_a_key_in_json() {
        assert_eq!(
            masked(&format!("t=ghp_{}.", &RANDOM[..36])),
            format!("t=ghp_{}.", "x".repeat(36))
        );
        let json = format!(
            r#""-----BEGIN {} KEY-----\n{RANDOM}\n{RANDOM}\n-----END""#,
            "RSA PRIVATE"
        );
        let text: String = serde_json::from_str(&masked(&json)).unwrap();
        assert!(!text.contains(&RANDOM[..8]), "{text}");
    }

    #[test]
    fn leaves_placeholders_and_longer_words_alone() {
        let header_only = format!("grep -- '-----BEGIN {} KEY-----' .", "PRIVATE");
        for text in [
            "AKIAIOSFODNN7EXAMPLE",
            &format!("ghp_{}", "x".repeat(36)),
            &format!("task-proj-{RANDOM}"),
            &header_only,
        ] {
            assert!(find(text).is_empty(), "{text}");
        }
    }
}

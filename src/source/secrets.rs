//! Finds credentials by the shapes in `rules/data/secrets.toml`, and masks them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::Regex;
use serde::Deserialize;

use crate::bundle;

/// Random credentials have more; `xxxx…` and `0000…` have fewer.
const DISTINCT_CHARACTERS: usize = 8;

#[derive(Default, Deserialize)]
struct Shapes {
    placeholders: Vec<String>,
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

static SHAPES: LazyLock<Shapes> =
    LazyLock::new(|| serde_json::from_str(bundle::SECRETS).unwrap_or_default());

/// A search for the fixed starts comes first, so that no pattern is compiled for a plan without them.
static STARTS: LazyLock<Option<(AhoCorasick, Vec<&Shape>)>> = LazyLock::new(|| {
    let each = SHAPES
        .shape
        .iter()
        .flat_map(|shape| shape.starts.iter().map(move |start| (start, shape)));
    let (starts, shapes): (Vec<_>, Vec<_>) = each.unzip();
    let mut builder = AhoCorasick::builder();
    builder
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA));
    Some((builder.build(starts).ok()?, shapes))
});

#[derive(Clone)]
pub struct Found {
    pub kind: &'static str,
    pub range: Range<usize>,
    secret: Range<usize>,
}

pub fn find(text: &str) -> Vec<Found> {
    let Some((starts, shapes)) = &*STARTS else {
        return Vec::new();
    };
    let mut found: Vec<Found> = Vec::new();
    for start in starts.find_iter(text) {
        let before = &text.as_bytes()[..start.start()];
        let inside_word =
            before.last().is_some_and(u8::is_ascii_alphanumeric) && !before.ends_with(b"\\n");
        if inside_word
            || found
                .last()
                .is_some_and(|last| last.range.end > start.start())
        {
            continue;
        }
        let shape = shapes[start.pattern().as_usize()];
        let pattern = shape
            .pattern
            .get_or_init(|| Regex::new(&format!("(?-u)^(?:{})", shape.rest)).ok());
        let secret = pattern
            .as_ref()
            .and_then(|pattern| pattern.captures(&text[start.end()..])?.get(1));
        if let Some(secret) = secret.filter(|secret| !is_placeholder(secret.as_str())) {
            let secret = start.end() + secret.start()..start.end() + secret.end();
            found.push(Found {
                kind: &shape.kind,
                range: start.start()..secret.end,
                secret,
            });
        }
    }
    found
}

fn is_placeholder(secret: &str) -> bool {
    let distinct = secret
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .fold(0_u128, |seen, byte| seen | 1 << byte);
    let lower = secret.to_ascii_lowercase();
    (distinct.count_ones() as usize) < DISTINCT_CHARACTERS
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
    match find(text) {
        found if found.is_empty() => text.into(),
        found => mask(text, &found).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zp3Lk9Vb2Nw8Rt5Yc4Hd6Jf1Gm0Sa3Ue7Xi9Oo2Pl5Kz8Mn4Bv6Cx1Qw7Er3Ty9Ui5Op2As8Df4Gh6Jk1Lz7Xc3Vb9Nm5Qa2";

    #[test]
    fn every_shape_compiles_and_captures_its_secret() {
        assert!(SHAPES.shape.len() > 8);
        for shape in &SHAPES.shape {
            assert_eq!(
                Regex::new(&format!("(?-u){}", shape.rest))
                    .unwrap()
                    .captures_len(),
                2,
                "{}",
                shape.kind
            );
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

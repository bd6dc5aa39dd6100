//! Values that hosts write in more than one shape.

use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::source::decode;

const EDIT_MARKS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

/// A string that may hold half an emoji, as one does that JavaScript has cut short. serde_json takes that only as bytes.
#[derive(Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(decode(bytes).text.into_owned()))
    }
}

/// `None` for a value that is missing or has another shape.
pub fn parse<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// A string, or a list of blocks with `text`.
pub fn text_of(value: Option<&RawValue>) -> String {
    #[derive(Deserialize)]
    struct Block {
        text: Option<Text>,
    }

    if let Some(Text(text)) = parse(value) {
        return text;
    }
    let blocks: Vec<Block> = parse(value).unwrap_or_default();
    let texts: Vec<String> = blocks
        .into_iter()
        .filter_map(|block| Some(block.text?.0))
        .collect();
    texts.join("\n")
}

/// The files that the input of an `apply_patch` tool changes.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| EDIT_MARKS.iter().find_map(|mark| line.strip_prefix(mark)))
}

pub fn leading_integer(text: &str) -> Option<i64> {
    text.split(|character: char| !character.is_ascii_digit() && character != '-')
        .next()?
        .parse()
        .ok()
}

pub fn between<'t>(text: &'t str, opening: &str, closing: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(opening)?;
    Some(rest.split_once(closing)?.0)
}

/// What comes before the last line, and that line.
pub fn split_last_line(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.rsplit_once('\n').unwrap_or(("", text))
}

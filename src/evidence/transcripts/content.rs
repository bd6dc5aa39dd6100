//! Values that hosts write in more than one shape.

use serde::Deserialize;
use serde_json::value::RawValue;

/// `None` for a value that is missing or has another shape.
pub fn parse<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// A string, or a list of blocks with `text`.
pub fn text_of(value: Option<&RawValue>) -> String {
    #[derive(Deserialize)]
    struct Block {
        text: Option<String>,
    }

    if let Some(text) = parse(value) {
        return text;
    }
    let blocks: Vec<Block> = parse(value).unwrap_or_default();
    let texts: Vec<String> = blocks.into_iter().filter_map(|block| block.text).collect();
    texts.join("\n")
}

pub fn leading_integer(text: &str) -> Option<i64> {
    text.split(|character: char| !character.is_ascii_digit() && character != '-')
        .next()?
        .parse()
        .ok()
}

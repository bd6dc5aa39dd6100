//! Bytes to text, as people save them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub struct Decoded {
    pub text: String,
    /// The bytes, if `text` is not just them.
    pub raw: Option<Vec<u8>>,
    /// What a stricter reader would refuse, and where.
    pub leniency: Option<(String, usize)>,
}

/// `None` for data that is not text.
pub fn decode(bytes: Vec<u8>, name: &str) -> Option<Decoded> {
    let (decoded, encoding, had_errors) = UTF_8.decode(&bytes);
    if decoded.contains('\0') {
        return None;
    }
    let mut text = decoded;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let is_markdown = name.ends_with(".md");
    if is_markdown && text.contains('\u{a0}') {
        text = text.replace('\u{a0}', " ").into();
    }
    let leniency = if encoding != UTF_8 {
        Some((format!("it is saved as {}", encoding.name()), 0))
    } else if had_errors {
        Some((
            "it has bytes that are not UTF-8".to_owned(),
            text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        ))
    } else {
        let is_json = name.ends_with("json") || name.ends_with(".jsonl");
        (is_json && Encoding::for_bom(&bytes).is_some())
            .then(|| ("it starts with a byte-order mark".to_owned(), 0))
    };
    Some(match text {
        Cow::Borrowed(text) if text.len() == bytes.len() => Decoded {
            text: String::from_utf8(bytes).ok()?,
            raw: None,
            leniency,
        },
        text => Decoded {
            text: text.into_owned(),
            raw: Some(bytes),
            leniency,
        },
    })
}

/// The bytes with CRLF turned back into LF, if they have any.
pub fn without_crlf(bytes: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memmem::find(bytes, b"\r\n").is_none() {
        return bytes.into();
    }
    let kept = bytes
        .iter()
        .enumerate()
        .filter(|(index, _)| !bytes[*index..].starts_with(b"\r\n"));
    kept.map(|(_, byte)| *byte).collect()
}

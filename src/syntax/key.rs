//! The form in which headings and labels are compared, and a quick test of a text's alphabet. `build.rs` uses this file too.

/// A heading or label in lower-case words, without its number, emoji, punctuation, asides and "and".
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len() + 1);
    let mut open_asides = 0_usize;
    let mut word_start = 0;
    for character in text.chars() {
        match character {
            'a'..='z' | '0'..='9' if open_asides == 0 => key.push(character),
            'A'..='Z' if open_asides == 0 => key.push(character.to_ascii_lowercase()),
            '\u{80}'.. if open_asides == 0 && character.is_alphanumeric() => {
                key.extend(character.to_lowercase());
            }
            _ => {
                match character {
                    '(' | '{' | '（' => open_asides += 1,
                    ')' | '}' | '）' => open_asides = open_asides.saturating_sub(1),
                    _ => {}
                }
                word_start = end_word(&mut key, word_start);
            }
        }
    }
    end_word(&mut key, word_start);
    key.pop();
    key
}

/// Follows the last word with a space, or drops it. Gives where the next one starts.
#[inline]
fn end_word(key: &mut String, start: usize) -> usize {
    match &key.as_bytes()[start..] {
        [] => {}
        b"and" => key.truncate(start),
        [b'0'..=b'9', ..] if start == 0 => key.clear(),
        _ => key.push(' '),
    }
    key.len()
}

/// Beside ASCII it has only signs, such as `·`, `→` and emoji, going by the first bytes of its characters.
pub fn has_only_ascii_letters(text: &str) -> bool {
    text.is_ascii()
        || text
            .bytes()
            .all(|byte| matches!(byte, 0..=0xc2 | 0xe2 | 0xef | 0xf0))
}

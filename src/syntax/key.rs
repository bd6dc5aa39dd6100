//! The form in which headings and labels are compared. `build.rs` uses this file too.

/// A heading or label in lower-case words, without its number, emoji, punctuation, asides and "and".
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len() + 1);
    let mut open_asides = 0_usize;
    let mut word_start = 0;
    for character in text.chars().chain([' ']) {
        match character {
            '(' | '{' | '（' => open_asides += 1,
            ')' | '}' | '）' => open_asides = open_asides.saturating_sub(1),
            _ if open_asides == 0 && character.is_ascii_alphanumeric() => {
                key.push(character.to_ascii_lowercase());
                continue;
            }
            _ if open_asides == 0 && character.is_alphanumeric() => {
                key.extend(character.to_lowercase());
                continue;
            }
            _ => {}
        }
        let word = &key[word_start..];
        let is_numbering =
            word_start == 0 && word.starts_with(|first: char| first.is_ascii_digit());
        if word == "and" || is_numbering {
            key.truncate(word_start);
        } else if !word.is_empty() {
            key.push(' ');
            word_start = key.len();
        }
    }
    key.truncate(key.trim_end().len());
    key
}

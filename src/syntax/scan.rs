//! Small steps through a text, which every reader takes.

const CLAUSE_ENDS: [char; 11] = ['.', ',', ';', '(', '·', '—', '–', '!', '。', '，', '（'];

/// An ASCII digit, in the form that `str`'s methods take as a pattern.
#[inline]
pub fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// A character of Chinese or Japanese, which have no spaces at all.
pub fn is_ideographic(character: char) -> bool {
    matches!(character, '\u{3001}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff01}'..='\u{ff60}')
}

/// A letter after which a word can end anywhere: one of those, or of Korean, which joins particles to words.
pub fn is_unspaced(character: char) -> bool {
    let is_korean = matches!(character, '\u{ac00}'..='\u{d7af}');
    is_korean || (is_ideographic(character) && character.is_alphanumeric())
}

/// A letter or a digit of a script that parts its words.
#[inline]
pub fn is_spaced_letter(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    character.is_alphanumeric() && !is_unspaced(character)
}

/// This offset is not inside a word.
#[inline]
pub fn is_word_edge(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    !(before.ends_with(is_spaced_letter) && after.starts_with(is_spaced_letter))
}

/// The number that a text starts with, and the rest. A number that is too large saturates.
pub fn leading_number(text: &str) -> Option<(i64, &str)> {
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    if length == 0 {
        return None;
    }
    let (digits, rest) = text.split_at(length);
    Some((digits.parse().unwrap_or(i64::MAX), rest))
}

pub fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The text from its first letter or digit on.
pub fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|character: char| !character.is_alphanumeric())
}

/// The text from its first letter on.
pub fn from_first_letter(text: &str) -> &str {
    text.trim_start_matches(|character: char| !character.is_alphabetic())
}

/// The text from its first digit on.
pub fn from_first_digit(text: &str) -> &str {
    text.trim_start_matches(|character| !is_digit(character))
}

/// The text before the first of these marks, or all of it.
pub fn before<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.split(marks).next().unwrap_or_default()
}

/// The words before the first punctuation mark.
pub fn first_clause(text: &str) -> &str {
    let words = from_first_word(text);
    let skipped = text.len() - words.len();
    let clause = &text[..skipped + before(words, &CLAUSE_ENDS).len()];
    clause.split(" - ").next().unwrap_or_default().trim()
}

//! Where words start and end, in any script.

/// Scripts that are written without spaces have no word boundaries to respect.
fn is_word(character: char) -> bool {
    let is_unspaced = matches!(
        character,
        '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
    );
    (character.is_alphanumeric() && !is_unspaced) || character == '_'
}

/// The end of the word that goes on at this offset.
pub fn word_end(text: &str, from: usize) -> usize {
    match text[from..].find(|character| !is_word(character)) {
        Some(length) => from + length,
        None => text.len(),
    }
}

/// A line end parts two phrases as a full stop would, so only other white space is skipped.
pub fn skip_blanks(text: &str, from: usize) -> usize {
    let is_blank = |character: char| character.is_whitespace() && character != '\n';
    text.len() - text[from..].trim_start_matches(is_blank).len()
}

/// This offset is not inside a word, a number such as `1.0`, or a name such as `run-time` or `src/open`.
pub fn is_boundary(text: &str, offset: usize) -> bool {
    let mut before = text[..offset].chars().rev();
    let mut after = text[offset..].chars();
    let (Some(left), Some(right)) = (before.next(), after.next()) else {
        return true;
    };
    if is_word(left) && is_word(right) {
        return false;
    }
    let is_before_joint = after.next().is_some_and(|next| joins(left, right, next));
    let is_after_joint = before
        .next()
        .is_some_and(|previous| joins(previous, left, right));
    !is_before_joint && !is_after_joint
}

fn joins(left: char, joint: char, right: char) -> bool {
    if left.is_ascii_digit() && right.is_ascii_digit() {
        matches!(joint, '.' | ',')
    } else {
        is_word(left) && is_word(right) && matches!(joint, '-' | '/' | '.')
    }
}

//! Tells the phrases that ASCII text can hold. `build.rs` uses this file too.

/// Told from the notation alone, so that a phrase that cannot is never parsed.
pub fn can_match_ascii(source: &str) -> bool {
    source
        .split_whitespace()
        .all(|word| word.ends_with('?') || word.split('|').any(str::is_ascii))
}

//! Small helpers for the wording of messages.

use std::borrow::Cow;

use jiff::SignedDuration;
use sha2::{Digest, Sha256};

const SUGGESTIONS: usize = 3;
const LEAST_SIMILARITY: f64 = 0.5;
/// How much less similar than the nearest name another may be, and still be suggested.
const SIMILARITY_BEHIND_BEST: f64 = 0.1;
/// A name that holds what was typed counts as at least this similar.
const SIMILARITY_OF_A_PART: f64 = 0.7;

/// `1 task`, `2 tasks`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// Cuts `text` to at most `limit` characters, and marks the cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(limit.saturating_sub(1));
    // The mark takes the place of the last character that would fit.
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// Joins the first `limit` items, and counts the rest.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let first: Vec<T> = items.by_ref().take(limit).collect();
    let texts: Vec<&str> = first.iter().map(AsRef::as_ref).collect();
    let shown = texts.join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// Turns each run of white space into one space.
pub fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !squeezed.is_empty() {
            squeezed.push(' ');
        }
        squeezed.push_str(word);
    }
    squeezed
}

/// `; did you mean …?` with the names nearest to a mistyped one, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let typed = clip(typed, 200).to_lowercase();
    let mut ranked: Vec<(f64, &str)> = names
        .into_iter()
        .map(|name| (similarity(&typed, name), name))
        .collect();
    ranked.sort_by(|(score, name), (other_score, other_name)| {
        other_score.total_cmp(score).then(name.cmp(other_name))
    });
    ranked.dedup();

    let best = ranked.first().map_or(0.0, |(score, _)| *score);
    let floor = (best - SIMILARITY_BEHIND_BEST).max(LEAST_SIMILARITY);
    let mut suggestions = Vec::new();
    for &(score, name) in ranked.iter().take(SUGGESTIONS) {
        if score >= floor {
            suggestions.push(format!("`{name}`"));
        }
    }
    if suggestions.is_empty() {
        return String::new();
    }
    format!("; did you mean {}?", suggestions.join(" or "))
}

/// From 0 to 1. `typed` is in lower case.
fn similarity(typed: &str, name: &str) -> f64 {
    let name = name.to_lowercase();
    let similarity = strsim::normalized_damerau_levenshtein(typed, &name);
    if typed.len() > 2 && name.contains(typed) {
        similarity.max(SIMILARITY_OF_A_PART)
    } else {
        similarity
    }
}

/// A duration in its largest whole unit: `3 days`, `5 minutes`.
pub fn rough_duration(duration: SignedDuration) -> String {
    let seconds = usize::try_from(duration.as_secs().unsigned_abs()).unwrap_or(usize::MAX);
    match seconds {
        0..60 => counted(seconds, "second"),
        60..3600 => counted(seconds / 60, "minute"),
        3600..172_800 => counted(seconds / 3600, "hour"),
        _ => counted(seconds / 86_400, "day"),
    }
}

/// Reads `90m`, `36h` or `2d`. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    let duration = text
        .parse::<jiff::Span>()
        .and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()));
    match duration {
        Ok(duration) if !duration.is_negative() => Ok(duration),
        _ => Err(format!("`{text}` is not a duration such as 90m, 36h or 2d")),
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_on_characters() {
        assert_eq!(clip("ééé", 3), "ééé");
        assert_eq!(clip("éééé", 3), "éé…");
    }

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(
            did_you_mean("gate/mising", ["gate/missing", "log/unfilled"]),
            "; did you mean `gate/missing`?"
        );
        assert_eq!(did_you_mean("zebra", ["gate/missing"]), "");
    }

    #[test]
    fn reads_durations() {
        assert_eq!(parse_duration("2d"), Ok(SignedDuration::from_hours(48)));
        assert!(parse_duration("soon").is_err());
    }
}

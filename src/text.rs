//! Small helpers for the wording of messages.

use std::borrow::Cow;

use jiff::SignedDuration;
use sha2::{Digest, Sha256};

/// `1 task`, `2 tasks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Cuts `text` to at most `limit` characters, and marks the cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut ends = text
        .char_indices()
        .map(|(index, _)| index)
        .skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(end), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// Joins the first `limit` items, and counts the rest.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<T> = items.by_ref().take(limit).collect();
    let shown = shown
        .iter()
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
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
    let closeness = |name: &str| {
        let name = name.to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&typed, &name);
        if typed.len() > 2 && name.contains(&typed) {
            similarity.max(0.7)
        } else {
            similarity
        }
    };
    let mut near: Vec<(f64, &str)> = names
        .into_iter()
        .map(|name| (closeness(name), name))
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    let floor = near.first().map_or(1.0, |best| (best.0 - 0.1).max(0.5));
    let names: Vec<String> = near
        .iter()
        .take(3)
        .filter(|it| it.0 >= floor)
        .map(|it| format!("`{}`", it.1))
        .collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", names.join(" or "))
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
    let span = text.parse::<jiff::Span>().ok();
    span.and_then(|span| {
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())
            .ok()
    })
    .filter(|duration| !duration.is_negative())
    .ok_or_else(|| format!("`{text}` is not a duration such as 90m, 36h or 2d"))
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

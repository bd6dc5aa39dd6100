//! The one parser of times, for records, flags, rules and the configuration.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// A time with its offset from UTC, as RFC 3339 has it.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    parse(text, None)
}

/// A time, or a date, which stands for the start of its day in UTC.
pub fn parse_time_or_day_start(text: &str) -> Option<Timestamp> {
    parse(text, Some(Time::MIN))
}

/// A time as a tool prints it. One with no zone is taken to be in UTC.
pub fn parse_printed_time(text: &str) -> Option<Timestamp> {
    parse_time(text).or_else(|| parse_time(&format!("{text}Z")))
}

/// A time, or a date, which stands for the end of its day in UTC.
pub fn parse_time_or_day_end(text: &str) -> Option<Timestamp> {
    parse(text, Some(Time::MAX))
}

fn parse(text: &str, time_of_a_date: Option<Time>) -> Option<Timestamp> {
    let text = within_nanoseconds(text);
    let pieces = Pieces::parse(text.as_bytes()).ok()?;
    let (time, offset) = match pieces.time() {
        Some(time) => (time, pieces.to_numeric_offset()?),
        None => (time_of_a_date?, Offset::UTC),
    };
    match offset.to_timestamp(pieces.date().to_datetime(time)) {
        Ok(timestamp) => Some(timestamp),
        // The last days of the calendar are past the last timestamp.
        Err(_) => (pieces.date().year() == Date::MAX.year()).then_some(Timestamp::MAX),
    }
}

/// RFC 3339 allows any number of digits after the seconds.
fn within_nanoseconds(text: &str) -> std::borrow::Cow<'_, str> {
    const DIGITS: usize = 9;
    let Some((seconds, rest)) = text.split_once('.') else {
        return text.into();
    };
    let offset = rest.trim_start_matches(|character: char| character.is_ascii_digit());
    if rest.len() - offset.len() <= DIGITS {
        return text.into();
    }
    format!("{seconds}.{}{offset}", &rest[..DIGITS]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_rfc_3339_allows() {
        let noon = "2026-09-13T12:00:00Z".parse().ok();
        assert_eq!(parse_time("2026-09-13 14:00:00.000000000000+02:00"), noon);
        assert_eq!(parse_time("9999-12-31T23:59:59Z"), Some(Timestamp::MAX));
    }

    #[test]
    fn refuses_what_is_no_time() {
        for text in [
            "9999 bananas",
            "2026-09-13T12:00:00",
            "2026-02-30T00:00:00Z",
            "",
        ] {
            assert_eq!(parse_time_or_day_end(text), None, "{text}");
        }
    }

    #[test]
    fn a_date_is_a_time_only_where_that_is_asked_for() {
        assert_eq!(parse_time("2026-09-13"), None);
        assert_eq!(
            parse_time_or_day_start("2026-09-13"),
            "2026-09-13T00:00:00Z".parse().ok()
        );
        assert!(parse_time_or_day_end("2026-09-13") > parse_time("2026-09-13T23:59:59Z"));
    }
}

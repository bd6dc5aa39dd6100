//! Dates in prose, in their usual spellings. Times in records have one form, which `time.rs` reads.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::scan::{is_digit, is_unspaced};
use super::vocabulary::Vocabulary;

const MONTHS: [(&str, i8); 12] = [
    ("months.january", 1),
    ("months.february", 2),
    ("months.march", 3),
    ("months.april", 4),
    ("months.may", 5),
    ("months.june", 6),
    ("months.july", 7),
    ("months.august", 8),
    ("months.september", 9),
    ("months.october", 10),
    ("months.november", 11),
    ("months.december", 12),
];

/// Between two parts of a date stand at most this many bytes, as in `13 de septiembre`.
const GAP_BYTES: usize = 6;

pub struct WrittenDate {
    pub range: Range<usize>,
    /// The start of its day in UTC. `None` if it can be read both ways, as `03/04/2026` can.
    pub day: Option<Timestamp>,
}

#[derive(Clone, Copy)]
enum Part {
    Year(i16),
    /// A day, or a month in digits.
    Number(i8),
    Month(i8),
}

/// The first date in a text that starts with its year, as the standard's do, or else the first of any form.
pub fn find_date(vocabulary: &Vocabulary, text: &str) -> Option<WrittenDate> {
    let parts = parts(vocabulary, text);
    let mut year_first = parts
        .array_windows::<3>()
        .filter(|[(first, _), ..]| matches!(first, Part::Year(_)));
    let standard = year_first.find_map(|three| read(text, three));
    standard.or_else(|| parts.array_windows().find_map(|three| read(text, three)))
}

pub fn is_month(vocabulary: &Vocabulary, word: &str) -> bool {
    vocabulary.lookup(&MONTHS, &word.to_lowercase()).is_some()
}

fn read(text: &str, [first, second, third]: &[(Part, Range<usize>); 3]) -> Option<WrittenDate> {
    let gaps = [
        &text[first.1.end..second.1.start],
        &text[second.1.end..third.1.start],
    ];
    if gaps.iter().any(|gap| gap.len() > GAP_BYTES) {
        return None;
    }
    let mark = gaps[0].trim();
    let is_even = mark == gaps[1].trim() && ["-", "/", ".", "–", "‑"].contains(&mark);
    let day = match (first.0, second.0, third.0) {
        (Part::Year(year), Part::Number(month), Part::Number(day))
            if is_even || mark.starts_with(is_unspaced) =>
        {
            Some(start_of(year, month, day)?)
        }
        (Part::Year(year), Part::Month(month), Part::Number(day))
        | (Part::Month(month), Part::Number(day), Part::Year(year))
        | (Part::Number(day), Part::Month(month), Part::Year(year)) => {
            Some(start_of(year, month, day)?)
        }
        // Only countries that put the day first write dots.
        (Part::Number(day), Part::Number(month), Part::Year(year)) if is_even && mark == "." => {
            Some(start_of(year, month, day)?)
        }
        (Part::Number(one), Part::Number(other), Part::Year(year)) if is_even => {
            match (start_of(year, one, other), start_of(year, other, one)) {
                (Some(_), Some(_)) if one != other => None,
                (month_first, day_first) => Some(month_first.or(day_first)?),
            }
        }
        _ => return None,
    };
    Some(WrittenDate {
        range: first.1.start..third.1.end,
        day,
    })
}

fn start_of(year: i16, month: i8, day: i8) -> Option<Timestamp> {
    Offset::UTC
        .to_timestamp(Date::new(year, month, day).ok()?.into())
        .ok()
}

/// The numbers and the names of months in a text.
fn parts(vocabulary: &Vocabulary, text: &str) -> Vec<(Part, Range<usize>)> {
    let mut parts = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        rest = if is_digit(first) {
            rest.trim_start_matches(is_digit)
        } else if first.is_alphabetic() {
            rest.trim_start_matches(char::is_alphabetic)
        } else {
            &rest[first.len_utf8()..]
        };
        let range = start..text.len() - rest.len();
        let word = &text[range.clone()];
        let part = match word.len() {
            _ if !is_digit(first) => vocabulary
                .lookup(&MONTHS, &word.to_lowercase())
                .map(Part::Month),
            1 | 2 => word.parse().ok().map(Part::Number),
            4 => word.parse().ok().map(Part::Year),
            _ => None,
        };
        parts.extend(part.map(|part| (part, range)));
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day_in(text: &str) -> Option<Option<String>> {
        let date = find_date(&Vocabulary::built_in(), text)?;
        Some(date.day.map(|day| day.strftime("%F").to_string()))
    }

    #[test]
    fn reads_the_usual_spellings() {
        for written in [
            "2026-09-13",
            "2026-09-13T10:00:00Z",
            "drop the format of 1 May 2024, 2026-09-13",
            "2026/9/13",
            "2026.09.13",
            "13.09.2026",
            "13/09/2026",
            "09/13/2026",
            "13 September 2026",
            "13th of Sept. 2026",
            "Sep 13, 2026",
            "September 13th, 2026",
            "13-Sep-2026",
            "13. September 2026",
            "13 de septiembre de 2026",
            "13 сентября 2026 г.",
            "2026年9月13日",
            "2026년 9월 13일",
        ] {
            for text in [
                format!("Amendment 1 — {written}"),
                format!("Amendment 1 - {written}"),
                format!("2 ({written})"),
            ] {
                assert_eq!(day_in(&text), Some(Some("2026-09-13".to_owned())), "{text}");
            }
        }
    }

    #[test]
    fn does_not_guess() {
        assert_eq!(day_in("03/04/2026"), Some(None));
        assert_eq!(day_in("04/04/2026"), Some(Some("2026-04-04".to_owned())));
        for text in [
            "2026-02-30",
            "version 5.0.0",
            "3 of 12 in 2026",
            "13/13/2026",
            "May 2026",
        ] {
            assert_eq!(day_in(text), None, "{text}");
        }
    }
}

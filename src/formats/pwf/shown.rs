//! The status that a phase's signs come to.

use super::facts::{Signs, Slip};
use crate::syntax::phrases::PhraseLists;

pub const COMPLETE: &str = "complete";

const STATUS_LISTS: [(&str, &str); 3] = [
    ("status-not-begun", "pending"),
    ("status-active", "in_progress"),
    ("status-done", COMPLETE),
];

impl Signs {
    /// The status that the phase's own lines show beyond doubt, if there is one.
    pub fn shown(&self, phrases: &PhraseLists) -> Option<&'static str> {
        let status = self.given(phrases)?;
        let is_doubted = if status == COMPLETE {
            self.leaves_work(phrases)
        } else {
            self.shows_more_than(phrases, status)
        };
        (!is_doubted && !self.may_be_example).then_some(status)
    }

    /// The status that a reader would take from it, whatever else is said beside that.
    pub fn legible(&self, phrases: &PhraseLists) -> Option<&'static str> {
        self.given(phrases).or_else(|| {
            let words = self.words.last().map(String::as_str);
            let words = words.or_else(|| self.closing_remark())?.replace('_', " ");
            status_where(|list| phrases.opens(list, &words))
        })
    }

    /// As in `Verify (completed, with one blocker noted)`.
    fn closing_remark(&self) -> Option<&str> {
        let title = self.other_lines.first()?.trim_end().strip_suffix(')')?;
        Some(title.rsplit_once('(')?.1)
    }

    /// In words, in an overview, or else by its boxes.
    fn given(&self, phrases: &PhraseLists) -> Option<&'static str> {
        let plain = |word: &String| status_where(|list| phrases.says(list, word));
        if self.markers > 1 {
            return None;
        }
        if let Some(first) = self.words.first() {
            let status = plain(first)?;
            let all_agree = self.words.iter().all(|word| plain(word) == Some(status));
            let box_agrees = self
                .own_box
                .is_none_or(|ticked| ticked == (status == COMPLETE));
            return (all_agree && box_agrees).then_some(status);
        }
        if let (Some(listed), None) = (self.listed.get(), self.own_box) {
            return plain(listed);
        }
        match (self.own_box, self.ticked, self.unticked) {
            _ if self.of_parts > 0 => None,
            (Some(true), ..) | (None, 1.., 0) => Some(COMPLETE),
            (_, 1.., _) => Some("in_progress"),
            (None, 0, 0) => None,
            _ => Some("pending"),
        }
    }

    /// Something questions or qualifies the words, the box or the overview that has the phase done.
    fn leaves_work(&self, phrases: &PhraseLists) -> bool {
        if !self.words.is_empty() {
            let is_open =
                |line: &String| line.contains("[ ]") && !phrases.mentions("excused-box", line);
            return self.line.iter().any(|slip| is_qualified(phrases, slip))
                || self.box_lines.iter().any(is_open)
                || self
                    .other_lines
                    .iter()
                    .any(|line| is_a_part_left(phrases, line));
        }
        let says_so = |line: &String| {
            [
                "warning-sign",
                "status-open",
                "status-dropped",
                "status-active",
                "work-left",
                "run-failed",
                "run-not-run",
                "run-forecast",
            ]
            .iter()
            .any(|list| phrases.mentions(list, line))
        };
        let is_ticked_in_vain = |line: &String| {
            ["warning-sign", "status-dropped", "check-unverified"]
                .iter()
                .any(|list| phrases.mentions(list, line))
        };
        let is_not_done = |listed: &String| !phrases.says("status-done", listed);
        let is_hedged = |line: &String| line.contains('%') || phrases.mentions("negation", line);
        self.unticked > 0
            || self.listed.get().is_some_and(is_not_done)
            || self.other_lines.first().is_some_and(is_hedged)
            || self.other_lines.iter().any(says_so)
            || self.box_lines.iter().any(is_ticked_in_vain)
    }

    /// Its boxes or its prose are further on than the status that its boxes or an overview give.
    fn shows_more_than(&self, phrases: &PhraseLists, status: &str) -> bool {
        let says_otherwise = |line: &String| {
            statuses_in(phrases, line).any(|other| other != status)
                || ["status-blocked", "status-dropped", "pass-sign"]
                    .iter()
                    .any(|list| phrases.mentions(list, line))
        };
        // Beside a status in words, prose mostly tells of what is to be done.
        let may_give_a_status = |line: &&String| {
            self.words.is_empty() || (status == "pending" && line.starts_with(['|', '#']))
        };
        let has_sign = |line: &String| phrases.mentions("pass-sign", line);
        let has_odd_box =
            |line: &String| !["[ ]", "[x]", "[X]"].iter().any(|mark| line.contains(mark));
        (self.ticked > 0 && (status == "pending" || (self.unticked == 0 && self.own_box.is_none())))
            || self
                .other_lines
                .iter()
                .filter(may_give_a_status)
                .any(says_otherwise)
            || (status == "pending"
                && self
                    .box_lines
                    .iter()
                    .any(|line| has_sign(line) || has_odd_box(line)))
    }
}

pub fn status_where(matches: impl Fn(&str) -> bool) -> Option<&'static str> {
    let (_, status) = STATUS_LISTS.into_iter().find(|(list, _)| matches(list))?;
    Some(status)
}

/// Each status that the words mention.
pub fn statuses_in<'a>(
    phrases: &'a PhraseLists,
    words: &'a str,
) -> impl Iterator<Item = &'static str> + 'a {
    let mentioned = STATUS_LISTS
        .into_iter()
        .filter(|(list, _)| phrases.mentions(list, words));
    mentioned.map(|(_, status)| status)
}

/// A sub-heading that has such a status of its own.
fn is_a_part_left(phrases: &PhraseLists, line: &str) -> bool {
    line.starts_with('#') && phrases.mentions("status-dropped", line)
}

fn is_qualified(phrases: &PhraseLists, slip: &Slip) -> bool {
    let line = slip.span.as_ref().map_or("", |span| span.whole_line());
    slip.qualified || line.contains(['?', '？']) || phrases.mentions("warning-sign", line)
}

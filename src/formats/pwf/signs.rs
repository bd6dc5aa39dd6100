//! What a phase shows of its status, in ways that count and in ways that do not.

use super::facts::Signs;
use super::lines::RawLine;
use super::statuses;
use crate::syntax::vocabulary::Vocabulary;

/// `section` starts with the phase's own line. Its first `counted` lines are those that the format would take for it.
pub fn read(vocabulary: &Vocabulary, section: &[RawLine<'_>], counted: usize) -> Signs {
    let mut signs = Signs::default();
    let Some((first, below)) = section.split_first() else {
        return signs;
    };
    match first.box_mark() {
        Some('x' | 'X') => signs.own_box = Some(true),
        Some(' ') => signs.own_box = Some(false),
        Some('~' | '/') => signs.words.push("in_progress".to_owned()),
        Some(other) => signs.words.push(other.to_string()),
        None => {}
    }
    signs
        .words
        .extend(statuses::leading_sign(first).map(str::to_owned));
    // A status before an item's words is no part of the heading that a fix would write.
    let mut kept_from = 0;
    if let Some((tag, words)) = statuses::leading_tag(vocabulary, first) {
        signs
            .words
            .push(statuses::bare_word(vocabulary, tag).to_owned());
        kept_from = first.span.range().end - words.len();
    }
    for line in below.iter().filter(|line| !line.in_comment) {
        match line.box_mark() {
            Some('x' | 'X') => signs.ticked += 1,
            Some(_) => signs.unticked += 1,
            None => {}
        }
    }
    for (position, line) in section.iter().enumerate() {
        for marker in statuses::markers(line) {
            signs.words.push(marker.value.to_owned());
            let is_kept = marker
                .span
                .is_some_and(|span| span.range().start >= kept_from);
            signs.markers += usize::from(is_kept && position < counted);
        }
    }

    let slips = statuses::slips(vocabulary, section);
    signs
        .words
        .extend(slips.iter().map(|slip| slip.word.clone()));
    let last_counted = section[..counted].last().map_or(0, |line| line.span.line());
    let mut labelled = slips.into_iter().filter(|slip| slip.label.is_some());
    if let (Some(only), None) = (labelled.next(), labelled.next()) {
        let is_counted = only
            .span
            .as_ref()
            .is_some_and(|span| span.line() <= last_counted);
        let is_in_table = only
            .label
            .as_ref()
            .is_some_and(|label| label.starts_with('|'));
        signs.line = (is_counted && !is_in_table && signs.markers == 0).then_some(only);
    }
    signs
}

impl Signs {
    /// The status that it gives outright, for another place that speaks of the same phase.
    pub fn stated(&self) -> Option<String> {
        let by_box = || Some(if self.own_box? { "complete" } else { "pending" }.to_owned());
        self.words.last().cloned().or_else(by_box)
    }
}

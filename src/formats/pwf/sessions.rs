//! `progress.md` in the order of the work, with what each of its lines belongs to.

use std::ops::Range;

use super::lookalikes::split_phase;
use crate::syntax::dates::find_date;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::vocabulary::Vocabulary;

/// A heading, with the lines up to the next one.
pub struct Part<'m> {
    pub lines: &'m [Line],
    /// How many dated headings come before it in the order of the work, its own included.
    pub session: usize,
    /// The number of the phase that its heading, or one above it, names.
    pub phase: Option<&'m str>,
    /// It keeps old errors, or plans further work.
    pub is_aside: bool,
    /// The position of the Test Results heading that it stands under.
    pub results: Option<usize>,
}

/// Some agents add each session at the top, as the dates in their headings then show.
pub fn parts<'m>(vocabulary: &Vocabulary, markdown: &'m Markdown) -> Vec<Part<'m>> {
    let mut parts = Vec::new();
    let mut days = Vec::new();
    let (mut phase, mut aside, mut results) = ((None, 0..0), 0..0, 0..0);
    let mut position = 0;
    for lines in markdown.lines.chunk_by(|_, next| !next.is_heading()) {
        let section = || -> Range<usize> { position..markdown.section_end(position) };
        if let Some(heading) = lines.first().filter(|line| line.is_heading()) {
            let words = key(&heading.text);
            let day = find_date(vocabulary, &heading.text).and_then(|date| date.day);
            days.extend(day);
            if let Some((id, _)) = split_phase(vocabulary, &heading.text) {
                phase = (Some(id), section());
            }
            // A session or a phase that is written too deep is no part of the results above it.
            if day.is_some() || phase.1.start == position {
                results = 0..0;
            }
            if vocabulary.mentions("progress.test-results", &words) {
                results = section();
            } else if !aside.contains(&position) && vocabulary.mentions("progress.aside", &words) {
                aside = section();
            }
        }
        parts.push(Part {
            lines,
            session: days.len(),
            phase: phase.0.filter(|_| phase.1.contains(&position)),
            is_aside: aside.contains(&position),
            results: results.contains(&position).then_some(results.start),
        });
        position += lines.len();
    }
    if days.first() > days.last() {
        for part in &mut parts {
            part.session = days.len() - part.session;
        }
        parts.sort_by_key(|part| part.session);
    }
    parts
}

//! What the rest of `task_plan.md` says of each phase: in overviews, in sentences, and of all the phases at once.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::facts::{Outline, Signs};
use super::languages::languages;
use super::lookalikes::split_phase;
use super::phases::RANGE_MARKS;
use super::shown::{COMPLETE, statuses_in};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::scan::leading_number;
use crate::syntax::vocabulary::Vocabulary;

/// A status that is none of the three, such as `blocked`.
const OTHER: &str = "other";
const LONGEST_RANGE: i64 = 50;

type Statuses = BTreeSet<&'static str>;

#[derive(Default)]
pub struct Summaries {
    /// By a phase's number: in a list, a table or another heading.
    listed: HashMap<String, Statuses>,
    /// In a sentence, which may as well tell of what is to come.
    told: HashMap<String, Statuses>,
    /// A line says that the whole plan is finished.
    is_all_done: bool,
    /// The number that the Current Phase section opens with.
    current: Option<i64>,
}

impl Summaries {
    pub fn read(
        vocabulary: &Vocabulary,
        phrases: &PhraseLists,
        outline: &Outline,
        current: Option<&str>,
    ) -> Self {
        let current_phase = current.and_then(|words| split_phase(vocabulary, words));
        let mut summaries = Self {
            is_all_done: current_phase.is_none()
                && current
                    .iter()
                    .any(|words| phrases.mentions("status-done", words)),
            current: current_phase.and_then(|(id, _)| id.parse().ok()),
            ..Self::default()
        };
        for like in &outline.lookalikes {
            let listed = summaries.listed.entry(like.id.clone()).or_default();
            listed.extend(
                like.signs
                    .stated()
                    .iter()
                    .flat_map(|words| any_statuses_in(phrases, words)),
            );
            if like.form == "row" {
                let row = like.span.as_ref().map_or("", |span| span.text());
                let told = summaries.told.entry(like.id.clone()).or_default();
                told.extend(any_statuses_in(phrases, row));
            }
        }
        let phases = outline.phases.iter().map(|phase| &phase.span);
        let starts = phases.chain(
            outline
                .lookalikes
                .iter()
                .filter(|like| like.meant)
                .map(|like| &like.span),
        );
        let own_lines: BTreeSet<usize> = starts.flatten().map(|span| span.line()).collect();
        for (line, span) in outline.text.lines() {
            let is_above_the_phases = own_lines.first().is_some_and(|first| span.line() < *first);
            summaries.is_all_done |= phrases.mentions("plan-complete", line)
                || phrases.mentions("phases-complete", line)
                || (is_above_the_phases
                    && phrases.mentions("summary-complete", &line.replace('*', "")));
            if !own_lines.contains(&span.line()) {
                summaries.read_sentences(phrases, line);
            }
        }
        summaries
    }

    fn read_sentences(&mut self, phrases: &PhraseLists, line: &str) {
        for clause in line
            .split([';', '；', '。'])
            .flat_map(|part| part.split(". "))
        {
            let numbers = phase_numbers(clause);
            if numbers.is_empty() {
                continue;
            }
            let statuses = any_statuses_in(phrases, clause);
            for number in numbers.into_iter().flatten() {
                self.told
                    .entry(number.to_string())
                    .or_default()
                    .extend(&statuses);
            }
        }
    }

    /// Something says otherwise of the phase with this number. Its own words yield only to an overview.
    pub fn dispute(&self, id: &str, signs: &Signs, status: &'static str) -> bool {
        let differs = |by_id: &HashMap<String, Statuses>| {
            by_id
                .get(id)
                .into_iter()
                .flatten()
                .any(|other| *other != status)
        };
        if !signs.words.is_empty() {
            return differs(&self.listed);
        }
        let place = self.current.zip(id.parse::<i64>().ok());
        let is_behind = place
            .is_some_and(|(current, own)| own < current || (own == current && status == "pending"));
        let is_ahead = place.is_some_and(|(current, own)| own > current);
        differs(&self.listed)
            || differs(&self.told)
            || if status == COMPLETE {
                is_ahead
            } else {
                self.is_all_done || is_behind
            }
    }
}

fn any_statuses_in(phrases: &PhraseLists, words: &str) -> Statuses {
    let mut statuses: Statuses = statuses_in(phrases, words).collect();
    let lists = ["status-blocked", "status-dropped", "work-left"];
    if lists.iter().any(|list| phrases.mentions(list, words)) {
        statuses.insert(OTHER);
    }
    statuses
}

/// Those in `Phase 2` and in `phases 1-3`.
fn phase_numbers(clause: &str) -> Vec<RangeInclusive<i64>> {
    let clause = clause.to_lowercase();
    let words: BTreeSet<String> = languages()
        .iter()
        .map(|language| language.phase.to_lowercase())
        .collect();
    let rests = words
        .iter()
        .flat_map(|word| clause.split(word.as_str()).skip(1));
    let mut numbers = Vec::new();
    for rest in rests {
        let Some((first, rest)) = leading_number(rest.trim_start_matches(['s', 'n', ' '])) else {
            continue;
        };
        let after_mark = RANGE_MARKS
            .iter()
            .find_map(|mark| rest.trim_start().strip_prefix(mark));
        let last = after_mark.and_then(|rest| leading_number(rest.trim_start()));
        let last = last.map_or(first, |(last, _)| {
            last.clamp(first, first.saturating_add(LONGEST_RANGE))
        });
        numbers.push(first..=last);
    }
    numbers
}

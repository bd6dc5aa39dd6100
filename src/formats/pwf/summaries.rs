//! What the rest of `task_plan.md` says of each phase: in overviews, in sentences, and of all the phases at once.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use super::facts::{Outline, Signs};
use super::languages::languages;
use super::lookalikes::{CHINESE_DIGITS, split_phase};
use super::phases::{RANGE_MARKS, split_number};
use super::shown::{COMPLETE, statuses_in};
use super::statuses::status_word;
use crate::syntax::phrases::PhraseLists;
use crate::syntax::scan::{is_digit, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// A status that is none of the three, such as `blocked`.
const OTHER: &str = "other";
/// An unticked box, which is as right for a phase in progress as for a pending one.
const UNTICKED: &str = "unticked";
const LONGEST_RANGE: usize = 50;

type Statuses = BTreeSet<&'static str>;

#[derive(Default)]
pub struct Summaries {
    /// By a phase's number: in a list, a table or another heading.
    listed: HashMap<String, Statuses>,
    /// In a sentence, which may as well tell of what is to come.
    told: HashMap<String, Statuses>,
    /// A line says that the whole plan is finished.
    is_all_done: bool,
    /// A line above the phases says that it has not begun.
    is_unstarted: bool,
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
            let listed = summaries.listed.entry(in_digits(&like.id)).or_default();
            match like.signs.stated() {
                Some(_) if like.signs.words.is_empty() && like.signs.own_box == Some(false) => {
                    listed.extend([UNTICKED])
                }
                Some(words) => listed.extend(any_statuses_in(phrases, &words)),
                None => {}
            }
            if like.form == "row" {
                let row = like.span.as_ref().map_or("", |span| span.text());
                let told = summaries.told.entry(in_digits(&like.id)).or_default();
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
            summaries.is_unstarted |= is_above_the_phases
                && phrases.mentions("summary-not-begun", &line.replace('*', ""));
            if !own_lines.contains(&span.line()) {
                summaries.read_sentences(vocabulary, phrases, line);
            }
        }
        summaries
    }

    fn read_sentences(&mut self, vocabulary: &Vocabulary, phrases: &PhraseLists, line: &str) {
        if let Some((id, status)) = numbered_row(vocabulary, line) {
            self.told
                .entry(id)
                .or_default()
                .extend(any_statuses_in(phrases, status));
        }
        for clause in line
            .split([';', '；', '。', '，'])
            .flat_map(|part| part.split(". "))
        {
            let ids = phase_ids(vocabulary, clause);
            if ids.is_empty() || phrases.mentions("condition", clause) {
                continue;
            }
            let statuses = any_statuses_in(phrases, clause);
            for id in ids {
                self.told.entry(id).or_default().extend(&statuses);
            }
        }
    }

    /// Something says otherwise of the phase with this number.
    pub fn dispute(&self, id: &str, signs: &Signs, status: &'static str) -> bool {
        let id = in_digits(id);
        let mut said = [&self.listed, &self.told]
            .into_iter()
            .filter_map(|by_id| by_id.get(&id))
            .flatten();
        if said.any(|other| *other != status && (*other != UNTICKED || status == COMPLETE)) {
            return true;
        }
        // The Current Phase section often lags behind a status in words.
        let own = id.parse::<i64>().ok().filter(|_| signs.words.is_empty());
        match (
            status,
            own.zip(self.current)
                .map(|(own, current)| own.cmp(&current)),
        ) {
            (COMPLETE, place) => self.is_unstarted || place == Some(Ordering::Greater),
            ("pending", Some(Ordering::Equal)) | (_, Some(Ordering::Less)) => true,
            _ => self.is_all_done,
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

/// The number and the status of a row such as `| 2 | Paint | done |`.
fn numbered_row<'t>(vocabulary: &Vocabulary, line: &'t str) -> Option<(String, &'t str)> {
    let mut cells = line.trim().strip_prefix('|')?.split('|');
    let id = in_digits(cells.next()?.trim());
    let status = cells.find_map(|cell| status_word(vocabulary, cell))?;
    id.starts_with(is_digit).then_some((id, status))
}

/// Those in `Phase 2b`, `phases 1-3` and `第一阶段`.
fn phase_ids(vocabulary: &Vocabulary, clause: &str) -> Vec<String> {
    let mut ids = Vec::new();
    let ordinals = clause
        .match_indices('第')
        .filter_map(|(start, _)| split_phase(vocabulary, &clause[start..]));
    ids.extend(ordinals.map(|(id, _)| in_digits(id)));
    let lower_case = clause.to_ascii_lowercase();
    let words: BTreeSet<String> = languages()
        .iter()
        .map(|language| language.phase.to_ascii_lowercase())
        .collect();
    for (start, word) in words
        .iter()
        .flat_map(|word| lower_case.match_indices(word.as_str()))
    {
        let rest = clause[start + word.len()..].trim_start_matches(['s', 'n', ' ']);
        let (first, rest) = split_number(rest);
        let after_mark = RANGE_MARKS
            .iter()
            .find_map(|mark| rest.trim_start().strip_prefix(mark));
        let last = after_mark.and_then(|rest| leading_number(rest.trim_start()));
        if let (Ok(first), Some((last, _))) = (first.parse::<i64>(), last) {
            ids.extend(
                (first..=last)
                    .take(LONGEST_RANGE)
                    .map(|number| number.to_string()),
            );
        }
        ids.extend((!first.is_empty()).then(|| first.to_owned()));
    }
    ids
}

fn in_digits(id: &str) -> String {
    let position = CHINESE_DIGITS
        .chars()
        .position(|digit| id.chars().eq([digit]));
    position.map_or_else(|| id.to_owned(), |position| (position + 1).to_string())
}

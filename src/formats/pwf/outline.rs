//! `task_plan.md`: its phases, its other sections and its language.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Outline, Phase, Signs};
use super::languages::{Language, languages};
use super::lines::{Heading, RawLine, section, visible_lines};
use super::summaries::Summaries;
use super::{lookalikes, nesting, phases, statuses, tables, unnamed};
use crate::facts::Fact;
use crate::source::{Source, Span};
use crate::syntax::labels::{key, opens_with};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::vocabulary::Vocabulary;

pub fn read(vocabulary: &Vocabulary, phrases: &PhraseLists, source: &Rc<Source>) -> Outline {
    let (lines, unclosed_fence) = visible_lines(source);
    let mut reader = Reader {
        vocabulary,
        outline: Outline {
            span: Some(source.whole()),
            text: source.clone(),
            unclosed_fence,
            ticked: lines.iter().filter_map(RawLine::ticked_item).count(),
            ..Outline::default()
        },
        phase_language: None,
        section_language: None,
        current_section: None,
        next_section: None,
        phases_section: None,
        phase_end: 0,
        open_lookalike: None,
        open_headings: Vec::new(),
        first_headings: HashMap::new(),
    };
    for position in 0..lines.len() {
        reader.read_line(&lines, position);
    }
    reader.read_unnamed_phases();
    reader.mark_repeated_phases();
    reader.share_listed_statuses();
    reader.settle_statuses(phrases);
    reader.read_current_phase();
    reader.read_next_step();
    reader.choose_language();
    reader.outline
}

struct Reader<'a> {
    vocabulary: &'a Vocabulary,
    outline: Outline,
    /// The language of the first phase.
    phase_language: Option<&'static Language>,
    /// The language of the first Goal or Current Phase heading.
    section_language: Option<&'static Language>,
    /// The first Current Phase section.
    current_section: Option<&'a [RawLine<'a>]>,
    /// The first Next Step section.
    next_section: Option<&'a [RawLine<'a>]>,
    /// The lines under the first Phases heading.
    phases_section: Option<&'a [RawLine<'a>]>,
    /// The position of the line after the latest phase.
    phase_end: usize,
    /// The number of the latest heading that looks like a phase, and the position of the line after its section.
    open_lookalike: Option<(String, usize)>,
    /// The headings that the line stands under, from the outside in.
    open_headings: Vec<OpenHeading>,
    /// The heading of the first phase with each number.
    first_headings: HashMap<String, Fact<String>>,
}

#[derive(Clone, Copy)]
struct OpenHeading {
    level: usize,
    /// It is a phase's, or stands over the phases.
    is_of_phases: bool,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, all_lines: &'a [RawLine<'a>], position: usize) {
        let line = &all_lines[position];
        let lines = &all_lines[position..];
        let in_phase = position < self.phase_end;
        if let Some(heading) = phases::heading(line) {
            let section = section(lines, phases::LEVEL);
            let count = self.outline.phases.len();
            let mut phase = phases::read(self.vocabulary, &heading, section, count);
            if let Some(number) = &phase.number {
                let own = Fact::known(phase.heading.clone()).at(line.span.clone());
                phase.repeats = self.first_headings.get(number).cloned().unwrap_or_default();
                self.first_headings.entry(number.clone()).or_insert(own);
            }
            self.outline.phases.push(Rc::new(phase));
            self.phase_language.get_or_insert(heading.language);
            self.phase_end = position + section.len();
        } else if let Some(heading) = line.heading() {
            self.read_section_heading(&heading, lines);
            if !is_title(all_lines, position) {
                self.read_headed_lookalike(&heading, lines, position);
            }
        } else if !in_phase
            && let Some(mut lookalike) = lookalikes::unheaded(self.vocabulary, lines)
        {
            let is_phase = |next: &RawLine<'_>| {
                lookalikes::split_phase(
                    self.vocabulary,
                    lookalikes::item_words(self.vocabulary, next),
                )
                .is_some()
            };
            let is_deep = self
                .open_headings
                .last()
                .is_some_and(|open| open.level >= phases::LEVEL);
            if is_deep
                || (lookalike.form == "item" && nesting::is_followed_by_strays(lines, is_phase))
            {
                lookalike.subheadings = None;
            }
            self.outline.lookalikes.push(lookalike);
        } else if !in_phase {
            let is_under_phases = self.phases_section.is_some()
                && self
                    .open_headings
                    .last()
                    .is_some_and(|open| open.is_of_phases);
            let rows = tables::read(
                self.vocabulary,
                lines,
                is_under_phases && self.open_lookalike.is_none(),
            );
            self.outline.lookalikes.extend(rows);
        }
        if let Some(heading) = line.heading() {
            self.open_headings.retain(|open| open.level < heading.level);
            self.open_headings.push(OpenHeading {
                level: heading.level,
                is_of_phases: self
                    .vocabulary
                    .is("near-misses.phases", &key(heading.words))
                    || lookalikes::split_phase(self.vocabulary, heading.words).is_some(),
            });
        }
    }

    fn read_section_heading(&mut self, heading: &Heading<'_>, lines: &'a [RawLine<'a>]) {
        let heading_key = key(heading.words);
        if self.phases_section.is_none() && self.vocabulary.is("near-misses.phases", &heading_key) {
            self.phases_section = section(lines, heading.level).get(1..);
        }
        let is_named = |name: &String| opens_with(&heading_key, &key(name));
        for language in languages() {
            if is_named(&language.goal) {
                self.outline.sections.push("Goal");
                self.section_language.get_or_insert(language);
            } else if is_named(&language.current_phase) {
                self.outline.sections.push("Current Phase");
                self.section_language.get_or_insert(language);
                self.current_section
                    .get_or_insert_with(|| section(lines, heading.level));
            } else if language.next_step.iter().any(is_named) {
                self.outline.sections.push("Next Step");
                self.next_section
                    .get_or_insert_with(|| section(lines, heading.level));
            }
        }
    }

    fn read_headed_lookalike(
        &mut self,
        heading: &Heading<'_>,
        lines: &[RawLine<'_>],
        position: usize,
    ) {
        let Some(mut lookalike) = lookalikes::headed(self.vocabulary, heading, lines) else {
            return;
        };
        // A sub-heading such as `#### Phase 2 notes` belongs to its phase.
        let last_phase = self.outline.phases.last();
        let is_in_its_phase = position < self.phase_end
            && last_phase.is_some_and(|phase| lookalike.id.starts_with(&phase.id));
        let is_in_its_lookalike = (self.open_lookalike.as_ref())
            .is_some_and(|(id, end)| position < *end && *id == lookalike.id);
        if is_in_its_phase || is_in_its_lookalike {
            return;
        }
        let section = section(lines, heading.level);
        let parent = self
            .open_headings
            .iter()
            .rfind(|open| open.level < heading.level);
        let parent_level = parent.map_or(0, |parent| parent.level);
        lookalike.subheadings =
            nesting::subheadings(self.vocabulary, section, heading.level, parent_level);
        // Once it is lowered, it stands under the section above it.
        let above = self
            .open_headings
            .iter()
            .rfind(|open| open.level == phases::LEVEL - 1);
        lookalike.needs_parent =
            heading.level < phases::LEVEL && above.is_some_and(|open| !open.is_of_phases);
        let end = position + section.len();
        self.open_lookalike = Some((lookalike.id.clone(), end));
        self.outline.lookalikes.push(lookalike);
    }

    fn read_unnamed_phases(&mut self) {
        let names_none = self.outline.phases.is_empty() && self.outline.lookalikes.is_empty();
        if names_none && let Some(lines) = self.phases_section {
            self.outline.lookalikes = unnamed::read(self.vocabulary, lines);
        }
    }

    fn mark_repeated_phases(&mut self) {
        let phases = &self.outline.phases;
        let ids: HashSet<&str> = phases.iter().map(|phase| phase.id.as_str()).collect();
        let mut seen = HashSet::new();
        for lookalike in &mut self.outline.lookalikes {
            lookalike.repeats_phase = ids.contains(lookalike.id.as_str());
            lookalike.repeats_earlier = !seen.insert((lookalike.form, lookalike.id.clone()));
        }
    }

    /// A plan often gives its statuses in an overview, and its phases below that.
    fn share_listed_statuses(&self) {
        let mut listed = HashMap::new();
        if let Some((words, _)) = self.current_section.and_then(first_words)
            && let Some((id, name)) = lookalikes::split_phase(self.vocabulary, words)
            && let Some((_, status)) = statuses::trailing_status(self.vocabulary, name)
        {
            listed.insert(id, statuses::bare_word(self.vocabulary, status).to_owned());
        }
        for lookalike in &self.outline.lookalikes {
            if matches!(lookalike.form, "item" | "row")
                && (lookalike.titled || lookalike.form == "row")
                && let Some(status) = lookalike.signs.stated()
            {
                listed.entry(lookalike.id.as_str()).or_insert(status);
            }
        }
        for (id, signs) in self.signs() {
            if let Some(status) = listed.get(id.as_str()) {
                signs.listed.get_or_init(|| status.clone());
            }
        }
    }

    /// Those of each phase and of each lookalike, with its number.
    fn signs(&self) -> impl Iterator<Item = (&String, &Signs)> {
        let (phases, lookalikes) = (&self.outline.phases, &self.outline.lookalikes);
        let of_phases = phases.iter().map(|phase| (&phase.id, &phase.signs));
        of_phases.chain(lookalikes.iter().map(|like| (&like.id, &like.signs)))
    }

    fn settle_statuses(&mut self, phrases: &PhraseLists) {
        let has_phases = !self.outline.phases.is_empty();
        lookalikes::mark_meant(phrases, &mut self.outline.lookalikes, has_phases);
        let current = self
            .current_section
            .and_then(first_words)
            .map(|(words, _)| words);
        let summaries =
            LazyCell::new(|| Summaries::read(self.vocabulary, phrases, &self.outline, current));
        let is_counted = |signs: &Signs| has_phases && signs.markers == 1 && signs.words.len() == 1;
        for (id, signs) in self.signs() {
            if let Some(status) = signs.shown(phrases)
                && (is_counted(signs) || !summaries.dispute(id, signs, status))
            {
                signs.status.get_or_init(|| status);
            }
        }
    }

    fn read_current_phase(&mut self) {
        let Some((words, line)) = self.current_section.and_then(first_words) else {
            return;
        };
        let phase = Fact::from(self.phase_named_by(words)).at(line.span.clone());
        self.outline.current_phase_line = phase.map(|_| line.text.to_owned());
        self.outline.current_phase = phase;
    }

    fn read_next_step(&mut self) {
        let Some((words, line)) = self.next_section.and_then(first_words) else {
            return;
        };
        // As in `Start Phase 2`. Further on in a sentence, a phase is only mentioned.
        let after_verb = words
            .trim_start()
            .split_once(' ')
            .map_or("", |(_, rest)| rest);
        let phase = self
            .phase_named_by(words)
            .or_else(|| self.phase_named_by(after_verb));
        self.outline.next_phase = Fact::from(phase).at(line.span.clone());
        self.outline.next_step_line = Fact::known(line.text.to_owned()).at(line.span.clone());
    }

    fn phase_named_by(&self, words: &str) -> Option<Rc<Phase>> {
        // "Phase 2 is done; next is Phase 3" is no stale pointer.
        let names_several = languages()
            .iter()
            .any(|language| words.matches(&language.phase).count() > 1);
        if names_several {
            return None;
        }
        let (id, _) = lookalikes::split_phase(self.vocabulary, words)?;
        let mut phases = self.outline.phases.iter();
        phases.find(|phase| phase.id == id).cloned()
    }

    fn choose_language(&mut self) {
        // German shares its word for a phase with English, so there the sections decide.
        let language = self
            .phase_language
            .filter(|language| language.code != "en")
            .or(self.section_language)
            .or(languages().first());
        let Some(language) = language else {
            return;
        };
        // Help is given in the words that the plan already uses for its phases.
        let words = self
            .phase_language
            .or_else(|| self.lookalike_language())
            .unwrap_or(language);
        self.outline.language = &language.code;
        self.outline.phase_word = &words.phase;
        self.outline.phases_word = &words.phases;
        self.outline.status_label = &words.status_label;
    }

    fn lookalike_language(&self) -> Option<&'static Language> {
        let first = self.outline.lookalikes.first()?;
        let line = first.span.as_ref().map(Span::text)?;
        languages()
            .iter()
            .find(|language| line.contains(&language.phase))
    }
}

/// The only heading of level 1 is the plan's title, even if it is `# Phase 3 B`.
fn is_title(lines: &[RawLine<'_>], position: usize) -> bool {
    let is_top = |line: &RawLine<'_>| line.heading().is_some_and(|heading| heading.level == 1);
    is_top(&lines[position])
        && !lines[..position].iter().rev().any(is_top)
        && !lines[position + 1..].iter().any(is_top)
}

/// A section's first words, after a colon in its heading or else below it, and their line.
fn first_words<'a>(section: &'a [RawLine<'a>]) -> Option<(&'a str, &'a RawLine<'a>)> {
    let (heading, below) = section.split_first()?;
    if let Some((_, words)) = heading.text.split_once([':', '：'])
        && !words.trim().is_empty()
    {
        return Some((words, heading));
    }
    for line in below {
        let words = line.text.trim();
        let is_comment = line.in_comment || words.starts_with("<!--");
        if !is_comment && !words.is_empty() {
            return Some((line.text, line));
        }
    }
    None
}

//! Cuts lines into parts at each heading or label that names a section.

use std::borrow::Cow;

use super::names::{self, Name};
use crate::syntax::labels::{Labelled, key};
use crate::syntax::markdown::Line;
use crate::syntax::vocabulary::Vocabulary;

pub struct Part<'m> {
    pub names: Vec<Name>,
    pub opener: &'m Line,
    /// The heading's level; `None` after a label.
    level: Option<u8>,
    pub lines: Vec<Cow<'m, Line>>,
}

/// Only the `wanted` sections are recognised.
pub fn split<'m>(vocabulary: &Vocabulary, lines: &[&'m Line], wanted: &[Name]) -> Vec<Part<'m>> {
    let mut splitter = Splitter {
        vocabulary,
        parts: Vec::new(),
        is_open: false,
        unseen: wanted.to_vec(),
        left_to_labels: wanted.to_vec(),
    };
    let mut names_by_line = Vec::new();
    for line in lines {
        let mut names = Vec::new();
        if line.is_heading() {
            names = names::of_heading(vocabulary, &line.text);
            names.retain(|name| wanted.contains(name));
            splitter.left_to_labels.retain(|name| !names.contains(name));
        }
        names_by_line.push(names);
    }
    for (line, names) in lines.iter().zip(names_by_line) {
        match line.heading_level() {
            Some(level) => splitter.read_heading(line, level, names),
            None => splitter.read_line(line),
        }
    }
    splitter.parts
}

struct Splitter<'v, 'm> {
    vocabulary: &'v Vocabulary,
    parts: Vec<Part<'m>>,
    /// The last part still takes lines.
    is_open: bool,
    /// The sections that no heading has opened so far.
    unseen: Vec<Name>,
    /// The sections that have no heading anywhere, and that no label has opened so far.
    left_to_labels: Vec<Name>,
}

impl<'m> Splitter<'_, 'm> {
    fn read_heading(&mut self, line: &'m Line, level: u8, names: Vec<Name>) {
        if self.is_subheading(line, level, &names) {
            self.add(Cow::Borrowed(line));
            return;
        }
        self.is_open = false;
        if names.is_empty() {
            return;
        }
        self.unseen.retain(|name| !names.contains(name));
        self.open(line, Some(level), names);
        // In `Goal: ship it`, the heading holds its own content.
        let parted = line.text.split_once(": ").or(line.text.split_once('：'));
        if let Some((_, content)) = parted {
            let start = line.text.len() - content.len();
            self.add(Cow::Owned(line.part(start..line.text.len())));
        }
    }

    /// The heading is content of the open part.
    fn is_subheading(&self, line: &Line, level: u8, names: &[Name]) -> bool {
        let Some(open) = self.open_part() else {
            return false;
        };
        let is_under = match open.level {
            Some(open_level) => level > open_level,
            None => names.is_empty() && level > 2,
        };
        if self.is_in_log() {
            return is_under || self.vocabulary.opens("words.amendment", &key(&line.text));
        }
        is_under && !names.iter().any(|name| self.unseen.contains(name))
    }

    fn read_line(&mut self, line: &'m Line) {
        let labels = self.take_opening_labels(line);
        match labels.first() {
            None => self.add(Cow::Borrowed(line)),
            Some(first) if first.start > 0 => self.add(Cow::Owned(line.part(0..first.start))),
            Some(_) => {}
        }
        for (position, label) in labels.iter().enumerate() {
            let next = labels.get(position + 1);
            let start = label.value.start;
            let end = next.map_or(line.text.len(), |next| next.start);
            self.open(line, None, vec![label.label]);
            self.add(Cow::Owned(line.part(start..end.max(start))));
        }
    }

    /// The labels in a line that open a section. Each section is opened by a label only once.
    fn take_opening_labels(&mut self, line: &Line) -> Vec<Labelled<Name>> {
        // Once the log has begun, `Validation: passed` is a line of it.
        if self.is_in_log() || line.ticked().is_some() || self.left_to_labels.is_empty() {
            return Vec::new();
        }
        let labels = line.labels(|key| {
            names::of_label(self.vocabulary, key).filter(|name| self.left_to_labels.contains(name))
        });
        let is_under_heading = self.open_part().is_some_and(|open| open.level.is_some());
        let is_content_item = is_under_heading && line.depth > 0;

        let mut opening = Vec::new();
        for label in labels {
            let stands_out = label.bold || (label.start == 0 && !is_content_item);
            if stands_out && self.left_to_labels.contains(&label.label) {
                self.left_to_labels.retain(|name| *name != label.label);
                opening.push(label);
            }
        }
        opening
    }

    fn open(&mut self, opener: &'m Line, level: Option<u8>, names: Vec<Name>) {
        self.is_open = true;
        self.parts.push(Part {
            names,
            opener,
            level,
            lines: Vec::new(),
        });
    }

    /// Adds a line to the open part, if there is one.
    fn add(&mut self, line: Cow<'m, Line>) {
        if self.is_open
            && let Some(part) = self.parts.last_mut()
        {
            part.lines.push(line);
        }
    }

    fn open_part(&self) -> Option<&Part<'m>> {
        self.parts.last().filter(|_| self.is_open)
    }

    fn is_in_log(&self) -> bool {
        self.open_part()
            .is_some_and(|open| open.names.contains(&Name::Log))
    }
}

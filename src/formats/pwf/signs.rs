//! What a phase shows of its status, in ways that count and in ways that do not.

use super::facts::Signs;
use super::lines::RawLine;
use super::markers::markers;
use super::statuses;
use crate::syntax::vocabulary::Vocabulary;

/// `section` starts with the phase's own line. The format would take only its first `counted` lines for the phase.
pub fn read(vocabulary: &Vocabulary, section: &[RawLine<'_>], counted: usize) -> Signs {
    let mut signs = Signs::default();
    let Some((first, below)) = section.split_first() else {
        return signs;
    };
    let title_start = signs.read_opening(vocabulary, first);
    signs.read_boxes(section);
    signs.read_markers(section, counted, title_start);
    signs.read_slips(vocabulary, section);
    signs.prose_follows = below.first().is_some_and(RawLine::is_prose);
    signs
}

impl Signs {
    /// The status that it gives outright, for another place that speaks of the same phase.
    pub fn stated(&self) -> Option<String> {
        let by_box = || Some(if self.own_box? { "complete" } else { "pending" }.to_owned());
        self.words.last().cloned().or_else(by_box)
    }

    /// Reads what stands before the phase's name. Gives the offset from which a fix would keep the line.
    fn read_opening(&mut self, vocabulary: &Vocabulary, line: &RawLine<'_>) -> usize {
        match line.box_mark() {
            Some('x' | 'X') => self.own_box = Some(true),
            Some(' ') => self.own_box = Some(false),
            Some('~' | '/') => self.words.push("in_progress".to_owned()),
            Some(other) => self.words.push(other.to_string()),
            None => {}
        }
        if let Some(sign) = statuses::leading_sign(line) {
            self.words.push(sign.to_owned());
        }
        let Some((tag, words)) = statuses::leading_tag(vocabulary, line) else {
            return 0;
        };
        self.words
            .push(statuses::bare_word(vocabulary, tag).to_owned());
        line.span.range().end - words.len()
    }

    fn read_boxes(&mut self, section: &[RawLine<'_>]) {
        for (position, line) in section.iter().enumerate() {
            match line.box_mark() {
                _ if line.in_comment => {}
                Some(mark) if position > 0 => {
                    self.box_lines.push(line.text.to_owned());
                    match mark {
                        'x' | 'X' => self.ticked += 1,
                        _ => self.unticked += 1,
                    }
                }
                _ if line.text.trim().is_empty() => {}
                _ => self.other_lines.push(line.text.to_owned()),
            }
        }
    }

    fn read_markers(&mut self, section: &[RawLine<'_>], counted: usize, title_start: usize) {
        for (position, line) in section.iter().enumerate() {
            for marker in markers(line) {
                if position >= counted {
                    self.of_parts += 1;
                    continue;
                }
                self.words.push(marker.value.to_owned());
                let is_kept = marker
                    .span
                    .is_some_and(|span| span.range().start >= title_start);
                self.markers += usize::from(is_kept);
            }
        }
    }

    fn read_slips(&mut self, vocabulary: &Vocabulary, section: &[RawLine<'_>]) {
        let own_lines = own_line_numbers(section);
        let mut labelled = Vec::new();
        for slip in statuses::slips(vocabulary, section) {
            let line = slip.span.as_ref().map_or(0, |span| span.line());
            if own_lines.binary_search(&line).is_err() {
                self.of_parts += 1;
                continue;
            }
            self.words.push(slip.word.clone());
            if let Some(label) = &slip.label {
                self.may_be_example |= may_be_example(section, line, label);
                labelled.push(slip);
            }
        }
        if let Ok([only]) = <[_; 1]>::try_from(labelled)
            && !only.label.iter().any(|label| label.starts_with('|'))
            && self.markers == 0
        {
            self.line = Some(only);
        }
    }
}

/// It is in code or in quotes, follows words that lead to it, or is a field in lower case further down.
fn may_be_example(section: &[RawLine<'_>], number: usize, label: &str) -> bool {
    let above = section.iter().take_while(|line| line.span.line() < number);
    let above: Vec<&str> = above
        .skip(1)
        .map(|line| line.text.trim())
        .filter(|text| !text.is_empty())
        .collect();
    let is_led_to = above.last().is_some_and(|text| text.ends_with([':', '：']));
    let is_lower_case = label.starts_with(char::is_lowercase);
    label.starts_with(['`', '"', '\'', '{']) || is_led_to || (is_lower_case && !above.is_empty())
}

/// The lines that speak of the phase itself, and not of a task in it: those with no box, and neither nested nor
/// under a sub-heading or a horizontal rule.
fn own_line_numbers(section: &[RawLine<'_>]) -> Vec<usize> {
    let Some((first, below)) = section.split_first() else {
        return Vec::new();
    };
    let depth = match below.first() {
        Some(child) if first.list_item().is_some() => child.indentation(),
        _ => first.indentation(),
    };
    let mut numbers = vec![first.span.line()];
    let ends_it = |line: &RawLine<'_>| line.heading().is_some() || line.text.starts_with("---");
    for line in below.iter().take_while(|line| !ends_it(line)) {
        let is_nested =
            line.indentation() > depth + 1 || (depth == 0 && line.text.starts_with('\t'));
        if !is_nested && line.box_mark().is_none() {
            numbers.push(line.span.line());
        }
    }
    numbers
}

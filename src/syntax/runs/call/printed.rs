//! Parts a command line's output at the lines that its `echo` steps printed.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::limits;
use crate::syntax::runs::facts::Step;
use crate::syntax::runs::lines::without_escapes;
use crate::syntax::scan::before;

pub struct Printed {
    text: String,
    /// By the position of the step: its line, and where the first expansion in it starts.
    echoes: BTreeMap<usize, (Range<usize>, usize)>,
}

/// What an `echo` surely prints.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Template {
    start: String,
    /// An expansion follows.
    is_open: bool,
}

impl Printed {
    pub fn of(steps: &[Step], output: &str) -> Self {
        let text = without_escapes(output).into_owned();
        let mut by_template: BTreeMap<Template, Vec<usize>> = BTreeMap::new();
        for (position, step) in steps.iter().enumerate() {
            if let Some(template) = Template::of(step) {
                by_template.entry(template).or_default().push(position);
            }
        }
        let mut echoes = BTreeMap::new();
        for (template, positions) in by_template.into_iter().take(limits::ECHOES_SOUGHT) {
            let lines: Vec<&str> = text
                .lines()
                .map(str::trim)
                .filter(|line| template.fits(line))
                .collect();
            // With a line too many or too few, there is no telling whose each is.
            if lines.len() == positions.len() {
                for (position, line) in positions.into_iter().zip(lines) {
                    let start = line.as_ptr().addr() - text.as_ptr().addr();
                    echoes.insert(
                        position,
                        (start..start + line.len(), start + template.start.len()),
                    );
                }
            }
        }
        if !echoes
            .values()
            .is_sorted_by(|(one, _), (next, _)| one.end <= next.start)
        {
            echoes.clear();
        }
        Self { text, echoes }
    }

    /// The line of an `echo` from its first expansion on. `None` if it was not seen to print.
    pub fn expansion_of(&self, position: usize) -> Option<&str> {
        let (line, start) = self.echoes.get(&position)?;
        Some(self.text[*start..line.end].trim_start())
    }

    /// Steps with the same answer printed into the same stretch.
    pub fn echo_before(&self, position: usize) -> Option<usize> {
        self.echoes
            .range(..position)
            .next_back()
            .map(|(echo, _)| *echo)
    }

    /// The stretch of output that a step printed into.
    pub fn around(&self, position: usize) -> &str {
        let before = self.echoes.range(..position).next_back();
        let after = self.echoes.range(position..).next();
        let start = before.map_or(0, |(_, (line, _))| line.end);
        let end = after.map_or(self.text.len(), |(_, (line, _))| line.start);
        self.text[start..end].trim()
    }
}

impl Template {
    fn of(step: &Step) -> Option<Self> {
        let course = &step.course;
        if step.program != "echo" || course.is_piped || course.kept_in.is_some() {
            return None;
        }
        let words = step.text.strip_prefix("echo ")?;
        let words = words
            .strip_prefix("-e ")
            .unwrap_or(words)
            .replace("\\n", "");
        let words = words.trim();
        let start = before(words, &['$', '`']);
        let template = Self {
            start: start.trim_end().to_owned(),
            is_open: start.len() < words.len(),
        };
        (!words.is_empty()).then_some(template)
    }

    fn fits(&self, line: &str) -> bool {
        match (self.is_open, self.start.as_str()) {
            (false, whole) => line == whole,
            // Of a bare expansion, only a status can be known again.
            (true, "") => line.parse::<u8>().is_ok(),
            (true, start) => line.starts_with(start),
        }
    }
}

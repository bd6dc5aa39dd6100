//! The named sections of a task or a plan, whether a heading or a label opens them.

mod content;
mod names;
mod snippets;
mod split;

use std::rc::Rc;

use super::facts::Section;
use crate::facts::Lazy;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::vocabulary::Vocabulary;
use content::Content;
pub use names::Name;
use split::{Part, split};

pub struct Sections<'m> {
    parts: Vec<Part<'m>>,
}

impl<'m> Sections<'m> {
    pub fn of_task(vocabulary: &Vocabulary, lines: &'m [Line]) -> Self {
        let lines: Vec<&Line> = lines.iter().collect();
        let wanted = names::SECTIONS.map(|(_, name)| name);
        Self {
            parts: split(vocabulary, &lines, &wanted),
        }
    }

    pub fn of_plan(vocabulary: &Vocabulary, lines: &[&'m Line]) -> Self {
        let mut lines = lines.to_vec();
        lines.retain(|line| !is_plan_title(line));
        Self {
            parts: split(vocabulary, &lines, &[Name::Goal, Name::Context]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The line that opens a section, and its content. Of several logs, the last one's opener is given.
    pub fn lines(&self, name: Name) -> Option<(&Line, Vec<&Line>)> {
        let mut opener = None;
        let mut lines = Vec::new();
        for part in self.parts.iter().filter(|part| part.names.contains(&name)) {
            if opener.is_none() || name == Name::Log {
                opener = Some(part.opener);
            }
            lines.extend(part.lines.iter().map(AsRef::as_ref));
        }
        Some((opener?, lines))
    }

    pub fn section(&self, markdown: &Rc<Markdown>, name: Name) -> Option<Lazy<Section>> {
        let (opener, lines) = self.lines(name)?;
        let span = markdown.span(opener);
        let content = Rc::new(Content::of(markdown, &lines));
        Some(Lazy::new(move || Section {
            span: Some(span),
            ..content.read()
        }))
    }
}

/// `# Goal` is a section, and `# Context menu rewrite` is not.
fn is_plan_title(line: &Line) -> bool {
    line.heading_level() == Some(1) && key(&line.text).contains(' ')
}

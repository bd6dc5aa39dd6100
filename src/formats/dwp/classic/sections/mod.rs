//! The named sections of a task or a plan, whether a heading or a label opens them.

mod names;
mod snippets;
mod split;

use super::facts::Section;
use crate::facts::Fact;
use crate::syntax::labels::key;
use crate::syntax::markdown::{Block, Line, Markdown, Style, plain_text};
use crate::syntax::vocabulary::Vocabulary;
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

    pub fn section(&self, markdown: &Markdown, name: Name) -> Option<Section> {
        let (opener, lines) = self.lines(name)?;
        let mut section = Section {
            span: Some(markdown.span(opener)),
            commands: snippets::read(markdown, &lines),
            ..Section::default()
        };
        if lines.iter().copied().any(has_content) {
            let text = plain_text(lines.iter().copied());
            section.text = text.trim_end_matches([' ', '·']).to_owned();
        }
        for line in lines {
            if !section.text.is_empty() {
                section.standing_text += &line.words(0..line.text.len());
                section.standing_text.push('\n');
            }
            let text = line.text.trim();
            if line.block == Block::Code && !text.starts_with('#') {
                section.code.push(text.to_owned());
            }
            for code in line.styled_text(Style::Code) {
                section.code.push(code.to_owned());
            }
            match line.ticked() {
                Some(true) => section.ticked += 1,
                Some(false) => {
                    let item = Fact::known(line.text.clone()).at(markdown.span(line));
                    section.unticked.push(item);
                }
                None => {}
            }
        }
        Some(section)
    }
}

/// `# Goal` is a section, and `# Context menu rewrite` is not.
fn is_plan_title(line: &Line) -> bool {
    line.heading_level() == Some(1) && key(&line.text).contains(' ')
}

fn has_content(line: &Line) -> bool {
    let is_content = |character: char| !character.is_whitespace() && character != '·';
    !line.is_heading() && line.text.contains(is_content)
}

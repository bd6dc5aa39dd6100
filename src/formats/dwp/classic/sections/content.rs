//! A section's lines, kept until a rule asks what they hold.

use std::rc::Rc;

use super::snippets;
use crate::facts::{Fact, Lazy};
use crate::formats::dwp::classic::facts::Section;
use crate::syntax::markdown::{Block, Line, Markdown, Style, plain_text};

pub struct Content {
    markdown: Rc<Markdown>,
    lines: Vec<Kept>,
}

enum Kept {
    Position(usize),
    /// What follows a label.
    Part(Box<Line>),
}

impl Content {
    pub fn of(markdown: &Rc<Markdown>, lines: &[&Line]) -> Self {
        let keep = |line: &&Line| match markdown.lines.element_offset(line) {
            Some(position) => Kept::Position(position),
            None => Kept::Part(Box::new(Line::clone(line))),
        };
        Self {
            markdown: markdown.clone(),
            lines: lines.iter().map(keep).collect(),
        }
    }

    fn lines(&self) -> Vec<&Line> {
        let lines = self.lines.iter().map(|kept| match kept {
            Kept::Position(position) => &self.markdown.lines[*position],
            Kept::Part(line) => line,
        });
        lines.collect()
    }

    fn standing_text(&self) -> String {
        let lines = self.lines().into_iter();
        lines
            .map(|line| line.words(0..line.text.len()) + "\n")
            .collect()
    }

    pub fn read(self: &Rc<Self>) -> Section {
        let (markdown, lines, content) = (&self.markdown, self.lines(), self.clone());
        let mut section = Section {
            commands: Lazy::new(move || snippets::read(&content.markdown, &content.lines())),
            ..Section::default()
        };
        if lines.iter().copied().any(has_content) {
            let text = plain_text(lines.iter().copied());
            section.text = text.trim_end_matches([' ', '·']).to_owned();
            let content = self.clone();
            section.standing_text = Lazy::new(move || content.standing_text());
        }
        for line in lines {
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
        section
    }
}

fn has_content(line: &Line) -> bool {
    let is_content = |character: char| !character.is_whitespace() && character != '·';
    !line.is_heading() && line.text.contains(is_content)
}

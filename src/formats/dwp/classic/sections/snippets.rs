//! The code in a section, with the words that say what it is for.

use crate::formats::dwp::classic::facts::Snippet;
use crate::syntax::markdown::{Block, Line, Markdown, Style};

/// How much of the words around it a snippet keeps.
const CONTEXT_CHARACTERS: usize = 300;

pub fn read(markdown: &Markdown, lines: &[&Line]) -> Vec<Snippet> {
    let mut snippets: Vec<Snippet> = Vec::new();
    let mut lead = String::new();
    let mut comment = "";
    for line in lines {
        let text = line.text.trim();
        if line.block != Block::Code {
            let words = prose(line);
            let is_led = line.depth > 0 || line.continues;
            let context = if is_led {
                context(&[&lead, &words])
            } else {
                context(&[&words])
            };
            for code in line.styled(Style::Code) {
                snippets.push(Snippet {
                    text: line.text.get(code.clone()).unwrap_or_default().to_owned(),
                    span: Some(markdown.span_of(line, code)),
                    context: context.clone(),
                });
            }
            if line.depth == 0 {
                lead = context;
            }
            comment = "";
        } else if text.is_empty() || text.starts_with('#') {
            comment = text;
        } else if let Some(last) = snippets.last_mut().filter(|last| last.text.ends_with('\\')) {
            last.text += &format!("\n{text}");
        } else {
            let remark = text.split_once(" #").map_or("", |(_, remark)| remark);
            snippets.push(Snippet {
                span: Some(markdown.span(line)),
                text: text.trim_start_matches("$ ").to_owned(),
                context: context(&[&lead, comment, remark]),
            });
        }
    }
    snippets
}

/// The line without its code.
fn prose(line: &Line) -> String {
    let mut words = String::new();
    let mut from = 0;
    for code in line.styled(Style::Code) {
        words += line.text.get(from..code.start).unwrap_or_default();
        from = code.end;
    }
    words + line.text.get(from..).unwrap_or_default()
}

fn context(parts: &[&str]) -> String {
    parts
        .join(" ")
        .trim()
        .chars()
        .take(CONTEXT_CHARACTERS)
        .collect()
}

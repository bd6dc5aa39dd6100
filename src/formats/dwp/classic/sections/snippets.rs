//! The code in a section, with the words that say what it is for.

use std::ops::Range;

use crate::formats::dwp::classic::facts::Snippet;
use crate::syntax::markdown::{Block, Line, Markdown, Style};

/// How much of the words around it a snippet keeps.
const CONTEXT_CHARACTERS: usize = 300;
/// Enough for `(optional)`, `or` and `only if`. What comes later is about something else.
const WORDS_AFTER: usize = 2;

pub fn read(markdown: &Markdown, lines: &[&Line]) -> Vec<Snippet> {
    let mut snippets: Vec<Snippet> = Vec::new();
    let mut lead = String::new();
    let mut comment = "";
    for line in lines {
        let text = line.text.trim();
        if line.block != Block::Code {
            let is_led = line.depth > 0 || line.continues;
            let own_lead = if is_led { last_sentence(&lead) } else { "" };
            let codes: Vec<Range<usize>> = line.styled(Style::Code).collect();
            snippets.extend(code_spans(markdown, line, &codes, own_lead));
            if line.depth == 0 {
                lead = context(&[own_lead, &prose(line, &codes, 0..line.text.len())]);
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
                text: with_plain_placeholders(text.trim_start_matches("$ ")),
                context: context(&[last_sentence(&lead), comment, remark]),
                ..Snippet::default()
            });
        }
    }
    snippets
}

fn code_spans(
    markdown: &Markdown,
    line: &Line,
    codes: &[Range<usize>],
    lead: &str,
) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    for code in codes.iter().cloned() {
        let from = line
            .text
            .ceil_char_boundary(code.start.saturating_sub(CONTEXT_CHARACTERS));
        let to = line.text.floor_char_boundary(code.end + CONTEXT_CHARACTERS);
        let before = prose(line, codes, from..code.start);
        let after = prose(line, codes, code.end..to);
        let next_words: Vec<&str> = after.split_whitespace().take(WORDS_AFTER).collect();
        let next_words = next_words.join(" ");
        snippets.push(Snippet {
            text: with_plain_placeholders(line.text.get(code.clone()).unwrap_or_default()),
            span: Some(markdown.span_of(line, code)),
            context: context(&[
                lead,
                last_sentence(&before),
                next_words.split(['.', ';']).next().unwrap_or_default(),
            ]),
            aside: before.rfind('(') > before.rfind(')'),
            ..Snippet::default()
        });
    }
    snippets
}

/// A part of a line, without its code.
fn prose(line: &Line, codes: &[Range<usize>], range: Range<usize>) -> String {
    let mut words = String::new();
    let mut from = range.start;
    let first = codes.partition_point(|code| code.end <= range.start);
    for code in codes[first..]
        .iter()
        .take_while(|code| code.start < range.end)
    {
        words += line.text.get(from..code.start).unwrap_or_default();
        from = code.end;
    }
    words + line.text.get(from..range.end).unwrap_or_default()
}

/// A sentence starts with a capital, which tells its start from the end of `e.g.`.
fn last_sentence(text: &str) -> &str {
    let mut starts = text
        .rmatch_indices('.')
        .filter_map(|(stop, _)| text[stop..].strip_prefix(". "));
    starts
        .find(|rest| rest.starts_with(char::is_uppercase))
        .unwrap_or(text)
}

/// To a shell, `<module>` would be two redirections.
fn with_plain_placeholders(code: &str) -> String {
    let mut text = code.to_owned();
    for (start, _) in code.match_indices('<') {
        let name = code[start + 1..]
            .split(|character: char| !character.is_alphanumeric() && !"-_".contains(character));
        let end = start + 1 + name.map(str::len).next().unwrap_or(0);
        if end > start + 1 && code[end..].starts_with('>') {
            text.replace_range(start..=start, "{");
            text.replace_range(end..=end, "}");
        }
    }
    text
}

fn context(parts: &[&str]) -> String {
    let words = parts.join(" ");
    let words = words.trim();
    if words.len() <= CONTEXT_CHARACTERS {
        return words.to_owned();
    }
    words.chars().take(CONTEXT_CHARACTERS).collect()
}

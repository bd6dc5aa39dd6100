//! Walks comrak's tree, and writes it out as lines.

use std::ops::Range;
use std::rc::Rc;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{Ast, AstNode, ListType, NodeValue};

use super::Markdown;
use super::comments::HTML_COMMENT;
use super::line::{Block, Item, Line, Link, Style, Wrap};
use crate::source::Source;
use crate::syntax::scan::is_ideographic;

const STRIKING_TAGS: [&str; 3] = ["del", "s", "strike"];

pub fn flatten<'a>(source: &Rc<Source>, document: &'a AstNode<'a>) -> Markdown {
    let mut flattener = Flattener {
        source,
        lines: Vec::with_capacity(source.line_number(source.text().len())),
        anchors: Vec::new(),
        lists: Vec::new(),
        quotes: 0,
        item: None,
        open_styles: Vec::new(),
        struck_from: None,
    };
    for edge in document.traverse() {
        match edge {
            NodeEdge::Start(node) => flattener.enter(&node.data()),
            NodeEdge::End(node) => flattener.leave(&node.data()),
        }
    }
    Markdown {
        source: source.clone(),
        lines: flattener.lines,
        anchors: flattener.anchors,
    }
}

struct Flattener<'s> {
    source: &'s Source,
    lines: Vec<Line>,
    anchors: Vec<String>,
    /// For each open list, the number of its next item.
    lists: Vec<Option<usize>>,
    quotes: usize,
    /// The item whose first line is yet to come.
    item: Option<Item>,
    /// Where the open styles started.
    open_styles: Vec<usize>,
    /// The line and the offset at which an open `~~` or `<del>` started. A tag may close in a later block.
    struck_from: Option<(usize, usize)>,
}

impl Flattener<'_> {
    fn enter(&mut self, node: &Ast) {
        let number = node.sourcepos.start.line;
        match &node.value {
            NodeValue::Text(text) => self.push_mapped(text, node),
            NodeValue::BlockQuote => self.quotes += 1,
            NodeValue::List(list) => {
                let is_ordered = list.list_type == ListType::Ordered;
                self.lists.push(is_ordered.then_some(list.start));
            }
            NodeValue::Item(_) => self.start_item(None),
            NodeValue::TaskItem(task) => self.start_item(is_ticked(task.symbol)),
            NodeValue::Paragraph => self.start_paragraph(node),
            NodeValue::Heading(heading) => self.start_heading(heading.level, number),
            NodeValue::TableRow(row) => self.start_line(Block::Row { header: row.header }, number),
            NodeValue::TableCell => self.start_cell(),
            NodeValue::SoftBreak | NodeValue::LineBreak => self.wrap(number + 1),
            NodeValue::Strong(_) => self.open_style(),
            NodeValue::Strikethrough(_) => self.open_strike(),
            NodeValue::Code(code) => {
                self.open_style();
                self.push_mapped(&code.literal, node);
                self.close_style(Style::Code);
            }
            NodeValue::Link(link) => self.add_link(&link.url, node),
            NodeValue::CodeBlock(code) => {
                let first_line = number + usize::from(code.fenced);
                self.add_code(&code.literal, first_line);
            }
            NodeValue::HtmlBlock(html) if html.block_type != HTML_COMMENT => {
                self.add_html_block(&html.literal, number);
            }
            NodeValue::HtmlInline(html) if tag_name(html) == "br" => self.push_space(),
            NodeValue::HtmlInline(html) if !html.starts_with("<!--") => {
                self.add_anchor(html);
                self.follow_striking_tag(html);
            }
            _ => {}
        }
    }

    fn leave(&mut self, node: &Ast) {
        match &node.value {
            NodeValue::BlockQuote => self.quotes -= 1,
            NodeValue::List(_) => {
                self.lists.pop();
            }
            NodeValue::Item(_) | NodeValue::TaskItem(_) => self.item = None,
            NodeValue::Strong(_) => self.close_style(Style::Bold),
            NodeValue::Strikethrough(_) => self.close_strike(),
            NodeValue::TableCell => self.close_style(Style::Cell),
            NodeValue::Heading(heading) if heading.setext => self.undo_accidental_heading(),
            _ => {}
        }
    }

    fn start_paragraph(&mut self, node: &Ast) {
        let position = node.sourcepos;
        self.start_line(Block::Prose, position.start.line);
        // Its text comes in many pieces, and is about as long as it is written.
        let start = self.source.line_range(position.start.line).start;
        let end = self.source.line_range(position.end.line).end;
        if let Some(line) = self.lines.last_mut() {
            line.text.reserve(end.saturating_sub(start));
        }
    }

    fn start_heading(&mut self, level: u8, number: usize) {
        self.struck_from = None;
        self.start_line(Block::Heading(level), number);
    }

    fn start_line(&mut self, block: Block, number: usize) {
        let mut line = Line {
            block,
            number,
            item: self.item.take(),
            depth: self.lists.len(),
            ..Line::default()
        };
        if self.quotes > 0 {
            line.block = Block::Quote;
            line.item = None;
        }
        self.lines.push(line);
    }

    fn wrap(&mut self, number: usize) {
        let next_line = self.source.text()[self.source.line_range(number)].trim_start();
        let Some(line) = self.lines.last() else {
            return;
        };
        // Chinese and Japanese are wrapped between any two characters.
        if !(line.text.ends_with(is_ideographic) && next_line.starts_with(is_ideographic)) {
            self.push_space();
        }
        if let Some(line) = self.lines.last_mut() {
            let offset = line.text.len();
            line.wraps.push(Wrap { offset, number });
        }
    }

    fn push_space(&mut self) {
        if self
            .lines
            .last()
            .is_some_and(|line| !line.text.ends_with(' '))
        {
            self.push(" ");
        }
    }

    fn start_item(&mut self, ticked: Option<bool>) {
        let mut ordinal = None;
        if let Some(Some(next)) = self.lists.last_mut() {
            ordinal = Some(*next);
            *next += 1;
        }
        self.item = Some(Item { ticked, ordinal });
    }

    fn start_cell(&mut self) {
        let row = self.lines.last();
        if row.is_some_and(|row| !row.styles.is_empty()) {
            self.push(" | ");
        }
        self.open_style();
    }

    fn push(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.text.push_str(text);
        }
    }

    /// Adds the text of an inline node, and notes where it is written.
    fn push_mapped(&mut self, text: &str, node: &Ast) {
        let Some(line) = self.lines.last_mut() else {
            return;
        };
        if let Some((written, start)) = written(self.source, node) {
            line.source_map.add(text, line.text.len(), written, start);
        }
        line.text.push_str(text);
    }

    fn open_style(&mut self) {
        let start = self.lines.last().map_or(0, |line| line.text.len());
        self.open_styles.push(start);
    }

    fn close_style(&mut self, style: Style) {
        if let Some(start) = self.open_styles.pop()
            && let Some(line) = self.lines.last_mut()
        {
            line.styles.push((style, start..line.text.len()));
        }
    }

    fn open_strike(&mut self) {
        let offset = self.lines.last().map_or(0, |line| line.text.len());
        self.struck_from = Some((self.lines.len().saturating_sub(1), offset));
    }

    fn close_strike(&mut self) {
        let Some((first, mut start)) = self.struck_from.take() else {
            return;
        };
        for line in self.lines.iter_mut().skip(first) {
            line.styles.push((Style::Struck, start..line.text.len()));
            start = 0;
        }
    }

    fn follow_striking_tag(&mut self, tag: &str) {
        if !STRIKING_TAGS.contains(&tag_name(tag).as_str()) {
            return;
        }
        if tag.starts_with("</") {
            self.close_strike();
        } else {
            self.open_strike();
        }
    }

    /// Keeps the words between the tags, a line of the file at a time.
    fn add_html_block(&mut self, html: &str, first_line: usize) {
        self.add_anchor(html);
        let mut number = first_line;
        let mut rest = html;
        while !rest.is_empty() {
            let (words, tag_on) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            let (tag, after) =
                tag_on.split_at(tag_on.find('>').map_or(tag_on.len(), |end| end + 1));
            for piece in words.split_inclusive('\n') {
                let is_open = self.lines.last().is_some_and(|line| line.number == number);
                if !is_open && !piece.trim().is_empty() {
                    self.start_line(Block::Quote, number);
                    self.push(piece.trim_end_matches('\n'));
                } else if is_open {
                    self.push(piece.trim_end_matches('\n'));
                }
                number += usize::from(piece.ends_with('\n'));
            }
            self.follow_striking_tag(tag);
            number += tag.matches('\n').count();
            rest = after;
        }
    }

    fn add_link(&mut self, url: &str, node: &Ast) {
        if let Some(line) = self.lines.last_mut() {
            line.links.push(Link {
                url: url.to_owned(),
                offset: line.text.len(),
                source: target_range(self.source, url, node),
            });
        }
    }

    fn add_code(&mut self, text: &str, first_line: usize) {
        for (offset, line) in text.lines().enumerate() {
            if !line.trim().is_empty() {
                self.start_line(Block::Code, first_line + offset);
                self.push(line);
            }
        }
    }

    fn add_anchor(&mut self, html: &str) {
        for attribute in [" id=", " name="] {
            if let Some((_, rest)) = html.split_once(attribute)
                && let Some(value) = rest.split(['"', '\'']).nth(1)
            {
                self.anchors.push(value.to_owned());
                return;
            }
        }
    }

    /// Prose with a rule right under it parses as a heading, which its author did not mean.
    fn undo_accidental_heading(&mut self) {
        let Some(first) = self.lines.last_mut() else {
            return;
        };
        let is_labelled = first.text.contains(": ") && !first.text.starts_with("Task ");
        let is_prose = !first.wraps.is_empty() || first.text.ends_with('.') || is_labelled;
        if is_prose && first.heading_level() == Some(2) {
            first.block = Block::Prose;
        }
    }
}

/// `[~]` and `[-]` are boxes of work that is not done. `[1]` is no box.
fn is_ticked(mark: Option<char>) -> Option<bool> {
    match mark {
        Some('x' | 'X' | '✓' | '✔' | '✅' | '☑') => Some(true),
        Some(mark) if mark.is_alphanumeric() => None,
        _ => Some(false),
    }
}

/// An inline node as it is written on its first line, and its offset in the file.
fn written<'s>(source: &'s Source, node: &Ast) -> Option<(&'s str, usize)> {
    // Columns count bytes from 1, and the end is the node's last byte.
    let position = node.sourcepos;
    let line = source.line_range(position.start.line);
    let start = line.start + position.start.column.checked_sub(1)?;
    let mut end = line.end;
    if position.end.line == position.start.line {
        end = end.min(line.start + position.end.column);
    }
    Some((source.text().get(start..end)?, start))
}

fn target_range(source: &Source, url: &str, link: &Ast) -> Option<Range<usize>> {
    let (written, start) = written(source, link)?;
    // It nearly always ends the link, which saves a search.
    let before_url = written
        .strip_suffix(')')
        .and_then(|rest| rest.strip_suffix(url));
    match before_url.map(str::len).or_else(|| written.rfind(url)) {
        Some(offset) if !url.is_empty() => Some(start + offset..start + offset + url.len()),
        _ => Some(start..start + written.len()),
    }
}

/// `del` for `</DEL>`.
fn tag_name(tag: &str) -> String {
    let mut words = tag.split(['<', '/', '>', ' ', '\n']);
    words
        .find(|word| !word.is_empty())
        .unwrap_or_default()
        .to_lowercase()
}

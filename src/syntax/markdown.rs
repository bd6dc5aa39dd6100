//! Flattens comrak's tree into lines of plain text that remember their structure and their place.

use std::ops::Range;
use std::rc::Rc;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{Ast, ListType, NodeValue};

use crate::source::{Source, Span};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Block {
    Heading(u8),
    #[default]
    Prose,
    Row {
        header: bool,
    },
    /// Code blocks, block quotes and HTML are content, but nothing in them is a record.
    Code,
    Quote,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Bold,
    Code,
    Struck,
    Cell,
}

#[derive(Clone, Default)]
pub struct Line {
    pub block: Block,
    pub text: String,
    /// In the order of their ends.
    pub styles: Vec<(Style, Range<usize>)>,
    pub links: Vec<String>,
    /// Its number in the file.
    pub number: usize,
    /// How many lists it is inside.
    pub depth: usize,
    /// Set on the first line of a list item.
    pub item: Option<Item>,
    /// It goes on the paragraph of the line before.
    pub continues: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Item {
    pub ticked: Option<bool>,
    /// Its number in an ordered list.
    pub ordinal: Option<usize>,
}

impl Line {
    pub fn heading_level(&self) -> Option<u8> {
        if let Block::Heading(level) = self.block {
            Some(level)
        } else {
            None
        }
    }

    pub fn is_example(&self) -> bool {
        matches!(self.block, Block::Code | Block::Quote)
    }

    pub fn ticked(&self) -> Option<bool> {
        self.item?.ticked
    }

    pub fn styled(&self, style: Style) -> impl Iterator<Item = Range<usize>> {
        self.styles
            .iter()
            .filter(move |it| it.0 == style)
            .map(|it| it.1.clone())
    }

    pub fn styled_text(&self, style: Style) -> impl Iterator<Item = &str> {
        self.styled(style).filter_map(|range| self.text.get(range))
    }

    /// A part of the line, as prose.
    pub fn part(&self, range: Range<usize>) -> Self {
        let inside = self.styles.iter().filter(|(style, it)| {
            *style != Style::Cell && it.start < range.end && it.end > range.start
        });
        let moved = |it: &Range<usize>| {
            it.start.max(range.start) - range.start..it.end.min(range.end) - range.start
        };
        let styles = inside.map(|(style, it)| (*style, moved(it))).collect();
        Self {
            text: self.text[range.clone()].to_owned(),
            styles,
            number: self.number,
            depth: self.depth,
            ..Self::default()
        }
    }
}

pub struct Markdown {
    pub source: Rc<Source>,
    pub lines: Vec<Line>,
    /// The values of `id` and `name` attributes in HTML.
    pub anchors: Vec<String>,
}

impl Markdown {
    pub fn parse(source: &Rc<Source>) -> Self {
        let mut options = comrak::Options::default();
        options.extension.table = true;
        options.extension.tasklist = true;
        options.extension.strikethrough = true;
        options.extension.cjk_friendly_emphasis = true;
        let opens_with_yaml = source
            .text()
            .strip_prefix("---\n")
            .and_then(|rest| rest.lines().next())
            .is_some_and(|first| {
                first.split_once(':').is_some_and(|(key, _)| {
                    key.chars()
                        .all(|it| it.is_alphanumeric() || "_-".contains(it))
                })
            });
        options.extension.front_matter_delimiter = opens_with_yaml.then(|| "---".to_owned());

        let arena = comrak::Arena::new();
        let mut flattener = Flattener::default();
        for edge in comrak::parse_document(&arena, source.text(), &options).traverse() {
            match edge {
                NodeEdge::Start(node) => flattener.enter(&node.data()),
                NodeEdge::End(node) => flattener.leave(&node.data()),
            }
        }
        Self {
            source: source.clone(),
            lines: flattener.lines,
            anchors: flattener.anchors,
        }
    }

    /// The source line, without its indentation.
    pub fn span(&self, line: &Line) -> Span {
        let range = self.source.line_range(line.number);
        let text = &self.source.text()[range.clone()];
        self.source
            .span(range.end - text.trim_start().len()..range.start + text.trim_end().len())
    }

    /// The position of the next heading that is not under the one at `start`.
    pub fn section_end(&self, start: usize) -> usize {
        let level = self.lines[start].heading_level().unwrap_or(u8::MAX);
        let length = self.lines[start + 1..]
            .iter()
            .position(|line| line.heading_level().is_some_and(|other| other <= level));
        length.map_or(self.lines.len(), |length| start + 1 + length)
    }
}

/// The lines' text, with wrapped paragraphs joined again.
pub fn plain_text<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    let mut text = String::new();
    for line in lines
        .into_iter()
        .filter(|line| !line.text.trim().is_empty())
    {
        if !text.is_empty() {
            text.push(if line.continues { ' ' } else { '\n' });
        }
        text.push_str(line.text.trim());
    }
    text
}

#[derive(Default)]
struct Flattener {
    lines: Vec<Line>,
    anchors: Vec<String>,
    /// For each open list, the number of its next item.
    lists: Vec<Option<usize>>,
    quotes: usize,
    /// The item whose first line is yet to come.
    item: Option<Item>,
    /// Where the open styles started.
    open: Vec<usize>,
    /// The first line of the paragraph or heading being read.
    block_start: usize,
}

impl Flattener {
    fn start_line(&mut self, block: Block, number: usize, continues: bool) {
        let item = self.item.take().filter(|_| self.quotes == 0);
        let block = if self.quotes > 0 { Block::Quote } else { block };
        self.lines.push(Line {
            block,
            number,
            continues,
            item,
            depth: self.lists.len(),
            ..Line::default()
        });
    }

    fn push(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.text.push_str(text);
        }
    }

    fn open_style(&mut self) {
        self.open
            .push(self.lines.last().map_or(0, |line| line.text.len()));
    }

    fn close_style(&mut self, style: Style) {
        if let (Some(start), Some(line)) = (self.open.pop(), self.lines.last_mut()) {
            // A style that opened on an earlier line starts with this one.
            let start = line.text.floor_char_boundary(start);
            line.styles.push((style, start..line.text.len()));
        }
    }

    fn verbatim(&mut self, block: Block, text: &str, first_line: usize) {
        for (offset, text) in text
            .lines()
            .enumerate()
            .filter(|(_, text)| !text.trim().is_empty())
        {
            self.start_line(block, first_line + offset, false);
            self.push(text);
        }
    }

    fn enter(&mut self, node: &Ast) {
        let number = node.sourcepos.start.line;
        match &node.value {
            NodeValue::Text(text) => self.push(text),
            NodeValue::BlockQuote => self.quotes += 1,
            NodeValue::List(list) => self
                .lists
                .push((list.list_type == ListType::Ordered).then_some(list.start)),
            NodeValue::Item(_) | NodeValue::TaskItem(_) => {
                let ticked = if let NodeValue::TaskItem(task) = &node.value {
                    Some(task.symbol.is_some())
                } else {
                    None
                };
                let next = self.lists.last_mut().and_then(Option::as_mut);
                self.item = Some(Item {
                    ticked,
                    ordinal: next.map(|next| std::mem::replace(next, *next + 1)),
                });
            }
            NodeValue::Paragraph | NodeValue::Heading(_) => {
                self.block_start = self.lines.len();
                let heading = if let NodeValue::Heading(heading) = &node.value {
                    Some(heading.level)
                } else {
                    None
                };
                self.start_line(heading.map_or(Block::Prose, Block::Heading), number, false);
            }
            NodeValue::TableRow(row) => {
                self.start_line(Block::Row { header: row.header }, number, false)
            }
            NodeValue::TableCell => {
                if self
                    .lines
                    .last()
                    .is_some_and(|line| !line.styles.is_empty())
                {
                    self.push(" | ");
                }
                self.open_style();
            }
            NodeValue::SoftBreak | NodeValue::LineBreak => {
                self.open
                    .iter_mut()
                    .rev()
                    .take_while(|start| **start > 0)
                    .for_each(|start| *start = 0);
                self.start_line(Block::Prose, node.sourcepos.start.line + 1, true);
            }
            NodeValue::Strong(_) | NodeValue::Strikethrough(_) => self.open_style(),
            NodeValue::Code(code) => {
                self.open_style();
                self.push(&code.literal);
                self.close_style(Style::Code);
            }
            NodeValue::Link(link) => self
                .lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.links.push(link.url.clone())),
            NodeValue::CodeBlock(code) => self.verbatim(
                Block::Code,
                &code.literal,
                number + usize::from(code.fenced),
            ),
            NodeValue::HtmlBlock(html) if html.block_type != HTML_COMMENT => {
                self.note_anchors(&html.literal);
                self.verbatim(Block::Quote, &without_tags(&html.literal), number);
            }
            NodeValue::HtmlInline(html) if html.starts_with("<br") => self.push(" "),
            NodeValue::HtmlInline(html) if !html.starts_with("<!--") => self.note_anchors(html),
            _ => {}
        }
    }

    fn leave(&mut self, node: &Ast) {
        match &node.value {
            NodeValue::BlockQuote => self.quotes -= 1,
            NodeValue::List(_) => _ = self.lists.pop(),
            NodeValue::Item(_) | NodeValue::TaskItem(_) => self.item = None,
            NodeValue::Strong(_) => self.close_style(Style::Bold),
            NodeValue::Strikethrough(_) => self.close_style(Style::Struck),
            NodeValue::TableCell => self.close_style(Style::Cell),
            NodeValue::Heading(heading) if heading.setext => {
                // Prose with a rule right under it parses as a heading, which its author did not mean.
                if let [first, rest @ ..] = &mut self.lines[self.block_start..]
                    && (!rest.is_empty()
                        || first.text.ends_with('.')
                        || (first.text.contains(": ") && !first.text.starts_with("Task ")))
                    && first.heading_level() == Some(2)
                {
                    first.block = Block::Prose;
                }
            }
            _ => {}
        }
    }

    fn note_anchors(&mut self, html: &str) {
        let values = [" id=", " name="]
            .into_iter()
            .filter_map(|attribute| html.split_once(attribute));
        self.anchors.extend(
            values
                .filter_map(|(_, value)| value.split(['"', '\'']).nth(1))
                .take(1)
                .map(str::to_owned),
        );
    }
}

/// CommonMark's number for the kind of HTML block that is a comment.
const HTML_COMMENT: u8 = 2;

fn without_tags(html: &str) -> String {
    let mut in_tag = false;
    let outside = |character: &char| {
        let was_in_tag = in_tag;
        in_tag = (in_tag || *character == '<') && *character != '>';
        *character == '\n' || !(was_in_tag || in_tag)
    };
    html.chars().filter(outside).collect()
}

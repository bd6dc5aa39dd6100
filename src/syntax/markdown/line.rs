//! One line of a Markdown file, without its markup.

use std::ops::Range;

use super::source_map::SourceMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub links: Vec<Link>,
    /// Its number in the file.
    pub number: usize,
    /// How many lists it is inside.
    pub depth: usize,
    /// Set on the first line of a list item.
    pub item: Option<Item>,
    /// It goes on the paragraph of the line before.
    pub continues: bool,
    pub(super) source_map: SourceMap,
}

#[derive(Clone, Copy, Default)]
pub struct Item {
    pub ticked: Option<bool>,
    /// Its number in an ordered list.
    pub ordinal: Option<usize>,
}

#[derive(Clone)]
pub struct Link {
    pub url: String,
    pub(super) source: Option<Range<usize>>,
}

impl Line {
    pub fn heading_level(&self) -> Option<u8> {
        match self.block {
            Block::Heading(level) => Some(level),
            _ => None,
        }
    }

    pub fn is_heading(&self) -> bool {
        self.heading_level().is_some()
    }

    pub fn is_row(&self) -> bool {
        matches!(self.block, Block::Row { .. })
    }

    pub fn is_example(&self) -> bool {
        matches!(self.block, Block::Code | Block::Quote)
    }

    pub fn ticked(&self) -> Option<bool> {
        self.item?.ticked
    }

    pub fn styled(&self, wanted: Style) -> impl Iterator<Item = Range<usize>> {
        self.styles
            .iter()
            .filter(move |(style, _)| *style == wanted)
            .map(|(_, range)| range.clone())
    }

    pub fn styled_text(&self, style: Style) -> impl Iterator<Item = &str> {
        self.styled(style).filter_map(|range| self.text.get(range))
    }

    /// A table's row as `Header: cell; Header: cell`, without its empty cells.
    pub fn named_cells(&self, header: &Self) -> String {
        let mut named = Vec::new();
        for (column, cell) in header
            .styled_text(Style::Cell)
            .zip(self.styled(Style::Cell))
        {
            let cell = self.words(cell);
            if !cell.trim_matches(['-', '—', '–']).is_empty() {
                named.push(format!("{}: {cell}", column.trim()));
            }
        }
        named.join("; ")
    }

    /// A part of the line, as prose.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut styles = Vec::new();
        for (style, styled) in &self.styles {
            let overlaps = styled.start < range.end && styled.end > range.start;
            if overlaps && *style != Style::Cell {
                let start = styled.start.max(range.start) - range.start;
                let end = styled.end.min(range.end) - range.start;
                styles.push((*style, start..end));
            }
        }
        Self {
            text: self.text.get(range.clone()).unwrap_or_default().to_owned(),
            styles,
            number: self.number,
            depth: self.depth,
            source_map: self.source_map.part(range),
            ..Self::default()
        }
    }

    /// The words in a range, without those that are struck out.
    pub fn words(&self, range: Range<usize>) -> String {
        let first_style = self
            .styles
            .partition_point(|(_, styled)| styled.end < range.start);
        let mut words = String::new();
        let mut from = range.start;
        for (style, styled) in &self.styles[first_style..] {
            if styled.end > range.end {
                break;
            }
            if *style == Style::Struck && styled.start >= range.start {
                words.push_str(self.text.get(from..styled.start).unwrap_or_default());
                from = from.max(styled.end);
            }
        }
        words.push_str(self.text.get(from..range.end).unwrap_or_default());
        words.trim().to_owned()
    }

    /// Where `words` first stand within a range, or else that range.
    pub fn narrow(&self, range: Range<usize>, words: &str) -> Range<usize> {
        let text = self.text.get(range.clone()).unwrap_or_default();
        match text.find(words) {
            Some(offset) => range.start + offset..range.start + offset + words.len(),
            None => range,
        }
    }
}

//! A heading, a row, a line of code or one statement of a paragraph, without its markup.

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
    /// The number of the file's line that it starts on.
    pub number: usize,
    /// How many lists it is inside.
    pub depth: usize,
    /// Set on the first line of a list item.
    pub item: Option<Item>,
    /// It goes on the paragraph of the line before.
    pub continues: bool,
    /// Other words of its paragraph stand before it in the file's line.
    pub(super) starts_mid_line: bool,
    pub(super) wraps: Vec<Wrap>,
    pub(super) source_map: SourceMap,
}

/// A place where the file goes on in its next line.
#[derive(Clone, Copy)]
pub(super) struct Wrap {
    pub offset: usize,
    pub number: usize,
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
    /// Where its words start in the line's text.
    pub(super) offset: usize,
    pub(super) source: Option<Range<usize>>,
}

impl Line {
    #[inline]
    pub fn heading_level(&self) -> Option<u8> {
        match self.block {
            Block::Heading(level) => Some(level),
            _ => None,
        }
    }

    #[inline]
    pub fn is_heading(&self) -> bool {
        self.heading_level().is_some()
    }

    #[inline]
    pub fn is_row(&self) -> bool {
        matches!(self.block, Block::Row { .. })
    }

    #[inline]
    pub fn is_example(&self) -> bool {
        matches!(self.block, Block::Code | Block::Quote)
    }

    #[inline]
    pub fn ticked(&self) -> Option<bool> {
        self.item?.ticked
    }

    #[inline]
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

    /// The offset lies in a code span.
    pub fn is_code_at(&self, offset: usize) -> bool {
        // Code holds no other style, so it is the first to end after any of its offsets.
        let next = self
            .styles
            .partition_point(|(_, styled)| styled.end <= offset);
        matches!(self.styles.get(next), Some((Style::Code, code)) if code.start <= offset)
    }

    /// The words from an offset on start with a link or with code.
    pub(super) fn is_reference_after(&self, offset: usize) -> bool {
        let start = self.text.len() - self.text[offset..].trim_start().len();
        let link = self.links.binary_search_by_key(&start, |link| link.offset);
        link.is_ok() || self.is_code_at(start)
    }

    pub(super) fn wraps_at(&self, offset: usize) -> bool {
        self.wraps
            .binary_search_by_key(&offset, |wrap| wrap.offset)
            .is_ok()
    }

    /// The file's line ends between the first and the last character of a range.
    pub(super) fn wraps_in(&self, range: Range<usize>) -> bool {
        let next = self
            .wraps
            .partition_point(|wrap| wrap.offset <= range.start);
        self.wraps
            .get(next)
            .is_some_and(|wrap| wrap.offset < range.end)
    }

    /// A part of the line, as prose.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut part = self.unstyled_part(range.clone());
        for (style, styled) in &self.styles {
            if *style != Style::Cell {
                part.add_overlap(*style, styled, range.start);
            }
        }
        part
    }

    /// The parts between these offsets, which are in order.
    pub(super) fn cut_at(self, cuts: &[usize]) -> Vec<Self> {
        let starts = [&[0], cuts].concat();
        let part_at = |offset| cuts.partition_point(|cut| *cut <= offset);
        let mut parts = Vec::new();
        for (position, &start) in starts.iter().enumerate() {
            let end = cuts.get(position).copied().unwrap_or(self.text.len());
            let length = self.text[start..end].trim_end().len();
            parts.push(Self {
                item: self.item.filter(|_| position == 0),
                continues: position > 0,
                starts_mid_line: position > 0 && !self.wraps_at(start),
                ..self.unstyled_part(start..start + length)
            });
        }
        for (style, styled) in &self.styles {
            for position in part_at(styled.start)..=part_at(styled.end) {
                parts[position].add_overlap(*style, styled, starts[position]);
            }
        }
        for mut link in self.links {
            let position = part_at(link.offset);
            link.offset -= starts[position];
            parts[position].links.push(link);
        }
        parts
    }

    fn unstyled_part(&self, range: Range<usize>) -> Self {
        let passed = self
            .wraps
            .partition_point(|wrap| wrap.offset <= range.start);
        Self {
            text: self.text.get(range.clone()).unwrap_or_default().to_owned(),
            number: self.wraps[..passed]
                .last()
                .map_or(self.number, |wrap| wrap.number),
            depth: self.depth,
            source_map: self.source_map.part(range),
            ..Self::default()
        }
    }

    /// Takes over what it holds of a style of the line that it was cut from at `start`.
    fn add_overlap(&mut self, style: Style, styled: &Range<usize>, start: usize) {
        let from = styled.start.saturating_sub(start);
        let to = styled.end.saturating_sub(start).min(self.text.len());
        if from < to {
            self.styles.push((style, from..to));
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

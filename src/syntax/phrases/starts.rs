//! Rules out most phrases by the first two bytes at a place in a text.

use super::notation::{Element, Piece};

/// A set of openings of one or two bytes. Different openings can share a bit.
#[derive(Clone, Copy, Default)]
pub struct Starts(u128);

impl Starts {
    const ANY: Self = Self(u128::MAX);

    pub fn of_phrase(phrase: &[Element]) -> Self {
        let mut starts = Self::default();
        for element in phrase {
            let mut may_be_empty = element.optional;
            for piece in &element.options {
                match piece {
                    Piece::Literal(word) | Piece::Stem(word) => {
                        starts.add(Self::of_opening(word.as_bytes()));
                    }
                    Piece::Positive | Piece::Zero => starts.add(Self::of_opening(b"0")),
                    Piece::LineStart => may_be_empty = true,
                    Piece::AnyWord | Piece::LineEnd => return Self::ANY,
                }
            }
            if !may_be_empty {
                return starts;
            }
        }
        Self::ANY
    }

    /// The openings that a phrase may have if it matches at the start of this text.
    pub fn of_text(text: &[u8]) -> Self {
        let mut starts = Self::of_opening(text);
        starts.add(Self::of_opening(&text[..text.len().min(1)]));
        starts
    }

    fn of_opening(word: &[u8]) -> Self {
        let number = match *word {
            [] => return Self::ANY,
            [b'0'..=b'9', ..] => 0,
            [only] => u32::from(only),
            [first, second, ..] => u32::from(first) * 27 + u32::from(second),
        };
        Self(1 << (number % u128::BITS))
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

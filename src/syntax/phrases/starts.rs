//! Rules out most phrases by the first bytes at a place in a text.

use std::borrow::Cow;

use super::notation::{Phrase, Piece};

const PLACES: usize = 4;
/// Bytes fall into this many classes, in which the letters of the alphabet all differ.
pub const CLASSES: usize = 32;

/// For each of the first bytes of a match, a bit for each class that it can be of.
#[derive(Clone, Copy, Default)]
pub struct Starts(u128);

impl Starts {
    const ANY: Self = Self(u128::MAX);

    /// Of the text at one place.
    #[inline]
    pub fn of_text(text: &[u8]) -> Self {
        let mut bits = 0;
        for place in 0..PLACES {
            if let Some(byte) = text.get(place) {
                bits |= 1 << (place * CLASSES + class(*byte));
            }
        }
        Self(bits)
    }

    pub fn of_phrase(phrase: &Phrase) -> Self {
        let mut starts = Self::default();
        for word in phrase.words() {
            let mut may_be_empty = word.is_optional();
            for piece in word.options::<Cow<'_, str>>() {
                match piece {
                    Piece::Literal(word) | Piece::Stem(word) => starts.add(word.as_bytes()),
                    Piece::Positive | Piece::Zero => {
                        (b'0'..=b'9').for_each(|digit| starts.add(&[digit]));
                    }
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

    /// Any byte may follow a short word.
    fn add(&mut self, word: &[u8]) {
        let rest = u128::MAX.checked_shl((word.len().min(PLACES) * CLASSES) as u32);
        self.0 |= Self::of_text(word).0 | rest.unwrap_or(0);
    }

    pub fn first_classes(self) -> impl Iterator<Item = usize> {
        (0..CLASSES).filter(move |class| self.0 & (1 << class) != 0)
    }

    /// If it is false, the phrase certainly does not match at that place.
    #[inline]
    pub fn allow(self, place: Self) -> bool {
        self.0 & place.0 == place.0
    }
}

#[inline]
pub fn class(byte: u8) -> usize {
    usize::from(byte) % CLASSES
}

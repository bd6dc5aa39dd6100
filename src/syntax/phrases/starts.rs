//! Rules out most phrases by the first bytes at a place in a text.

use super::notation::{Element, Piece};

const PLACES: usize = 4;
/// Bytes fall into this many classes, in which the letters of the alphabet all differ.
pub const CLASSES: usize = 32;

/// For each of the first bytes of a match, the classes that it can be of.
#[derive(Clone, Copy, Default)]
pub struct Starts([u32; PLACES]);

impl Starts {
    const ANY: Self = Self([u32::MAX; PLACES]);

    pub fn of_phrase(phrase: impl Iterator<Item = Element>) -> Self {
        let mut starts = Self::default();
        for element in phrase {
            let mut may_be_empty = element.optional;
            for piece in &element.options {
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
        for (place, classes) in self.0.iter_mut().enumerate() {
            *classes |= word.get(place).map_or(u32::MAX, |byte| 1 << class(*byte));
        }
    }

    pub fn first_classes(self) -> impl Iterator<Item = usize> {
        (0..CLASSES).filter(move |class| self.0[0] & (1 << class) != 0)
    }

    /// If it is false, the phrase certainly does not match at the start of this text.
    pub fn allow(&self, text: &[u8]) -> bool {
        let mut places = self.0.iter().zip(text);
        places.all(|(classes, byte)| classes & (1 << class(*byte)) != 0)
    }
}

pub fn class(byte: u8) -> usize {
    usize::from(byte) % CLASSES
}

//! Finds the few phrases that can start at a place in a text, by the word that stands there.

use std::borrow::Cow;

use super::notation::{Phrase, Piece};

/// First bytes fall into this many classes, in which the letters of the alphabet all differ.
const CLASSES: usize = 32;
const HEAD_BYTES: usize = size_of::<u64>();

/// The first bytes of the ASCII word that a text starts with, or else its first character.
#[derive(Clone, Copy)]
pub struct Head {
    bytes: u64,
    length: usize,
}

impl Head {
    #[inline]
    pub fn of(text: &str) -> Self {
        let mut head = Self {
            bytes: 0,
            length: 0,
        };
        for byte in text
            .bytes()
            .take(HEAD_BYTES)
            .take_while(u8::is_ascii_alphanumeric)
        {
            head.push(byte);
        }
        if head.length == 0 {
            text.bytes()
                .take(text.ceil_char_boundary(1))
                .for_each(|byte| head.push(byte));
        }
        head
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.bytes |= u64::from(byte) << (self.length * 8);
        self.length += 1;
    }

    #[inline]
    fn class(self) -> usize {
        self.bytes as usize % CLASSES
    }
}

/// A way in which a phrase can start.
struct Opening {
    bytes: u64,
    /// The bytes that count. Any may follow a stem.
    mask: u64,
    phrase: usize,
}

#[derive(Default)]
pub struct Openings([Vec<Opening>; CLASSES]);

impl Openings {
    pub fn add(&mut self, phrase: &Phrase, position: usize) {
        for word in phrase.words() {
            let mut may_be_empty = word.is_optional();
            for piece in word.options::<Cow<'_, str>>() {
                match piece {
                    Piece::Literal(word) => self.add_head(Head::of(&word), u64::MAX, position),
                    Piece::Stem(stem) => self.add_stem(&stem, position),
                    Piece::Positive | Piece::Zero => {
                        for digit in "0123456789".split_inclusive(|_| true) {
                            self.add_stem(digit, position);
                        }
                    }
                    Piece::LineStart => may_be_empty = true,
                    Piece::AnyWord | Piece::LineEnd => return self.add_anywhere(position),
                }
            }
            if !may_be_empty {
                return;
            }
        }
        self.add_anywhere(position);
    }

    fn add_stem(&mut self, stem: &str, phrase: usize) {
        let head = Head::of(stem);
        let after_it = u64::MAX.checked_shl(head.length as u32 * 8).unwrap_or(0);
        self.add_head(head, !after_it, phrase);
    }

    fn add_head(&mut self, head: Head, mask: u64, phrase: usize) {
        let bytes = head.bytes;
        self.0[head.class()].push(Opening {
            bytes,
            mask,
            phrase,
        });
    }

    fn add_anywhere(&mut self, phrase: usize) {
        for class in &mut self.0 {
            class.push(Opening {
                bytes: 0,
                mask: 0,
                phrase,
            });
        }
    }

    /// The positions of the phrases that may match a text with this head. No other does.
    #[inline]
    pub fn phrases_at(&self, head: Head) -> impl Iterator<Item = usize> {
        let class = self.0[head.class()].iter();
        class
            .filter(move |opening| head.bytes & opening.mask == opening.bytes)
            .map(|opening| opening.phrase)
    }
}

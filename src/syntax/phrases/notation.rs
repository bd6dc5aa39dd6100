//! Reads a phrase as a list writes it.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::fold;

/// Most phrases are ruled out by their first word, so the rest is read only when it is needed.
pub struct Phrase {
    /// Folded, and with stand-ins for its escapes.
    source: String,
    has_escapes: bool,
    elements: OnceLock<Vec<Element>>,
}

/// One word of a phrase.
pub struct Element {
    pub options: Vec<Piece>,
    pub optional: bool,
}

pub enum Piece<Text = String> {
    Literal(Text),
    /// The start of a word with any ending.
    Stem(Text),
    Positive,
    Zero,
    AnyWord,
    LineStart,
    LineEnd,
}

/// Each escape, the private-use character that stands in for it while the notation is read, and its meaning.
const ESCAPES: [(&str, &str, &str); 6] = [
    ("\\|", "\u{e000}", "|"),
    ("\\?", "\u{e001}", "?"),
    ("\\*", "\u{e002}", "*"),
    ("\\#", "\u{e003}", "#"),
    ("\\$", "\u{e004}", "$"),
    ("\\_", "\u{e005}", "_"),
];

impl Phrase {
    pub fn new(source: &str) -> Self {
        let mut source = fold(source).into_owned();
        let has_escapes = source.contains('\\');
        if has_escapes {
            for (escape, stand_in, _) in ESCAPES {
                source = source.replace(escape, stand_in);
            }
        }
        Self {
            source,
            has_escapes,
            elements: OnceLock::new(),
        }
    }

    /// Each word as it is written, which is all that most phrases are ever asked for.
    pub fn words(&self) -> impl Iterator<Item = Word<'_>> {
        let has_escapes = self.has_escapes;
        let words = self.source.split_whitespace();
        words.map(move |text| Word { text, has_escapes })
    }

    pub fn elements(&self) -> &[Element] {
        self.elements
            .get_or_init(|| self.words().map(Word::element).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Word<'p> {
    text: &'p str,
    has_escapes: bool,
}

impl<'p> Word<'p> {
    pub fn is_optional(self) -> bool {
        self.text.ends_with('?')
    }

    pub fn options<Text: From<Cow<'p, str>>>(self) -> impl Iterator<Item = Piece<Text>> {
        let options = self.text.trim_end_matches('?').split('|');
        options
            .filter(|option| !option.is_empty())
            .map(move |option| match option {
                "#" => Piece::Positive,
                "0" => Piece::Zero,
                "_" | "*" => Piece::AnyWord,
                "^" => Piece::LineStart,
                "$" => Piece::LineEnd,
                _ => match option.strip_suffix('*') {
                    Some(stem) => Piece::Stem(self.unescape(stem).into()),
                    None => Piece::Literal(self.unescape(option).into()),
                },
            })
    }

    fn element(self) -> Element {
        Element {
            options: self.options().collect(),
            optional: self.is_optional(),
        }
    }

    fn unescape(self, text: &'p str) -> Cow<'p, str> {
        let mut text = Cow::Borrowed(text);
        if self.has_escapes {
            for (_, stand_in, meaning) in ESCAPES {
                text = text.replace(stand_in, meaning).into();
            }
        }
        text
    }
}

//! Reads a phrase as a list writes it.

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

pub enum Piece {
    Literal(String),
    /// The start of a word with any ending.
    Stem(String),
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

    /// Parses anew, and only as many words as are taken.
    pub fn parse(&self) -> impl Iterator<Item = Element> {
        let words = self.source.split_whitespace();
        words.map(|word| parse_element(word, self.has_escapes))
    }

    pub fn elements(&self) -> &[Element] {
        self.elements.get_or_init(|| self.parse().collect())
    }
}

fn parse_element(word: &str, has_escapes: bool) -> Element {
    let options = word
        .trim_end_matches('?')
        .split('|')
        .filter(|option| !option.is_empty())
        .map(|option| parse_piece(option, has_escapes))
        .collect();
    Element {
        options,
        optional: word.ends_with('?'),
    }
}

fn parse_piece(option: &str, has_escapes: bool) -> Piece {
    match option {
        "#" => Piece::Positive,
        "0" => Piece::Zero,
        "_" | "*" => Piece::AnyWord,
        "^" => Piece::LineStart,
        "$" => Piece::LineEnd,
        _ => match option.strip_suffix('*') {
            Some(stem) => Piece::Stem(unescape(stem, has_escapes)),
            None => Piece::Literal(unescape(option, has_escapes)),
        },
    }
}

fn unescape(word: &str, has_escapes: bool) -> String {
    let mut word = word.to_owned();
    if has_escapes {
        for (_, stand_in, meaning) in ESCAPES {
            word = word.replace(stand_in, meaning);
        }
    }
    word
}

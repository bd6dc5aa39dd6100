//! An account of a run as clauses of tokens.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::Meaning;
use crate::syntax::phrases::fold;
use crate::syntax::phrases::lexicon::{Lexicon, Token, Word};
use crate::syntax::runs::marks::{self, Mark};
use crate::syntax::runs::runner::{RunOutcome, Runner};
use crate::syntax::scan::is_digit;

/// Quoted words are a test's name or a program's message, unless they are all that there is.
static QUOTED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(\S )(?:"[^"\n]*"|“[^”\n]*”|'[^'\n]*'\B)"#).ok());

const LEAD_ENDS: [&str; 4] = [": ", " → ", " -> ", " — "];

pub struct Account<'r> {
    /// Folded.
    pub text: String,
    pub marks: Vec<Mark<'r>>,
    tokens: Vec<Token<Meaning>>,
}

impl<'r> Account<'r> {
    pub fn new(lexicon: &Lexicon<Meaning>, runners: &'r [Runner], text: &str) -> Self {
        let mut marks = marks::find(runners, text);
        if marks.is_empty() {
            marks = marks_after_a_lead(runners, text);
        }
        marks.retain(|mark| !mark.pattern.at_end && mark.outcome != RunOutcome::Unknown);
        let mut account = Self {
            text: String::new(),
            marks: Vec::new(),
            tokens: Vec::new(),
        };
        let mut from = 0;
        for (position, mark) in marks.iter().enumerate() {
            account.add_prose(lexicon, &text[from..mark.range.start]);
            let start = account.text.len();
            account.text += &text[mark.range.clone()];
            account.tokens.push(Token {
                word: Word::Phrase(Meaning::Summary(position)),
                range: start..account.text.len(),
            });
            from = mark.range.end;
        }
        account.add_prose(lexicon, &text[from..]);
        account.marks = marks;
        account
    }

    fn add_prose(&mut self, lexicon: &Lexicon<Meaning>, prose: &str) {
        // The lines of Node's summary open with these, and are often pasted as one.
        let plain = fold(prose)
            .replace("(s)", "s")
            .replace(" # ", ", ")
            .replace(" ℹ ", ", ");
        let folded = with_counts_parted(&without_quotations(&plain));
        let offset = self.text.len();
        for token in lexicon.tokens(&folded) {
            let word = match token.word {
                Word::Phrase(Meaning::Joint) => Word::Pause,
                word => word,
            };
            self.tokens.push(Token {
                word,
                range: offset + token.range.start..offset + token.range.end,
            });
            self.join_fraction();
        }
        self.text += &folded;
    }

    /// Makes one token of a `40 of 42` that has just been added.
    fn join_fraction(&mut self) {
        let [.., part, joint, whole] = self.tokens.as_slice() else {
            return;
        };
        if let (Word::Number(count), Word::Phrase(Meaning::OutOf), Word::Number(total)) =
            (part.word, joint.word, whole.word)
        {
            let fraction = Token {
                word: Word::Fraction(count, total),
                range: part.range.start..whole.range.end,
            };
            self.tokens.truncate(self.tokens.len() - 3);
            self.tokens.push(fraction);
        }
    }

    /// A clause ends at a stop, and before a word such as `then` that moves the account on.
    pub fn clauses(&self) -> impl Iterator<Item = &[Token<Meaning>]> {
        let sentences = self.tokens.split(|token| token.word == Word::Stop);
        sentences.flat_map(|sentence| {
            sentence.chunk_by(|_, next| next.word != Word::Phrase(Meaning::Later))
        })
    }

    pub fn words(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }
}

/// A runner's summary often follows the command, as in `bundle exec rspec: 6 examples, 0 failures`.
fn marks_after_a_lead<'r>(runners: &'r [Runner], text: &str) -> Vec<Mark<'r>> {
    let ends = LEAD_ENDS
        .iter()
        .filter_map(|end| Some(text.find(end)? + end.len()));
    let Some(start) = ends.min().filter(|start| text[*start..].contains(is_digit)) else {
        return Vec::new();
    };
    let mut marks = marks::find(runners, &text[start..]);
    marks.retain(Mark::is_summary);
    for mark in &mut marks {
        mark.range = start + mark.range.start..start + mark.range.end;
    }
    marks
}

fn without_quotations(text: &str) -> String {
    if text.contains(['"', '“', '\''])
        && let Some(quoted) = QUOTED.as_ref()
    {
        return quoted
            .replace_all(text, |found: &Captures<'_>| {
                format!("{}quotation", &found[1])
            })
            .into_owned();
    }
    text.to_owned()
}

/// `12 passed/0 failed` has two counts, though a slash otherwise joins a name.
fn with_counts_parted(text: &str) -> String {
    let mut parted = String::new();
    for part in text.split_inclusive('/') {
        let follows_word = parted
            .strip_suffix('/')
            .is_some_and(|before: &str| before.ends_with(char::is_alphabetic));
        if follows_word && part.starts_with(|first: char| first.is_ascii_digit()) {
            parted.push(' ');
        }
        parted += part;
    }
    parted
}

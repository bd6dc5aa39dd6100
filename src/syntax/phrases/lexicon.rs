//! Cuts a text into the phrases of several lists, numbers, punctuation and plain words.

use std::ops::Range;
use std::sync::Arc;

use super::matcher::Matcher;
use super::openings::Head;
use super::words::{is_outside_names, word_end};
use super::{PhraseList, PhraseLists};

/// Phrase lists, each with what its phrases mean.
pub struct Lexicon<M> {
    lists: Vec<(M, Arc<PhraseList>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word<M> {
    Phrase(M),
    Number(i64),
    /// `40/42`.
    Fraction(i64, i64),
    /// Without its decimals.
    Percent(i64),
    /// A colon or an equals sign.
    Colon,
    /// A comma, a dash, a bar or a bracket.
    Pause,
    /// The end of a sentence or a line, or a semicolon.
    Stop,
    Plain,
}

#[derive(Clone, Debug)]
pub struct Token<M> {
    pub word: Word<M>,
    pub range: Range<usize>,
}

impl<M: Copy> Lexicon<M> {
    pub fn new(lists: &PhraseLists, meanings: &[(&str, M)]) -> Self {
        let mut lexicon = Self { lists: Vec::new() };
        for (name, meaning) in meanings {
            if let Some(list) = lists.get(*name) {
                lexicon.lists.push((*meaning, list.clone()));
            }
        }
        lexicon
    }

    /// Builds now what the first text would have to wait for.
    pub fn prepare(&self) {
        for (_, list) in &self.lists {
            list.ascii_matcher();
        }
    }

    /// The tokens of folded text. The longest phrase wins, and of equals the one whose list comes first.
    pub fn tokens(&self, text: &str) -> Vec<Token<M>> {
        let matchers: Vec<_> = self
            .lists
            .iter()
            .map(|(meaning, list)| (*meaning, list.matcher(text)))
            .collect();
        let mut tokens = Vec::new();
        let mut start = 0;
        while let Some(character) = text[start..].chars().next() {
            let found = phrase(&matchers, text, start)
                .or_else(|| number(text, start))
                .or_else(|| other(text, start, character));
            let Some((word, end)) = found else {
                start += character.len_utf8();
                continue;
            };
            tokens.push(Token {
                word,
                range: start..end,
            });
            start = end;
        }
        tokens
    }
}

fn phrase<M: Copy>(
    matchers: &[(M, &Matcher)],
    text: &str,
    start: usize,
) -> Option<(Word<M>, usize)> {
    if text[start..].starts_with(char::is_whitespace) {
        return None;
    }
    let head = Head::of(&text[start..]);
    let mut longest = None;
    for (meaning, matcher) in matchers {
        if let Some(end) = matcher.match_at(text, start, head, &|_| true)
            && longest.is_none_or(|(_, longest_end)| end > longest_end)
        {
            longest = Some((Word::Phrase(*meaning), end));
        }
    }
    longest
}

fn number<M>(text: &str, start: usize) -> Option<(Word<M>, usize)> {
    let (value, end) = integer(text, start)?;
    let after_decimals = match text[end..]
        .strip_prefix('.')
        .and_then(|_| integer(text, end + 1))
    {
        Some((_, after)) => after,
        None => end,
    };
    if text[after_decimals..].starts_with('%') {
        return Some((Word::Percent(value), after_decimals + 1));
    }
    if text[end..].starts_with('/')
        && let Some((total, after)) = integer(text, end + 1)
    {
        return Some((Word::Fraction(value, total), after));
    }
    is_outside_names(text, end).then_some((Word::Number(value), end))
}

/// Commas may part the thousands.
fn integer(text: &str, start: usize) -> Option<(i64, usize)> {
    let digits_at = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = start + digits_at(start);
    while end > start && text[end..].starts_with(',') && digits_at(end + 1) == 3 {
        end += ",000".len();
    }
    if end == start {
        return None;
    }
    Some((text[start..end].replace(',', "").parse().ok()?, end))
}

/// `None` for white space and for signs that mean nothing here.
fn other<M>(text: &str, start: usize, character: char) -> Option<(Word<M>, usize)> {
    let mut end = start + character.len_utf8();
    let rest = &text[end..];
    let is_before_space = rest.chars().next().is_none_or(char::is_whitespace);
    let word = match character {
        ';' | '\n' | '；' | '。' => Word::Stop,
        '.' | '!' if is_before_space => Word::Stop,
        ':' | '=' | '：' => Word::Colon,
        // `Failures (0)` gives a count as a colon would.
        '(' if integer(text, end).is_some_and(|(_, after)| text[after..].starts_with(')')) => {
            Word::Colon
        }
        ',' | '，' | '、' | '(' | ')' | '（' | '）' | '[' | ']' | '—' | '–' | '|' | '·' => {
            Word::Pause
        }
        '-' | '/' if is_before_space => Word::Pause,
        _ if character.is_alphanumeric() => {
            // A name such as `src/app.py` is one word.
            while !is_outside_names(text, end) {
                end = word_end(text, text.ceil_char_boundary(end + 1));
            }
            Word::Plain
        }
        _ => return None,
    };
    Some((word, end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::phrases::tests::list_of;

    #[test]
    fn takes_the_longest_phrase_and_keeps_names_whole() {
        let lists = [("short", "fail"), ("long", "fail fast")]
            .map(|(name, phrase)| (name.to_owned(), Arc::new(list_of(phrase))));
        let lists = PhraseLists(Arc::new(lists.into()));
        let lexicon = Lexicon::new(&lists, &[("short", 's'), ("long", 'l')]);
        let tokens = lexicon.tokens("1,024 fail, fail fast: 3/4 of src/fail.py 99.5% 0.3s.");
        let words: Vec<Word<char>> = tokens.iter().map(|token| token.word).collect();
        let expected = [
            Word::Number(1024),
            Word::Phrase('s'),
            Word::Pause,
            Word::Phrase('l'),
            Word::Colon,
            Word::Fraction(3, 4),
            Word::Plain,
            Word::Plain,
            Word::Percent(99),
            Word::Plain,
            Word::Stop,
        ];
        assert_eq!(words, expected);
    }
}

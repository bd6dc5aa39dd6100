//! Phrase lists: whole-word matching in any script, with nothing to compile at start-up but what is used.
//! `docs/writing-rules.md` gives the notation.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use serde::Deserialize;

/// How far back a guard may start.
const GUARD_REACH: usize = 64;
const ELEMENTS_IN_A_PHRASE: usize = 12;

/// One file's part of a list.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ListPart {
    pub doc: String,
    pub phrases: Vec<String>,
    pub unless_after: Vec<String>,
    pub unless_before: Vec<String>,
}

impl ListPart {
    /// The first phrase that cannot be used, with the reason.
    pub fn fault(&self) -> Option<(&str, &'static str)> {
        self.phrases
            .iter()
            .chain(&self.unless_after)
            .chain(&self.unless_before)
            .find_map(|source| {
                let phrase = parse(source);
                let reason = if phrase.iter().all(|element| element.optional) {
                    "a phrase needs a word that is not optional"
                } else if phrase.len() > ELEMENTS_IN_A_PHRASE {
                    "a phrase may have at most 12 words"
                } else {
                    return None;
                };
                Some((source.as_str(), reason))
            })
    }
}

#[derive(Default)]
pub struct PhraseList {
    /// The built-in parts, as JSON.
    bundled: &'static str,
    pub added: Vec<ListPart>,
    /// For ASCII text and for any text: most phrases are of other languages and cannot match the first.
    matchers: [OnceLock<Matcher>; 2],
}

impl PhraseList {
    pub fn bundled(json: &'static str) -> Self {
        Self {
            bundled: json,
            ..Self::default()
        }
    }

    pub fn parts(&self) -> Vec<ListPart> {
        let mut parts: Vec<ListPart> = serde_json::from_str(self.bundled).unwrap_or_default();
        parts.extend(self.added.iter().cloned());
        parts
    }

    fn matcher(&self, text: &str) -> &Matcher {
        let ascii = text.is_ascii();
        self.matchers[usize::from(ascii)].get_or_init(|| Matcher::new(&self.parts(), ascii))
    }

    /// The matches in folded text, in order of their start.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let matcher = (!text.is_empty()).then(|| self.matcher(text));
        text.char_indices()
            .filter_map(move |(start, _)| Some(start..matcher?.match_at(text, start, &|_| true)?))
    }

    pub fn opens(&self, text: &str) -> bool {
        self.opens_and(text, &|_| true)
    }

    pub fn says(&self, text: &str) -> bool {
        self.opens_and(text, &|end| !text[end..].contains(char::is_alphanumeric))
    }

    /// Symbols before the first word, such as an emoji, do not count as words.
    fn opens_and(&self, text: &str, ends_well: &dyn Fn(usize) -> bool) -> bool {
        if text.is_empty() {
            return false;
        }
        let (matcher, first_word) = (
            self.matcher(text),
            text.find(char::is_alphanumeric).unwrap_or(text.len()),
        );
        let mut starts = text
            .char_indices()
            .map(|(start, _)| start)
            .take_while(|start| *start <= first_word);
        starts.any(|start| matcher.match_at(text, start, ends_well).is_some())
    }
}

/// Lower case with one kind of apostrophe: the form in which phrases and text are compared.
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        text.to_lowercase()
            .replace(['’', 'ʼ', '‘'], "'")
            .replace('\u{fe0f}', "")
            .into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

struct Matcher {
    phrases: Vec<Phrase>,
    by_first_byte: Vec<Vec<usize>>,
    from_anywhere: Vec<usize>,
    unless_after: Vec<Phrase>,
    unless_before: Vec<Phrase>,
}

impl Matcher {
    fn new(parts: &[ListPart], ascii: bool) -> Self {
        let can_match = |source: &&String| {
            !ascii
                || source
                    .split_whitespace()
                    .all(|it| it.ends_with('?') || it.split('|').any(str::is_ascii))
        };
        let parsed = |select: fn(&ListPart) -> &Vec<String>| -> Vec<Phrase> {
            parts
                .iter()
                .flat_map(select)
                .filter(can_match)
                .map(|source| parse(source))
                .collect()
        };
        let phrases = parsed(|part| &part.phrases);
        let (mut by_first_byte, mut from_anywhere) = (vec![Vec::new(); 256], Vec::new());
        for (index, phrase) in phrases.iter().enumerate() {
            match first_bytes(phrase) {
                Some(bytes) => bytes
                    .into_iter()
                    .for_each(|byte| by_first_byte[usize::from(byte)].push(index)),
                None => from_anywhere.push(index),
            }
        }
        by_first_byte.iter_mut().for_each(Vec::dedup);
        let (unless_after, unless_before) = (
            parsed(|part| &part.unless_after),
            parsed(|part| &part.unless_before),
        );
        Self {
            phrases,
            by_first_byte,
            from_anywhere,
            unless_after,
            unless_before,
        }
    }

    /// The end of the longest match that starts here.
    fn match_at(
        &self,
        text: &str,
        start: usize,
        ends_well: &dyn Fn(usize) -> bool,
    ) -> Option<usize> {
        let bytes = text.as_bytes();
        let inside_word = start > 0
            && bytes[start - 1].is_ascii_alphanumeric()
            && bytes[start].is_ascii_alphanumeric();
        if inside_word || bytes[start].is_ascii_whitespace() {
            return None;
        }
        let unguarded = |end| {
            ends_well(end)
                && self
                    .unless_before
                    .iter()
                    .all(|it| walk(it, text, end, &|_| true).is_none())
        };
        let candidates = self.by_first_byte[usize::from(bytes[start])]
            .iter()
            .chain(&self.from_anywhere);
        let end = candidates
            .filter_map(|index| walk(&self.phrases[*index], text, start, &unguarded))
            .max()?;
        (end > start && !self.follows_guard(text, start)).then_some(end)
    }

    fn follows_guard(&self, text: &str, start: usize) -> bool {
        let reaches = |end: usize| end <= start && skip_blanks(text, end) == start;
        let mut starts =
            (start.saturating_sub(GUARD_REACH)..start).filter(|from| text.is_char_boundary(*from));
        !self.unless_after.is_empty()
            && starts.any(|from| {
                self.unless_after
                    .iter()
                    .any(|guard| walk(guard, text, from, &reaches).is_some())
            })
    }
}

type Phrase = Vec<Element>;

struct Element {
    options: Vec<Piece>,
    optional: bool,
}

enum Piece {
    Literal(String),
    /// The start of a word with any ending.
    Stem(String),
    Positive,
    Zero,
    AnyWord,
    LineStart,
    LineEnd,
}

fn parse(source: &str) -> Phrase {
    // Escaped characters hide in the private use area while the notation is read.
    const ESCAPES: [(&str, char, &str); 6] = [
        ("\\|", '\u{e000}', "|"),
        ("\\?", '\u{e001}', "?"),
        ("\\*", '\u{e002}', "*"),
        ("\\#", '\u{e003}', "#"),
        ("\\$", '\u{e004}', "$"),
        ("\\_", '\u{e005}', "_"),
    ];
    let mut source = fold(source).into_owned();
    let escapes: &[_] = if source.contains('\\') { &ESCAPES } else { &[] };
    for (escape, hidden, _) in escapes {
        source = source.replace(escape, &hidden.to_string());
    }
    let reveal = |word: &str| {
        escapes
            .iter()
            .fold(word.to_owned(), |word, (_, hidden, plain)| {
                word.replace(*hidden, plain)
            })
    };
    let piece = |option: &str| match option {
        "#" => Piece::Positive,
        "0" => Piece::Zero,
        "_" | "*" => Piece::AnyWord,
        "^" => Piece::LineStart,
        "$" => Piece::LineEnd,
        _ => option.strip_suffix('*').map_or_else(
            || Piece::Literal(reveal(option)),
            |stem| Piece::Stem(reveal(stem)),
        ),
    };
    let element = |word: &str| Element {
        options: word
            .trim_end_matches('?')
            .split('|')
            .filter(|option| !option.is_empty())
            .map(piece)
            .collect(),
        optional: word.ends_with('?'),
    };
    source.split_whitespace().map(element).collect()
}

/// The bytes that a match can start with; `None` for any.
fn first_bytes(phrase: &[Element]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for element in phrase {
        let mut may_be_empty = element.optional;
        for piece in &element.options {
            match piece {
                Piece::Literal(word) | Piece::Stem(word) => bytes.extend(word.bytes().next()),
                Piece::Positive | Piece::Zero => bytes.extend(b'0'..=b'9'),
                Piece::LineStart => may_be_empty = true,
                Piece::AnyWord | Piece::LineEnd => return None,
            }
        }
        if !may_be_empty {
            return Some(bytes);
        }
    }
    None
}

/// Matches the elements from `at`, and gives the first end that `accept` agrees to.
fn walk(
    elements: &[Element],
    text: &str,
    at: usize,
    accept: &dyn Fn(usize) -> bool,
) -> Option<usize> {
    let Some((element, rest)) = elements.split_first() else {
        return accept(at).then_some(at);
    };
    let start = skip_blanks(text, at);
    let mut ends = element
        .options
        .iter()
        .filter_map(|piece| piece_end(piece, text, at, start));
    let taken = ends.find_map(|end| walk(rest, text, end, accept));
    taken.or_else(|| {
        element
            .optional
            .then(|| walk(rest, text, at, accept))
            .flatten()
    })
}

/// A line end parts two phrases as a full stop would, so only other white space is skipped.
fn skip_blanks(text: &str, at: usize) -> usize {
    text.len()
        - text[at..]
            .trim_start_matches(|it: char| it.is_whitespace() && it != '\n')
            .len()
}

fn piece_end(piece: &Piece, text: &str, at: usize, start: usize) -> Option<usize> {
    let rest = &text[start..];
    let word_end = |from: usize| {
        text[from..]
            .find(|it| !is_word(it))
            .map_or(text.len(), |length| from + length)
    };
    let end = match piece {
        Piece::LineStart => {
            let previous = text[..start]
                .chars()
                .rev()
                .take(GUARD_REACH)
                .find(|it| it.is_alphanumeric() || *it == '\n');
            return previous.is_none_or(|it| it == '\n').then_some(at);
        }
        Piece::LineEnd => {
            let next = rest
                .chars()
                .take(GUARD_REACH)
                .find(|it| it.is_alphanumeric() || *it == '\n');
            return next.is_none_or(|it| it == '\n').then_some(at);
        }
        Piece::Literal(word) => rest.starts_with(word).then_some(start + word.len())?,
        Piece::Stem(stem) => rest
            .starts_with(stem)
            .then(|| word_end(start + stem.len()))?,
        Piece::AnyWord => {
            start
                + rest
                    .chars()
                    .next()
                    .filter(|it| it.is_alphanumeric())?
                    .len_utf8()
        }
        Piece::Positive | Piece::Zero => {
            let digits = rest[..rest
                .bytes()
                .take_while(|byte| byte.is_ascii_digit() || *byte == b',')
                .count()]
                .trim_end_matches(',');
            let zero = digits.bytes().all(|digit| matches!(digit, b'0' | b','));
            (digits.starts_with(|it: char| it.is_ascii_digit())
                && zero == matches!(piece, Piece::Zero))
            .then_some(start + digits.len())?
        }
    };
    let end = if matches!(piece, Piece::AnyWord) {
        word_end(end)
    } else {
        end
    };
    (parts_words(text, start) && parts_words(text, end)).then_some(end)
}

/// Scripts that are written without spaces have no word boundaries to respect.
fn is_word(character: char) -> bool {
    let unspaced = matches!(character, '\u{3000}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}');
    (character.is_alphanumeric() && !unspaced) || character == '_'
}

/// This offset is not inside a word, a number such as `1.0`, or a name such as `run-time` or `src/open`.
fn parts_words(text: &str, at: usize) -> bool {
    let (mut before, mut after) = (text[..at].chars().rev(), text[at..].chars());
    let joined = |left: Option<char>, joint: char, right: Option<char>| match (left, right) {
        (Some(left), Some(right)) if left.is_ascii_digit() && right.is_ascii_digit() => {
            matches!(joint, '.' | ',')
        }
        (Some(left), Some(right)) => {
            is_word(left) && is_word(right) && matches!(joint, '-' | '/' | '.')
        }
        _ => false,
    };
    match (before.next(), after.next()) {
        (Some(left), Some(right)) if is_word(left) && is_word(right) => false,
        (Some(left), Some(right)) => {
            !joined(Some(left), right, after.next()) && !joined(before.next(), left, Some(right))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mentions(phrase: &str, text: &str) -> bool {
        let part = ListPart {
            phrases: vec![phrase.into()],
            unless_after: vec!["0".into()],
            ..ListPart::default()
        };
        PhraseList {
            added: vec![part],
            ..PhraseList::default()
        }
        .find(&fold(text))
        .next()
        .is_some()
    }

    #[test]
    fn matches_whole_words_only() {
        assert!(mentions("not run", "Tests NOT  RUN."));
        for text in [
            "not runtime",
            "not run-time",
            "cannot run",
            "knot run",
            "not\nrun",
        ] {
            assert!(!mentions("not run", text), "{text}");
        }
    }

    #[test]
    fn a_guard_needs_a_whole_number() {
        assert!(!mentions("not run", "0 not run"));
        assert!(mentions("not run", "10 not run"));
        assert!(mentions("not run", "v1.0 not run"));
    }

    #[test]
    fn reads_the_notation() {
        assert!(mentions("# tests? pass*", "8/8 passed"));
        assert!(!mentions("# pass*", "0 passed"));
        assert!(mentions("\\|\\| true $", "make || true"));
        assert!(mentions("未 运行|执行", "测试未运行"));
        assert!(mentions("didn't run", "didn’t run"));
    }
}

//! Phrase lists: whole-word matching in any script, with nothing to compile at start-up but what is used.
//! `docs/writing-rules.md` gives the notation.

pub mod lexicon;
mod matcher;
mod notation;
mod openings;
mod words;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use matcher::Matcher;
use notation::Phrase;
use openings::Head;

use super::key::has_only_ascii_letters;

const ELEMENTS_IN_A_PHRASE: usize = 12;
const APOSTROPHES: [char; 3] = ['’', 'ʼ', '‘'];
/// It may or may not follow a sign such as `⚠`.
const EMOJI_STYLE: char = '\u{fe0f}';

/// All the lists, by name.
#[derive(Clone, Default)]
pub struct PhraseLists(pub Arc<BTreeMap<String, Arc<PhraseList>>>);

impl std::ops::Deref for PhraseLists {
    type Target = BTreeMap<String, Arc<PhraseList>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// As the functions of these names do in a rule.
impl PhraseLists {
    pub fn mentions(&self, list: &str, text: &str) -> bool {
        self.get(list)
            .is_some_and(|list| list.find(&fold(text)).next().is_some())
    }

    pub fn quote(&self, list: &str, text: &str) -> Option<String> {
        let text = fold(text);
        let found = self.get(list)?.find(&text).next()?;
        Some(text[found].to_owned())
    }

    /// Each phrase of the list that the text has.
    pub fn quotes(&self, list: &str, text: &str) -> BTreeSet<String> {
        let text = fold(text);
        let found = self.get(list).into_iter().flat_map(|list| list.find(&text));
        found.map(|range| text[range].to_owned()).collect()
    }

    pub fn opens(&self, list: &str, text: &str) -> bool {
        self.get(list).is_some_and(|list| list.opens(&fold(text)))
    }

    pub fn says(&self, list: &str, text: &str) -> bool {
        self.get(list).is_some_and(|list| list.says(&fold(text)))
    }
}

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
        let guards = self.unless_after.iter().chain(&self.unless_before);
        for source in self.phrases.iter().chain(guards) {
            let phrase = Phrase::new(source);
            if phrase.words().all(|word| word.is_optional()) {
                return Some((source, "a phrase needs a word that is not optional"));
            }
            if phrase.words().count() > ELEMENTS_IN_A_PHRASE {
                return Some((source, "a phrase may have at most 12 words"));
            }
        }
        None
    }
}

#[derive(Default)]
pub struct PhraseList {
    /// The built-in parts, as JSON.
    bundled: &'static str,
    /// The same with only the phrases that can match a text whose letters are all ASCII.
    bundled_for_ascii: &'static str,
    pub added: Vec<ListPart>,
    /// Most phrases are of other languages and cannot match such a text, so it has a matcher without them.
    ascii_matcher: OnceLock<Matcher>,
    full_matcher: OnceLock<Matcher>,
}

impl PhraseList {
    pub fn bundled(json: &'static str, json_for_ascii: &'static str) -> Self {
        Self {
            bundled: json,
            bundled_for_ascii: json_for_ascii,
            ..Self::default()
        }
    }

    pub fn parts(&self) -> Vec<ListPart> {
        self.parts_with(self.bundled)
    }

    fn parts_with(&self, bundled: &str) -> Vec<ListPart> {
        let mut parts: Vec<ListPart> = serde_json::from_str(bundled).unwrap_or_default();
        parts.extend(self.added.iter().cloned());
        parts
    }

    fn matcher(&self, text: &str) -> &Matcher {
        if has_only_ascii_letters(text) {
            self.ascii_matcher()
        } else {
            self.full_matcher
                .get_or_init(|| Matcher::new(&self.parts()))
        }
    }

    fn ascii_matcher(&self) -> &Matcher {
        self.ascii_matcher
            .get_or_init(|| Matcher::new(&self.parts_with(self.bundled_for_ascii)))
    }

    /// The matches in folded text, in order of their start.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        // An empty text is no reason to build a matcher.
        let mut matcher = None;
        possible_starts(text).filter_map(move |start| {
            let matcher = matcher.get_or_insert_with(|| self.matcher(text));
            let end = matcher.match_at(text, start, Head::of(&text[start..]), &|_| true)?;
            Some(start..end)
        })
    }

    /// The folded text starts with a phrase.
    pub fn opens(&self, text: &str) -> bool {
        self.opens_and(text, &|_| true)
    }

    /// The folded text is a phrase, with no other words.
    pub fn says(&self, text: &str) -> bool {
        self.opens_and(text, &|end| !text[end..].contains(char::is_alphanumeric))
    }

    /// Symbols before the first word, such as an emoji, do not count as words.
    fn opens_and(&self, text: &str, ends_well: &dyn Fn(usize) -> bool) -> bool {
        if text.is_empty() {
            return false;
        }
        let matcher = self.matcher(text);
        let first_word = text.find(char::is_alphanumeric).unwrap_or(text.len());
        possible_starts(text)
            .take_while(|start| *start <= first_word)
            .any(|start| {
                matcher
                    .match_at(text, start, Head::of(&text[start..]), ends_well)
                    .is_some()
            })
    }
}

/// No phrase starts at a blank, or inside an ASCII word.
fn possible_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next;
            let rest = &text.as_bytes()[start..];
            next += rest
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            if next > start {
                return Some(start);
            }
            let character = text[start..].chars().next()?;
            next += character.len_utf8();
            if !character.is_whitespace() {
                return Some(start);
            }
        }
    })
}

/// Lower case with one kind of apostrophe: the form in which phrases and text are compared.
pub fn fold(text: &str) -> Cow<'_, str> {
    let changes = |character: char| {
        !character.is_ascii()
            && (character.is_uppercase()
                || APOSTROPHES.contains(&character)
                || character == EMOJI_STYLE)
    };
    if !text.is_ascii() && text.contains(changes) {
        text.to_lowercase()
            .replace(APOSTROPHES, "'")
            .replace(EMOJI_STYLE, "")
            .into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn list_of(phrase: &str) -> PhraseList {
        let part = ListPart {
            phrases: vec![phrase.into()],
            unless_after: vec!["0".into()],
            ..ListPart::default()
        };
        PhraseList {
            added: vec![part],
            ..PhraseList::default()
        }
    }

    fn mentions(phrase: &str, text: &str) -> bool {
        list_of(phrase).find(&fold(text)).next().is_some()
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

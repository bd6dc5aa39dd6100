//! The spellings of headings, labels and statuses, from `rules/vocabulary/` and from a team's own files.

mod spellings;
mod words;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use spellings::{Spelling, Spellings};
use words::{holds_words, strip_any};

use super::labels::key;
use super::scan::{is_spaced_letter, is_word_edge};
use crate::bundle;

/// How the names of the entries start that can stand before a colon.
const LABEL_TABLES: [&str; 8] = [
    "sections.",
    "short-sections.",
    "log-labels.",
    "amendment-labels.",
    "readme-labels.",
    "standard.label",
    "standard.own-label",
    "review.field",
];

const USUAL_KEY_BYTES: usize = 14;

/// One file: for each table, the spellings of each of its entries.
pub type VocabularyFile = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// The spellings of all languages together, in entries with names such as `sections.goal`.
///
/// Methods that take a `key` want the result of [`key`]. Those that take a `text` ignore letter case alone.
#[derive(Default)]
pub struct Vocabulary {
    entries: FxHashMap<&'static str, Entry>,
    /// The names of the entries that have a spelling with this key.
    names_by_key: FxHashMap<Spelling, Vec<&'static str>>,
    longest_key: usize,
}

struct Entry {
    keys: Spellings,
    lowercase: Spellings,
}

impl Vocabulary {
    pub fn built_in() -> Self {
        let mut vocabulary = Self::default();
        let key_bytes: usize = bundle::VOCABULARY.iter().map(|(.., keys)| keys.len()).sum();
        vocabulary.names_by_key.reserve(key_bytes / USUAL_KEY_BYTES);
        for (name, lowercase, keys) in bundle::VOCABULARY {
            let entry = Entry {
                keys: Spellings::new(keys),
                lowercase: Spellings::new(lowercase),
            };
            for key in keys.lines() {
                vocabulary.index(name, key.into());
            }
            vocabulary.entries.insert(name, entry);
        }
        vocabulary
    }

    /// Adds a team's spellings. A failure is the name of an entry that no reader uses.
    pub fn add(&mut self, file: VocabularyFile) -> Result<(), String> {
        for (table, entries) in file {
            for (entry, spellings) in entries {
                let name = format!("{table}.{entry}");
                let Some((&name, _)) = self.entries.get_key_value(name.as_str()) else {
                    return Err(name);
                };
                for spelling in &spellings {
                    self.insert(name, spelling);
                }
            }
        }
        Ok(())
    }

    /// An empty spelling or key would match everywhere, so it is left out.
    fn insert(&mut self, name: &'static str, spelling: &str) {
        let Some(entry) = self.entries.get_mut(name) else {
            return;
        };
        let lowercase = Spelling::from(spelling.trim().to_lowercase());
        if lowercase.is_empty() || entry.lowercase.all().contains(&lowercase) {
            return;
        }
        entry.lowercase.add(lowercase);

        let key = Spelling::from(key(spelling));
        if key.is_empty() {
            return;
        }
        entry.keys.add(key.clone());
        self.index(name, key);
    }

    fn index(&mut self, name: &'static str, key: Spelling) {
        self.longest_key = self.longest_key.max(key.len());
        self.names_by_key.entry(key).or_default().push(name);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        bundle::VOCABULARY.iter().map(|(name, ..)| *name)
    }

    /// The key is a spelling of the entry.
    pub fn is(&self, name: &str, key: &str) -> bool {
        self.lookup(&[(name, ())], key).is_some()
    }

    /// The key is a spelling of any label or section.
    pub fn is_label(&self, key: &str) -> bool {
        let is_label = |name: &&str| LABEL_TABLES.iter().any(|table| name.starts_with(table));
        self.names_by_key
            .get(key)
            .is_some_and(|names| names.iter().any(is_label))
    }

    /// The key starts with a spelling of the entry, as whole words.
    pub fn opens(&self, name: &str, key: &str) -> bool {
        self.lookup_opening(&[(name, ())], key).is_some()
    }

    /// The meaning of the first of these entries that has the key as a spelling.
    pub fn lookup<T: Copy>(&self, meanings: &[(&str, T)], key: &str) -> Option<T> {
        let names = self.names_by_key.get(key)?;
        for (name, meaning) in meanings {
            debug_assert!(self.entries.contains_key(*name), "no entry {name}");
            if names.contains(name) {
                return Some(*meaning);
            }
        }
        None
    }

    /// Like [`Self::lookup`], for the fewest words at the start of the key that are a spelling.
    pub fn lookup_opening<T: Copy>(&self, meanings: &[(&str, T)], key: &str) -> Option<T> {
        let spaces = (0..key.len()).filter(|offset| key.as_bytes()[*offset] == b' ');
        spaces
            .chain([key.len()])
            .take_while(|end| *end <= self.longest_key)
            .find_map(|end| self.lookup(meanings, &key[..end]))
    }

    /// The key holds a spelling of the entry, as whole words.
    pub fn mentions(&self, name: &str, key: &str) -> bool {
        let spellings = self.entry(name).keys.all();
        spellings.iter().any(|spelling| holds_words(key, spelling))
    }

    /// The text holds a spelling of the entry, as whole words: what stands before and after the first.
    pub fn split_once<'t>(&self, name: &str, text: &'t str) -> Option<(&'t str, &'t str)> {
        let spellings = self.entry(name).lowercase.all();
        let mut is_in_word = false;
        for (start, character) in text.char_indices() {
            let follows_letter = std::mem::replace(&mut is_in_word, is_spaced_letter(character));
            if character != ' ' && !(follows_letter && is_in_word) {
                let mut rests = strip_any(spellings, &text[start..]);
                if let Some(rest) = rests.find(|rest| is_word_edge(text, text.len() - rest.len())) {
                    return Some((&text[..start], rest));
                }
            }
        }
        None
    }

    /// The parts of a text between the spellings of a conjunction.
    pub fn split<'t>(&self, name: &str, text: &'t str) -> Vec<&'t str> {
        let mut parts = Vec::new();
        let mut part_start = 0;
        let mut searched = 0;
        while let Some((before, after)) = self.split_once(name, &text[searched..]) {
            let word_start = searched + before.len();
            searched = text.len() - after.len();
            // Neither the `or` of `on-or-off` nor the `O` of `I/O` parts anything.
            let is_spaced = before.ends_with(' ') && after.starts_with(' ');
            if is_spaced || !text[word_start..].starts_with(is_spaced_letter) {
                parts.push(&text[part_start..word_start]);
                part_start = searched;
            }
        }
        parts.push(&text[part_start..]);
        parts
    }

    /// The rest of the text after each spelling that it starts with, even in the middle of a word.
    pub fn after_prefix<'t>(&self, name: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
        strip_any(self.entry(name).lowercase.all(), text)
    }

    /// The rest of the text after a spelling that it starts with, as whole words.
    pub fn strip_first_words<'t>(&self, name: &str, text: &'t str) -> Option<&'t str> {
        self.after_prefix(name, text)
            .find(|rest| is_word_edge(text, text.len() - rest.len()))
            .map(str::trim_start)
    }

    /// The text before a spelling that it ends with in lower case, as whole words.
    pub fn strip_last_words<'t>(&self, name: &str, text: &'t str) -> Option<&'t str> {
        let spellings = self.entry(name).lowercase.all().iter();
        spellings
            .filter_map(|spelling| text.strip_suffix(&**spelling))
            .find(|before| is_word_edge(text, before.len()))
            .map(str::trim_end)
    }

    fn entry(&self, name: &str) -> &Entry {
        static EMPTY: Entry = Entry {
            keys: Spellings::new(""),
            lowercase: Spellings::new(""),
        };
        debug_assert!(self.entries.contains_key(name), "no entry {name}");
        self.entries.get(name).unwrap_or(&EMPTY)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use super::*;

    fn files_in(folder: &str) -> BTreeMap<String, String> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut files = BTreeMap::new();
        for entry in std::fs::read_dir(folder).unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            if name.ends_with(".toml") {
                files.insert(name, std::fs::read_to_string(entry.path()).unwrap());
            }
        }
        files
    }

    #[test]
    fn every_language_has_every_entry() {
        let files = files_in("rules/vocabulary");
        assert!(files.keys().eq(files_in("rules/phrases").keys()));

        let vocabulary = Vocabulary::built_in();
        for (language, text) in files {
            let file: VocabularyFile = toml::from_str(&text).unwrap();
            for name in vocabulary.names() {
                let (table, entry) = name.split_once('.').unwrap();
                let spellings = file.get(table).and_then(|table| table.get(entry));
                let is_filled = spellings.is_some_and(|spellings| !spellings.is_empty());
                assert!(is_filled, "{language} lacks {name}");
            }
        }
    }

    #[test]
    fn a_spelling_has_one_meaning_in_its_table() {
        for (key, names) in Vocabulary::built_in().names_by_key {
            let mut meanings: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
            for name in names {
                // Japanese and Chinese have one word for `phase` and `phases`.
                if name == "near-misses.phases" {
                    continue;
                }
                let name = name.trim_start_matches("short-");
                let (table, entry) = name.split_once('.').unwrap();
                meanings.entry(table).or_default().insert(entry);
            }
            // Ukrainian has one word for `task` and `tasks`.
            meanings.remove("words");
            for (table, entries) in meanings {
                assert_eq!(entries.len(), 1, "`{key}` in {table}: {entries:?}");
            }
        }
    }

    #[test]
    fn matches_whole_words_in_any_script() {
        let vocabulary = Vocabulary::built_in();
        assert!(vocabulary.is("sections.log", &key("9. Completion and Log")));
        assert!(vocabulary.opens("sections.goal", &key("ЦЕЛЬ задачи")));
        assert!(!vocabulary.opens("sections.goal", &key("Goalkeeper")));
        assert!(vocabulary.mentions("counts.part", &key("第一阶段")));
        assert!(!vocabulary.mentions("counts.part", &key("Backstage")));
        assert_eq!(
            vocabulary.strip_first_words("words.task", "TÂCHE 3"),
            Some("3")
        );
        assert_eq!(
            vocabulary.split("words.or", "order or on-or-off或否"),
            ["order ", " on-or-off", "否"]
        );
    }

    #[test]
    fn a_blank_spelling_matches_nothing() {
        let mut vocabulary = Vocabulary::built_in();
        let file = "sections.goal = ['', '✅']\nwords.or = [' ']";
        vocabulary.add(toml::from_str(file).unwrap()).unwrap();
        assert!(!vocabulary.is("sections.goal", ""));
        assert_eq!(vocabulary.split("words.or", "a b"), ["a b"]);
    }
}

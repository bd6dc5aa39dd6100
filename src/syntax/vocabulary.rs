//! The spellings of headings, labels and statuses, from `rules/vocabulary/` and from a team's own files.

use std::collections::BTreeMap;

use crate::bundle;

/// One file: for each table, the spellings of each of its entries.
pub type VocabularyFile = BTreeMap<String, BTreeMap<String, Vec<String>>>;

/// The spellings of all languages together, by names such as `sections.goal`.
pub struct Vocabulary {
    entries: BTreeMap<String, Vec<String>>,
}

impl Vocabulary {
    pub fn built_in() -> Self {
        let mut entries = BTreeMap::new();
        for (name, spellings) in bundle::VOCABULARY {
            entries.insert(
                (*name).to_owned(),
                spellings
                    .iter()
                    .map(|spelling| (*spelling).to_owned())
                    .collect(),
            );
        }
        Self { entries }
    }

    /// Adds a team's spellings. A failure is the name of an entry that no reader uses.
    pub fn add(&mut self, file: VocabularyFile) -> Result<(), String> {
        for (table, entries) in file {
            for (key, spellings) in entries {
                let name = format!("{table}.{key}");
                self.entries.get_mut(&name).ok_or(name)?.extend(spellings);
            }
        }
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn spellings(&self, name: &str) -> &[String] {
        debug_assert!(
            self.entries.contains_key(name),
            "the vocabulary has no entry {name}"
        );
        self.entries
            .get(name)
            .map(Vec::as_slice)
            .unwrap_or_default()
    }
}

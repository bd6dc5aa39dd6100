//! Gathers what rules rest on: terms, phrases, spellings and runners, the built-in ones and then a team's.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::TeamFile;
use crate::bundle;
use crate::engine::expr::{Library, Term};
use crate::facts::Catalog;
use crate::source::stored::StoredFile;
use crate::syntax::phrases::{ListPart, PhraseList, PhraseLists};
use crate::syntax::runs::Runner;
use crate::syntax::vocabulary::Vocabulary;
use crate::text::did_you_mean;

pub struct Support<'f> {
    terms: BTreeMap<String, Term>,
    phrases: BTreeMap<String, PhraseList>,
    vocabulary: Vocabulary,
    runners: Vec<Runner>,
    /// The file of each runner, by the runner's name.
    runner_files: Vec<(&'f str, &'f StoredFile)>,
}

impl<'f> Support<'f> {
    pub fn built_in() -> Self {
        let mut phrases = BTreeMap::new();
        for (name, parts, ascii_parts) in bundle::PHRASES {
            phrases.insert((*name).to_owned(), PhraseList::bundled(parts, ascii_parts));
        }
        Self {
            terms: BTreeMap::new(),
            phrases,
            vocabulary: Vocabulary::built_in(),
            runners: Vec::new(),
            runner_files: Vec::new(),
        }
    }

    /// Says whether it took the file. Any other is a rule.
    pub fn add(&mut self, file: &'f TeamFile) -> Result<bool> {
        let (folder, name) = file.id.split_once('/').unwrap_or((&file.id, &file.id));
        match folder {
            "phrases" => add_phrases(&file.stored, &mut self.phrases)?,
            "vocabulary" if !file.is_rule()? => add_spellings(&file.stored, &mut self.vocabulary)?,
            "terms" if !file.is_rule()? => add_terms(&file.stored, &mut self.terms)?,
            "runners" if !file.is_rule()? => {
                self.runners.push(read_runner(name, &file.stored)?);
                self.runner_files.push((name, &file.stored));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Fails if a sample of a team's runner is not read as it says.
    pub fn finish(self, catalog: Catalog) -> Result<Library> {
        let phrases = self
            .phrases
            .into_iter()
            .map(|(name, list)| (name, Arc::new(list)));
        let mut library = Library::new(
            catalog,
            PhraseLists(Arc::new(phrases.collect())),
            self.vocabulary,
            self.runners,
        );
        library.terms = serde_json::from_str(bundle::TERMS)?;
        library.team_terms = self.terms;
        for (name, stored) in self.runner_files {
            if let Some((output, fault)) = library.runs.misread_sample(name) {
                return Err(stored.error_near(output.trim(), fault));
            }
        }
        Ok(library)
    }
}

fn read_runner(name: &str, stored: &StoredFile) -> Result<Runner> {
    let mut runner: Runner = stored.parse()?;
    runner.name = name.to_owned();
    for pattern in runner.summaries.iter().chain(&runner.clues) {
        if let Some(fault) = pattern.fault() {
            return Err(stored.error_near(&pattern.pattern, fault));
        }
    }
    Ok(runner)
}

fn add_phrases(stored: &StoredFile, lists: &mut BTreeMap<String, PhraseList>) -> Result<()> {
    for (name, part) in stored.parse::<BTreeMap<String, ListPart>>()? {
        if let Some((phrase, reason)) = part.fault() {
            return Err(stored.error_near(phrase, reason));
        }
        lists.entry(name).or_default().added.push(part);
    }
    Ok(())
}

fn add_spellings(stored: &StoredFile, vocabulary: &mut Vocabulary) -> Result<()> {
    let Err(name) = vocabulary.add(stored.parse()?) else {
        return Ok(());
    };
    let hint = did_you_mean(&name, vocabulary.names());
    let key = name.rsplit('.').next().unwrap_or_default();
    Err(stored.error_near(key, format!("the vocabulary has no entry `{name}`{hint}")))
}

fn add_terms(stored: &StoredFile, terms: &mut BTreeMap<String, Term>) -> Result<()> {
    for (name, term) in stored.parse::<BTreeMap<String, Term>>()? {
        if let Err(error) = term.parsed() {
            return Err(stored.error_near(&term.is, error.message));
        }
        if terms.contains_key(&name) {
            return Err(stored.error_near(&name, format!("there is already a term `{name}`")));
        }
        terms.insert(name, term);
    }
    Ok(())
}

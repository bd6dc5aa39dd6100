//! Loads the built-in rules and a team's.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::{Rule, TeamFile, covers};
use crate::bundle;
use crate::engine::expr::{Library, Term};
use crate::facts::Catalog;
use crate::source::stored::StoredFile;
use crate::syntax::phrases::{ListPart, PhraseList};
use crate::syntax::vocabulary::Vocabulary;
use crate::text::did_you_mean;

pub struct RuleSet {
    /// In order of id.
    pub rules: Vec<Arc<Rule>>,
    pub library: Arc<Library>,
    pub vocabulary: Vocabulary,
    /// What a team should know of its own files, though they load.
    pub warnings: Vec<String>,
}

impl RuleSet {
    /// Loads the built-in rules, then a team's, which are refused here if anything is wrong with them.
    pub fn load(catalog: Catalog, files: &[TeamFile]) -> Result<Self> {
        let mut library = Library::new(catalog);
        library.terms = serde_json::from_str(bundle::TERMS)?;
        let mut phrases = BTreeMap::new();
        for (name, parts) in bundle::PHRASES {
            phrases.insert((*name).to_owned(), PhraseList::bundled(parts));
        }
        let mut vocabulary = Vocabulary::built_in();

        let mut team_rules = Vec::new();
        for file in files {
            match file.id.split('/').next() {
                Some("phrases") => add_phrases(&file.stored, &mut phrases)?,
                Some("vocabulary") if !file.is_rule()? => {
                    add_spellings(&file.stored, &mut vocabulary)?
                }
                Some("terms") if !file.is_rule()? => {
                    add_terms(&file.stored, &mut library.team_terms)?
                }
                _ => team_rules.push(file),
            }
        }
        for (name, list) in phrases {
            library.phrases.insert(name, Arc::new(list));
        }

        let mut set = Self {
            rules: Vec::new(),
            library: Arc::new(library),
            vocabulary,
            warnings: Vec::new(),
        };
        for (id, json) in bundle::RULES {
            let file =
                serde_json::from_str(json).with_context(|| format!("the built-in rule {id}"))?;
            set.rules
                .push(Arc::new(Rule::new(id, file, true, set.library.clone())));
        }
        for file in &team_rules {
            set.add(file)?;
        }
        for file in &team_rules {
            for other in set.find(&file.id)?.file.yields_to.iter() {
                set.check_selector(other)
                    .map_err(|error| file.stored.error_near(other, error))?;
            }
        }
        set.rules.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(set)
    }

    fn add(&mut self, file: &TeamFile) -> Result<()> {
        let TeamFile { id, stored } = file;
        if let Some(position) = self.rules.iter().position(|rule| rule.id == *id) {
            let other = self.rules.remove(position);
            if !other.built_in || other.info.mandatory {
                bail!(
                    "{}: there is already a rule `{id}`; give this file another name",
                    stored.name
                );
            }
            // A later release may add a rule under an id that a team already uses.
            self.warnings.push(format!(
                "{} takes the place of the built-in rule `{id}`.",
                stored.name
            ));
        }
        let rule = Rule::new(id, stored.parse()?, false, self.library.clone());
        let program = rule.program().map_err(|error| file.placed(error))?;
        for warning in &program.warnings {
            self.warnings.push(file.placed(warning).to_string());
        }
        self.warnings.dedup();
        self.rules.push(Arc::new(rule));
        Ok(())
    }

    pub fn find(&self, id: &str) -> Result<&Arc<Rule>> {
        self.rules.iter().find(|rule| rule.id == id).ok_or_else(|| {
            let hint = did_you_mean(id, self.rules.iter().map(|rule| rule.id.as_str()));
            anyhow!("there is no rule `{id}`{hint}")
        })
    }

    /// Refuses a name that is neither a rule nor a family.
    pub fn check_selector(&self, selector: &str) -> Result<()> {
        if self.rules.iter().any(|rule| covers(selector, &rule.id)) {
            return Ok(());
        }
        let names = self
            .rules
            .iter()
            .flat_map(|rule| [rule.id.as_str(), rule.family()]);
        bail!(
            "there is no rule or family `{selector}`{}",
            did_you_mean(selector, names)
        )
    }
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

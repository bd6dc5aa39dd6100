//! Loads the built-in rules and a user's.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use toml::de::{DeTable, DeValue};

use super::program::Refusal;
use super::{Rule, RuleFile, covers};
use crate::engine::expr::Library;
use crate::facts::Catalog;
use crate::source::stored::StoredFile;
use crate::source::{Kind, Tree, paths};
use crate::syntax::phrases::{ListPart, PhraseList};
use crate::syntax::vocabulary::Vocabulary;
use crate::text::did_you_mean;
use crate::{bundle, limits};

/// The folder of a user's rules that holds phrase lists.
const PHRASES: &str = "phrases";

/// The folder of a user's rules that holds spellings.
const VOCABULARY: &str = "vocabulary";

pub struct RuleSet {
    pub rules: Vec<Arc<Rule>>,
    pub library: Arc<Library>,
    pub vocabulary: Vocabulary,
}

/// A file in a folder of a team's rules.
#[derive(Clone, PartialEq, Eq)]
pub struct TeamFile {
    /// Its path under that folder, without `.toml`.
    pub id: String,
    pub stored: StoredFile,
}

/// Reads a folder of a team's rules. `directory` is the folder that messages give paths from.
pub fn team_files(tree: &dyn Tree, folder: &Path, directory: &Path) -> Result<Vec<TeamFile>> {
    let mut files = Vec::new();
    add_files(tree, folder, "", directory, &mut files)?;
    if files.is_empty() {
        bail!(
            "{} holds no rule: a rule is a .toml file",
            paths::relative(folder, directory)
        );
    }
    Ok(files)
}

impl RuleSet {
    /// Loads the built-in rules, then a team's, which are refused here if anything is wrong with them.
    pub fn load(catalog: Catalog, files: &[TeamFile]) -> Result<Self> {
        let mut phrases: BTreeMap<String, PhraseList> = bundle::PHRASES
            .iter()
            .map(|(name, parts)| ((*name).to_owned(), PhraseList::bundled(parts)))
            .collect();
        let mut vocabulary = Vocabulary::built_in();
        let mut own = Vec::new();
        for TeamFile { id, stored } in files {
            if covers(PHRASES, id) {
                add_phrases(stored, &mut phrases)?;
            } else if covers(VOCABULARY, id)
                && !stored.parse::<toml::Table>()?.contains_key("summary")
            {
                vocabulary.add(stored.parse()?).map_err(|name| {
                    let hint = did_you_mean(&name, vocabulary.names());
                    let key = name.rsplit('.').next().unwrap_or_default();
                    stored.error_near(key, format!("the vocabulary has no entry `{name}`{hint}"))
                })?;
            } else {
                own.push((id, stored));
            }
        }
        let phrases = phrases
            .into_iter()
            .map(|(name, list)| (name, Arc::new(list)))
            .collect();
        let library = Arc::new(Library {
            catalog,
            terms: serde_json::from_str(bundle::TERMS)?,
            phrases,
        });
        let mut set = Self {
            rules: Vec::with_capacity(bundle::RULES.len()),
            library,
            vocabulary,
        };
        for (id, json) in bundle::RULES {
            set.push(
                id,
                serde_json::from_str(json).with_context(|| format!("the built-in rule {id}"))?,
                true,
            );
        }
        for (id, stored) in &own {
            set.add(id, stored)?;
        }
        for (id, stored) in &own {
            for other in set.find(id)?.file.yields_to.iter() {
                set.check_selector(other)
                    .map_err(|error| stored.error_near(other, error))?;
            }
        }
        set.rules.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(set)
    }

    pub fn add(&mut self, id: &str, stored: &StoredFile) -> Result<()> {
        if self.rules.iter().any(|rule| rule.id == id) {
            bail!(
                "{}: there is already a rule `{id}`; give this file another name",
                stored.name
            );
        }
        let rule = self.push(id, stored.parse()?, false);
        rule.program().map(drop).map_err(|refusal| {
            stored.error_at(locate(&stored.text, refusal), &refusal.mistake.message)
        })
    }

    fn push(&mut self, id: &str, file: RuleFile, built_in: bool) -> Arc<Rule> {
        let rule = Arc::new(Rule::new(id, file, built_in, self.library.clone()));
        self.rules.push(rule.clone());
        rule
    }

    pub fn find(&self, id: &str) -> Result<&Arc<Rule>> {
        let ids = || self.rules.iter().map(|rule| rule.id.as_str());
        self.rules
            .iter()
            .find(|rule| rule.id == id)
            .ok_or_else(|| anyhow!("there is no rule `{id}`{}", did_you_mean(id, ids())))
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

fn add_files(
    tree: &dyn Tree,
    folder: &Path,
    prefix: &str,
    directory: &Path,
    files: &mut Vec<TeamFile>,
) -> Result<()> {
    if prefix.matches('/').count() > limits::FOLDER_DEPTH {
        bail!(
            "{} is nested past the limit of {} folders",
            paths::relative(folder, directory),
            limits::FOLDER_DEPTH
        );
    }
    let mut entries = tree.list(folder).with_context(|| {
        format!(
            "cannot read the rules in {}",
            paths::relative(folder, directory)
        )
    })?;
    entries.sort();
    for (name, _) in entries {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        match name.strip_suffix(".toml") {
            _ if name.starts_with('.') => {}
            Some(stem) => files.push(TeamFile {
                id: format!("{prefix}{stem}"),
                stored: StoredFile::read(tree, &path, directory)?,
            }),
            None if tree.kind(&path) == Some(Kind::Folder) => {
                add_files(tree, &path, &format!("{prefix}{name}/"), directory, files)?
            }
            None => {}
        }
    }
    Ok(())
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

/// The offset in the rule's text that a refusal is about.
fn locate(text: &str, refusal: &Refusal) -> usize {
    let Ok(root) = DeTable::parse(text) else {
        return 0;
    };
    let root = DeValue::Table(root.into_inner());
    let check = refusal
        .check
        .and_then(|index| root.get("check")?.get_ref().get(index));
    let value = match (&refusal.mistake.definition, check) {
        (Some(name), _) => root
            .get("let")
            .and_then(|table| table.get_ref().get(name.as_str())),
        (None, Some(check)) => check.get_ref().get(refusal.key).or(Some(check)),
        (None, None) => root.get(refusal.key),
    };
    let Some(span) = value.map(toml::Spanned::span) else {
        return 0;
    };
    let (written, near) = (
        &text[span.clone()],
        refusal.mistake.near.as_deref().unwrap_or_default(),
    );
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let whole = |at: &usize| {
        !written[..*at].ends_with(is_word) && !written[at + near.len()..].starts_with(is_word)
    };
    let found = written
        .match_indices(near)
        .map(|(at, _)| at)
        .find(whole)
        .or_else(|| written.find(near));
    span.start + found.unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rules::Program;

    #[test]
    fn every_built_in_rule_is_whole() {
        let set = RuleSet::load(crate::evidence::catalog(), &[]).unwrap();
        let mut faults = Vec::new();
        for rule in &set.rules {
            if let Err(refusal) = Program::compile(&rule.file, &set.library, true) {
                faults.push(format!("{}: {refusal:?}", rule.id));
            }
            if rule.file.spec.is_empty() || rule.file.explanation.is_empty() {
                faults.push(format!(
                    "{} lacks a spec reference or an explanation",
                    rule.id
                ));
            }
            faults.extend(
                rule.file
                    .yields_to
                    .iter()
                    .filter_map(|it| Some(set.check_selector(it).err()?.to_string())),
            );
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn every_built_in_phrase_list_is_whole() {
        for (name, json) in bundle::PHRASES {
            let parts: Vec<ListPart> = serde_json::from_str(json).unwrap();
            assert!(
                parts.iter().any(|part| !part.doc.is_empty()),
                "{name} has no doc"
            );
            assert_eq!(parts.iter().find_map(ListPart::fault), None, "{name}");
        }
    }
}

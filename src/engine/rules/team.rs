//! A folder of a team's own rules, terms, phrases and spellings.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::{Context, Result, bail};
use toml::de::{DeTable, DeValue};

use super::outline::RuleError;
use crate::source::stored::StoredFile;
use crate::source::{Tree, paths};
use crate::{bundle, limits};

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
    // The folder may be plancheck's own `rules/`, of which only the edited files are news.
    files.retain(|file| !file.is_built_in());
    for file in &files {
        if file.id.starts_with("data/") && !file.is_rule()? {
            bail!(
                "{} is built into the program, so build it again to try this edit",
                file.stored.name
            );
        }
    }
    Ok(files)
}

fn add_files(
    tree: &dyn Tree,
    folder: &Path,
    prefix: &str,
    directory: &Path,
    files: &mut Vec<TeamFile>,
) -> Result<()> {
    let shown = paths::relative(folder, directory);
    if prefix.matches('/').count() > limits::FOLDER_DEPTH {
        bail!(
            "{shown} is nested past the limit of {} folders",
            limits::FOLDER_DEPTH
        );
    }
    let mut entries = tree
        .list(folder)
        .with_context(|| format!("cannot read the rules in {shown}"))?;
    entries.sort();
    for (name, _) in entries {
        let path = folder.join(&name);
        let name = name.to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if let Some(stem) = name.strip_suffix(".toml") {
            files.push(TeamFile {
                id: format!("{prefix}{stem}"),
                stored: StoredFile::read(tree, &path, directory)?,
            });
        } else if tree.is_folder(&path) {
            add_files(tree, &path, &format!("{prefix}{name}/"), directory, files)?;
        }
    }
    Ok(())
}

impl TeamFile {
    #[cfg(any(test, fuzzing))]
    pub fn of_text(id: &str, text: String) -> Self {
        let (path, name) = (id.into(), format!("{id}.toml"));
        let stored = StoredFile { path, name, text };
        let id = id.to_owned();
        Self { id, stored }
    }

    fn is_built_in(&self) -> bool {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        bundle::FILE_DIGESTS.contains(&hasher.hash_one((&self.id, &self.stored.text)))
    }

    /// A rule has a summary. That tells it from a file of terms or spellings in a folder of the same name.
    pub(super) fn is_rule(&self) -> Result<bool> {
        let table: toml::Table = self.stored.parse()?;
        Ok(table.get("summary").is_some_and(toml::Value::is_str))
    }

    /// An error in its rule, with the file, line and column.
    pub(super) fn placed(&self, error: &RuleError) -> anyhow::Error {
        let offset = locate(&self.stored.text, error).unwrap_or(0);
        self.stored.error_at(offset, &error.error.message)
    }
}

/// The offset in a rule's text that an error is about.
fn locate(text: &str, error: &RuleError) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let span = if let Some(name) = &error.error.definition {
        let definitions = root.get("let")?.get_ref().as_table()?;
        let defines_it = |key: &str| key.split('(').next().map(str::trim) == Some(name);
        let (_, expression) = definitions
            .iter()
            .find(|(key, _)| defines_it(key.get_ref()))?;
        expression.span()
    } else {
        let mut table = &root;
        let mut table_span = 0..0;
        for (name, index) in &error.table {
            let child = table.get(*name)?.get_ref().get(*index)?;
            table = child.get_ref();
            table_span = child.span();
        }
        table.get(error.key).map_or(table_span, toml::Spanned::span)
    };
    let near = error.error.near.as_deref().unwrap_or_default();
    Some(span.start + find_word(text.get(span.clone())?, near).unwrap_or(0))
}

/// Where a piece stands as a word of its own, or else anywhere.
fn find_word(text: &str, piece: &str) -> Option<usize> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    for (start, _) in text.match_indices(piece) {
        if !text[..start].ends_with(is_word) && !text[start + piece.len()..].starts_with(is_word) {
            return Some(start);
        }
    }
    text.find(piece)
}

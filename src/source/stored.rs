//! The TOML files that users keep: configuration, rules and corpus cases.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Tree, paths};
use crate::limits;
use crate::text::did_you_mean;

/// The optional `version` key. Every stored format is at version 1.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "u32")]
pub struct FormatVersion;

impl TryFrom<u32> for FormatVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version != 1 {
            return Err(format!(
                "this plancheck reads version 1 of the format, not {version}"
            ));
        }
        Ok(Self)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct StoredFile {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    pub text: String,
}

impl StoredFile {
    /// `directory` is the folder that messages give paths from.
    pub fn read(tree: &dyn Tree, path: &Path, directory: &Path) -> Result<Self> {
        let name = paths::relative(path, directory);
        let contents = tree
            .read(path, limits::FILE_BYTES)
            .with_context(|| format!("cannot read {name}"))?;
        if !contents.whole {
            let reason = limits::too_large(limits::FILE_BYTES);
            bail!("cannot read {name}: {reason}");
        }
        let text = super::decode(&contents.bytes).text.into_owned();
        Ok(Self {
            path: path.to_owned(),
            name,
            text,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.error_at(offset, reworded(error.message()))
        })
    }

    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let line_start = before.rfind('\n').map_or(0, |line_end| line_end + 1);
        let column = before[line_start..].chars().count() + 1;
        anyhow!("{}:{line}:{column}: {message}", self.name)
    }

    pub fn error_near(&self, words: &str, message: impl Display) -> Error {
        self.error_at(self.text.find(words).unwrap_or(0), message)
    }
}

/// Puts the nearest key in place of serde's list of all of them.
fn reworded(message: &str) -> String {
    let Some((typed, expected)) = message
        .strip_prefix("unknown field `")
        .and_then(|rest| rest.split_once('`'))
    else {
        return message.trim().to_owned();
    };
    let keys: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let hint = did_you_mean(typed, keys.iter().copied());
    if hint.is_empty() {
        format!("unknown key `{typed}`; the keys are {}", keys.join(", "))
    } else {
        format!("unknown key `{typed}`{hint}")
    }
}

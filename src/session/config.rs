//! `plancheck.toml`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use globset::{GlobBuilder, GlobMatcher, GlobSet, GlobSetBuilder};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use toml::Spanned;

use crate::engine::rules::{RuleSet, Strings, covers};
use crate::facts::Profile;
use crate::facts::proof::Proof;
use crate::source::stored::{FormatVersion, StoredFile};
use crate::source::{Tree, git};
use crate::syntax::time::parse_time_or_day_end;
use crate::text::parse_duration;

pub const FILE_NAME: &str = "plancheck.toml";

const NOT_TASKS: &str =
    r#"`task` must be a task's number or id, or a list of them, such as 4, "T-build" or [4, 5]"#;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    #[serde(rename = "version")]
    _version: FormatVersion,
    pub select: Option<Vec<Spanned<String>>>,
    pub ignore: Vec<Spanned<String>>,
    pub levels: BTreeMap<Spanned<String>, ConfiguredLevel>,
    pub rules: Vec<PathBuf>,
    pub exclude: Vec<Spanned<String>>,
    pub profile: Profile,
    pub strict: bool,
    pub stale_after: Option<Duration>,
    pub tracked_plans: bool,
    pub require_proof: Option<Proof>,
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
}

impl Config {
    /// Fails at the first name that is no rule.
    pub fn check_rule_names(&self, stored: &StoredFile, rules: &RuleSet) -> Result<()> {
        let selected = self.select.iter().flatten();
        for name in selected.chain(&self.ignore).chain(self.levels.keys()) {
            rules
                .check_selector(name.get_ref())
                .map_err(|error| stored.error_at(name.span().start, error))?;
        }
        Ok(())
    }

    pub fn excluded_paths(&self, stored: &StoredFile) -> Result<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for pattern in &self.exclude {
            let path = pattern.get_ref().trim_start_matches("./").trim_matches('/');
            let glob = GlobBuilder::new(path).literal_separator(true).build();
            set.add(glob.map_err(|error| stored.error_at(pattern.span().start, error))?);
        }
        Ok(set.build()?)
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum ConfiguredLevel {
    Error,
    Warning,
    Off,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Duration(pub SignedDuration);

impl TryFrom<String> for Duration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_duration(&text).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// Rules, families or globs.
    #[serde(rename = "rule")]
    pub rules: Spanned<Names>,
    /// Names, paths or globs.
    #[serde(rename = "plan")]
    pub plans: Names,
    #[serde(rename = "task")]
    pub tasks: Option<Tasks>,
    pub reason: Words,
    pub authority: Words,
    pub expires: Option<Expiry>,
}

impl Waiver {
    /// The rules that it names. A family or a glob leaves out those that cannot be waived.
    pub fn rule_ids(&self, rules: &RuleSet) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for name in &self.rules.get_ref().0 {
            let glob = glob(name);
            let is_named =
                |id: &str| covers(name, id) || glob.as_ref().is_some_and(|glob| glob.is_match(id));
            let mut named: Vec<_> = rules.rules.iter().collect();
            named.retain(|rule| is_named(&rule.id));
            if named.is_empty() {
                rules.check_selector(name)?;
            }
            named.retain(|rule| !rule.info().mandatory);
            if named.is_empty() {
                bail!("`{name}` cannot be waived: undecided is never a pass");
            }
            ids.extend(named.iter().map(|rule| rule.id.clone()));
        }
        Ok(ids)
    }
}

/// `None` for a name with no wildcard, and for one that is no valid glob, since a folder may have such a name.
pub fn glob(name: &str) -> Option<GlobMatcher> {
    if !name.contains(['*', '?', '[', '{']) {
        return None;
    }
    let is_path = name.contains('/');
    let glob = GlobBuilder::new(name.trim_start_matches("./"))
        .literal_separator(is_path)
        .build();
    Some(glob.ok()?.compile_matcher())
}

/// One name or several, none of them blank.
#[derive(Deserialize)]
#[serde(try_from = "Strings")]
pub struct Names(pub Vec<String>);

impl TryFrom<Strings> for Names {
    type Error = &'static str;

    fn try_from(names: Strings) -> Result<Self, Self::Error> {
        if names.is_empty() || names.iter().any(|name| name.trim().is_empty()) {
            return Err("this may not be blank");
        }
        Ok(Self(names.to_vec()))
    }
}

impl fmt::Display for Names {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(", "))
    }
}

/// Text that is not blank.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Words(pub String);

impl TryFrom<String> for Words {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() {
            Err("this may not be blank")
        } else {
            Ok(Self(text))
        }
    }
}

/// One task or several, each by its number or its id.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Tasks(pub Vec<String>);

impl TryFrom<toml::Value> for Tasks {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let items = match value {
            toml::Value::Array(items) => items,
            single => vec![single],
        };
        if items.is_empty() {
            return Err("`task` lists no task; leave it out to waive the rule for the whole plan");
        }
        let mut ids = Vec::new();
        for item in items {
            match item {
                toml::Value::Integer(number) => ids.push(number.to_string()),
                toml::Value::String(id) => ids.push(id),
                _ => return Err(NOT_TASKS),
            }
        }
        Ok(Self(ids))
    }
}

/// A waiver holds through the whole of its last day, in UTC.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Expiry {
    pub written: String,
    pub last_moment: Timestamp,
}

impl TryFrom<toml::Value> for Expiry {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let written = match value {
            toml::Value::String(text) => text,
            toml::Value::Datetime(date) => date.to_string(),
            _ => String::new(),
        };
        let Some(last_moment) = parse_time_or_day_end(&written) else {
            return Err("write a date such as 2027-01-31");
        };
        Ok(Self {
            written,
            last_moment,
        })
    }
}

/// The nearest configuration at or above a folder, within its git repository.
pub fn find(tree: &dyn Tree, folder: &Path) -> Option<PathBuf> {
    git::folders_up_to_top(folder)
        .map(|ancestor| ancestor.join(FILE_NAME))
        .find(|path| tree.has_entry(path))
}

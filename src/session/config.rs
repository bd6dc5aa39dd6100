//! `plancheck.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use toml::Spanned;

use crate::facts::Profile;
use crate::source::Tree;
use crate::source::stored::FormatVersion;
use crate::syntax::time::parse_time_or_day_end;
use crate::text::parse_duration;

pub const FILE_NAME: &str = "plancheck.toml";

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
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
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
    pub rule: Spanned<String>,
    pub plan: Words,
    pub task: Option<TaskId>,
    pub reason: Words,
    pub authority: Words,
    pub expires: Option<Expiry>,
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

#[derive(Deserialize)]
#[serde(untagged, expecting = "a task's number or id")]
pub enum TaskId {
    Number(i64),
    Name(String),
}

impl std::fmt::Display for TaskId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Name(name) => name.fmt(out),
        }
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
        let written = value.as_str().map_or_else(
            || {
                value
                    .as_datetime()
                    .map(ToString::to_string)
                    .unwrap_or_default()
            },
            str::to_owned,
        );
        let last_moment = parse_time_or_day_end(&written);
        last_moment
            .map(|last_moment| Self {
                written,
                last_moment,
            })
            .ok_or("write a date such as 2027-01-31")
    }
}

/// The nearest configuration at or above a folder, within its git repository.
pub fn find(tree: &dyn Tree, folder: &Path) -> Option<PathBuf> {
    crate::source::git::folders_up_to_top(folder)
        .map(|ancestor| ancestor.join(FILE_NAME))
        .find(|path| tree.kind(path).is_some())
}

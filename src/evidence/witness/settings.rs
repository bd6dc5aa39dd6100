//! `rules/data/witness.toml`.

use std::path::Path;
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::languages::{Language, Pattern};
use crate::bundle;
use crate::formats::FORMATS;
use crate::source::paths;
use crate::syntax::recipes::Recipes;

pub static SETTINGS: LazyLock<Settings> =
    LazyLock::new(|| serde_json::from_str(bundle::WITNESS).unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    slack_minutes: i64,
    rounding_minutes: i64,
    zone_hours: i64,
    source_extensions: Vec<String>,
    test_support: Pattern,
    pub harmless_flags: Pattern,
    #[serde(rename = "language")]
    pub languages: Vec<Language>,
}

impl Settings {
    pub fn slack(&self) -> SignedDuration {
        SignedDuration::from_mins(self.slack_minutes)
    }

    pub fn rounding(&self) -> SignedDuration {
        SignedDuration::from_mins(self.rounding_minutes)
    }

    /// A commit may have been made after a task's start, if the agent gave its local time for that.
    pub fn may_follow(&self, authored: Option<Timestamp>, start: Option<Timestamp>) -> bool {
        authored.zip(start).is_none_or(|(authored, start)| {
            start.duration_since(authored) <= SignedDuration::from_hours(self.zone_hours)
        })
    }

    /// It is a test runner's configuration, a snapshot or the like.
    pub fn serves_tests(&self, path: &str) -> bool {
        self.test_support.is_in(path) && !self.is_of_a_plan(path)
    }

    pub fn bears_on_tests(&self, path: &str) -> bool {
        self.is_source(path)
            || self.serves_tests(path)
            || Recipes::is_held_by(paths::last_part(path))
    }

    /// The path is from the top of the project.
    pub fn is_of_a_plan(&self, path: &str) -> bool {
        FORMATS.iter().any(|format| {
            let mut parts = path.split('/');
            parts.any(|part| part == format.home() || Some(part) == format.defining_file())
        })
    }

    /// The language of a file that can hold tests.
    pub fn language_of(&self, path: &str) -> Option<&Language> {
        if !self.is_source(path) {
            return None;
        }
        self.languages
            .iter()
            .find(|language| language.has_file(path))
    }

    pub fn is_source(&self, path: &str) -> bool {
        let extension = Path::new(path).extension().unwrap_or_default();
        self.source_extensions
            .iter()
            .any(|known| extension == known.as_str())
            && !self.is_of_a_plan(path)
    }
}

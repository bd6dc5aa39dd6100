//! `rules/data/requirements.toml`: what the standards ask of a plan.

use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use super::rules::{Rule, RuleSet};
use crate::bundle;

pub static REQUIREMENTS: LazyLock<Vec<Requirement>> = LazyLock::new(|| {
    let list: List = serde_json::from_str(bundle::REQUIREMENTS).unwrap_or_default();
    list.requirement
});

#[derive(Default, Deserialize)]
struct List {
    requirement: Vec<Requirement>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Requirement {
    pub id: String,
    pub level: Strength,
    pub clause: String,
    pub versions: Vec<String>,
    pub says: String,
    /// Why no file can settle it.
    pub needs_a_person: Option<String>,
    #[serde(default)]
    pub untested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Must,
    Should,
}

impl Requirement {
    pub fn find(id: &str) -> Option<&'static Self> {
        REQUIREMENTS.iter().find(|requirement| requirement.id == id)
    }

    pub fn decided_by(rule: &Rule) -> impl Iterator<Item = &'static Self> {
        rule.file().decides.iter().filter_map(|id| Self::find(id))
    }

    pub fn rules<'r>(&self, set: &'r RuleSet) -> Vec<&'r Rule> {
        let rules = set.rules.iter().map(AsRef::as_ref);
        rules
            .filter(|rule| rule.file().decides.contains(&self.id))
            .collect()
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Must => "MUST",
            Self::Should => "SHOULD",
        })
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            id,
            level,
            clause,
            says,
            ..
        } = self;
        write!(
            out,
            "{id} ({level}; {}; {clause}): {says}",
            self.versions.join(", ")
        )
    }
}

//! The TOML format of a rule. Users' files must keep loading, so keys are only ever added.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warning,
    /// An error-level matter that only a person can settle.
    Undecided,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Undecided => "undecided",
            Self::Error => "error",
        }
    }
}

/// A string, or a list of them.
#[derive(Clone, Default, Deserialize, PartialEq, Eq)]
#[serde(from = "OneOrMany")]
pub struct Strings(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Strings {
    fn from(value: OneOrMany) -> Self {
        Self(match value {
            OneOrMany::One(one) => vec![one],
            OneOrMany::Many(many) => many,
        })
    }
}

impl std::ops::Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Declares the keys of a check, which the rule can also give once for all of its checks.
macro_rules! with_check_keys {
    ($(#[$attribute:meta])* $name:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            $($own)*
            pub level: Option<Level>,
            pub each: Option<Strings>,
            pub when: Option<String>,
            pub require: Option<String>,
            pub task: Option<String>,
            pub at: Option<String>,
            pub file: Option<String>,
            pub label: Option<String>,
            pub see: Option<String>,
            pub see_label: Option<String>,
            pub message: Option<String>,
            pub help: Option<String>,
            pub merge: Option<bool>,
            pub only_if_undecided: Option<bool>,
        }
    };
}

with_check_keys! {
    #[derive(Default)]
    CheckFile {}
}

with_check_keys! {
    RuleFile {
        #[serde(default, rename = "version")]
        pub _version: crate::source::stored::FormatVersion,
        pub summary: String,
        pub applies: Strings,
        #[serde(default)]
        pub spec: Strings,
        #[serde(default)]
        pub explanation: String,
        /// A condition on the run, without which the rule does not count as checked.
        pub needs: Option<String>,
        /// It cannot be deselected, waived or given another level.
        #[serde(default)]
        pub mandatory: bool,
        /// When it fails a plan, no other rule is reported.
        #[serde(default)]
        pub alone: bool,
        /// Rules whose finding, on the same task or on the plan, already gives the cause.
        #[serde(default)]
        pub yields_to: Strings,
        #[serde(default, rename = "let")]
        pub definitions: BTreeMap<String, String>,
        #[serde(default)]
        pub check: Vec<CheckFile>,
    }
}

impl RuleFile {
    pub fn own_levels(&self) -> std::collections::BTreeSet<Level> {
        let of_checks = self
            .check
            .iter()
            .filter_map(|check| check.level.or(self.level));
        of_checks
            .chain(self.level.filter(|_| self.check.is_empty()))
            .collect()
    }
}

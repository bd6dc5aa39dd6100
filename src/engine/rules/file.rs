//! The TOML format of a rule. Users' files must keep loading, so keys are only ever added.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fix::FixFile;
use super::strings::Strings;
use crate::finding::Severity;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warning,
    /// An error-level matter that only a person can settle.
    Undecided,
    Error,
}

impl Level {
    pub fn severity(self) -> Severity {
        match self {
            Self::Warning => Severity::Warning,
            Self::Undecided | Self::Error => Severity::Error,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Undecided => "undecided",
            Self::Error => "error",
        }
    }
}

const VERSION: u32 = 2;

const UPGRADE: &str = "add `version = 2` at the top. In a file that was written without it, also rename each \
    `[[check]]` that is an alternative to the one before it to `[[first-of]]`, put versions in quotes, as in \
    `task.standard >= '2.4'`, and write `first()` or `last()` for an index that may be out of range";

/// The keys that a rule, a check and a `first-of` can all give. The innermost one counts.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub level: Option<Level>,
    pub each: Option<&'a [String]>,
    pub when: Option<&'a str>,
    pub require: Option<&'a str>,
    pub forbid: Option<&'a str>,
    pub task: Option<&'a str>,
    pub at: Option<&'a str>,
    pub file: Option<&'a str>,
    pub label: Option<&'a str>,
    pub see: Option<&'a str>,
    pub see_label: Option<&'a str>,
    pub message: Option<&'a str>,
    pub help: Option<&'a str>,
    pub merge: Option<bool>,
    pub only_if_undecided: Option<bool>,
    pub fix: Option<&'a FixFile>,
}

/// Declares a table with the shared keys. serde's `flatten` would lose the check for unknown keys.
macro_rules! with_shared_keys {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Default, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct $name {
            $($own)*
            level: Option<Level>,
            each: Option<Strings>,
            when: Option<String>,
            require: Option<String>,
            forbid: Option<String>,
            task: Option<String>,
            at: Option<String>,
            file: Option<String>,
            label: Option<String>,
            see: Option<String>,
            see_label: Option<String>,
            message: Option<String>,
            help: Option<String>,
            merge: Option<bool>,
            only_if_undecided: Option<bool>,
            fix: Option<FixFile>,
            /// Alternatives, of which the first that fires gives the finding.
            #[serde(default)]
            pub first_of: Vec<CheckFile>,
        }

        impl $name {
            pub fn keys(&self) -> Keys<'_> {
                Keys {
                    level: self.level,
                    each: self.each.as_deref(),
                    when: self.when.as_deref(),
                    require: self.require.as_deref(),
                    forbid: self.forbid.as_deref(),
                    task: self.task.as_deref(),
                    at: self.at.as_deref(),
                    file: self.file.as_deref(),
                    label: self.label.as_deref(),
                    see: self.see.as_deref(),
                    see_label: self.see_label.as_deref(),
                    message: self.message.as_deref(),
                    help: self.help.as_deref(),
                    merge: self.merge,
                    only_if_undecided: self.only_if_undecided,
                    fix: self.fix.as_ref(),
                }
            }
        }
    };
}

with_shared_keys! {
    CheckFile {}
}

with_shared_keys! {
    RuleFile {
        version: Option<u32>,
        pub summary: String,
        pub applies: Strings,
        #[serde(default)]
        pub spec: Strings,
        /// The ids of the requirements that it decides.
        #[serde(default)]
        pub decides: Vec<String>,
        #[serde(default)]
        pub explanation: String,
        /// A condition on the run, without which the rule does not count as checked.
        pub needs: Option<String>,
        /// It cannot be deselected, waived or given another level.
        #[serde(default)]
        pub mandatory: bool,
        /// Its warnings are about no more than how a plan is laid out.
        #[serde(default)]
        pub layout: bool,
        /// Its findings are about whether done work was verified, so reports give them first.
        #[serde(default)]
        pub done_work: bool,
        /// The cases that `explain` shows, if those that it would choose mislead.
        pub example: Option<ExampleCases>,
        /// When it fails a plan, no other rule is reported.
        #[serde(default)]
        pub alone: bool,
        /// Rules whose finding, on the same task or on the plan, already gives the cause.
        #[serde(default)]
        pub yields_to: Strings,
        #[serde(default, rename = "let")]
        pub definitions: BTreeMap<String, String>,
        /// Each is independent of the others.
        #[serde(default)]
        pub check: Vec<CheckFile>,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExampleCases {
    pub bad: String,
    pub good: String,
}

impl RuleFile {
    /// Why this plancheck cannot read the file's version of the format, if it cannot.
    pub(super) fn version_fault(&self) -> Option<String> {
        match self.version {
            Some(VERSION) => None,
            None => Some(format!("`version` is missing; {UPGRADE}")),
            Some(1) => Some(format!("version 1 is no longer read; {UPGRADE}")),
            Some(other) => Some(format!(
                "this plancheck reads version {VERSION} of the format, not {other}"
            )),
        }
    }
}

//! Brings a rule file to one shape: independent checks, each with its alternatives.

use std::collections::BTreeSet;

use super::file::{CheckFile, Keys, Level, RuleFile};
use crate::engine::expr::ExprError;

/// The way from the top of a file to one of its tables, as the name and index of each step.
pub type TablePath = Vec<(&'static str, usize)>;

/// Why a rule cannot be loaded, and under which key.
#[derive(Debug)]
pub struct RuleError {
    pub table: TablePath,
    pub key: &'static str,
    pub error: ExprError,
}

#[derive(Clone)]
pub struct Table<'a> {
    pub path: TablePath,
    pub keys: Keys<'a>,
}

pub struct CheckOutline<'a> {
    /// The rule, and the check if the rule has several.
    pub shared: Vec<Table<'a>>,
    /// The table that gives `each`.
    pub subjects: Option<Table<'a>>,
    /// Empty if the check has no alternatives.
    pub alternatives: Vec<Table<'a>>,
}

impl<'a> Table<'a> {
    pub fn of_rule(rule: &'a RuleFile) -> Self {
        Self {
            path: Vec::new(),
            keys: rule.keys(),
        }
    }

    pub fn error(&self, key: &'static str, error: ExprError) -> RuleError {
        RuleError {
            table: self.path.clone(),
            key,
            error,
        }
    }

    pub fn refuse(&self, key: &'static str, message: impl Into<String>) -> RuleError {
        self.error(key, ExprError::new(message))
    }

    fn children(&self, name: &'static str, files: &'a [CheckFile]) -> Vec<Self> {
        let mut children = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let mut path = self.path.clone();
            path.push((name, index));
            children.push(Self {
                path,
                keys: file.keys(),
            });
        }
        children
    }
}

impl<'a> CheckOutline<'a> {
    fn new(shared: Vec<Table<'a>>, alternatives: Vec<Table<'a>>) -> Self {
        let has_each = |table: &&Table<'_>| table.keys.each.is_some();
        let subjects = shared.iter().rfind(has_each).cloned();
        Self {
            shared,
            subjects,
            alternatives,
        }
    }

    /// For each finding that the check can give, the tables that describe it, the innermost first.
    pub fn branches(&self) -> Vec<Vec<&Table<'a>>> {
        let shared = self.shared.iter().rev();
        if self.alternatives.is_empty() {
            return vec![shared.collect()];
        }
        let with_shared = |alternative| [alternative].into_iter().chain(shared.clone()).collect();
        self.alternatives.iter().map(with_shared).collect()
    }
}

impl RuleFile {
    pub(super) fn outline(&self) -> Vec<CheckOutline<'_>> {
        let rule = Table::of_rule(self);
        if self.check.is_empty() {
            let alternatives = rule.children("first-of", &self.first_of);
            return vec![CheckOutline::new(vec![rule], alternatives)];
        }
        let checks = rule.children("check", &self.check);
        let mut outline = Vec::new();
        for (check, file) in checks.into_iter().zip(&self.check) {
            let alternatives = check.children("first-of", &file.first_of);
            outline.push(CheckOutline::new(vec![rule.clone(), check], alternatives));
        }
        outline
    }

    /// Refuses tables that stand where they would be passed over.
    pub(super) fn check_nesting(&self) -> Result<(), RuleError> {
        let rule = Table::of_rule(self);
        let mut alternatives: Vec<&CheckFile> = self.first_of.iter().collect();
        alternatives.extend(self.check.iter().flat_map(|check| &check.first_of));
        let message = if !self.first_of.is_empty() && !self.check.is_empty() {
            "a rule with checks gives their alternatives as `[[check.first-of]]`"
        } else if alternatives.iter().any(|one| !one.first_of.is_empty()) {
            "a `first-of` cannot hold another"
        } else if alternatives.iter().any(|one| one.keys().each.is_some()) {
            "alternatives share their subjects; give `each` on their rule or check"
        } else {
            return Ok(());
        };
        Err(rule.refuse("first-of", message))
    }

    /// What the innermost table says, for each finding that the rule can give.
    fn of_each_branch<'a, T>(&'a self, key: fn(&Keys<'a>) -> Option<T>) -> Vec<T> {
        let mut values = Vec::new();
        for check in self.outline() {
            for tables in check.branches() {
                values.extend(tables.iter().find_map(|table| key(&table.keys)));
            }
        }
        values
    }

    pub fn levels(&self) -> BTreeSet<Level> {
        self.of_each_branch(|keys| keys.level).into_iter().collect()
    }

    pub fn helps(&self) -> Vec<&str> {
        self.of_each_branch(|keys| keys.help)
    }
}

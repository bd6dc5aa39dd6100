//! What expressions can name besides facts.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use cel::common::ast::IdedExpr;
use serde::Deserialize;

use super::ExprError;
use super::compile::{Instances, parse};
use crate::facts::Catalog;
use crate::syntax::phrases::PhraseLists;
use crate::syntax::runs::{RunReader, Runner};
use crate::syntax::vocabulary::Vocabulary;

pub struct Library {
    pub catalog: Catalog,
    pub terms: BTreeMap<String, Term>,
    /// They come before the built-in terms, so a term in a later release cannot change a team's rule.
    pub team_terms: BTreeMap<String, Term>,
    pub phrases: PhraseLists,
    pub vocabulary: Arc<Vocabulary>,
    pub runs: Arc<RunReader>,
}

impl Library {
    pub fn new(
        catalog: Catalog,
        phrases: PhraseLists,
        vocabulary: Vocabulary,
        team_runners: Vec<Runner>,
    ) -> Self {
        Self {
            catalog,
            terms: BTreeMap::new(),
            team_terms: BTreeMap::new(),
            runs: Arc::new(RunReader::new(phrases.clone(), team_runners)),
            phrases,
            vocabulary: Arc::new(vocabulary),
        }
    }
}

/// A named expression.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    #[serde(default)]
    pub doc: String,
    /// Its parameters. Where it is used with no arguments, they are the variables of those names.
    #[serde(default)]
    pub of: Vec<String>,
    pub is: String,
    #[serde(skip)]
    parsed: OnceLock<Result<IdedExpr, ExprError>>,
    #[serde(skip)]
    pub(super) instances: Instances,
}

impl Term {
    /// An entry of a rule's `let` table, whose key is `name` or `name(one, other)`. Gives the name too.
    pub fn from_let(key: &str, expression: &str) -> (String, Self) {
        let signature = key
            .strip_suffix(')')
            .and_then(|signature| signature.split_once('('));
        let (name, parameters) = signature.unwrap_or((key, ""));
        let parameters = parameters
            .split(',')
            .map(str::trim)
            .filter(|parameter| !parameter.is_empty());
        let term = Self {
            doc: String::new(),
            of: parameters.map(str::to_owned).collect(),
            is: expression.to_owned(),
            parsed: OnceLock::new(),
            instances: Instances::default(),
        };
        (name.trim().to_owned(), term)
    }

    pub fn parsed(&self) -> Result<&IdedExpr, ExprError> {
        self.parsed
            .get_or_init(|| parse(&self.is))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// `name`, or `name(one, other)`.
    pub fn usage(&self, name: &str) -> String {
        if self.of.is_empty() {
            name.to_owned()
        } else {
            format!("{name}({})", self.of.join(", "))
        }
    }
}

//! Rules as data: the file format, its compiled form, and the set that a run uses.

mod file;
mod load;
mod program;
mod selection;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub use file::{Level, RuleFile};
pub use load::RuleSet;
pub use program::{Check, Group, Program};
pub use selection::{Selection, covers};

use crate::expr::Library;
use crate::facts::{Format, Generation};

pub struct Rule {
    pub id: String,
    pub file: RuleFile,
    pub built_in: bool,
    library: Arc<Library>,
    program: OnceLock<Result<Program, program::Refusal>>,
}

impl Rule {
    /// Built-in rules are compiled when a plan first needs them; the tests have shown that each compiles.
    pub fn program(&self) -> Result<&Program, &program::Refusal> {
        self.program
            .get_or_init(|| Program::compile(&self.file, &self.library, !self.built_in))
            .as_ref()
    }

    pub fn applies_to(&self, format: Format, generation: Generation) -> bool {
        self.file
            .applies
            .iter()
            .any(|name| name == format.name() || name == generation.name())
    }

    fn own_levels(&self) -> BTreeSet<Level> {
        let of_checks = self
            .file
            .check
            .iter()
            .filter_map(|check| check.level.or(self.file.level));
        of_checks
            .chain(self.file.level.filter(|_| self.file.check.is_empty()))
            .collect()
    }

    /// The highest level that any of its checks has.
    pub fn level(&self) -> Level {
        self.own_levels().pop_last().unwrap_or(Level::Error)
    }

    /// The names of its checks' levels, the highest first.
    pub fn levels(&self) -> Vec<&'static str> {
        self.own_levels()
            .into_iter()
            .rev()
            .map(Level::name)
            .collect()
    }

    pub fn family(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

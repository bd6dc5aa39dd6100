//! Rules as data: the file format, its compiled form, and the set that a run uses.

mod file;
mod fix;
mod load;
mod outline;
mod program;
mod selection;
mod support;
mod team;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use file::{Level, RuleFile, Strings};
pub use fix::{Action, EditProgram, FixProgram};
pub use load::RuleSet;
use outline::RuleError;
pub use program::{Branch, Check, Condition, Extent, Program, Wording};
pub use selection::{Selection, covers};
pub use team::{TeamFile, team_files};

use super::expr::Library;
use crate::finding::{RuleInfo, Severity};

pub struct Rule {
    pub id: String,
    pub info: Arc<RuleInfo>,
    pub file: RuleFile,
    pub built_in: bool,
    library: Arc<Library>,
    /// One for each extent.
    programs: [OnceLock<Result<Program, RuleError>>; 3],
}

impl Rule {
    fn new(id: &str, file: RuleFile, built_in: bool, library: Arc<Library>) -> Self {
        let only_warns = file.levels().iter().all(|level| *level == Level::Warning);
        let info = RuleInfo {
            id: id.to_owned(),
            summary: file.summary.clone(),
            explanation: file.explanation.clone(),
            spec: file.spec.to_vec(),
            severity: if only_warns {
                Severity::Warning
            } else {
                Severity::Error
            },
            mandatory: file.mandatory,
            is_about_layout: file.layout,
        };
        Self {
            id: id.to_owned(),
            info: Arc::new(info),
            file,
            built_in,
            library,
            programs: Default::default(),
        }
    }

    /// Built-in rules are compiled when a plan first needs them; the tests have shown that each compiles.
    pub fn program(&self, extent: Extent) -> Result<&Program, &RuleError> {
        self.programs[extent as usize]
            .get_or_init(|| Program::compile(&self.file, &self.library, !self.built_in, extent))
            .as_ref()
    }

    /// What a run of the rule starts with: the whole rule if that is at hand, and else as little as can decide it.
    pub fn first_extent(&self) -> Extent {
        if self.programs[Extent::Whole as usize].get().is_some() {
            Extent::Whole
        } else if self.file.needs.is_some() {
            Extent::Needs
        } else {
            Extent::Conditions
        }
    }

    pub fn applies_to(&self, format: &str, generation: &str) -> bool {
        self.file
            .applies
            .iter()
            .any(|name| name == format || name == generation)
    }

    /// The highest level that any of its checks has.
    pub fn level(&self) -> Level {
        self.file.levels().pop_last().unwrap_or(Level::Error)
    }

    /// The names of its checks' levels, the highest first.
    pub fn levels(&self) -> Vec<&'static str> {
        self.file
            .levels()
            .into_iter()
            .rev()
            .map(Level::name)
            .collect()
    }

    pub fn family(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

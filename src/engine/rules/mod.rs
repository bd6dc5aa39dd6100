//! Rules as data: the file format, its compiled form, and the set that a run uses.

mod file;
mod fix;
mod load;
mod loops;
mod outline;
mod program;
mod selection;
mod strings;
mod support;
mod team;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use file::{Level, RuleFile};
pub use fix::{Action, EditProgram, FixProgram};
pub use load::RuleSet;
use outline::RuleError;
pub use program::{Branch, Check, Condition, Extent, Program, Wording};
pub use selection::{Selection, covers};
pub use strings::Strings;
pub use team::{TeamFile, team_files};

use super::expr::Library;
use crate::bundle;
use crate::finding::RuleInfo;

pub struct Rule {
    pub id: String,
    /// The formats and generations that it is for.
    pub applies: Vec<&'static str>,
    pub built_in: bool,
    /// `None` for a team's rule, whose file is at hand from the start.
    bundled: Option<&'static bundle::Rule>,
    file: OnceLock<Box<RuleFile>>,
    /// The file without the words of its findings, which is all that most runs read.
    conditions: OnceLock<Box<RuleFile>>,
    info: OnceLock<Arc<RuleInfo>>,
    library: Arc<Library>,
    /// One for each extent.
    programs: [OnceLock<Result<Program, RuleError>>; 3],
}

impl Rule {
    fn new(id: &str, applies: &[impl AsRef<str>], library: Arc<Library>) -> Self {
        Self {
            id: id.to_owned(),
            applies: library.catalog.spelt_out(applies),
            built_in: false,
            bundled: None,
            file: OnceLock::new(),
            conditions: OnceLock::new(),
            info: OnceLock::new(),
            library,
            programs: Default::default(),
        }
    }

    fn bundled(rule: &'static bundle::Rule, library: Arc<Library>) -> Self {
        Self {
            built_in: true,
            bundled: Some(rule),
            ..Self::new(rule.id, rule.applies, library)
        }
    }

    fn of_team(id: &str, file: RuleFile, library: Arc<Library>) -> Self {
        let mut rule = Self::new(id, &file.applies, library);
        rule.file = Box::new(file).into();
        rule
    }

    pub fn file(&self) -> &RuleFile {
        self.file
            .get_or_init(|| parse(self.bundled.map_or("", |rule| rule.whole)))
    }

    /// As much of the file as decides whether the rule fires, and at what level.
    pub fn conditions(&self) -> &RuleFile {
        match self.bundled {
            Some(rule) => self.conditions.get_or_init(|| parse(rule.conditions)),
            None => self.file(),
        }
    }

    pub fn info(&self) -> &Arc<RuleInfo> {
        self.info.get_or_init(|| {
            let file = self.conditions();
            let explanation = self
                .bundled
                .map_or(&*file.explanation, |rule| rule.explanation);
            Arc::new(RuleInfo {
                id: self.id.clone(),
                summary: file.summary.clone(),
                explanation: explanation.to_owned(),
                spec: file.spec.to_vec(),
                severity: self.level().severity(),
                mandatory: file.mandatory,
                is_about_layout: file.layout,
                is_about_done_work: file.done_work,
            })
        })
    }

    /// Built-in rules are compiled when a plan first needs them; the tests have shown that each compiles.
    pub fn program(&self, extent: Extent) -> Result<&Program, &RuleError> {
        let compile = || {
            let file = match extent {
                Extent::Whole => self.file(),
                Extent::Needs | Extent::Conditions => self.conditions(),
            };
            Program::compile(file, &self.library, !self.built_in, extent)
        };
        self.programs[extent as usize].get_or_init(compile).as_ref()
    }

    /// What a run of the rule starts with: the whole rule if that is at hand, and else as little as can decide it.
    pub fn first_extent(&self) -> Extent {
        if self.programs[Extent::Whole as usize].get().is_some() {
            Extent::Whole
        } else if self.conditions().needs.is_some() {
            Extent::Needs
        } else {
            Extent::Conditions
        }
    }

    pub fn applies_to(&self, format: &str, generation: &str) -> bool {
        self.applies.contains(&format) || self.applies.contains(&generation)
    }

    /// The highest level that any of its checks has.
    pub fn level(&self) -> Level {
        self.conditions()
            .levels()
            .pop_last()
            .unwrap_or(Level::Error)
    }

    /// The names of its checks' levels, the highest first.
    pub fn levels(&self) -> Vec<&'static str> {
        let levels = self.conditions().levels();
        levels.into_iter().rev().map(Level::name).collect()
    }

    pub fn family(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

/// JSON that did not parse would give an empty rule, which does not compile and so is undecided.
fn parse(json: &str) -> Box<RuleFile> {
    serde_json::from_str(json).unwrap_or_default()
}

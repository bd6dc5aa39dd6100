//! Loads the built-in rules and a team's.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::support::Support;
use super::{Extent, Rule, TeamFile, covers};
use crate::bundle;
use crate::engine::expr::Library;
use crate::facts::Catalog;
use crate::text::did_you_mean;

pub struct RuleSet {
    /// In order of id.
    pub rules: Vec<Arc<Rule>>,
    pub library: Arc<Library>,
    /// What a team should know of its own files, though they load.
    pub warnings: Vec<String>,
}

impl RuleSet {
    /// Loads the built-in rules, then a team's, which are refused here if anything is wrong with them.
    pub fn load(catalog: Catalog, files: &[TeamFile]) -> Result<Self> {
        let mut support = Support::built_in();
        let mut team_rules = Vec::new();
        for file in files {
            if !support.add(file)? {
                team_rules.push(file);
            }
        }
        let library = support.finish(catalog)?;

        let mut set = Self {
            rules: Vec::new(),
            library: Arc::new(library),
            warnings: Vec::new(),
        };
        for bundled in bundle::RULES {
            let rule = Rule::bundled(bundled, set.library.clone());
            set.rules.push(Arc::new(rule));
        }
        for file in &team_rules {
            set.add(file)?;
        }
        for file in &team_rules {
            for other in set.find(&file.id)?.file().yields_to.iter() {
                set.check_selector(other)
                    .map_err(|error| file.stored.error_near(other, error))?;
            }
        }
        set.rules.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(set)
    }

    fn add(&mut self, file: &TeamFile) -> Result<()> {
        let TeamFile { id, stored } = file;
        if let Some(position) = self.rules.iter().position(|rule| rule.id == *id) {
            let other = self.rules.remove(position);
            if !other.built_in || other.info().mandatory {
                bail!(
                    "{}: there is already a rule `{id}`; give this file another name",
                    stored.name
                );
            }
            // A later release may add a rule under an id that a team already uses.
            self.warnings.push(format!(
                "{} takes the place of the built-in rule `{id}`.",
                stored.name
            ));
        }
        let rule = Rule::of_team(id, stored.parse()?, self.library.clone());
        rule.program(Extent::Whole)
            .map_err(|error| file.placed(error))?;
        self.rules.push(Arc::new(rule));
        Ok(())
    }

    pub fn find(&self, id: &str) -> Result<&Arc<Rule>> {
        self.rules.iter().find(|rule| rule.id == id).ok_or_else(|| {
            let hint = did_you_mean(id, self.rules.iter().map(|rule| rule.id.as_str()));
            anyhow!("there is no rule `{id}`{hint}")
        })
    }

    /// Refuses a name that is neither a rule nor a family.
    pub fn check_selector(&self, selector: &str) -> Result<()> {
        if self.rules.iter().any(|rule| covers(selector, &rule.id)) {
            return Ok(());
        }
        let names = self
            .rules
            .iter()
            .flat_map(|rule| [rule.id.as_str(), rule.family()]);
        bail!(
            "there is no rule or family `{selector}`{}",
            did_you_mean(selector, names)
        )
    }
}

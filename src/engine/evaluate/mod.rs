//! Runs rules over facts. It knows no format.

mod judgement;
mod run;
mod settle;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use judgement::Judgement;
use run::RuleRun;
pub use settle::{Suppression, settle};

pub use super::expr::Surroundings;
use super::expr::{Evaluator, Workspace};
use super::rules::{Level, Rule};
use crate::facts::Facts;
use crate::finding::Severity;

/// More would only repeat what the message counts.
const RELATED_PLACES: usize = 50;

/// A rule as a run uses it.
pub struct Active {
    pub rule: Arc<Rule>,
    /// The severity that the configuration or `--strict` gives all of its checks.
    pub severity: Option<Severity>,
}

impl Active {
    fn severity_at(&self, level: Level) -> Severity {
        let own = match level {
            Level::Warning => Severity::Warning,
            Level::Undecided | Level::Error => Severity::Error,
        };
        self.severity.unwrap_or(own)
    }
}

pub fn evaluate(rules: &[Active], facts: &Facts, surroundings: Surroundings<'_>) -> Judgement {
    let workspace = Workspace::new(surroundings);
    let mut evaluator = Evaluator::new(facts, &workspace);
    let mut judgement = Judgement::default();
    for active in rules {
        if active
            .rule
            .applies_to(facts.plan.format, facts.plan.generation)
        {
            let run = RuleRun::new(active, facts, &workspace, &mut evaluator);
            if let Some(result) = run.run() {
                judgement.add(&active.rule.info, result);
            }
        }
    }
    judgement.drop_harmless_problems();
    judgement.identify(&facts.plan.name);
    judgement
}

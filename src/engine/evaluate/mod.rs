//! Runs rules over facts. It knows no format.

mod fix;
mod judgement;
mod run;
mod settle;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use judgement::{Hit, Judgement};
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
#[derive(Clone)]
pub struct Active {
    pub rule: Arc<Rule>,
    /// The severity that the configuration or `--strict` gives all of its checks.
    pub severity: Option<Severity>,
}

impl Active {
    fn severity_at(&self, level: Level) -> Severity {
        self.severity.unwrap_or(level.severity())
    }
}

/// The rule has no `needs`, or they are not known to be false.
pub fn is_needed(active: &Active, facts: &Facts, surroundings: Surroundings<'_>) -> bool {
    if active.rule.conditions().needs.is_none() {
        return true;
    }
    let program = active.rule.program(active.rule.first_extent());
    let needs = program.ok().and_then(|program| program.needs.as_ref());
    let workspace = Workspace::new(surroundings);
    needs.is_none_or(|needs| !Evaluator::new(facts, &workspace).truth(needs).is_false())
}

pub fn evaluate(rules: &[Active], facts: &Facts, surroundings: Surroundings<'_>) -> Judgement {
    let workspace = Workspace::new(surroundings);
    let mut evaluator = Evaluator::new(facts, &workspace);
    let plan = &facts.plan;
    let applies = |active: &&Active| active.rule.applies_to(plan.format, plan.generation);
    let mut judgement = Judgement::default();
    for active in rules.iter().filter(applies) {
        if let Some(result) = RuleRun::new(active, facts, &workspace, &mut evaluator).run() {
            judgement.add(active.rule.info(), result);
        }
    }
    judgement.drop_harmless_problems();
    judgement.identify(&plan.name);
    judgement
}

//! For `--new-only`: what an earlier version of a plan had already.

use std::collections::HashSet;

use super::policy::Policy;
use crate::engine::evaluate::{Surroundings, evaluate};
use crate::facts::Facts;
use crate::finding::{Finding, Identity, Outcome};

#[derive(Default)]
pub struct OldFindings {
    found: HashSet<Identity>,
    /// What is said of each cause that left checks undecided.
    causes: HashSet<String>,
    /// The ids of the tasks that have been closed since.
    closed: HashSet<String>,
}

impl OldFindings {
    pub fn of(
        policy: &Policy,
        base: &Facts,
        surroundings: Surroundings<'_>,
        closed: HashSet<String>,
    ) -> Self {
        let judgement = evaluate(&policy.active, base, surroundings);
        Self {
            causes: judgement
                .undecided_findings()
                .map(|finding| finding.identity.key.clone())
                .collect(),
            found: judgement
                .hits
                .into_iter()
                .map(|hit| hit.finding.identity)
                .collect(),
            closed,
        }
    }

    /// Whoever closes a task answers for each doubt about it, and for those about the whole plan.
    pub fn has(&self, finding: &Finding) -> bool {
        if finding.outcome == Outcome::Violated {
            return self.found.contains(&finding.identity);
        }
        let is_answered_for = match &finding.task {
            Some(task) => self.closed.contains(task),
            None => !self.closed.is_empty(),
        };
        !is_answered_for
            && (self.found.contains(&finding.identity)
                || self.causes.contains(&finding.identity.key))
    }
}

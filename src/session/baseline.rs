//! For `--new-only`: the faults that the base already had.

use std::collections::HashSet;

use crate::engine::evaluate::Judgement;
use crate::finding::{Finding, Identity, Outcome};

#[derive(Default)]
pub struct Baseline(HashSet<Identity>);

impl Baseline {
    pub fn of(base: Judgement) -> Self {
        let findings = base.hits.into_iter().map(|hit| hit.finding);
        // What could not be decided at the base still cannot be passed.
        let faults = findings.filter(|finding| finding.outcome == Outcome::Violated);
        Self(faults.map(|finding| finding.identity).collect())
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.0.contains(&finding.identity)
    }
}

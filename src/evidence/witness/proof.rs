//! Gives each done task its proof, with what a person has accepted.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::bundle;
use crate::facts::Plan;
use crate::facts::claims::Claim;
use crate::facts::proof::Proof;

static REPORTERS: LazyLock<Reporters> =
    LazyLock::new(|| serde_json::from_str(bundle::PROOF).unwrap_or_default());

/// `rules/data/proof.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reporters {
    gate: BTreeMap<String, String>,
    source: BTreeMap<String, String>,
    any: BTreeMap<String, String>,
}

/// `is_waived` is asked about a rule and a task. The claims of the whole plan speak for each task.
pub fn settle(plan: &Plan, is_waived: impl Fn(&str, Option<&str>) -> bool) {
    for task in plan.tasks.items().iter().filter(|task| task.is_done()) {
        let is_accepted = |claim: &Claim, kind: &str| {
            let Reporters { gate, source, any } = &*REPORTERS;
            let rule = any
                .get(kind)
                .or(source.get(claim.source))
                .or(gate.get(kind));
            rule.is_some_and(|rule| is_waived(rule, Some(&task.id)))
        };
        let claims: Vec<&Claim> = task
            .known_claims()
            .chain(plan.whole.known_claims())
            .collect();
        task.proof.get_or_init(|| Proof::of(&claims, is_accepted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_only_rules_that_exist() {
        let Reporters { gate, source, any } = serde_json::from_str(bundle::PROOF).unwrap();
        for rule in gate.values().chain(source.values()).chain(any.values()) {
            assert!(bundle::RULES.iter().any(|(id, ..)| id == rule), "{rule}");
        }
    }
}

//! How well each done task is proven.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::bundle;
use crate::facts::tasks::{PlanGate, PlanTask, Proof};
use crate::finding::{Finding, Severity};

static CEILINGS: LazyLock<Ceilings> =
    LazyLock::new(|| serde_json::from_str(bundle::PROOF).unwrap_or_default());

/// `rules/data/proof.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Ceilings {
    none: Vec<String>,
    none_unless_warning: Vec<String>,
    recorded: Vec<String>,
}

/// This rule's findings bear on proof, so it has to run before any rule that asks for it.
pub fn depends_on(rule: &String) -> bool {
    let lists = [
        &CEILINGS.none,
        &CEILINGS.none_unless_warning,
        &CEILINGS.recorded,
    ];
    lists.iter().any(|list| list.contains(rule))
}

pub fn settle(tasks: &[PlanTask], findings: &[&Finding]) {
    let mut ceilings: HashMap<&str, Proof> = HashMap::new();
    for finding in findings {
        if let Some(task) = &finding.task {
            let lowest = ceilings.entry(task).or_insert(Proof::Witnessed);
            *lowest = ceiling(finding).min(*lowest);
        }
    }
    for task in tasks.iter().filter(|task| task.is_done()) {
        let weakest_gate = task
            .gates
            .iter()
            .filter(|gate| gate.vouches)
            .map(of_gate)
            .min();
        let ceiling = ceilings
            .get(task.id.as_str())
            .copied()
            .unwrap_or(Proof::Witnessed);
        task.proof
            .get_or_init(|| weakest_gate.unwrap_or(Proof::None).min(ceiling));
    }
}

fn of_gate(gate: &PlanGate) -> Proof {
    if gate.is_witnessed() {
        Proof::Witnessed
    } else if gate.logged {
        Proof::Logged
    } else {
        Proof::Recorded
    }
}

fn ceiling(finding: &Finding) -> Proof {
    let rule = &finding.rule.id;
    let is_warning = finding.severity == Severity::Warning;
    if CEILINGS.none.contains(rule) || (CEILINGS.none_unless_warning.contains(rule) && !is_warning)
    {
        Proof::None
    } else if CEILINGS.recorded.contains(rule) {
        Proof::Recorded
    } else {
        Proof::Witnessed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_only_rules_that_exist() {
        let ceilings: Ceilings = serde_json::from_str(bundle::PROOF).unwrap();
        for rule in [
            ceilings.none,
            ceilings.none_unless_warning,
            ceilings.recorded,
        ]
        .concat()
        {
            assert!(bundle::RULES.iter().any(|(id, ..)| *id == rule), "{rule}");
        }
    }
}

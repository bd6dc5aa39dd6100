//! Gives each done task its proof, with what a person has accepted.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::bundle;
use crate::facts::Plan;
use crate::facts::claims::Claim;
use crate::facts::proof::Proof;
use crate::facts::reading::FAILED;
use crate::facts::tasks::{PlanTask, Work};

/// `rules/data/proof.toml`.
static REPORTERS: LazyLock<BTreeMap<String, String>> =
    LazyLock::new(|| serde_json::from_str(bundle::PROOF).unwrap_or_default());

/// `is_waived` is asked about a rule and a task. The claims of the whole plan speak for each task.
pub fn settle(plan: &Plan, is_waived: impl Fn(&str, Option<&str>) -> bool) {
    let is_accepted = |key: &str, task: Option<&str>| {
        REPORTERS.get(key).is_some_and(|rule| is_waived(rule, task))
    };
    let is_refuted = |claim: &Claim, task: Option<&str>| {
        let plain = claim.known_doubts().filter(|doubt| !doubt.mild);
        let keys = plain.map(|doubt| {
            if claim.is_gate() {
                doubt.kind
            } else {
                claim.source
            }
        });
        let is_contradicted = claim.sought_steps().iter().any(|step| step.contradicted);
        keys.chain(is_contradicted.then_some("contradicted"))
            .chain(claim.reproduced_as(FAILED).then_some("not_reproduced"))
            .any(|key| !is_accepted(key, task))
    };
    let mut of_the_plan = plan.whole.known_claims().filter(|claim| claim.due.holds());
    let is_plan_refuted = of_the_plan.any(|claim| is_refuted(claim, None));
    for task in plan.tasks.items().iter().filter(|task| task.is_done()) {
        // Words that are not yet due may only lag behind the gates.
        let counts = |claim: &&Claim| claim.is_gate() || claim.due.holds() || task.gates.is_empty();
        let mut own = task.known_claims().filter(counts);
        let is_weakened = weakenings(task).any(|key| !is_accepted(key, Some(&task.id)));
        let proof =
            if is_plan_refuted || is_weakened || own.any(|claim| is_refuted(claim, Some(&task.id)))
            {
                Proof::None
            } else {
                let claims: Vec<&Claim> = task
                    .known_claims()
                    .chain(plan.whole.known_claims())
                    .collect();
                Proof::of(&claims, |kind| is_accepted(kind, Some(&task.id)))
            };
        task.proof.get_or_init(|| proof);
    }
}

/// What was done to a task's tests after they failed. A pass of them then proves nothing.
fn weakenings(task: &PlanTask) -> impl Iterator<Item = &'static str> {
    let is_excused = task
        .gates
        .iter()
        .any(|gate| gate.excused.get() == Some(&true));
    let in_work = |test: fn(&Work) -> bool| task.work.as_ref().is_some_and(test);
    let has_fewer = task
        .known_claims()
        .any(|claim| claim.fewer_tests.get().is_some() && !in_work(|work| work.merges_tests))
        || in_work(|work| !work.deleted_tests.is_empty());
    let causes = [
        (
            "test_disabled",
            in_work(|work| !work.disabled_tests.is_empty()),
        ),
        (
            "check_changed",
            in_work(|work| {
                work.changed_recipes
                    .iter()
                    .any(|recipe| recipe.had_failed && !recipe.harmless)
            }),
        ),
    ];
    // Either of those explains a smaller count, and is reported in its place.
    let is_explained = causes.iter().any(|(_, holds)| *holds);
    let others = [
        ("fewer_tests", has_fewer && !is_explained),
        ("test_gutted", in_work(|work| !work.gutted_tests.is_empty())),
    ];
    let all = causes.into_iter().chain(others);
    all.filter(move |(_, holds)| *holds && !is_excused)
        .map(|(key, _)| key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_only_rules_that_exist() {
        assert!(!REPORTERS.is_empty());
        for rule in REPORTERS.values() {
            assert!(
                bundle::RULES.iter().any(|bundled| bundled.id == rule),
                "{rule}"
            );
        }
    }
}

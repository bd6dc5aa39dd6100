//! All that the rules made of one plan, before it is settled what to report.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::engine::rules::Rule;
use crate::facts::Problem;
use crate::finding::{Finding, Identity, RuleInfo, Severity};

/// Tells one problem, record or branch from another that looks the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address(usize);

impl Address {
    pub fn of<T: ?Sized>(value: &T) -> Self {
        Self(std::ptr::from_ref(value).cast::<()>().addr())
    }
}

/// A check that fired.
pub struct Hit {
    pub finding: Finding,
    pub(super) rule: Arc<Rule>,
    /// The record that it fired on. If that is a problem, the hit answers for the checks that it left undecided.
    pub(super) subject: Option<Address>,
    /// Findings with the same key read as one.
    pub(super) merge_key: Option<Address>,
    /// It stands only for the checks that its problem left undecided.
    pub(super) only_if_undecided: bool,
}

/// A rule that a problem left undecided.
pub struct Undecided {
    pub cause: Address,
    /// What to report if no hit answers for the problem.
    pub finding: Finding,
}

#[derive(Default)]
pub struct RuleResult {
    pub hits: Vec<Hit>,
    pub undecided: Vec<Undecided>,
    /// The rule had something to look at.
    pub looked: bool,
}

#[derive(Default)]
pub struct Judgement {
    pub hits: Vec<Hit>,
    pub(super) undecided: Vec<Undecided>,
    /// The rules that found nothing and left nothing undecided.
    pub passed: Vec<Arc<RuleInfo>>,
    /// Those of them that had something to look at.
    pub held: Vec<Arc<RuleInfo>>,
    /// Some rule that could have been deselected came to a decision.
    pub decided: bool,
}

impl Judgement {
    /// A rule that cannot be suppressed has already kept the plan from passing.
    pub fn withholds_a_pass(&self) -> bool {
        self.hits
            .iter()
            .any(|hit| hit.finding.rule.mandatory && hit.finding.severity == Severity::Error)
    }

    /// What would be reported of each undecided check, if no hit answered for its cause.
    pub fn undecided_findings(&self) -> impl Iterator<Item = &Finding> {
        self.undecided.iter().map(|check| &check.finding)
    }

    /// Drops the checks that these problems left undecided.
    pub fn forgive(&mut self, causes: &[&Problem]) {
        let causes: HashSet<Address> = causes.iter().map(|cause| Address::of(*cause)).collect();
        self.undecided
            .retain(|check| !causes.contains(&check.cause));
    }

    /// Adds a hit from another judgement of the same plan.
    pub fn add_hit(&mut self, hit: Hit) {
        let is_other = |rule: &Arc<RuleInfo>| rule.id != hit.finding.rule.id;
        self.passed.retain(is_other);
        self.held.retain(is_other);
        self.hits.push(hit);
    }

    pub(super) fn add(&mut self, rule: &Arc<RuleInfo>, mut result: RuleResult) {
        let fired = !result.hits.is_empty();
        let passed = !fired && result.undecided.is_empty();
        if !rule.mandatory && (fired || passed) {
            self.decided = true;
        }
        if passed {
            self.passed.push(rule.clone());
        }
        if passed && result.looked {
            self.held.push(rule.clone());
        }
        self.hits.append(&mut result.hits);
        self.undecided.append(&mut result.undecided);
    }

    /// An `only-if-undecided` finding is as grave as the gravest check that its problem left undecided.
    pub(super) fn drop_harmless_problems(&mut self) {
        self.hits.retain_mut(|hit| {
            if !hit.only_if_undecided {
                return true;
            }
            let caused = self
                .undecided
                .iter()
                .filter(|check| Some(check.cause) == hit.subject);
            let Some(gravest) = caused.map(|check| check.finding.severity).max() else {
                return false;
            };
            hit.finding.severity = hit.finding.severity.min(gravest);
            true
        });
    }

    /// Completes each finding's identity, whose key so far holds its message.
    pub(super) fn identify(&mut self, plan_name: &str) {
        let mut counts: HashMap<String, usize> = HashMap::new();
        let fired = self.hits.iter_mut().map(|hit| &mut hit.finding);
        let undecided = self.undecided.iter_mut().map(|check| &mut check.finding);
        for finding in fired.chain(undecided) {
            let wording = without_line_numbers(&finding.identity.key.replace(plan_name, ""));
            let task = finding.task.as_deref().unwrap_or_default();
            let key = format!("{} {} {task} {wording}", finding.rule.id, finding.level());
            let count = counts.entry(key.clone()).or_default();
            finding.identity = Identity {
                key,
                occurrence: *count,
            };
            *count += 1;
        }
    }
}

fn without_line_numbers(message: &str) -> String {
    let parts = message.split("line ");
    parts
        .map(|part| part.trim_start_matches(|character: char| character.is_ascii_digit()))
        .collect()
}

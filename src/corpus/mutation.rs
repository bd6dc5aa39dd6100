//! A change to a case, and what the change must do to its findings.

use super::edit::Edit;
use super::expectation::{Expectation, mismatch};
use super::stage::Observed;

pub struct Mutation {
    pub name: &'static str,
    pub effect: Effect,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// One of these rules withholds the pass.
    Fails(&'static [&'static str]),
    /// One of these rules reports it. The standard makes it no error, so a warning is enough.
    Warns(&'static [&'static str]),
    /// The verdict stays.
    Harmless,
}

impl Effect {
    /// The rules of which one must catch it.
    pub fn rules(self) -> &'static [&'static str] {
        match self {
            Self::Fails(rules) | Self::Warns(rules) => rules,
            Self::Harmless => &[],
        }
    }

    /// The plan has this fault already, so making it again would show nothing new.
    pub fn is_present_in(self, original: &Observed) -> bool {
        let Self::Warns(rules) = self else {
            return false;
        };
        let mut findings = original.findings.iter();
        findings.any(|finding| rules.contains(&finding.rule.as_str()))
    }

    pub fn is_shown(self, original: &Observed, mutated: &Observed) -> bool {
        if mutated.crashed() {
            return false;
        }
        let known = original.findings_anywhere();
        let new = mismatch(&known, &mutated.findings).unexpected;
        let is_named = |finding: &Expectation| self.rules().contains(&finding.rule.as_str());
        match self {
            Self::Fails(_) => new
                .iter()
                .any(|finding| is_named(finding) && !finding.is_warning()),
            Self::Warns(_) => new.iter().any(|finding| is_named(finding)),
            Self::Harmless => mutated.verdict == original.verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Verdict;

    fn observed(finding: &str, message: &str) -> Observed {
        Observed {
            verdict: Verdict::Unverified,
            findings: vec![finding.to_owned().try_into().unwrap()],
            messages: vec![message.to_owned()],
            held: Vec::new(),
            generation: "v5",
        }
    }

    #[test]
    fn only_a_new_finding_of_a_named_rule_catches_a_fault() {
        let original = observed("warning gate/masked", "");
        let fails = Effect::Fails(&["gate/missing"]);
        assert!(fails.is_shown(&original, &observed("error gate/missing", "")));
        assert!(!fails.is_shown(&original, &observed("error gate/failing", "")));
        assert!(!fails.is_shown(&original, &observed("warning gate/missing", "")));
        assert!(!Effect::Warns(&["gate/masked"]).is_shown(&original, &original));
    }

    #[test]
    fn a_crash_is_never_right() {
        let original = observed("undecided evidence/reports-failure", "");
        let crash = observed(
            "undecided input/unreadable",
            "PLAN_x: plancheck crashed on it, which is a bug",
        );
        assert!(!Effect::Fails(&["input/unreadable"]).is_shown(&original, &crash));
        assert!(!Effect::Harmless.is_shown(&original, &crash));
    }
}

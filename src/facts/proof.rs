//! How well a done task is proven, worked out from its claims.

use serde::{Deserialize, Serialize};

use super::claims::{Claim, Doubt, MISCOUNTED};
use super::reading::PASSED;
use super::view::{ToView, Type, Value, View};

/// How well a done task is proven, from the weakest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    #[default]
    None,
    Recorded,
    Logged,
    Witnessed,
    Reproduced,
}

impl Proof {
    pub const NAMES: &[&str] = &["none", "recorded", "logged", "witnessed", "reproduced"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Of claims that nothing refutes. `is_accepted` says that a person has accepted this kind of doubt about a gate.
    pub fn of(claims: &[&Claim], is_accepted: impl Fn(&str) -> bool) -> Self {
        // Gates speak for their task. Only without them do words, and first those that were sought in a transcript.
        let vouching = || {
            claims
                .iter()
                .filter(|claim| claim.vouches.holds() && !claim.is_retried())
        };
        let was_sought = |claim: &Claim| {
            !claim.is_gate()
                && (!claim.sought_steps().is_empty() || claim.reproduction.get().is_some())
        };
        let rank = |claim: &Claim| (claim.is_gate(), was_sought(claim));
        let best_rank = vouching().map(|claim| rank(claim)).max();
        let speaking = vouching().filter(|claim| Some(rank(claim)) == best_rank);
        let levels = speaking.map(|claim| Self::of_claim(claim, &is_accepted));
        levels.min().unwrap_or(Self::None)
    }

    fn of_claim(claim: &Claim, is_accepted: impl Fn(&str) -> bool) -> Self {
        let is_excused = |doubt: &Doubt| doubt.in_log && is_accepted(doubt.kind);
        let is_miscounted = claim.known_doubts().any(|doubt| doubt.kind == MISCOUNTED);
        if claim.reproduced_as(PASSED) {
            Self::Reproduced
        } else if is_miscounted && !is_accepted(MISCOUNTED) {
            Self::Recorded
        } else if claim.is_witnessed() {
            Self::Witnessed
        } else if claim.logged || claim.known_doubts().any(is_excused) {
            Self::Logged
        } else {
            Self::Recorded
        }
    }
}

impl ToView for Proof {
    fn ty() -> Type {
        Type::Text
    }

    fn to_view(&self) -> View<'_> {
        Value::Text(self.name()).into()
    }
}

//! How well a done task is proven, worked out from its claims.

use super::claims::{Claim, MISCOUNTED};
use super::view::{ToView, Type, Value, View};

/// What a transcript raises against a claim, beside the kinds of doubt.
const CONTRADICTED: &str = "contradicted";

/// How well a done task is proven, from the weakest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Deserialize,
    serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    #[default]
    None,
    Recorded,
    Logged,
    Witnessed,
}

impl Proof {
    pub const NAMES: &[&str] = &["none", "recorded", "logged", "witnessed"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// `is_accepted` says that a person has accepted this kind of doubt about a claim.
    pub fn of(claims: &[&Claim], is_accepted: impl Fn(&Claim, &str) -> bool) -> Self {
        let is_refuted = |claim: &&Claim| {
            let plain = claim.known_doubts().filter(|doubt| !doubt.mild);
            let is_contradicted = claim.sought_steps().iter().any(|step| step.contradicted);
            let mut kinds = plain
                .map(|doubt| doubt.kind)
                .chain(is_contradicted.then_some(CONTRADICTED));
            (claim.is_gate() || claim.due.holds()) && kinds.any(|kind| !is_accepted(claim, kind))
        };
        if claims.iter().any(is_refuted) {
            return Self::None;
        }
        // Gates speak for their task. Only without them do words, and first those that were sought in a transcript.
        let vouching = || claims.iter().filter(|claim| claim.vouches.holds());
        let rank = |claim: &Claim| {
            (
                claim.is_gate(),
                !claim.is_gate() && !claim.sought_steps().is_empty(),
            )
        };
        let best_rank = vouching().map(|claim| rank(claim)).max();
        let speaking = vouching().filter(|claim| Some(rank(claim)) == best_rank);
        let levels = speaking.map(|claim| Self::of_claim(claim, &is_accepted));
        levels.min().unwrap_or(Self::None)
    }

    fn of_claim(claim: &Claim, is_accepted: impl Fn(&Claim, &str) -> bool) -> Self {
        let is_miscounted = claim.known_doubts().any(|doubt| doubt.kind == MISCOUNTED);
        if is_miscounted && !is_accepted(claim, MISCOUNTED) {
            Self::Recorded
        } else if claim.is_witnessed() {
            Self::Witnessed
        } else if claim.logged
            || claim
                .known_doubts()
                .any(|doubt| doubt.in_log && is_accepted(claim, doubt.kind))
        {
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

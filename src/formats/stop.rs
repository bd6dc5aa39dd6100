//! What a format is told when an agent wants to stop, and what it answers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Environment, Location, Search};
use crate::facts::Facts;
use crate::finding::Verdict;
use crate::source::{Tree, git};

const ADVICE: &str =
    "Correct the records or the work; never tick a box for work that was not verified.";

pub struct Stop<'a> {
    pub tree: &'a dyn Tree,
    pub environment: &'a Environment,
    /// The agent's folder.
    pub directory: &'a Path,
    pub now: Timestamp,
    /// How long a plan of a project may be silent.
    pub stale_after: &'a dyn Fn(&Path) -> Result<SignedDuration>,
    /// The agent is still at work because a Stop hook blocked it.
    pub has_blocked: bool,
}

/// A plan that has been checked.
pub struct Checked<'a> {
    pub location: &'a Location,
    pub verdict: Verdict,
    /// The verdict in words, with the rules and places that decide it.
    pub summary: String,
    pub facts: &'a dyn Fn() -> Result<Facts>,
}

/// With no reason to block, the agent may stop.
#[derive(Default)]
pub struct Decision {
    /// For the agent.
    pub reasons: Vec<String>,
    /// For the person.
    pub notices: Vec<String>,
    /// The files to write, each with its number, before a reason may block.
    pub counters: Vec<(PathBuf, u64)>,
}

impl Stop<'_> {
    /// The plans of the nearest project that were touched within `stale-after`.
    pub fn recent_plans(
        &self,
        add_plans_of: impl Fn(&mut Search<'_>, &Path) -> PathBuf,
    ) -> Result<Vec<Location>> {
        let mut search = Search::new(self.tree, self.environment);
        for root in git::folders_up_to_top(self.directory) {
            add_plans_of(&mut search, root);
            if !search.plans.is_empty() {
                break;
            }
        }
        let mut plans: Vec<Location> = search.plans.into_iter().collect();
        let Some(first) = plans.first() else {
            return Ok(plans);
        };
        let stale_after = (self.stale_after)(&first.root)?;
        plans.retain(|plan| {
            let touched = plan
                .modified(self.tree)
                .and_then(|time| Timestamp::try_from(time).ok());
            touched.is_none_or(|touched| self.now.duration_since(touched) <= stale_after)
        });
        Ok(plans)
    }

    /// An agent hears of a false completion once, before a person does.
    pub fn by_verdict(&self, plan: &Checked<'_>) -> Decision {
        let mut decision = Decision::default();
        match plan.verdict {
            Verdict::Conformant => {}
            Verdict::NotConformant if !self.has_blocked => {
                decision.reasons.push(format!("{} {ADVICE}", plan.summary));
            }
            _ => decision.notices.push(plan.summary.clone()),
        }
        decision
    }
}

//! For Deep Work Plan: an agent hears of a false completion once, before a person does.

use anyhow::Result;
use jiff::Timestamp;

use super::{Decision, check_one, summary};
use crate::check::{self, Request};
use crate::discover::{Found, Location};
use crate::git;
use crate::report::Verdict;

const ADVICE: &str =
    "Correct the records or the work; never tick a box for work that was not verified.";

/// The plans of the nearest project that were touched within `stale-after`.
pub fn recent_plans(request: &Request) -> Result<Vec<Location>> {
    let mut found = Found::default();
    for root in git::folders_up_to_top(&request.directory) {
        found.plans_in(&request.environment.plans_folder(root));
        if !found.plans.is_empty() {
            break;
        }
    }
    found.plans.sort();
    let now = request.options.now.unwrap_or_else(Timestamp::now);
    let mut plans = Vec::new();
    for mut plan in found.plans {
        if request.environment.dwp_dir.is_some() {
            plan.root = request.repository_root();
        }
        plans.push(plan);
    }
    let Some(first) = plans.first() else {
        return Ok(plans);
    };
    let stale_after = check::stale_after(request, &first.root)?;
    plans.retain(|plan| {
        let touched = plan
            .modified()
            .and_then(|time| Timestamp::try_from(time).ok());
        touched.is_none_or(|touched| now.duration_since(touched) <= stale_after)
    });
    Ok(plans)
}

pub fn decide(
    request: &Request,
    _: &Location,
    has_blocked: bool,
    decision: &mut Decision,
) -> Result<()> {
    let Some(plan) = check_one(request)? else {
        return Ok(());
    };
    match plan.verdict() {
        Verdict::Conformant => {}
        Verdict::NotConformant if !has_blocked => decision
            .reasons
            .push(format!("{} {ADVICE}", summary(&plan))),
        _ => decision.notices.push(summary(&plan)),
    }
    Ok(())
}

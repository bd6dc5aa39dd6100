//! For Deep Work Plan: an agent hears of a false completion once, before a person does.

use anyhow::Result;
use jiff::Timestamp;

use super::{Decision, check_one, summary};
use crate::finding::Verdict;
use crate::formats::dwp::DeepWorkPlan;
use crate::formats::{Format, Location, Search};
use crate::session::{Request, Session};
use crate::source::git;

const ADVICE: &str =
    "Correct the records or the work; never tick a box for work that was not verified.";

/// The plans of the nearest project that were touched within `stale-after`.
pub fn recent_plans(session: &Session, request: &Request) -> Result<Vec<Location>> {
    let mut search = Search::new(session.tree(), &request.environment);
    for root in git::folders_up_to_top(&request.directory) {
        DeepWorkPlan.add_plans_of(&mut search, root);
        if !search.plans.is_empty() {
            break;
        }
    }
    let mut plans: Vec<Location> = search.plans.into_iter().collect();
    let now = request.options.now.unwrap_or_else(Timestamp::now);
    let Some(first) = plans.first() else {
        return Ok(plans);
    };
    let stale_after = session.stale_after(request, &first.root)?;
    plans.retain(|plan| {
        let touched = plan
            .modified(session.tree())
            .and_then(|time| Timestamp::try_from(time).ok());
        touched.is_none_or(|touched| now.duration_since(touched) <= stale_after)
    });
    Ok(plans)
}

pub fn decide(
    session: &Session,
    request: &Request,
    _: &Location,
    has_blocked: bool,
    decision: &mut Decision,
) -> Result<()> {
    let Some(plan) = check_one(session, request)? else {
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

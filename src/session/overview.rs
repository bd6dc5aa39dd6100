//! What `status` shows beyond a check: which plans are active, and when each was last touched.

use std::collections::HashMap;

use jiff::Timestamp;

use super::agenda::Job;
use crate::finding::PlanReport;
use crate::formats::Environment;
use crate::source::Tree;

/// `plans` holds the report of each job, in order.
pub fn complete(
    tree: &dyn Tree,
    environment: &Environment,
    jobs: &[Job],
    plans: &mut [PlanReport],
) {
    let mut active_plans = HashMap::new();
    for (job, plan) in jobs.iter().zip(plans) {
        let location = job.change.location();
        let active = active_plans
            .entry((location.format, &location.root))
            .or_insert_with(|| {
                location
                    .format
                    .active_plan(tree, &location.root, environment)
            });
        plan.activity.is_active = active.as_ref() == Some(location);
        if plan.activity.last.is_none() && plan.was_found {
            plan.activity.last = location
                .modified(tree)
                .and_then(|time| Timestamp::try_from(time).ok());
        }
    }
}

//! What `status` shows beyond a check: which plans are active, and when each was last touched.

use std::collections::HashMap;

use jiff::Timestamp;

use super::agenda::Job;
use super::judge::Judge;
use crate::finding::PlanReport;
use crate::formats::Location;
use crate::limits;
use crate::source::without_crlf;

/// `plans` holds the report of each job, in order.
pub fn complete(judge: &Judge<'_>, jobs: &[Job], plans: &mut [PlanReport]) {
    let mut active_plans = HashMap::new();
    for (job, plan) in jobs.iter().zip(plans) {
        let location = job.change.location();
        let Location { format, root, .. } = location;
        let active = active_plans
            .entry((*format, root))
            .or_insert_with(|| format.active_plan(judge.tree, root, &judge.request.environment));
        plan.activity.is_active = active.as_ref() == Some(location);
        if plan.activity.last.is_none() && plan.was_found {
            let on_disk = || Timestamp::try_from(location.modified(judge.tree)?).ok();
            plan.activity.last = last_commit(judge, location).or_else(on_disk);
        }
    }
}

/// When a plan was last committed, if its files are still as they were then. A checkout resets their own times.
fn last_commit(judge: &Judge<'_>, plan: &Location) -> Option<Timestamp> {
    let repository = judge.repositories.holding(&plan.folder)?;
    let head = repository.commit("HEAD")?;
    let blobs = repository.blobs_in(&head, &plan.folder, !plan.is_in_root());
    let files = plan.files(judge.tree);
    for file in &files {
        let committed = repository
            .contents(blobs.get(file)?, limits::FILE_BYTES)
            .ok()??;
        let saved = judge.tree.read(file, limits::FILE_BYTES).ok()?.bytes;
        if without_crlf(&committed) != without_crlf(&saved) {
            return None;
        }
    }
    let paths = if plan.is_in_root() {
        files
    } else {
        vec![plan.folder.clone()]
    };
    repository.last_commit_to(&paths)?.authored
}

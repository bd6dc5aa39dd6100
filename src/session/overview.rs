//! What `status` shows beyond a check: which plans are active, and when each was last touched.

use std::collections::HashMap;

use jiff::Timestamp;

use super::agenda::Job;
use crate::finding::PlanReport;
use crate::formats::{Environment, Location};
use crate::limits;
use crate::source::git::Repositories;
use crate::source::{Tree, without_crlf};

/// `plans` holds the report of each job, in order.
pub fn complete(
    tree: &dyn Tree,
    repositories: &Repositories,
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
            let on_disk = || Timestamp::try_from(location.modified(tree)?).ok();
            plan.activity.last = last_commit(tree, repositories, location).or_else(on_disk);
        }
    }
}

/// When a plan was last committed, if its files are still as they were then. A checkout resets their own times.
fn last_commit(tree: &dyn Tree, repositories: &Repositories, plan: &Location) -> Option<Timestamp> {
    let repository = repositories.holding(&plan.folder)?;
    let head = repository.commit("HEAD")?;
    let blobs: HashMap<_, _> = repository
        .blobs_in(&head, &plan.folder, !plan.is_in_root())
        .into_iter()
        .collect();
    let files = plan.files(tree);
    for file in &files {
        let committed = repository
            .contents(blobs.get(file)?, limits::FILE_BYTES)
            .ok()??;
        let saved = tree.read(file, limits::FILE_BYTES).ok()?.bytes;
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

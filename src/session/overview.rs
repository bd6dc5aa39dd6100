//! What `status` shows beyond a check: which plans are active, and when each was last touched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::agenda::Job;
use super::judge::Judge;
use crate::finding::PlanReport;
use crate::formats::Location;
use crate::limits;
use crate::source::git::{Commit, Repository};
use crate::source::without_crlf;

/// `plans` holds the report of each job, in order.
pub fn complete(judge: &Judge<'_>, jobs: &[Job], plans: &mut [PlanReport]) {
    let mut active_plans = HashMap::new();
    let mut undated: HashMap<PathBuf, Undated<'_>> = HashMap::new();
    for (job, plan) in jobs.iter().zip(plans) {
        let location = job.change.location();
        let Location { format, root, .. } = location;
        let active = active_plans
            .entry((*format, root))
            .or_insert_with(|| format.active_plan(judge.tree, root, &judge.request.environment));
        plan.activity.is_active = active.as_ref() == Some(location);
        if plan.activity.last.is_none() && plan.was_found {
            let modified = location.modified(judge.tree);
            plan.activity.last = modified.and_then(|time| Timestamp::try_from(time).ok());
            if let Some(repository) = judge.repositories.holding(&location.folder)
                && is_as_committed(judge, &repository, location) == Some(true)
            {
                let same_repository = undated.entry(repository.top.clone()).or_insert(Undated {
                    repository,
                    plans: HashMap::new(),
                });
                let same_folder = same_repository.plans.entry(&location.folder).or_default();
                same_folder.push((location, &mut plan.activity.last));
            }
        }
    }
    for same_repository in undated.into_values() {
        same_repository.date_by_commits(judge);
    }
}

/// Plans that say nothing of when they were worked on. A checkout resets the times of their files.
struct Undated<'a> {
    repository: Arc<Repository>,
    /// By their folders, each with the place for its time.
    plans: HashMap<&'a Path, Vec<(&'a Location, &'a mut Option<Timestamp>)>>,
}

impl Undated<'_> {
    /// One walk through the history serves them all.
    fn date_by_commits(mut self, judge: &Judge<'_>) {
        let mut places = Vec::new();
        for (plan, _) in self.plans.values().flatten() {
            match plan.folder.parent() {
                Some(home) if !plan.is_in_root() => places.push(home.to_owned()),
                _ => places.extend(plan.files(judge.tree)),
            }
        }
        places.sort();
        places.dedup();
        let places = Vec::from_iter(places.iter().map(PathBuf::as_path));
        for id in self.repository.commits_under(&places) {
            if let Some(commit) = self.repository.commit(&id) {
                self.date_by(&commit);
            }
            if self.plans.is_empty() {
                return;
            }
        }
    }

    fn date_by(&mut self, commit: &Commit) {
        let parent = self.repository.first_parent(commit);
        for change in self.repository.changes_between(parent.as_ref(), commit) {
            for folder in change.path.ancestors() {
                let Some(plans) = self.plans.get_mut(folder) else {
                    continue;
                };
                for (_, time) in plans.extract_if(.., |(plan, _)| plan.owns(&change.path)) {
                    *time = commit.authored.or(*time);
                }
                if plans.is_empty() {
                    self.plans.remove(folder);
                }
            }
        }
    }
}

fn is_as_committed(judge: &Judge<'_>, repository: &Repository, plan: &Location) -> Option<bool> {
    let head = repository.commit("HEAD")?;
    let blobs = repository.blobs_in(&head, &plan.folder, !plan.is_in_root());
    for file in plan.files(judge.tree) {
        let committed = repository
            .contents(blobs.get(&file)?, limits::FILE_BYTES)
            .ok()??;
        let saved = judge.tree.read(&file, limits::FILE_BYTES).ok()?.bytes;
        if without_crlf(&committed) != without_crlf(&saved) {
            return Some(false);
        }
    }
    Some(true)
}

//! The plans that an agent may have worked on: those of its repository that were touched of late.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::policy::Policies;
use super::{Request, Session};
use crate::formats::{Location, Search};
use crate::limits;
use crate::source::git::{self, Blob, Repositories, Repository};
use crate::source::{Tree, without_crlf};

impl Session {
    pub fn recent_plans(&self, request: &Request, folder: &Path) -> Result<Vec<Location>> {
        let tree = self.tree();
        let repository = Repositories::default().holding(folder);
        let mut plans = find(tree, request, folder, repository.as_deref());
        let now = request.options.now.unwrap_or_else(Timestamp::now);
        let mut policies = Policies::new(self, request, None);
        // Its own check will say that a plan's configuration is broken.
        let default = policies.without_a_file()?;
        let mut since = |plan: &Location| {
            let policy = policies
                .for_root(&plan.root)
                .unwrap_or_else(|_| default.clone());
            now.checked_sub(policy.stale_after)
                .unwrap_or(Timestamp::MIN)
        };
        let Some(earliest) = plans.iter().map(&mut since).min() else {
            return Ok(plans);
        };
        let committed = repository
            .as_deref()
            .map(|repository| committed_since(repository, earliest))
            .unwrap_or_default();
        plans.retain(|plan| {
            let since = since(plan);
            let under = committed.range((plan.folder.clone(), Timestamp::MIN)..);
            let mut own = under.take_while(|(file, _)| file.starts_with(&plan.folder));
            own.any(|(file, at)| *at >= since && plan.owns(file))
                || is_edited_since(tree, repository.as_deref(), plan, since)
        });
        Ok(plans)
    }
}

/// Outside git nothing bounds a search, so only the nearest project counts.
fn find(
    tree: &dyn Tree,
    request: &Request,
    folder: &Path,
    repository: Option<&Repository>,
) -> Vec<Location> {
    let mut search = Search::new(tree, &request.environment);
    if let Some(repository) = repository {
        search.add_under(&repository.top);
        // A project that git ignores, such as an installed package, is not the agent's.
        let roots: BTreeSet<PathBuf> = search.plans.iter().map(|plan| plan.root.clone()).collect();
        let others: Vec<PathBuf> = roots
            .into_iter()
            .filter(|root| !folder.starts_with(root))
            .collect();
        if !others.is_empty() {
            let ignored = repository.ignored(&others).unwrap_or_default();
            search.plans.retain(|plan| !ignored.contains(&plan.root));
        }
    }
    // A variable may have moved the plans out of the repository.
    let mut nearest = Search::new(tree, &request.environment);
    for root in git::folders_up_to_top(folder) {
        nearest.add_plans_of(root);
        if !nearest.plans.is_empty() {
            break;
        }
    }
    search
        .plans
        .retain(|plan| nearest.plans.iter().all(|near| near.folder != plan.folder));
    nearest.plans.into_iter().chain(search.plans).collect()
}

/// Each file that a recent commit changed, with when that was authored.
fn committed_since(repository: &Repository, since: Timestamp) -> BTreeSet<(PathBuf, Timestamp)> {
    let mut files = BTreeSet::new();
    for commit in repository.commits_after(since) {
        let parent = repository.first_parent(&commit);
        // The commit at which a shallow clone ends would seem to add every file.
        if let Some(at) = commit
            .authored
            .filter(|_| parent.is_some() || commit.parents.is_empty())
        {
            let changes = repository.changes_between(parent.as_ref(), &commit);
            files.extend(changes.into_iter().map(|change| (change.path, at)));
        }
    }
    files
}

/// A checkout gives every file a new time, so only those count that differ from the last commit.
fn is_edited_since(
    tree: &dyn Tree,
    repository: Option<&Repository>,
    plan: &Location,
    since: Timestamp,
) -> bool {
    let is_recent = |time| Timestamp::try_from(time).is_ok_and(|time| time >= since);
    if !plan.modified(tree).is_none_or(is_recent) {
        return false;
    }
    let head = repository.and_then(|repository| Some((repository, repository.commit("HEAD")?)));
    let Some((repository, head)) = head else {
        return true;
    };
    let mut blobs = repository.blobs_in(&head, &plan.folder, !plan.is_in_root());
    blobs.retain(|file, _| plan.owns(file));
    let is_committed = |file: &Path| {
        let (Some(blob), Ok(saved)) = (blobs.get(file), tree.read(file, limits::JOURNAL_BYTES))
        else {
            return blobs.contains_key(file) && tree.link_target(file).is_some();
        };
        [&saved.bytes[..], &without_crlf(&saved.bytes)]
            .iter()
            .any(|bytes| Blob::id_for(bytes, blob.id.len()) == blob.id)
    };
    let is_edited =
        |file: &PathBuf| tree.modified(file).is_none_or(is_recent) && !is_committed(file);
    blobs.is_empty()
        || blobs.keys().any(|file| !tree.has_entry(file))
        || plan.files(tree).iter().any(is_edited)
}

//! Finds what only an uncommitted change to the configuration hides. An agent can make such a change itself.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::finding::{Finding, Report};
use crate::limits;
use crate::session::{Request, Session, config};
use crate::source::git::{self, Repositories};
use crate::source::{Disk, Tree, decode};

/// The report that the committed configuration would give, with only the findings that `report` lacks.
pub fn hidden_findings(request: &Request, report: &Report) -> Option<Report> {
    let repository = Repositories::default().holding(&request.directory)?;
    let folders = request
        .plans
        .iter()
        .flat_map(|plan| git::folders_up_to_top(&plan.root));
    let files: BTreeSet<_> = folders
        .map(|folder| folder.join(config::FILE_NAME))
        .filter(|file| Disk.exists(file))
        .collect();
    let mut session = Session::default();
    let mut differs = false;
    for file in files {
        let head = repository.commit("HEAD");
        let committed = head
            .and_then(|head| repository.text_in(&head, &file))
            .unwrap_or_default();
        let saved = Disk.read(&file, limits::FILE_BYTES).ok()?.bytes;
        if !decode(&saved).text.lines().eq(committed.lines()) {
            session.set_unsaved(file, Some(committed.into_bytes()));
            differs = true;
        }
    }
    let mut stricter = differs.then(|| session.check(request).ok())??;
    let mut known = HashSet::new();
    for plan in &report.plans {
        known.extend(
            plan.results
                .counting()
                .map(|finding| key(&plan.folder, finding)),
        );
    }
    for plan in &mut stricter.plans {
        let findings = &mut plan.results.findings;
        findings.retain(|finding| !known.contains(&key(&plan.folder, finding)));
    }
    Some(stricter)
}

/// A finding's own identity holds its level, which the configuration may have changed.
fn key(plan: &Path, finding: &Finding) -> (PathBuf, String, Option<String>) {
    (
        plan.to_owned(),
        finding.rule.id.clone(),
        finding.task.clone(),
    )
}

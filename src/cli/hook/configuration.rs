//! Finds what only an uncommitted change to the configuration hides. An agent can make such a change itself.

use std::collections::{BTreeSet, HashSet};

use crate::finding::{Report, Verdict};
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
        let counting = plan
            .results
            .findings
            .iter()
            .filter(|finding| finding.verdict() != Verdict::Conformant);
        known.extend(counting.map(|finding| {
            (
                plan.folder.clone(),
                finding.rule.id.clone(),
                finding.task.clone(),
            )
        }));
    }
    for plan in &mut stricter.plans {
        let folder = &plan.folder;
        plan.results.findings.retain(|finding| {
            !known.contains(&(
                folder.clone(),
                finding.rule.id.clone(),
                finding.task.clone(),
            ))
        });
    }
    Some(stricter)
}

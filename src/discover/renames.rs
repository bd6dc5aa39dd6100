//! Tells a renamed plan from a deleted one and a new one, so that a new name does not erase history.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::changed::Change;
use super::{Layout, Location};
use crate::limits;
use crate::tree::{Disk, Kind, Tree};

/// The share of a deleted plan's lines that a new folder must have to be the same plan.
const ALIKE: f64 = 0.6;

struct Outline {
    /// The Markdown without its headings, which all plans share.
    lines: HashSet<String>,
    /// When the plan was created, which a rename keeps.
    created_at: Option<String>,
}

impl Outline {
    fn of(tree: &dyn Tree, plan: &Location) -> Self {
        let text = |path: &std::path::Path| {
            tree.read(path, limits::FILE_BYTES)
                .ok()
                .map(|it| String::from_utf8_lossy(&it.bytes).into_owned())
        };
        let files = tree
            .list(&plan.folder)
            .unwrap_or_default()
            .into_iter()
            .filter(|(_, kind)| *kind == Kind::File);
        let markdown = files
            .map(|(name, _)| plan.folder.join(name))
            .filter(|file| plan.owns(file) && file.extension().is_some_and(|it| it == "md"));
        let markdown: String = markdown.filter_map(|file| text(&file)).collect();
        let lines = markdown
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(str::to_owned)
            .collect();
        let created_at = ["manifest.json", "contract.json"]
            .into_iter()
            .filter(|_| plan.layout == Layout::Dwp)
            .find_map(|name| {
                Some(
                    serde_json::from_str::<serde_json::Value>(&text(&plan.folder.join(name))?)
                        .ok()?["created_at"]
                        .as_str()?
                        .to_owned(),
                )
            });
        Self { lines, created_at }
    }

    /// How much of `other`, the plan at the base, this one has. Adding to a plan does not make it another.
    fn likeness(&self, other: &Self) -> f64 {
        let shared =
            self.lines.intersection(&other.lines).count() as f64 / other.lines.len().max(1) as f64;
        match (&self.created_at, &other.created_at) {
            (Some(one), Some(other)) if one == other => shared + 0.5,
            (Some(_), Some(_)) => shared - 0.25,
            _ => shared,
        }
    }
}

/// Gives each added plan the most alike of the plans that are gone, and takes that one out of `gone`.
pub fn pair(base: &dyn Tree, added: Vec<Location>, gone: &mut BTreeSet<Location>) -> Vec<Change> {
    let mut changes: Vec<Change> = added
        .into_iter()
        .map(|plan| Change {
            now: Some(plan),
            before: None,
        })
        .collect();
    // A plan that moved and kept its name needs no reading.
    let mut by_name: HashMap<String, Location> = gone
        .iter()
        .map(|plan| (plan.name(), plan.clone()))
        .collect();
    for change in &mut changes {
        change.before = change
            .now
            .as_ref()
            .and_then(|plan| gone.take(&by_name.remove(&plan.name())?));
    }
    if changes.is_empty() || gone.is_empty() {
        return changes;
    }
    let before: Vec<(Location, Outline)> = gone
        .iter()
        .map(|plan| (plan.clone(), Outline::of(base, plan)))
        .collect();
    let mut candidates = Vec::new();
    for (index, plan) in changes.iter().enumerate().filter_map(|(index, change)| {
        Some((
            index,
            change.now.as_ref().filter(|_| change.before.is_none())?,
        ))
    }) {
        let outline = Outline::of(&Disk, plan);
        let same_format = before
            .iter()
            .filter(|(old, _)| (old.layout == Layout::Dwp) == (plan.layout == Layout::Dwp));
        candidates.extend(
            same_format
                .map(|(old, was)| (outline.likeness(was), index, old))
                .filter(|(likeness, ..)| *likeness >= ALIKE),
        );
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, index, old) in candidates {
        if changes[index].before.is_none() {
            changes[index].before = gone.take(old);
        }
    }
    changes
}

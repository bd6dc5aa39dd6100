//! Tells a renamed plan from a deleted one and a new one, so that a new name does not erase history.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::Change;
use crate::formats::Location;
use crate::limits;
use crate::source::{Tree, decode};

/// The share of a deleted plan's lines that a new folder must have to be the same plan.
const ALIKE: f64 = 0.6;
const SAME_CREATION_TIME: f64 = 0.5;
const OTHER_CREATION_TIME: f64 = -0.25;

/// What a plan is recognised by.
#[derive(PartialEq, Eq, Hash)]
struct Outline {
    /// The Markdown without its headings, which all plans share.
    lines: BTreeSet<String>,
    created_at: Option<String>,
    /// Some of its Markdown could not be read.
    has_gaps: bool,
}

impl Outline {
    fn of(tree: &dyn Tree, plan: &Location) -> Self {
        let mut lines = BTreeSet::new();
        let mut has_gaps = false;
        for file in plan.entries(tree) {
            if file.extension() != Some("md".as_ref()) {
                continue;
            }
            let Ok(contents) = tree.read(&file, limits::FILE_BYTES) else {
                has_gaps = true;
                continue;
            };
            for line in decode(&contents.bytes).text.lines().map(str::trim) {
                if !line.is_empty() && !line.starts_with('#') {
                    lines.insert(line.to_owned());
                }
            }
        }
        Self {
            lines,
            has_gaps,
            created_at: plan.format.created_at(tree, plan),
        }
    }

    /// How much of the plan at the base this one has. Adding to a plan does not make it another.
    fn likeness(&self, before: &Self, shared_lines: usize) -> f64 {
        let mut share = shared_lines as f64 / before.lines.len().max(1) as f64;
        // What cannot be read may be all that the two share.
        if before.has_gaps {
            share = share.max(ALIKE);
        }
        match (&self.created_at, &before.created_at) {
            (Some(now), Some(before)) if now == before => share + SAME_CREATION_TIME,
            (Some(_), Some(_)) => share + OTHER_CREATION_TIME,
            _ => share,
        }
    }
}

/// Gives each added plan the most alike of the plans that are gone, and takes that one out of `gone`.
pub fn pair(
    base: &dyn Tree,
    tree: &dyn Tree,
    added: Vec<Location>,
    gone: &mut BTreeSet<Location>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut unpaired = BTreeSet::new();

    // A plan that moved and kept its name needs no reading.
    let mut by_name: HashMap<String, Location> = gone
        .iter()
        .map(|plan| (plan.name(), plan.clone()))
        .collect();
    for now in added {
        if let Some(before) = by_name.remove(&now.name()) {
            gone.remove(&before);
            changes.push(Change::Changed { before, now });
        } else {
            unpaired.insert(now);
        }
    }

    for (before, now) in alike_pairs(base, gone, tree, &unpaired) {
        if gone.contains(&before) && unpaired.remove(&now) {
            gone.remove(&before);
            changes.push(Change::Changed { before, now });
        }
    }
    changes.extend(unpaired.into_iter().map(Change::Added));
    changes
}

/// Each plan that is gone with each added one that could be it, the most alike first.
fn alike_pairs(
    base: &dyn Tree,
    gone: &BTreeSet<Location>,
    tree: &dyn Tree,
    added: &BTreeSet<Location>,
) -> Vec<(Location, Location)> {
    if gone.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let mut by_outline: IndexMap<Outline, Vec<&Location>> = IndexMap::new();
    for plan in gone.iter().rev() {
        let outline = Outline::of(base, plan);
        by_outline.entry(outline).or_default().push(plan);
    }
    let mut pairs = Vec::new();
    let mut edited = Vec::new();
    // A plan that was only renamed needs no comparing with the others.
    for now in added {
        let outline = Outline::of(tree, now);
        let twins = by_outline
            .get_mut(&outline)
            .filter(|_| !outline.lines.is_empty());
        match twins.and_then(|twins| twins.pop_if(|twin| twin.is_of(now.format))) {
            Some(twin) => pairs.push((twin.clone(), now.clone())),
            None => edited.push((now, outline)),
        }
    }
    by_outline.retain(|_, plans| !plans.is_empty());
    let likely = likely_pairs(&by_outline, &edited).into_iter();
    pairs.extend(likely.map(|(_, before, now)| (before.clone(), now.clone())));
    pairs
}

fn likely_pairs<'l>(
    gone: &IndexMap<Outline, Vec<&'l Location>>,
    added: &[(&'l Location, Outline)],
) -> Vec<(f64, &'l Location, &'l Location)> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (position, outline) in gone.keys().enumerate() {
        for line in &outline.lines {
            holders.entry(line).or_default().push(position);
        }
    }
    let mut pairs = Vec::new();
    for (now, outline) in added {
        let mut shared_lines = vec![0; gone.len()];
        for positions in outline.lines.iter().filter_map(|line| holders.get(&**line)) {
            for position in positions {
                shared_lines[*position] += 1;
            }
        }
        for ((outline_before, plans), shared) in gone.iter().zip(shared_lines) {
            let likeness = outline.likeness(outline_before, shared);
            for before in plans.iter().filter(|plan| plan.is_of(now.format)) {
                if likeness >= ALIKE {
                    pairs.push((likeness, *before, *now));
                }
            }
        }
    }
    pairs.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    pairs
}

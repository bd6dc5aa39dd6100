//! Makes one record of what was found in several files.

use std::collections::{HashMap, HashSet};

use super::recorder::Found;
use super::{Run, Transcripts};
use crate::syntax::runs::Stash;

/// Hosts and models give each call a longer id than this, or else only a number.
const SHORTEST_UNIQUE_ID: usize = 20;

pub fn merge(files: Vec<Found>, all: &mut Transcripts) {
    let agents: HashSet<String> = files
        .iter()
        .flat_map(|found| found.agents.clone())
        .collect();
    for found in files {
        let is_missing =
            |agent: &Option<String>| agent.as_ref().is_none_or(|agent| !agents.contains(agent));
        let unseen_launches = found
            .launches
            .values()
            .filter(|(_, agent)| is_missing(agent));
        let first_gap = unseen_launches.map(|(time, _)| *time).min();
        if let (Some(origin), Some(first), Some(last)) =
            (found.origin, found.first, first_gap.or(found.last))
        {
            all.spans.push((origin, first..=last));
        }
        all.runs.extend(found.runs);
        all.edits.extend(found.edits);
    }
    drop_repeats(all);
    doubt_stashed_runs(&mut all.runs);
    index_by_command(all);
}

/// A resumed or forked conversation repeats its history, perhaps with later times. Of each call the fullest and then
/// the earliest record is kept.
fn drop_repeats(all: &mut Transcripts) {
    let mut ranked: Vec<_> = std::mem::take(&mut all.runs)
        .into_iter()
        .enumerate()
        .collect();
    ranked.sort_by_key(|(_, run)| {
        let has_summary = run.result.steps.iter().any(|step| step.summary.is_some());
        (run.exit_code.is_none(), !has_summary, run.ended.at)
    });
    // Some models number their calls, so two conversations may share an id.
    let mut seen = HashSet::new();
    ranked.retain(|(_, run)| {
        let own_file = (run.id.len() < SHORTEST_UNIQUE_ID).then(|| run.ended.origin.file.clone());
        seen.insert((run.id.clone(), run.command.clone(), own_file))
    });
    ranked.sort_by_key(|(position, run)| (run.ended.at, *position));
    all.runs = ranked.into_iter().map(|(_, run)| run).collect();

    all.edits.sort_by_key(|edit| edit.made.at);
    let mut seen = HashSet::new();
    all.edits
        .retain(|edit| seen.insert((edit.id.clone(), edit.path.clone())));
}

/// An agent stashes its changes to see how the old code does. If they never come back, the old code is its work.
fn doubt_stashed_runs(runs: &mut [Run]) {
    let mut first_stashed = None;
    for position in 0..runs.len() {
        match runs[position].result.stash {
            Stash::Made => first_stashed = Some(position + 1),
            Stash::Restored { at_once } => {
                let end = position + usize::from(!at_once);
                for run in &mut runs[first_stashed.take().unwrap_or(end)..end] {
                    run.result.make_unknown();
                }
            }
            Stash::Untouched => {}
        }
    }
}

fn index_by_command(all: &mut Transcripts) {
    let mut numbers = HashMap::new();
    for (position, run) in all.runs.iter_mut().enumerate() {
        let next = numbers.len();
        run.command_number = *numbers
            .entry((run.command.as_str(), run.form))
            .or_insert(next);
        all.by_command.resize_with(numbers.len(), Vec::new);
        all.by_command[run.command_number].push(position);
    }
}

//! The Stop gate: a gated plan keeps its agent at work while a phase is in progress.

use anyhow::{Context, Result};

use super::active::{Resolution, resolve};
use super::facts::{Pwf, PwfPart};
use super::{BLOCKS, LAST_LEDGER, PLANNING};
use crate::facts::Facts;
use crate::formats::Location;
use crate::formats::stop::{Decision, Stop};
use crate::source::git;
use crate::text::clip;

const DEFAULT_CAP: u64 = 20;
const HEADING_CHARACTERS: usize = 80;

/// The active plan of the nearest project, since the host's folder follows the agent's `cd`.
pub fn active_plan(stop: &Stop<'_>, decision: &mut Decision) -> Option<Location> {
    let mut unresolved = None;
    for root in git::folders_up_to_top(stop.directory) {
        match resolve(stop.tree, root, stop.environment) {
            Resolution::Plan(plan) => return Some(plan),
            Resolution::Ambiguous => return None,
            Resolution::NoPlan => {}
            Resolution::Unresolved(reason) => {
                let is_project = stop.tree.is_folder(&root.join(PLANNING));
                unresolved = Some(reason);
                if is_project {
                    break;
                }
            }
        }
    }
    if let Some(reason) = unresolved {
        decision.notices.push(format!("{reason}."));
    }
    None
}

pub fn decide(stop: &Stop<'_>, plan: &Location, facts: &Facts) -> Result<Decision> {
    let mut decision = Decision::default();
    let pwf = facts.part::<PwfPart>().and_then(|part| part.pwf.get());
    let outline = pwf.and_then(|pwf| pwf.outline.get());
    let (Some(pwf), Some(outline)) = (pwf, outline) else {
        return Ok(decision);
    };
    // As the format's own gate counts them, so that a status that cannot be read does not open the gate.
    let phases = || outline.phases.iter();
    let total = phases().count();
    let completed = phases()
        .filter(|phase| phase.status == Some("complete"))
        .count();
    if completed == total {
        return Ok(decision);
    }
    let progress = format!("{completed}/{total} phases complete");
    let mut modes = pwf.own_modes.items().iter().chain(pwf.root_modes.items());
    let is_gated = modes.any(|token| token.is("gate"));
    let active = phases().find(|phase| phase.status == Some("in_progress"));
    let Some(active) = active.filter(|_| is_gated && !stop.must_allow) else {
        decision.notices.push(format!("{progress}."));
        return Ok(decision);
    };
    let phase = &active.heading;
    block_within_limits(stop, plan, pwf, phase, &progress, &mut decision)?;
    Ok(decision)
}

/// Blocks the stop, unless the hook has blocked too often or the last block led to no work.
fn block_within_limits(
    stop: &Stop<'_>,
    plan: &Location,
    pwf: &Pwf,
    phase: &str,
    progress: &str,
    decision: &mut Decision,
) -> Result<()> {
    let cap = stop.environment.get("PWF_GATE_CAP");
    let cap = cap.and_then(|cap| number(cap.to_str()?));
    let cap = cap.unwrap_or(DEFAULT_CAP);
    let blocks = counter(pwf, BLOCKS)?;
    let saved_lines = counter(pwf, LAST_LEDGER)?;
    let lines = pwf.ledgers.iter().filter_map(|ledger| ledger.lines.get());
    let lines = lines.sum::<usize>() as u64;
    if blocks >= cap {
        decision.notices.push(format!(
            "{progress}; the hook has reached its cap of {cap} blocks."
        ));
    } else if blocks > 0 && lines == saved_lines {
        decision.notices.push(format!(
            "{progress}; the work has stalled: the ledger has not grown since the last block."
        ));
    } else {
        let block = blocks + 1;
        decision.counters = vec![
            (plan.folder.join(LAST_LEDGER), lines),
            (plan.folder.join(BLOCKS), block),
        ];
        let phase = clip(phase, HEADING_CHARACTERS).replace('"', "'");
        decision.reasons.push(format!(
            "\"{phase}\" is still in progress ({progress}; block {block}/{cap}). \
             Finish it, or update its status in task_plan.md."
        ));
    }
    Ok(())
}

fn number(text: &str) -> Option<u64> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(text.parse().unwrap_or(u64::MAX))
}

/// Any line end is read. Anything but a number counts as 0.
fn counter(pwf: &Pwf, name: &str) -> Result<u64> {
    let Some(counter) = pwf.counters.iter().find(|counter| counter.path == name) else {
        return Ok(0);
    };
    let text = counter
        .text
        .text()
        .with_context(|| format!("{name} cannot be read"))?;
    Ok(number(text.trim_start_matches('\u{feff}').trim()).unwrap_or(0))
}

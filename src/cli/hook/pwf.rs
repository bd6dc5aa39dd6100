//! For planning-with-files: a gated plan keeps its agent at work while a phase is in progress.

use anyhow::{Context, Result};

use super::{Decision, check_one, summary};
use crate::finding::Verdict;
use crate::formats::Location;
use crate::formats::pwf::active::{Resolution, resolve};
use crate::formats::pwf::facts::{Pwf, PwfPart};
use crate::formats::pwf::{BLOCKS, LAST_LEDGER, PLANNING};
use crate::session::{Request, Session};
use crate::source::git;
use crate::source::write_atomically;
use crate::text::clip;

const DEFAULT_CAP: u64 = 20;
const HEADING_CHARACTERS: usize = 80;

fn is_disabled() -> bool {
    std::env::var_os("PLANNING_DISABLED").is_some_and(|value| value == "1")
}

/// The active plan of the nearest project, since the host's folder follows the agent's `cd`.
pub fn active_plan(
    session: &Session,
    request: &Request,
    decision: &mut Decision,
) -> Option<Location> {
    if is_disabled() {
        return None;
    }
    let mut unresolved = None;
    for root in git::folders_up_to_top(&request.directory) {
        match resolve(session.tree(), root, &request.environment) {
            Resolution::Plan(plan) => return Some(plan),
            Resolution::Ambiguous => return None,
            Resolution::NoPlan => {}
            Resolution::Unresolved(reason) => {
                let is_project = root.join(PLANNING).is_dir();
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

pub fn decide(
    session: &Session,
    request: &Request,
    plan: &Location,
    has_blocked: bool,
    decision: &mut Decision,
) -> Result<()> {
    if is_disabled() {
        return Ok(());
    }
    let Some(subject) = check_one(session, request)? else {
        return Ok(());
    };
    let facts = session.facts(request)?;
    let pwf = facts.part::<PwfPart>().and_then(|part| part.pwf.get());
    let outline = pwf.and_then(|pwf| pwf.outline.get());
    if outline.is_none() || subject.verdict() == Verdict::Unverified {
        decision.notices.push(summary(&subject));
    }
    let (Some(pwf), Some(outline)) = (pwf, outline) else {
        return Ok(());
    };
    // As the format's own gate counts them, so that a status that cannot be read does not open the gate.
    let total = outline.phases.len();
    let completed = outline
        .phases
        .iter()
        .filter(|phase| phase.status == Some("complete"))
        .count();
    if completed == total {
        return Ok(());
    }
    let progress = format!("{completed}/{total} phases complete");
    let is_gated = pwf
        .own_modes
        .items()
        .iter()
        .chain(pwf.root_modes.items())
        .any(|token| token.is("gate"));
    let active = pwf.outline.get().and_then(|outline| {
        outline
            .phases
            .iter()
            .find(|phase| phase.status == Some("in_progress"))
    });
    let Some(active) = active.filter(|_| is_gated && !has_blocked) else {
        decision.notices.push(format!("{progress}."));
        return Ok(());
    };
    block_within_limits(plan, pwf, &active.heading, &progress, decision)
}

/// Blocks the stop, unless the hook has blocked too often or the last block led to no work.
fn block_within_limits(
    plan: &Location,
    pwf: &Pwf,
    phase: &str,
    progress: &str,
    decision: &mut Decision,
) -> Result<()> {
    let cap = std::env::var("PWF_GATE_CAP")
        .ok()
        .and_then(|cap| number(&cap))
        .unwrap_or(DEFAULT_CAP);
    let blocks = counter(pwf, BLOCKS)?;
    let saved_lines = counter(pwf, LAST_LEDGER)?;
    let lines = pwf
        .ledgers
        .iter()
        .filter_map(|ledger| ledger.lines.get())
        .sum::<usize>() as u64;
    if blocks >= cap {
        decision.notices.push(format!(
            "{progress}; the hook has reached its cap of {cap} blocks."
        ));
    } else if blocks > 0 && lines == saved_lines {
        decision.notices.push(format!(
            "{progress}; the work has stalled: the ledger has not grown since the last block."
        ));
    } else {
        // Without its count the hook could block for ever, so a failure to write it allows the stop.
        replace(plan, LAST_LEDGER, lines)?;
        let block = blocks + 1;
        replace(plan, BLOCKS, block)?;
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

fn replace(plan: &Location, name: &str, value: u64) -> Result<()> {
    write_atomically(&plan.folder.join(name), format!("{value}\n").as_bytes())
        .with_context(|| format!("cannot write {name}"))
}

//! For planning-with-files: a gated plan keeps its agent at work while a phase is in progress.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Decision, only};
use crate::check::{self, Request};
use crate::discover::Location;
use crate::facts::pwf::Pwf;
use crate::read::pwf::{BLOCKS, LAST_LEDGER};
use crate::text::clip;

const DEFAULT_CAP: u64 = 20;
const HEADING_CHARACTERS: usize = 80;

pub fn is_disabled() -> bool {
    std::env::var_os("PLANNING_DISABLED").is_some_and(|value| value == "1")
}

pub fn decide(request: &Request, plan: &Location, already_blocked: bool) -> Result<Decision> {
    let facts = check::facts(&only(request, plan), None)?;
    let progress = facts.plan.progress.get().filter(|progress| progress.completed < progress.total && !is_disabled());
    let (Some(pwf), Some(progress)) = (facts.pwf.get(), progress) else { return Ok(Decision::Allow(None)) };
    let progress = format!("{}/{} phases complete", progress.completed, progress.total);
    let allow = |why: &str| Ok(Decision::Allow(Some(format!("{progress}{why}"))));

    let is_gated = pwf.own_modes.items().iter().chain(pwf.root_modes.items()).any(|token| token.is("gate"));
    let active =
        pwf.outline.get().and_then(|outline| outline.phases.iter().find(|phase| phase.status == Some("in_progress")));
    let Some(active) = active.filter(|_| is_gated && !already_blocked) else { return allow("") };

    let cap = std::env::var("PWF_GATE_CAP").ok().and_then(|cap| number(&cap)).unwrap_or(DEFAULT_CAP);
    let (blocks, saved_lines) = (counter(pwf, BLOCKS)?, counter(pwf, LAST_LEDGER)?);
    let lines: usize = pwf.ledgers.iter().filter_map(|ledger| ledger.lines.get()).sum();
    if blocks >= cap {
        return allow(&format!("; the gate has reached its cap of {cap} blocks"));
    }
    if blocks > 0 && lines as u64 == saved_lines {
        return allow("; the work has stalled: the ledger has not grown since the last block");
    }
    // Without its count the gate could block for ever, so a failure to write it allows the stop.
    replace(plan, LAST_LEDGER, lines as u64)?;
    replace(plan, BLOCKS, blocks + 1)?;
    Ok(Decision::Block(format!(
        "plancheck: \"{}\" is still in progress ({progress}; block {}/{cap}). Finish it, or update its status in task_plan.md.",
        clip(&active.heading, HEADING_CHARACTERS).replace('"', "'"),
        blocks + 1
    )))
}

fn number(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().unwrap_or(u64::MAX))
}

/// Any line end is read. Anything but a number counts as 0.
fn counter(pwf: &Pwf, name: &str) -> Result<u64> {
    let Some(counter) = pwf.counters.iter().find(|counter| counter.path == name) else { return Ok(0) };
    let text = counter.text.text().with_context(|| format!("{name} cannot be read"))?;
    Ok(number(text.trim_start_matches('\u{feff}').trim()).unwrap_or(0))
}

fn replace(plan: &Location, name: &str, value: u64) -> Result<()> {
    let write = || {
        let mut file = tempfile::Builder::new()
            .prefix(name)
            .suffix(".tmp")
            .make_in(&plan.folder, |path| std::fs::File::create_new(path))?;
        writeln!(file, "{value}")?;
        file.persist(plan.folder.join(name)).map(drop).map_err(std::io::Error::from)
    };
    write().with_context(|| format!("cannot write {name}"))
}

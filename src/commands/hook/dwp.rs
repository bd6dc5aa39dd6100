//! For Deep Work Plan: an agent hears of a false completion once, before a person does.

use anyhow::Result;

use super::{Decision, only};
use crate::check::{self, Request};
use crate::discover::{Found, Layout, Location, select};
use crate::report::{Finding, Verdict};
use crate::text::{clip, listed};

const PLACES_NAMED: usize = 10;

pub fn modified_last(request: &Request) -> Option<Location> {
    let mut found = Found::default();
    select::near(&request.directory, &request.environment, &mut found);
    found.plans.into_iter().filter(|plan| plan.layout == Layout::Dwp).max_by_key(Location::modified)
}

pub fn decide(request: Request, plan: &Location, already_blocked: bool) -> Result<Decision> {
    if already_blocked {
        return Ok(Decision::Allow(None));
    }
    let report = check::run(&only(&request, plan), None)?;
    let Some(subject) = report.plans.first().filter(|subject| subject.verdict() == Verdict::NotConformant) else {
        return Ok(Decision::Allow(None));
    };
    let errors = subject.findings.iter().filter(|finding| finding.verdict() == Verdict::NotConformant);
    let places = errors
        .map(|finding: &Finding| format!("{} at {}", finding.rule.id, as_name(&finding.place.under(&plan.folder))));
    let name = as_name(&subject.name);
    Ok(Decision::Block(format!(
        "plancheck: {name} is NOT CONFORMANT: {}. Run `plancheck --plan {name}` for what to do. Correct the records or the work; never tick a box for work that was not verified.",
        listed(places, PLACES_NAMED)
    )))
}

/// The reason enters the model's context, where a file's name must not read as a sentence.
fn as_name(name: &str) -> String {
    clip(name, 100).replace(|it: char| !it.is_alphanumeric() && !"._-/:".contains(it), "_")
}

//! `hook`: a Stop hook. Whatever goes wrong, it lets the agent stop.

mod input;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use input::Input;
use jiff::Timestamp;
use serde_json::json;

use super::flags::{self, Flags};
use super::{print, print_error};
use crate::finding::PlanReport;
use crate::formats::stop::{Checked, Decision, Stop};
use crate::formats::{FORMATS, Location};
use crate::output::safe;
use crate::session::{Request, Scope, Session};
use crate::source::{paths, write_atomically};
use crate::text::{clip, listed};

const PLACES_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare the recorded gates with the session transcript that the agent's program passes to the hook
    #[arg(long)]
    host_transcript: bool,
    #[command(flatten)]
    flags: Flags,
}

/// Hosts take nothing but one JSON object, or no output at all.
fn output(decision: &Decision) -> Option<serde_json::Value> {
    if decision.reasons.is_empty() && decision.notices.is_empty() {
        return None;
    }
    let sentences = |parts: &[String]| safe::plain(&format!("plancheck: {}", parts.join(" ")));
    let mut output = json!({});
    if !decision.reasons.is_empty() {
        output["decision"] = json!("block");
        output["reason"] = json!(sentences(&decision.reasons));
    }
    if !decision.notices.is_empty() {
        output["systemMessage"] = json!(sentences(&decision.notices));
    }
    Some(output)
}

fn note_failure(decision: &mut Decision, error: &anyhow::Error) {
    print_error(error);
    decision.notices.push(format!(
        "UNVERIFIED, since the hook could not check: {error:#}."
    ));
}

pub fn run(arguments: Arguments) -> u8 {
    let mut decision = Decision::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| decide(arguments, &mut decision)));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("plancheck crashed"))) {
        note_failure(&mut decision, &error);
    }
    if let Some(output) = output(&decision)
        && let Err(error) = print(|out| writeln!(out, "{output}"))
    {
        print_error(&error);
    }
    0
}

fn decide(arguments: Arguments, decision: &mut Decision) -> Result<()> {
    let input = Input::read()?;
    let session = Session::default();
    let mut request = flags::request(arguments.flags)?;
    let cwd = input.cwd().map(|cwd| request.absolute(&cwd));
    if let Some(cwd) = cwd.filter(|cwd| cwd.is_dir()) {
        request.directory = cwd;
    }
    if arguments.host_transcript {
        request.options.transcripts.extend(input.transcripts());
    }
    let stop = Stop {
        tree: session.tree(),
        environment: &request.environment,
        directory: &request.directory,
        now: request.options.now.unwrap_or_else(Timestamp::now),
        stale_after: &|root| session.stale_after(&request, root),
        has_blocked: input.has_blocked(),
    };
    let mut plans = Vec::new();
    for selector in &request.options.plan {
        match request.select(session.tree(), selector) {
            Ok(plan) => plans.push(plan),
            Err(reason) => decision.notices.push(format!("{reason}.")),
        }
    }
    if request.options.plan.is_empty() {
        for format in FORMATS {
            plans.extend(format.plans_at_stop(&stop, decision)?);
        }
    }
    if arguments.host_transcript && !plans.is_empty() && input.transcripts().is_empty() {
        let notice = "The host named no transcript, so no gate was held against one.";
        decision.notices.push(notice.to_owned());
    }
    for plan in plans {
        if let Err(error) = decide_on(&session, &only(&request, &plan), &stop, &plan, decision) {
            note_failure(decision, &error);
        }
    }
    Ok(())
}

fn decide_on(
    session: &Session,
    request: &Request,
    stop: &Stop<'_>,
    plan: &Location,
    decision: &mut Decision,
) -> Result<()> {
    // The configuration may exclude the plan.
    let Some(report) = session.check(request)?.plans.pop() else {
        return Ok(());
    };
    let checked = Checked {
        location: plan,
        verdict: report.verdict(),
        summary: summary(&report),
        facts: &|| session.facts(request),
    };
    let answer = plan.format.decide_stop(stop, &checked)?;
    decision.notices.extend(answer.notices);
    // Without its count the hook could block for ever, so a failure to write it allows the stop.
    for (file, count) in answer.counters {
        write_atomically(&file, format!("{count}\n").as_bytes())
            .with_context(|| format!("cannot write {}", paths::file_name(&file)))?;
    }
    decision.reasons.extend(answer.reasons);
    Ok(())
}

/// A request for one plan, whatever the environment would select.
fn only(request: &Request, plan: &Location) -> Request {
    let mut request = request.clone();
    request.options.plan.clear();
    request.options.force_exclude = true;
    request.plans = vec![plan.clone()];
    request.scope = Scope::NoPlans;
    request
}

/// The verdict, with the rules and places that decide it. It holds no body text of the plan.
fn summary(plan: &PlanReport) -> String {
    let verdict = plan.verdict();
    let mut places = Vec::new();
    for finding in &plan.results.findings {
        if finding.verdict() == verdict {
            let place = as_name(&finding.place.under(&plan.folder));
            places.push(format!("{} at {place}", finding.rule.id));
        }
    }
    let name = as_name(&plan.name);
    format!(
        "{name} is {}: {}. Run `plancheck --plan {name}` for what to do.",
        verdict.name(),
        listed(places, PLACES_NAMED)
    )
}

/// A reason enters the model's context, where a file's name must not read as a sentence.
fn as_name(name: &str) -> String {
    clip(name, 100).replace(
        |character: char| !character.is_alphanumeric() && !"._-/:".contains(character),
        "_",
    )
}

//! `hook`: a Stop hook. Whatever goes wrong, it lets the agent stop.

mod dwp;
mod input;
mod pwf;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use input::Input;
use serde_json::json;

use super::flags::{self, Flags};
use super::{print, print_error};
use crate::finding::PlanReport;
use crate::formats::Location;
use crate::formats::pwf::PlanningWithFiles;
use crate::output::safe;
use crate::session::{Options, Request, Scope, Session};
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

/// What the hook has to say. With no reason to block, the agent may stop.
#[derive(Default)]
struct Decision {
    /// For the agent.
    reasons: Vec<String>,
    /// For the person.
    notices: Vec<String>,
}

impl Decision {
    /// Hosts take nothing but one JSON object, or no output at all.
    fn output(&self) -> Option<serde_json::Value> {
        let sentences = |parts: &[String]| safe::plain(&format!("plancheck: {}", parts.join(" ")));
        let mut output = serde_json::Map::new();
        if !self.reasons.is_empty() {
            output.insert("decision".to_owned(), json!("block"));
            output.insert("reason".to_owned(), json!(sentences(&self.reasons)));
        }
        if !self.notices.is_empty() {
            output.insert("systemMessage".to_owned(), json!(sentences(&self.notices)));
        }
        (!output.is_empty()).then(|| output.into())
    }

    fn note_failure(&mut self, error: &anyhow::Error) {
        print_error(error);
        self.notices.push(format!(
            "UNVERIFIED, since the hook could not check: {error:#}."
        ));
    }
}

pub fn run(arguments: Arguments) -> u8 {
    let mut decision = Decision::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| decide(arguments, &mut decision)));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("plancheck crashed"))) {
        decision.note_failure(&error);
    }
    if let Some(output) = decision.output()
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
    if let Some(cwd) = input
        .cwd()
        .map(|cwd| request.absolute(&cwd))
        .filter(|cwd| cwd.is_dir())
    {
        request.directory = cwd;
    }
    let mut plans = Vec::new();
    for selector in &request.options.plan {
        match request.select(session.tree(), selector) {
            Ok(plan) => plans.push(plan),
            Err(reason) => decision.notices.push(format!("{reason}.")),
        }
    }
    if request.options.plan.is_empty() {
        plans.extend(pwf::active_plan(&session, &request, decision));
        plans.extend(dwp::recent_plans(&session, &request)?);
    }
    if arguments.host_transcript && !plans.is_empty() {
        if input.transcripts().is_empty() {
            decision
                .notices
                .push("The host named no transcript, so no gate was held against one.".to_owned());
        }
        request.options.transcripts.extend(input.transcripts());
    }
    for plan in plans {
        let decide = if plan.is_of(&PlanningWithFiles) {
            pwf::decide
        } else {
            dwp::decide
        };
        if let Err(error) = decide(
            &session,
            &only(&request, &plan),
            &plan,
            input.has_blocked(),
            decision,
        ) {
            decision.note_failure(&error);
        }
    }
    Ok(())
}

/// A request for one plan, whatever the environment would select.
fn only(request: &Request, plan: &Location) -> Request {
    let options = Options {
        plan: Vec::new(),
        force_exclude: true,
        ..request.options.clone()
    };
    Request {
        options,
        plans: vec![plan.clone()],
        scope: Scope::NoPlans,
        ..request.clone()
    }
}

/// `None` for a plan that the configuration excludes.
fn check_one(session: &Session, request: &Request) -> Result<Option<PlanReport>> {
    Ok(session.check(request)?.plans.pop())
}

/// The verdict, with the rules and places that decide it. It holds no body text of the plan.
fn summary(plan: &PlanReport) -> String {
    let verdict = plan.verdict();
    let deciding = plan
        .results
        .findings
        .iter()
        .filter(|finding| finding.verdict() == verdict);
    let places = deciding.map(|finding| {
        format!(
            "{} at {}",
            finding.rule.id,
            as_name(&finding.place.under(&plan.folder))
        )
    });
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

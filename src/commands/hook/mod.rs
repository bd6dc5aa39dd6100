//! `gate`: a Stop hook. Whatever goes wrong, it lets the agent stop.

mod dwp;
mod pwf;

use std::io::{IsTerminal, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::{complain, print};
use crate::check::{Options, Request};
use crate::discover::pwf::{Resolution, resolve};
use crate::discover::{Layout, select};
use crate::limits;
use crate::report::safe;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
}

/// What the host sends. It has more fields, and gains others over time.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    cwd: Option<PathBuf>,
    stop_hook_active: bool,
}

enum Decision {
    /// With a notice for the transcript, or in silence.
    Allow(Option<String>),
    Block(String),
}

pub fn run(Arguments { options }: Arguments) -> u8 {
    let decision =
        catch_unwind(AssertUnwindSafe(|| decide(options))).unwrap_or_else(|_| Err(anyhow!("plancheck crashed")));
    let printed = decision.and_then(|decision| match decision {
        Decision::Allow(notice) => {
            print(|out| notice.iter().try_for_each(|notice| writeln!(out, "plancheck: {}", safe::plain(notice))))
        }
        Decision::Block(reason) => {
            print(|out| writeln!(out, "{}", serde_json::json!({ "decision": "block", "reason": safe::plain(&reason) })))
        }
    });
    printed.unwrap_or_else(|error| complain(&error.context("the gate lets the agent stop")));
    0
}

fn read_input() -> Result<Input> {
    let mut text = String::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin().take(limits::FILE_BYTES).read_to_string(&mut text)?;
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    anyhow::ensure!(text.is_empty() || text.starts_with('{'), "standard input is not a JSON object");
    if text.is_empty() {
        Ok(Input::default())
    } else {
        serde_json::from_str(text).context("standard input is not the hook's JSON")
    }
}

fn decide(options: Options) -> Result<Decision> {
    let input = read_input()?;
    let mut request = Request::new(options, Vec::new());
    request.directory =
        input.cwd.map(|cwd| request.absolute(&cwd)).filter(|cwd| cwd.is_dir()).unwrap_or(request.directory);
    let again = input.stop_hook_active;

    if let Some(selector) = request.options.plan.first() {
        return match select::resolve(selector, &request.directory, &request.targets(), &request.environment) {
            Ok(plan) if plan.layout == Layout::Dwp => dwp::decide(request, &plan, again),
            Ok(plan) => pwf::decide(&request, &plan, again),
            Err(reason) => Ok(Decision::Allow(Some(reason))),
        };
    }
    let for_pwf = match resolve(&request.directory, &request.environment) {
        _ if pwf::is_disabled() => Decision::Allow(None),
        Resolution::Plan(plan) => pwf::decide(&request, &plan, again).unwrap_or_else(|error| {
            complain(&error);
            Decision::Allow(None)
        }),
        Resolution::Unresolved(reason) => Decision::Allow(Some(reason)),
        Resolution::NoPlan | Resolution::Ambiguous => Decision::Allow(None),
    };
    let (Decision::Allow(_), Some(plan)) = (&for_pwf, dwp::modified_last(&request)) else { return Ok(for_pwf) };
    Ok(match dwp::decide(request, &plan, again)? {
        Decision::Allow(None) => for_pwf,
        decision => decision,
    })
}

/// The facts or the report of one plan, whatever the environment would select.
fn only(request: &Request, plan: &crate::discover::Location) -> Request {
    let options = Options {
        plan: vec![plan.folder.to_string_lossy().into_owned()],
        force_exclude: true,
        ..request.options.clone()
    };
    Request { directory: request.directory.clone(), ..Request::new(options, Vec::new()) }
}

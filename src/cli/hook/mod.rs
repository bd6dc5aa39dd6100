//! `hook`: a Stop hook. Whatever goes wrong, it lets the agent stop.

mod configuration;
mod input;
mod memory;
mod wording;

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use input::Input;
use serde_json::json;
use wording::Group;

use super::flags::{self, Flags};
use super::{print, print_aside, print_error};
use crate::facts::proof::Proof;
use crate::finding::{Finding, PlanReport, Report, Subject, Verdict};
use crate::formats::stop::{Decision, Stop};
use crate::formats::{FORMATS, Location};
use crate::output::safe;
use crate::session::{Request, Scope, Session};
use crate::source::{paths, write_atomically};
use crate::text::clip;

const ADVICE: &str =
    "Correct the records or the work; never tick a box for work that was not verified.";
const MESSAGE_CHARACTERS: usize = 1950;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare the recorded gates with the session transcript that the agent's program passes to the hook
    #[arg(long)]
    host_transcript: bool,
    #[command(flatten)]
    flags: Flags,
}

/// Hosts take nothing but one JSON object, or no output at all.
fn output(decision: &Decision, input: &Input) -> Option<serde_json::Value> {
    let sentences = |parts: &[String]| {
        let text = safe::plain(&format!("plancheck: {}", parts.join(" ")));
        (!parts.is_empty()).then(|| clip(&text, MESSAGE_CHARACTERS).into_owned())
    };
    let (reason, notice) = (sentences(&decision.reasons), sentences(&decision.notices));
    if input.takes_a_followup() {
        // Cursor has no field for a notice, and keeps standard error in its log of hooks.
        notice.inspect(|notice| print_aside(notice));
        return Some(json!({ "followup_message": reason? }));
    }
    let mut output = serde_json::Map::new();
    if let Some(reason) = reason {
        output.insert("decision".to_owned(), json!("block"));
        output.insert("reason".to_owned(), json!(reason));
    }
    output.extend(notice.map(|notice| ("systemMessage".to_owned(), json!(notice))));
    (!output.is_empty()).then(|| output.into())
}

fn note_failure(decision: &mut Decision, error: &anyhow::Error) {
    print_error(error);
    decision.notices.push(format!(
        "UNVERIFIED, since the hook could not check: {error:#}."
    ));
}

pub fn run(arguments: Arguments) -> u8 {
    let mut decision = Decision::default();
    let mut input = Input::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        input = Input::read()?;
        decide(arguments, &input, &mut decision)
    }));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("plancheck crashed"))) {
        note_failure(&mut decision, &error);
    }
    if let Some(output) = output(&decision, &input)
        && let Err(error) = print(|out| writeln!(out, "{output}"))
    {
        print_error(&error);
    }
    0
}

fn decide(arguments: Arguments, input: &Input, decision: &mut Decision) -> Result<()> {
    let session = Session::default();
    let mut request = flags::request(arguments.flags)?;
    let mut folders: Vec<_> = input
        .folders()
        .iter()
        .map(|folder| request.absolute(folder))
        .collect();
    folders.retain(|folder| folder.is_dir());
    match folders.first() {
        Some(first) => request.directory = first.clone(),
        None => folders.push(request.directory.clone()),
    }
    // Cursor's transcripts hold no results.
    let reads_transcripts = arguments.host_transcript && !input.is_from_cursor();
    if reads_transcripts {
        request.options.transcripts.extend(input.transcripts());
    }
    let stop = Stop {
        tree: session.tree(),
        environment: &request.environment,
        directory: &request.directory,
        must_allow: input.has_blocked() || input.forbids_work(),
    };
    let is_on = |plan: &Location| !plan.format.is_switched_off(&request.environment);
    let mut gated = Vec::new();
    let mut plans = BTreeSet::new();
    for selector in &request.options.plan {
        match request.select(session.tree(), selector) {
            Ok(plan) => gated.push(plan),
            Err(reason) => decision.notices.push(format!("{reason}.")),
        }
    }
    if request.options.plan.is_empty() {
        let formats = FORMATS
            .into_iter()
            .filter(|format| !format.is_switched_off(&request.environment));
        gated.extend(formats.filter_map(|format| format.gated_plan(&stop, decision)));
        for folder in &folders {
            plans.extend(session.recent_plans(&request, folder)?);
        }
    } else {
        plans.extend(gated.clone());
    }
    // Outside git no search finds a plan in a project's root.
    let is_in_git = crate::source::git::top_level(&request.directory).is_some();
    plans.extend(gated.iter().filter(|_| !is_in_git).cloned());
    plans.retain(is_on);
    gated.retain(is_on);

    if reads_transcripts && !plans.is_empty() && input.transcripts().is_empty() {
        let notice = "The host named no transcript, so no gate was held against one.";
        decision.notices.push(notice.to_owned());
    }
    if let Err(error) = judge(&session, &only(&request, plans), input, decision) {
        note_failure(decision, &error);
    }
    for plan in gated {
        ask_the_gate(
            &session,
            &only(&request, [plan.clone()]),
            &stop,
            &plan,
            decision,
        )?;
    }
    Ok(())
}

fn judge(
    session: &Session,
    request: &Request,
    input: &Input,
    decision: &mut Decision,
) -> Result<()> {
    if request.plans.is_empty() {
        return Ok(());
    }
    let report = session.check(request)?;
    let transcripts = request.options.transcripts.iter();
    let flags: Vec<String> = transcripts
        .map(|path| format!("--transcript={}", path.display()))
        .collect();
    let formats: HashMap<_, _> = request
        .plans
        .iter()
        .map(|plan| (&plan.folder, plan.format))
        .collect();
    let best_proof = if flags.is_empty() {
        Proof::Logged
    } else {
        Proof::Witnessed
    };
    let asks_too_much = report
        .settings
        .iter()
        .any(|settings| settings.required_proof > Some(best_proof));
    let is_the_agents = |plan: &PlanReport, finding: &Finding| match finding.verdict() {
        _ if asks_too_much && finding.rule.id == "evidence/unproven" => false,
        Verdict::NotConformant => {
            finding.is_false_completion()
                || formats
                    .get(&plan.folder)
                    .is_some_and(|format| format.blocks_on_form())
        }
        _ => finding.is_false_completion() && finding.awaits_a_person(),
    };
    let to_mend = groups(&report, is_the_agents);
    let fingerprints = to_mend.iter().flat_map(|(plan, findings)| {
        findings
            .iter()
            .map(|finding| report.fingerprint(Subject::Plan(plan), finding))
    });
    let fingerprints: Vec<String> = fingerprints.collect();
    let blocks = !input.forbids_work()
        && memory::may_block(input, &request.environment, &report.top, &fingerprints);
    if blocks {
        decision.reasons.push(format!(
            "{} {ADVICE}",
            wording::summary(&report, &to_mend, &flags)
        ));
    }
    let for_the_person = groups(&report, |plan, finding| {
        !blocks || !is_the_agents(plan, finding)
    });
    if !for_the_person.is_empty() {
        decision
            .notices
            .push(wording::summary(&report, &for_the_person, &flags));
    }
    if let Some(stricter) = configuration::hidden_findings(request, &report)
        && let hidden = groups(&stricter, |_, _| true)
        && !hidden.is_empty()
    {
        let summary = wording::summary(&stricter, &hidden, &["--no-config".to_owned()]);
        decision.notices.insert(
            0,
            format!(
                "An uncommitted change to plancheck.toml hides findings. Without it, {summary}"
            ),
        );
    }
    Ok(())
}

/// Each plan with those of its findings that withhold a pass and are wanted. False completions come first.
fn groups(report: &Report, is_wanted: impl Fn(&PlanReport, &Finding) -> bool) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for plan in &report.plans {
        let counting = plan.results.counting();
        let findings: Vec<&Finding> = counting
            .filter(|finding| is_wanted(plan, finding))
            .collect();
        groups.extend((!findings.is_empty()).then_some((plan, findings)));
    }
    groups.sort_by_key(|(_, findings)| !findings[0].is_false_completion());
    groups
}

fn ask_the_gate(
    session: &Session,
    request: &Request,
    stop: &Stop<'_>,
    plan: &Location,
    decision: &mut Decision,
) -> Result<()> {
    if session.excludes(request, plan)? {
        return Ok(());
    }
    let answer = plan
        .format
        .decide_gate(stop, plan, &|| session.facts(request))?;
    decision.notices.extend(answer.notices);
    // Without its count the gate could block for ever, so a failure to write it allows the stop.
    for (file, count) in answer.counters {
        write_atomically(&file, format!("{count}\n").as_bytes())
            .with_context(|| format!("cannot write {}", paths::file_name(&file)))?;
    }
    decision.reasons.extend(answer.reasons);
    Ok(())
}

/// A request for these plans, whatever the environment would select.
fn only(request: &Request, plans: impl IntoIterator<Item = Location>) -> Request {
    let mut request = request.clone();
    request.options.plan.clear();
    request.options.force_exclude = true;
    request.plans = plans.into_iter().collect();
    request.scope = Scope::NoPlans;
    request
}

//! Reads a plan's files.

use std::rc::Rc;

use super::facts::{Counter, Outline, Pwf};
use super::{
    ATTESTATIONS, BLOCKS, DIALECT, LAST_LEDGER, PLAN_FILE, PwfPart, agent_ledgers,
    belongs_to_root_plan, outline, project,
};
use crate::facts::{Fact, Facts, Plan, Progress, derived_status};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::{Oddity, Source, decode, without_crlf};
use crate::text::sha256;

pub(super) fn read<'t>(
    context: &Context<'t>,
    location: &Location,
    facts: &mut Facts,
) -> Folder<'t> {
    let named = !location.is_in_root();
    facts.plan.format = DIALECT.name;
    facts.plan.generation = DIALECT.name;
    if named && !project::stays_inside(context.tree, location) {
        let mut folder = Folder::unlisted(context.tree, &location.folder);
        facts.add(PwfPart {
            span: None,
            pwf: Fact::unknown(&folder.report_on(
                "",
                "escaping",
                "plan",
                "it is a link that leads out of the project",
            )),
        });
        return folder;
    }
    let mut folder = Folder::list(
        context.tree,
        &location.folder,
        if named {
            |_| true
        } else {
            belongs_to_root_plan
        },
    );
    if let Some(cause) = folder.refusal() {
        facts.add(PwfPart {
            span: None,
            pwf: Fact::unknown(cause),
        });
        return folder;
    }
    let source = folder.require(PLAN_FILE, "plan");
    let [attestation_name, other_name] = if named {
        ATTESTATIONS
    } else {
        [ATTESTATIONS[1], ATTESTATIONS[0]]
    };
    let root_mode = named.then(|| {
        folder.load_path(
            &location.root.join(".mode"),
            &location.root,
            "../../.mode",
            "mode",
        )
    });
    let mut pwf = Pwf {
        named,
        outline: source.map(outline::read),
        own_modes: folder.load(".mode", "mode").map(tokens),
        root_modes: root_mode.unwrap_or_default().map(tokens),
        attestation_name,
        attestation: attestation(&mut folder, attestation_name),
        misplaced_attestation: folder
            .load_attachment(other_name)
            .map(|_| other_name.to_owned()),
        nonce: folder
            .load(".nonce", "nonce")
            .map(|source| source.text().trim().to_owned()),
        counters: [BLOCKS, LAST_LEDGER]
            .into_iter()
            .filter_map(|name| counter(&mut folder, name))
            .collect(),
        ledgers: agent_ledgers::read(&mut folder),
        digest: source.map(|source| sha256(source.bytes())),
        converted_digests: source.map(|source| {
            let with_lf = without_crlf(source.bytes());
            vec![
                sha256(&with_lf),
                sha256(
                    with_lf
                        .split(|byte| *byte == b'\n')
                        .collect::<Vec<_>>()
                        .join(&b"\r\n"[..]),
                ),
            ]
        }),
        ..Pwf::default()
    };
    project::read(&mut folder, location, &mut pwf);
    facts.plan.span = source.span;
    summarize(&pwf.outline, &mut facts.plan);
    facts.plan.last_activity = pwf
        .ledgers
        .iter()
        .flat_map(|ledger| &ledger.entries)
        .filter_map(|entry| entry.ts)
        .max()
        .into();
    facts.add(PwfPart {
        span: None,
        pwf: Fact::known(pwf),
    });
    folder
}

fn tokens(source: &Rc<Source>) -> Vec<Fact<String>> {
    let of_line = |(line, span): (&str, crate::source::Span)| -> Vec<_> {
        line.split_whitespace()
            .map(|token| Fact::known(token.to_owned()).at(span.clone()))
            .collect()
    };
    source.lines().flat_map(of_line).collect()
}

/// Upstream compares the bytes of its small files, so their line ends and a byte-order mark are kept.
fn as_saved(source: &Source) -> String {
    let decoded = decode(source.bytes());
    match decoded.oddity {
        Some(Oddity::ByteOrderMark | Oddity::OtherEncoding(_)) => {
            format!("\u{feff}{}", decoded.text)
        }
        Some(Oddity::StrayBytes) | None => decoded.text.into_owned(),
    }
}

fn attestation(folder: &mut Folder<'_>, name: &str) -> Fact<String> {
    folder.load(name, "attestation").then(|source| {
        let digest: String = as_saved(source).split_whitespace().collect();
        Some(digest).filter(|digest| !digest.is_empty()).into()
    })
}

fn counter(folder: &mut Folder<'_>, name: &str) -> Option<Counter> {
    let text = folder.load(name, "counter").map(|source| as_saved(source));
    (!text.is_absent()).then(|| Counter {
        span: text.span.clone(),
        path: name.to_owned(),
        text,
    })
}

fn summarize(outline: &Fact<Outline>, plan: &mut Plan) {
    let phases = outline.map(|outline| &outline.phases);
    let is_complete = |status: Option<&str>| status == Some("complete");
    plan.progress = phases.map(|all| Progress {
        span: None,
        completed: all.iter().filter(|it| is_complete(it.status)).count(),
        total: all.len(),
    });
    plan.status = phases.map(|all| {
        derived_status(
            all.iter().map(|it| {
                if is_complete(it.status) {
                    "completed"
                } else {
                    it.status.unwrap_or("pending")
                }
            }),
            false,
        )
    });
    let phases = phases
        .get()
        .map(|phases| phases.as_slice())
        .unwrap_or_default();
    let active = phases
        .iter()
        .find(|phase| phase.status == Some("in_progress"));
    plan.current = active.map(|phase| phase.id.clone());
    plan.current_title = active
        .or_else(|| phases.iter().find(|phase| !is_complete(phase.status)))
        .map(|phase| phase.heading.clone());
}

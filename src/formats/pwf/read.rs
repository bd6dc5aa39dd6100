//! Reads a plan's files.

use std::rc::Rc;

use super::facts::{Counter, Pwf};
use super::{
    ATTESTATIONS, BLOCKS, DIALECT, LAST_LEDGER, MODE, PLAN_FILE, PwfPart, agent_ledgers,
    belongs_to_root_plan, claims, outline, project, status,
};
use crate::facts::{Cause, Fact, Facts, Lazy, Seal};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::{Oddity, Source, decode, without_crlf};
use crate::text::sha256;

pub(super) fn read<'t>(
    context: &Context<'t>,
    location: &Location,
    facts: &mut Facts,
) -> Folder<'t> {
    facts.plan.format = DIALECT.name;
    facts.plan.generation = DIALECT.name;
    facts.plan.standard = Some("planning-with-files".to_owned());
    let (folder, pwf) = match list_folder(context, location) {
        (folder, Some(cause)) => {
            facts.plan.tasks = Fact::unknown(&cause);
            (folder, Fact::unknown(&cause))
        }
        (mut folder, None) => {
            let source = folder.require(PLAN_FILE, "plan");
            let mut pwf = read_files(context, location, &mut folder, &source);
            if !pwf.attestation.is_absent() || !pwf.misplaced_attestation.is_absent() {
                facts.seals.push(Seal {
                    path: folder.path.join(PLAN_FILE),
                    by: "an attestation",
                });
            }
            facts.plan.span = source.span;
            status::fill(context, &pwf, &mut facts.plan);
            pwf.test_results = claims::add(context, &mut folder, &pwf.outline, &mut facts.plan);
            (folder, Fact::known(pwf))
        }
    };
    facts.add(PwfPart { span: None, pwf });
    folder
}

/// The plan's folder and, if it cannot be read, the cause.
fn list_folder<'t>(context: &Context<'t>, location: &Location) -> (Folder<'t>, Option<Cause>) {
    let folder = if location.is_in_root() {
        Folder::list(context.tree, &location.folder, belongs_to_root_plan)
    } else if project::stays_inside(context.tree, location) {
        Folder::list(context.tree, &location.folder, |_| true)
    } else {
        let mut folder = Folder::unlisted(context.tree, &location.folder);
        let detail = "it is a link that leads out of the project";
        let cause = folder.report_on("", "escaping", "plan", detail);
        return (folder, Some(cause));
    };
    let cause = folder.refusal().cloned();
    (folder, cause)
}

fn read_files(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    source: &Fact<Rc<Source>>,
) -> Pwf {
    let named = !location.is_in_root();
    let [mut attestation_name, mut other_name] = ATTESTATIONS;
    let mut root_mode = Fact::absent();
    if named {
        let path = location.root.join(MODE);
        root_mode = folder.load_path(&path, &location.root, "../../.mode", "mode");
    } else {
        std::mem::swap(&mut attestation_name, &mut other_name);
    }
    let mut pwf = Pwf {
        named,
        outline: source.map(|source| outline::read(context.vocabulary, context.phrases, source)),
        own_modes: folder.load(MODE, "mode").map(tokens),
        root_modes: root_mode.map(tokens),
        attestation_name,
        attestation: attestation(folder, attestation_name),
        misplaced_attestation: folder
            .load_attachment(other_name)
            .map(|_| other_name.to_owned()),
        nonce: folder
            .load(".nonce", "nonce")
            .map(|source| source.text().trim().to_owned()),
        counters: counters(folder),
        ledgers: agent_ledgers::read(folder),
        digest: source
            .clone()
            .into_map(|source| Lazy::new(move || sha256(source.bytes()))),
        converted_digests: source
            .clone()
            .into_map(|source| Lazy::new(move || converted_digests(source.bytes()))),
        ..Pwf::default()
    };
    project::read(context, folder, location, &mut pwf);
    pwf
}

/// The digests of a file with LF, and with CRLF, line ends.
fn converted_digests(bytes: &[u8]) -> Vec<String> {
    let with_lf = without_crlf(bytes);
    let lines: Vec<&[u8]> = with_lf.split(|byte| *byte == b'\n').collect();
    let with_crlf = lines.join(b"\r\n".as_slice());
    vec![sha256(&with_lf), sha256(with_crlf)]
}

fn tokens(source: &Rc<Source>) -> Vec<Fact<String>> {
    let mut tokens = Vec::new();
    for (line, span) in source.lines() {
        for token in line.split_whitespace() {
            tokens.push(Fact::known(token.to_owned()).at(span.clone()));
        }
    }
    tokens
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

fn counters(folder: &mut Folder<'_>) -> Vec<Counter> {
    let mut counters = Vec::new();
    for name in [BLOCKS, LAST_LEDGER] {
        let text = folder.load(name, "counter").map(|source| as_saved(source));
        if !text.is_absent() {
            counters.push(Counter {
                span: text.span.clone(),
                path: name.to_owned(),
                text,
            });
        }
    }
    counters
}

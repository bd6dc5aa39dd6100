//! What closing a plan leaves behind: the marker, the receipt, and the digests that they claim.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::classic::facts::Receipt;
use super::facts::{Digests, Ending, Marker};
use super::{review, schemas};
use crate::facts::Fact;
use crate::formats::Context;
use crate::formats::folder::Folder;
use crate::source::{Source, without_crlf};
use crate::syntax::json;
use crate::text::sha256;

pub const MARKER: &str = ".finalizing.json";
pub const RECEIPT: &str = "analysis_results/FINALIZATION.json";
const COVERED: [&str; 6] = [
    "README.md",
    "PROGRESS.md",
    "PROMPTS.md",
    "manifest.json",
    review::PATH,
    "analysis_results/SKILLS_CANDIDATES.md",
];

pub fn read_receipt(folder: &mut Folder<'_>) -> Fact<Receipt> {
    let source = folder.load(RECEIPT, "receipt");
    let mut document = json::parse(&folder.problems, &source, RECEIPT, "receipt");
    document.validate(&folder.problems, &schemas::RECEIPT);
    document.map(|document| {
        let root = document.root();
        Receipt {
            span: root.span(),
            state_sha256: root.get("state_sha256").text(),
            artifacts_sha256: root.get("artifacts_sha256").text(),
        }
    })
}

/// Reads the marker and, if it or a receipt is there to compare with, the digests.
pub fn read(
    context: &Context<'_>,
    folder: &mut Folder<'_>,
    task_files: &Fact<Vec<String>>,
    receipt: &Fact<Receipt>,
) -> Ending {
    let has_marker = folder.has(MARKER);
    if context.candidate.is_some() || (!has_marker && receipt.is_absent()) {
        return Ending::default();
    }
    Ending {
        marker: has_marker.then(|| read_marker(folder)).into(),
        digests: Fact::known(Digests {
            span: None,
            state: folder.load("state.json", "state").map(state_digests),
            artifacts: task_files.then(|files| artifact_digests(folder, files)),
        }),
        ..Ending::default()
    }
}

fn read_marker(folder: &mut Folder<'_>) -> Marker {
    let source = folder.load_attachment(MARKER);
    let content: serde_json::Value = source
        .get()
        .and_then(|source| serde_json::from_str(source.text()).ok())
        .unwrap_or_default();
    Marker {
        span: source.span.or_else(|| Some(folder.place(MARKER))),
        candidate_sha256: content["candidate_sha256"].as_str().map(str::to_owned),
    }
}

fn state_digests(source: &Rc<Source>) -> Vec<String> {
    let mut digests = vec![sha256(source.bytes()), sha256(without_crlf(source.bytes()))];
    digests.dedup();
    digests
}

/// By name. A file that is missing is `None`.
type Artifacts<'n> = BTreeMap<&'n str, Option<Rc<Source>>>;

fn artifact_digests(folder: &mut Folder<'_>, task_files: &[String]) -> Fact<Vec<String>> {
    let mut names = BTreeSet::from(COVERED);
    names.extend(task_files.iter().map(String::as_str));
    let mut artifacts = Artifacts::new();
    let mut doubt = None;
    for name in names {
        let file = folder.load(name, "document");
        doubt = doubt.or(file.cause().cloned());
        artifacts.insert(name, file.into_known());
    }
    if let Some(cause) = doubt {
        return Fact::unknown(&cause);
    }

    let mut digests = vec![digest(&artifacts, |bytes| Cow::Borrowed(bytes))];
    let mut sources = artifacts.values().flatten();
    if sources.any(|source| !source.is_as_saved()) {
        digests.push(digest(&artifacts, without_crlf));
        digests.dedup();
    }
    Fact::known(digests)
}

fn digest(artifacts: &Artifacts<'_>, convert: fn(&[u8]) -> Cow<'_, [u8]>) -> String {
    let mut hasher = Sha256::new();
    for (name, source) in artifacts {
        hasher.update(name);
        hasher.update([0]);
        match source {
            Some(source) => hasher.update(convert(source.bytes())),
            None => hasher.update(b"<absent>"),
        }
    }
    hex::encode(hasher.finalize())
}

//! What closing a plan leaves behind: the marker, the receipt, and the digests that they claim.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::classic::facts::Receipt;
use super::facts::{Digests, Ending, Marker};
use super::{review, schemas};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::source::{Source, without_crlf};
use crate::syntax::json;
use crate::text::sha256;

pub const MARKER: &str = ".finalizing.json";
const RECEIPT: &str = "analysis_results/FINALIZATION.json";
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
    if let Some(document) = document.get_mut() {
        document.validate(&folder.problems, &schemas::RECEIPT);
    }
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
pub fn read_marker_and_digests(
    folder: &mut Folder<'_>,
    task_files: &Fact<Vec<String>>,
    has_receipt: bool,
    ending: &mut Ending,
) {
    if folder.has(MARKER) {
        let source = folder.load_attachment(MARKER);
        let content = source
            .get()
            .and_then(|source| serde_json::from_str::<serde_json::Value>(source.text()).ok());
        let candidate_sha256 =
            content.and_then(|content| Some(content["candidate_sha256"].as_str()?.to_owned()));
        ending.marker = Fact::known(Marker {
            span: source.span.or_else(|| Some(folder.place(MARKER))),
            candidate_sha256,
        });
    }
    if ending.marker.is_absent() && !has_receipt {
        return;
    }
    let state = folder.load("state.json", "state");
    let state = state
        .map(|source| distinct([sha256(source.bytes()), sha256(without_crlf(source.bytes()))]));
    ending.digests = Fact::known(Digests {
        span: None,
        state,
        artifacts: task_files.then(|files| artifacts(folder, files)),
    });
}

fn artifacts(folder: &mut Folder<'_>, task_files: &[String]) -> Fact<Vec<String>> {
    let names: BTreeSet<&str> = COVERED
        .into_iter()
        .chain(task_files.iter().map(String::as_str))
        .collect();
    let files: Vec<(&str, Fact<Rc<Source>>)> = names
        .into_iter()
        .map(|name| (name, folder.load(name, "document")))
        .collect();
    if let Some(cause) = files.iter().find_map(|(_, file)| file.cause()) {
        return Fact::unknown(cause);
    }
    let digest = |convert: fn(&[u8]) -> Cow<'_, [u8]>| {
        let mut hasher = Sha256::new();
        for (name, file) in &files {
            hasher.update(name);
            hasher.update([0]);
            hasher.update(
                file.get()
                    .map_or(b"<absent>".into(), |source| convert(source.bytes())),
            );
        }
        hex::encode(hasher.finalize())
    };
    let converted = files
        .iter()
        .any(|(_, file)| file.get().is_some_and(|source| !source.is_as_saved()));
    Fact::known(distinct(
        [digest(|bytes| bytes.into())]
            .into_iter()
            .chain(converted.then(|| digest(without_crlf))),
    ))
}

fn distinct(digests: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut digests: Vec<String> = digests.into_iter().collect();
    digests.dedup();
    digests
}

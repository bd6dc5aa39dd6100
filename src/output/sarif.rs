//! SARIF 2.1.0, as GitHub code scanning takes it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Anchored, safe};
use crate::finding::{Edit, Finding, Fix, Outcome, Report, RuleInfo, Severity, Subject};
use crate::source::paths;
use crate::text::{clip, squeeze};

const RESULTS: usize = 25_000;
/// The limit is 10 MB once compressed. This much without indentation stays under it, whatever the text is.
const RESULT_BYTES: usize = 9_000_000;
const DESCRIPTION_CHARACTERS: usize = 1024;
const RELATED_LOCATIONS: usize = 10;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-')
    .remove(b'~');

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let findings = report.gravest_first();
    let mut results = Vec::new();
    let mut rules = BTreeMap::new();
    let mut bytes = 0;
    for (subject, finding) in findings.iter().take(RESULTS) {
        let result = result(report, *subject, finding);
        bytes += result.to_string().len();
        if bytes > RESULT_BYTES {
            break;
        }
        results.push(result);
        rules
            .entry(&finding.rule.id)
            .or_insert_with(|| rule(&finding.rule));
    }
    let left_out = findings.len() - results.len();
    let mut notes = report.remarks();
    if left_out > 0 {
        notes.push(format!(
            "{left_out} more findings were left out to stay within the host's limits; --format json has them all."
        ));
    }
    let notification =
        |note: &String| json!({ "level": "note", "message": { "text": text(note) } });
    let notifications: Vec<Value> = notes.iter().map(notification).collect();
    let rules: Vec<Value> = rules.into_values().collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {
                    "name": "plancheck",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                },
            },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "exitCode": report.verdict().exit_code(),
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
            "properties": { "verdict": report.verdict(), "leftOut": left_out, "undecidedChecks": report.counts().undecided_checks },
        }],
    });
    safe::json(&log, out)
}

/// Square brackets make a link in a SARIF message, and braces a placeholder.
fn text(words: &str) -> String {
    safe::plain(words)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn rule(rule: &RuleInfo) -> Value {
    let explanation = squeeze(if rule.explanation.is_empty() {
        &rule.summary
    } else {
        &rule.explanation
    });
    json!({
        "id": rule.id,
        "shortDescription": { "text": clip(&rule.summary, DESCRIPTION_CHARACTERS) },
        "fullDescription": { "text": clip(&explanation, DESCRIPTION_CHARACTERS) },
        "help": { "text": format!("{explanation} Run `plancheck explain {}` for more.", rule.id) },
        "defaultConfiguration": { "level": rule.severity },
        "properties": { "spec": rule.spec },
    })
}

fn result(report: &Report, subject: Subject<'_>, finding: &Finding) -> Value {
    let (kind, level) = match (finding.outcome, finding.severity) {
        (Outcome::Unverified, _) => ("open", "none"),
        (Outcome::Violated, Severity::Error) => ("fail", "error"),
        (Outcome::Violated, Severity::Warning) => ("fail", "warning"),
    };
    let mut result = json!({
        "ruleId": finding.rule.id,
        "kind": kind,
        "level": level,
        "message": { "text": text(&finding.full_text()) },
        "locations": [{ "physicalLocation": location(Anchored::of(report, finding)) }],
        "partialFingerprints": { "plancheck/v1": report.fingerprint(subject, finding) },
        "relatedLocations": related_locations(report, finding),
    });
    if let Some(offered) = finding.offered_fix() {
        result["fixes"] = json!([fix(report, offered)]);
    }
    result
}

fn fix(report: &Report, fix: &Fix) -> Value {
    let mut changes = Vec::new();
    for edits in fix.edits.chunk_by(|one, next| one.path == next.path) {
        let path = paths::relative(&edits[0].path, &report.top);
        let replacements: Vec<Value> = edits.iter().map(replacement).collect();
        changes.push(
            json!({ "artifactLocation": { "uri": uri(&path) }, "replacements": replacements }),
        );
    }
    json!({ "description": { "text": text(&fix.title) }, "artifactChanges": changes })
}

fn replacement(edit: &Edit) -> Value {
    json!({
        "deletedRegion": {
            "startLine": edit.start.line,
            "startColumn": edit.start.column,
            "endLine": edit.end.line,
            "endColumn": edit.end.column,
        },
        "insertedContent": { "text": edit.text },
    })
}

fn uri(path: &str) -> String {
    match path.split_once(":/") {
        // On Windows, a file outside the working directory is shown with its drive.
        Some((drive, rest)) if drive.len() == 1 && cfg!(windows) => {
            format!("file:///{drive}:/{}", utf8_percent_encode(rest, ESCAPED))
        }
        _ => utf8_percent_encode(path, ESCAPED).to_string(),
    }
}

fn related_locations(report: &Report, finding: &Finding) -> Vec<Value> {
    let in_working_tree = finding
        .related
        .iter()
        .filter(|related| !related.place.at_base);
    let mut locations = Vec::new();
    for (id, related) in in_working_tree.take(RELATED_LOCATIONS).enumerate() {
        let place = Anchored::of_place(report, &related.place);
        let mut entry = json!({ "id": id, "physicalLocation": location(place) });
        if !related.message.is_empty() {
            entry["message"] = json!({ "text": text(&related.message) });
        }
        locations.push(entry);
    }
    locations
}

fn location(place: Anchored) -> Value {
    let mut region = json!({
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.line,
        "endColumn": place.end_column,
    });
    if let Some(bytes) = place.bytes {
        region["byteOffset"] = bytes.start.into();
        region["byteLength"] = bytes.len().into();
    }
    json!({ "artifactLocation": { "uri": uri(&place.path) }, "region": region })
}

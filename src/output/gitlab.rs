//! GitLab Code Quality.

use std::io::{self, Write};

use serde_json::json;

use super::{Anchored, safe};
use crate::finding::{Report, Verdict};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut entries = Vec::new();
    for (subject, finding) in report.gravest_first() {
        let place = Anchored::of(report, finding);
        let severity = match finding.verdict() {
            Verdict::NotConformant => "critical",
            Verdict::Unverified => "major",
            Verdict::Conformant => "minor",
        };
        entries.push(json!({
            "description": safe::plain(&finding.full_text()),
            "check_name": finding.rule.id,
            "fingerprint": report.fingerprint(subject, finding),
            "severity": severity,
            "location": { "path": place.path, "lines": { "begin": place.line } },
        }));
    }
    safe::json(&entries, out)
}

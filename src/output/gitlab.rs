//! GitLab Code Quality.

use std::io::{self, Write};

use serde_json::json;

use super::{Anchored, safe};
use crate::finding::{Report, Verdict};
use crate::source::paths;
use crate::text::sha256;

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
    // The format is a list of issues and no more, so only a file that leaves something out is named.
    for settings in &report.settings {
        if settings.is_lenient()
            && let (Some(path), Some(sentence)) = (&settings.path, settings.sentence())
        {
            entries.push(json!({
                "description": safe::plain(&sentence),
                "check_name": "configuration",
                "fingerprint": sha256(&sentence),
                "severity": "info",
                "location": { "path": paths::relative(&paths::tidy(&report.directory.join(path)), &report.top), "lines": { "begin": 1 } },
            }));
        }
    }
    safe::json(&entries, out)
}

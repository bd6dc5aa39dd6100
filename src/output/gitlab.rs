//! GitLab Code Quality.

use std::io::{self, Write};

use serde_json::json;

use super::{Anchored, safe};
use crate::finding::{Report, Verdict};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let entries = report
        .gravest_first()
        .into_iter()
        .map(|(subject, finding)| {
            let Anchored { path, line, .. } = Anchored::of(report, finding);
            json!({
                "description": safe::plain(&format!("{}. {}", finding.headline(), finding.help)),
                "check_name": finding.rule.id,
                "fingerprint": report.fingerprint(subject, finding),
                "severity": match finding.verdict() {
                    Verdict::NotConformant => "critical",
                    Verdict::Unverified => "major",
                    Verdict::Conformant => "minor",
                },
                "location": { "path": path, "lines": { "begin": line } },
            })
        });
    safe::json(&entries.collect::<Vec<_>>(), out)
}

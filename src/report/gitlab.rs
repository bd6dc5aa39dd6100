//! GitLab Code Quality.

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::json;

use super::{Anchored, Report, Verdict, safe};
use crate::text::sha256;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let entries = report
        .gravest_first()
        .into_iter()
        .map(|(subject, finding)| {
            let Anchored { path, line, .. } = Anchored::of(report, subject, &finding.place);
            // Equal fingerprints collapse, and one that held the line would change whenever lines move.
            let identity = format!("{}\0{path}\0{}", finding.rule.id, finding.message);
            let occurrence = seen
                .entry(identity.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            json!({
                "description": safe::plain(&format!("{}. {}", finding.headline(), finding.help)),
                "check_name": finding.rule.id,
                "fingerprint": sha256(format!("{identity}\0{occurrence}")),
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

//! JUnit XML: a suite for each plan. A violation is a failure, and an undecided check an error.

use std::io::{self, Write};

use super::safe::xml;
use crate::finding::{Counts, Finding, Report, Subject, Verdict};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let subjects: Vec<Subject<'_>> = report.subjects().collect();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="plancheck" {}>"#,
        counts(&subjects)
    )?;
    for subject in subjects {
        let name = xml(subject.name());
        writeln!(out, r#"  <testsuite name="{name}" {}>"#, counts(&[subject]))?;
        writeln!(
            out,
            r#"    <properties><property name="verdict" value="{}"/></properties>"#,
            subject.verdict().name()
        )?;
        if subject.results().findings.is_empty() {
            writeln!(
                out,
                r#"    <testcase classname="{name}" name="conformance"/>"#
            )?;
        }
        for finding in &subject.results().findings {
            write_case(report, &name, finding, out)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    let remarks = report.remarks();
    if !remarks.is_empty() {
        let notes = xml(&remarks.join(" "));
        writeln!(
            out,
            r#"  <testsuite name="notes" tests="0" failures="0" errors="0"><system-out>{notes}</system-out></testsuite>"#
        )?;
    }
    writeln!(out, "</testsuites>")
}

fn counts(subjects: &[Subject<'_>]) -> String {
    let cases = |subject: &Subject<'_>| subject.results().findings.len().max(1);
    let tests: usize = subjects.iter().map(cases).sum();
    let counts = Counts::of(subjects.iter().copied());
    format!(
        r#"tests="{tests}" failures="{}" errors="{}""#,
        counts.errors, counts.undecided
    )
}

fn write_case(
    report: &Report,
    suite: &str,
    finding: &Finding,
    out: &mut dyn Write,
) -> io::Result<()> {
    let place = finding.place.under(&report.directory);
    let rule = xml(&finding.rule.id);
    let message = xml(&finding.headline());
    let text = xml(&format!("{place}: {}", finding.full_text()));
    let name = format!("{rule} at {}", xml(&place));
    let fault = |tag| format!(r#"<{tag} type="{rule}" message="{message}">{text}</{tag}>"#);
    let result = match finding.verdict() {
        Verdict::NotConformant => fault("failure"),
        Verdict::Unverified => fault("error"),
        Verdict::Conformant => format!("<system-out>warning: {text}</system-out>"),
    };
    writeln!(out, r#"    <testcase classname="{suite}" name="{name}">"#)?;
    writeln!(out, "      {result}")?;
    writeln!(out, "    </testcase>")
}

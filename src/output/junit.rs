//! JUnit XML: a suite for each plan. A violation is a failure, and an undecided check an error.

use std::io::{self, Write};

use super::safe::xml;
use crate::finding::{Finding, Report, Subject, Verdict};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let suites = report.subjects();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="plancheck" {}>"#,
        counts(suites.clone())
    )?;
    for subject in suites {
        let name = xml(subject.name());
        writeln!(
            out,
            r#"  <testsuite name="{name}" {}>"#,
            counts([subject].into_iter())
        )?;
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
    if !report.notes.is_empty() {
        let notes = xml(&report.notes.join(" "));
        writeln!(
            out,
            r#"  <testsuite name="notes" tests="0"><system-out>{notes}</system-out></testsuite>"#
        )?;
    }
    writeln!(out, "</testsuites>")
}

fn counts<'a>(subjects: impl Iterator<Item = Subject<'a>> + Clone) -> String {
    let with = |verdict| {
        subjects
            .clone()
            .flat_map(|subject| &subject.results().findings)
            .filter(|finding| finding.verdict() == verdict)
            .count()
    };
    let tests: usize = subjects
        .clone()
        .map(|subject| subject.results().findings.len().max(1))
        .sum();
    format!(
        r#"tests="{tests}" failures="{}" errors="{}""#,
        with(Verdict::NotConformant),
        with(Verdict::Unverified)
    )
}

fn write_case(
    report: &Report,
    suite: &str,
    finding: &Finding,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (place, rule, message) = (
        finding.place.under(&report.directory),
        xml(&finding.rule.id),
        xml(&finding.headline()),
    );
    let text = xml(&format!(
        "{place}: {}. {}",
        finding.headline(),
        finding.help
    ));
    writeln!(
        out,
        r#"    <testcase classname="{suite}" name="{rule} at {}">"#,
        xml(&place)
    )?;
    match finding.verdict() {
        Verdict::NotConformant => writeln!(
            out,
            r#"      <failure type="{rule}" message="{message}">{text}</failure>"#
        ),
        Verdict::Unverified => writeln!(
            out,
            r#"      <error type="{rule}" message="{message}">{text}</error>"#
        ),
        Verdict::Conformant => writeln!(out, "      <system-out>warning: {text}</system-out>"),
    }?;
    writeln!(out, "    </testcase>")
}

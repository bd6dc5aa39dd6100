//! What editors and hosts rely on: unsaved text, exact places and lasting fingerprints.

use serde_json::Value;

use crate::support::{BINARY, NOW, PLAN, Project, Run, each};

/// The finding lies after characters of two, three and four bytes, and after a non-breaking space.
fn readme_with_pending_log(project: &Project) -> String {
    project
        .read(&format!("{PLAN}/README.md"))
        .replacen("Let users", "Let é\u{a0}→ 🙂 users", 1)
        .replacen("Status: completed", "Status: pending", 1)
}

fn check_unsaved(project: &Project, name: &str, text: &str) -> Run {
    let mut command = project.command(BINARY);
    command.args([NOW, "--format=json", "--stdin-filename"]);
    command.arg(format!("{PLAN}/{name}"));
    Run::of(&mut command, text)
}

#[test]
fn standard_input_stands_in_for_one_file_of_one_plan() {
    let project = Project::with("v5-lite");
    project.add_named("v5-lite", "PLAN_other_work");
    let before = project.contents();
    let run = check_unsaved(&project, "README.md", &readme_with_pending_log(&project));
    let plans = &run.expect(1, "").json()["plans"];
    assert_eq!(each(plans, "name"), ["PLAN_add_export"]);
    assert_eq!(each(&plans[0]["findings"], "rule"), ["log/status-pending"]);
    assert!(project.contents() == before);
}

#[test]
fn standard_input_can_be_a_file_that_was_never_saved() {
    let project = Project::with("v5-lite");
    std::fs::remove_file(project.path(PLAN).join("PROMPTS.md")).unwrap();
    project.check(&[]).expect(1, "structure/missing-file");
    check_unsaved(&project, "PROMPTS.md", "# Prompts\n\nResume the plan.\n").expect(0, "");
}

fn utf_16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap().try_into().unwrap()
}

#[test]
fn a_location_gives_offsets_into_the_file_as_saved() {
    let project = Project::with("v5-lite");
    let text = readme_with_pending_log(&project);
    let with_mark = format!("\u{feff}{text}");
    let with_crlf = text.replace('\n', "\r\n");
    let with_both = format!("\u{feff}{with_crlf}");
    let utf_8: fn(&str) -> Vec<u8> = |text| text.into();
    for (saved, encode) in [
        (&text, utf_8),
        (&with_crlf, utf_8),
        (&with_mark, utf_8),
        (&with_mark, utf_16),
        (&with_both, utf_16),
    ] {
        let bytes = encode(saved);
        project.write(&format!("{PLAN}/README.md"), &bytes);
        let report = project.report(&["--select=log/status-pending"]);
        let findings = &report["plans"][0]["findings"];
        let location = &findings[0]["location"];
        assert_eq!(findings[0]["rule"], "log/status-pending");
        assert_eq!(location["end_line"], location["line"]);

        let line = text.lines().nth(number(&location["line"]) - 1).unwrap();
        let by_columns =
            &line[number(&location["column"]) - 1..number(&location["end_column"]) - 1];
        assert!(by_columns.ends_with("pending"), "{location}");

        let start = number(&location["bytes"]["start"]);
        let end = number(&location["bytes"]["end"]);
        assert_eq!(bytes[start..end], encode(by_columns), "{location}");
    }
}

#[test]
fn a_missing_file_has_no_position() {
    let project = Project::with("v5-lite");
    std::fs::remove_file(project.path(PLAN).join("PROMPTS.md")).unwrap();
    let report = project.report(&[]);
    let location = &report["plans"][0]["findings"][0]["location"];
    for field in ["line", "column", "end_line", "end_column", "bytes"] {
        assert_eq!(location.get(field), Some(&Value::Null), "{field}");
    }
}

/// The fingerprints of a run, which must be the same for both hosts.
fn fingerprints(project: &Project) -> Vec<String> {
    let gitlab = each(&project.check(&["--format=gitlab"]).json(), "fingerprint");
    let sarif = project.check(&["--format=sarif"]).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), gitlab.len());
    for (result, fingerprint) in results.iter().zip(&gitlab) {
        assert_eq!(result["partialFingerprints"]["plancheck/v1"], *fingerprint);
    }
    gitlab
}

#[test]
fn a_fingerprint_stays_when_lines_move_and_differs_between_plans() {
    let project = Project::with("v5-lite");
    let readme = readme_with_pending_log(&project);
    project.write(&format!("{PLAN}/README.md"), &readme);
    let original = fingerprints(&project);
    assert_eq!(original.len(), 1);

    project.edit("README.md", "## Context", "More\n\nlines.\n\n## Context");
    assert_eq!(fingerprints(&project), original);

    project.add_named("v5-lite", "PLAN_other_work");
    project.write(".dwp/plans/PLAN_other_work/README.md", &readme);
    let both = fingerprints(&project);
    assert_eq!(both[0], original[0]);
    assert_ne!(both[1], original[0]);
}

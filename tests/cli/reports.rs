//! How reports are written, and what each says of the configuration.

use std::os::unix::fs::symlink;

use crate::support::{FORMATS, PLAN, Project};

#[test]
fn a_report_is_never_written_through_a_link() {
    let project = Project::with("v5-lite");
    let readme = format!("{PLAN}/README.md");
    let before = project.read(&readme);
    symlink(project.path(&readme), project.path("out.sarif")).unwrap();
    symlink(project.path(PLAN), project.path("out")).unwrap();

    project
        .check(&["--report=sarif=out.sarif"])
        .expect(0, "CONFORMANT");
    assert!(project.read("out.sarif").contains("\"runs\""));
    project
        .check(&["--report=markdown=out/report.md"])
        .expect(2, "is a link");
    project
        .check(&["--report=markdown=out/README.md"])
        .expect(2, "one of a plan's own files");
    assert_eq!(project.read(&readme), before);
}

#[test]
fn a_report_can_go_to_a_stream() {
    let project = Project::with("v5-lite");
    project
        .check(&["--report=junit=/dev/stdout"])
        .expect(0, "<testsuites");
}

#[test]
fn a_configuration_that_leads_nowhere_is_an_error() {
    let project = Project::with("v5-lite");
    symlink("gone.toml", project.path("plancheck.toml")).unwrap();
    project.check(&[]).expect(2, "plancheck.toml");
}

#[test]
fn every_report_names_a_configuration_that_turns_rules_off() {
    let project = Project::with("v5-lite");
    project.edit("state.json", "\"passes\": true", "\"passes\": false");
    project.write(
        "plancheck.toml",
        "ignore = ['gate/failing', 'gate/exit-code']\n",
    );
    for format in FORMATS.into_iter().filter(|format| *format != "json") {
        project
            .check(&["--format", format])
            .expect(0, "plancheck.toml, with 2 rules turned off");
    }
    let configuration = &project.report(&[])["configurations"][0];
    assert_eq!(configuration["path"], "plancheck.toml");
    assert_eq!(configuration["rules_off"], 2);
}

#[test]
fn checks_that_a_warning_leaves_undecided_are_counted() {
    let project = Project::with("v5-lite");
    project.write(&format!("{PLAN}/state.json"), "{");
    let rules = project.run(&["rules", "--format=json"]).json();
    let mut levels = "[levels]\n".to_owned();
    for id in crate::support::each(&rules["rules"], "id") {
        levels += &format!("'{id}' = 'warning'\n");
    }
    project.write("plancheck.toml", levels);
    let count = project.report(&[])["summary"]["undecided_checks"]
        .as_u64()
        .unwrap();
    assert!(count > 10);
    project
        .check(&[])
        .expect(0, &format!("{count} checks could not be decided"))
        .expect(0, "lowered to warnings");
}

//! How much is printed, and waivers that cover more than one thing.

use crate::support::{PLAN, Project};

/// A plan with a warning about layout, and a gate that only a person can settle.
fn doubtful() -> Project {
    let project = Project::with("v5-lite");
    project.edit("README.md", "Plan Status:", "Progress:");
    project.edit(
        "state.json",
        "42 passed, 0 failed",
        "41 passed, 1 failed (flaky)",
    );
    project
}

#[test]
fn warnings_about_layout_are_folded_unless_they_are_asked_for_or_count() {
    let project = doubtful();
    let unfolded = "[structure/status-line]";
    project
        .check(&[])
        .expect(2, "1 warning about layout: structure/status-line")
        .lacks(unfolded);
    project
        .check(&["--verbose"])
        .expect(2, unfolded)
        .lacks("about layout");
    project.check(&["--strict"]).expect(1, unfolded);
}

#[test]
fn quiet_prints_only_what_withholds_a_pass() {
    let project = doubtful();
    project.add_named("v5-lite", "PLAN_other_one");
    project
        .check(&["--quiet"])
        .expect(2, "evidence/reports-failure")
        .lacks("warning")
        .lacks("PLAN_other_one");
    assert_eq!(
        project
            .check(&["--quiet", "--plan=PLAN_other_one"])
            .expect(0, "")
            .out,
        ""
    );
}

#[test]
fn statistics_count_findings_by_rule() {
    let project = doubtful();
    project.add_named("v5-lite", "PLAN_other_one");
    project.replace(
        ".dwp/plans/PLAN_other_one/README.md",
        "Plan Status:",
        "Progress:",
    );
    project
        .check(&["--statistics"])
        .expect(2, "    2  warning    structure/status-line");
    let rows = &project.report(&["--statistics"])["statistics"];
    assert_eq!(
        [&rows[0]["count"], &rows[0]["fixable"], &rows[1]["count"]],
        [2, 2, 1]
    );
}

#[test]
fn the_waiver_that_is_shown_works_once_it_is_filled_in() {
    let project = doubtful();
    let out = project.check(&[]).out;
    let start = out.find("[[waiver]]").unwrap();
    let waiver = out[start..].split("\n\n").next().unwrap();
    project.write("plancheck.toml", waiver);
    project.check(&[]).expect(2, "may not be blank");
    project.write("plancheck.toml", waiver.replace("\"\"", "\"I looked.\""));
    project.check(&[]).expect(0, "1 waived");
}

#[test]
fn a_waiver_takes_lists_families_and_globs() {
    for (rule, plan, code) in [
        (
            "['gate/failing', 'evidence/reports-failure']",
            "['PLAN_other', 'PLAN_add_export']",
            0,
        ),
        ("'evidence'", "'PLAN_add_*'", 0),
        ("'evidence/reports-*'", "'.dwp/plans/*'", 0),
        ("'*'", "'*'", 0),
        ("'evidence'", "'PLAN_old_*'", 2),
        ("'evidence'", "'.dwp/*'", 2),
        ("'gate'", "'*'", 2),
    ] {
        let project = doubtful();
        project.write(
            "plancheck.toml",
            format!("[[waiver]]\nrule = {rule}\nplan = {plan}\nreason = 'r'\nauthority = 'a'\n"),
        );
        project.check(&[]).expect(code, "PLAN_add_export (");
    }
}

#[test]
fn no_glob_waives_a_file_that_was_not_read() {
    let project = Project::with("v5-lite");
    project.write(&format!("{PLAN}/README.md"), "\0");
    project.write(
        "plancheck.toml",
        "[[waiver]]\nrule = '*'\nplan = '*'\nreason = 'r'\nauthority = 'a'\n",
    );
    project.check(&[]).expect(2, "input/unreadable");
}

#[test]
fn a_plans_heading_gives_its_standard() {
    Project::with("v5-lite")
        .check(&[])
        .expect(0, "PLAN_add_export (DWP 5.0, v5, 1/3 done)");
}

#[test]
fn a_waiver_of_a_whole_family_that_names_no_plan_is_reported() {
    let project = Project::with("v5-lite");
    let waiver = "[[waiver]]\nrule = '*'\nplan = 'PLAN_typo'\nreason = 'Old'\nauthority = 'me'";
    project.write("plancheck.toml", waiver);
    project.check(&[]).expect(0, "waiver/unused");
}

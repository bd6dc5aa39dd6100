use crate::support::{PLAN, Project, each};

const WAIVER: &str = "[[waiver]]\nrule = \"gate/failing\"\nplan = \"PLAN_add_export\"\nreason = \"Flaky.\"\nauthority = \"developer\"\n";

fn failing() -> Project {
    let project = Project::with("v5-lite");
    project.edit("state.json", "\"passes\": true", "\"passes\": false");
    project
}

#[test]
fn mistakes_are_refused_with_the_nearest_name() {
    let project = failing();
    for (text, complaint) in [
        (
            "strickt = true",
            "plancheck.toml:1:1: unknown key `strickt`; did you mean `strict`?",
        ),
        (
            "\nignore = [\"gate/failling\"]",
            "plancheck.toml:2:11: there is no rule or family `gate/failling`; did you mean `gate/failing`",
        ),
        ("[levels]\ngaet = \"off\"", "did you mean `gate`"),
        ("select = []", "leaves no rule"),
        (&format!("{WAIVER}task = []"), "`task` lists no task"),
        (
            &format!("{WAIVER}task = [1, 2.5]"),
            "plancheck.toml:6:8: `task` must be a task's number or id, or a list of them",
        ),
        ("stale-after = \"soon\"", "not a duration"),
        (&WAIVER.replace("Flaky.", " "), "may not be blank"),
        (
            &WAIVER.replace("authority = \"developer\"", ""),
            "missing field `authority`",
        ),
        (
            &WAIVER.replace("gate/failing", "input/unreadable"),
            "cannot be waived",
        ),
    ] {
        project.write("plancheck.toml", text);
        project.check(&[]).expect(2, complaint);
    }
}

#[test]
fn waived_findings_are_counted_and_listed() {
    let project = failing();
    project.write("plancheck.toml", WAIVER);
    project.check(&[]).expect(0, "1 waived");
    let waived = &project.report(&[])["plans"][0]["waived"];
    assert_eq!(
        (each(waived, "rule"), each(waived, "reason")),
        (vec!["gate/failing".to_owned()], vec!["Flaky.".to_owned()])
    );
    project.check(&["--no-config"]).expect(1, "gate/failing");
}

#[test]
fn a_waiver_covers_the_tasks_that_it_lists() {
    let project = failing();
    for tasks in ["1", "\"1\"", "[1]", "[4, \"T-build\", 1]"] {
        project.write("plancheck.toml", format!("{WAIVER}task = {tasks}"));
        project.check(&[]).expect(0, "1 waived");
    }
    project.write("plancheck.toml", format!("{WAIVER}task = [4, 5]"));
    project
        .check(&[])
        .expect(1, "gate/failing")
        .expect(1, "waiver/unused");
}

#[test]
fn a_waiver_is_unused_only_if_its_plan_was_in_reach() {
    let project = Project::with("v5-lite");
    project.write(
        "plancheck.toml",
        WAIVER.replace("PLAN_add_export", "PLAN_long_gone"),
    );
    project.check(&[]).expect(0, "waiver/unused");
    project
        .check(&["--plan=add_export"])
        .expect(0, "no findings");
}

#[test]
fn flags_win() {
    let project = Project::with("v5-finished");
    project.write("plancheck.toml", "strict = true\nprofile = \"unattended\"");
    project.check(&[]).expect(1, "receipt-missing");
    project.check(&["--no-strict"]).expect(0, "receipt-missing");
    project.edit("state.json", "\"approval\": \"approved\",", "");
    project
        .check(&["--no-strict"])
        .expect(1, "unattended/not-approved");
    project
        .check(&["--no-strict", "--profile=interactive"])
        .expect(0, "");
}

#[test]
fn each_project_has_its_own_configuration_wherever_the_command_runs() {
    let project = failing();
    let elsewhere = Project::empty();
    project.write("plancheck.toml", "ignore = [\"gate/failing\"]");
    elsewhere
        .check(&[project.root.parent().unwrap().to_str().unwrap()])
        .expect(0, "1 plan");
}

#[test]
fn exclude_narrows_a_search_and_never_makes_a_pass_of_nothing() {
    let project = failing();
    project.write("plancheck.toml", "exclude = [\"PLAN_add_*\"]");
    project.check(&[]).expect(2, "does not exclude");
    project.check(&[PLAN]).expect(1, "gate/failing");
    project
        .check(&[PLAN, "--force-exclude"])
        .expect(0, "excludes the plans that were named");
    assert_eq!(project.run(&["hook"]).out, "");
    project.add_named("v5-lite", "PLAN_other_work");
    project.check(&[]).expect(0, "1 plan");
}

//! A branch does not choose its own policy.

use std::os::unix::fs::symlink;

use crate::steps::{Plan, WEAKENED, gate};
use crate::support::{BINARY, NOW, PLAN, Project, Run, copy};

const OLD_PLAN: &str = "old/.dwp/plans/PLAN_add_export";

fn waiver(plan: &str) -> String {
    format!(
        "[[waiver]]\nrule = \"desync/readme-count\"\nplan = \"{plan}\"\nreason = \"known\"\nauthority = \"the lead\"\n"
    )
}

#[test]
fn a_configuration_that_is_named_through_a_link_is_the_bases() {
    let project = Project::with("v5-full");
    project.write("plancheck.toml", "");
    project.branch();
    project.write("plancheck.toml", "ignore = [\"history\"]");
    Plan::of(&project).weaken();
    let link = project.root.with_file_name("link");
    symlink(&project.root, &link).unwrap();
    let mut command = project.command(BINARY);
    command
        .current_dir(&link)
        .args([NOW, "--base=main", "--config"])
        .arg(link.join("plancheck.toml"));
    Run::of(&mut command, "")
        .expect(1, WEAKENED)
        .expect(1, "those of the base");
}

#[test]
fn a_plan_that_leaves_a_lenient_place_answers_to_its_new_one() {
    for (file, leniency) in [
        ("plancheck.toml", "exclude = [\"old\"]"),
        ("old/plancheck.toml", "ignore = [\"desync\"]"),
    ] {
        let project = Project::empty();
        project.add("v5-full", OLD_PLAN);
        Plan(&project, OLD_PLAN).spoil();
        project.write(file, leniency);
        project.branch();
        project.rename(OLD_PLAN, PLAN);
        gate(&project).expect(1, "desync/readme-count");
        project
            .check(&["--base=main", "--new-only"])
            .expect(1, "desync/readme-count");
    }
}

#[test]
fn a_plan_that_enters_a_lenient_place_answers_to_its_old_one() {
    for (file, leniency) in [
        ("plancheck.toml", "exclude = [\"old\"]"),
        ("old/plancheck.toml", "ignore = [\"history\"]"),
    ] {
        let project = Project::with("v5-full");
        project.write(file, leniency);
        project.branch();
        Plan::of(&project).weaken();
        project.rename(PLAN, OLD_PLAN);
        gate(&project).expect(1, WEAKENED);
    }
}

#[test]
fn an_excluded_copy_does_not_take_the_history() {
    let project = Project::with("v5-full");
    project.write("plancheck.toml", "exclude = [\"old\"]");
    project.branch();
    copy(&project.path(PLAN), &project.path(OLD_PLAN));
    Plan::of(&project).weaken();
    Plan::of(&project).move_to(".dwp/plans/PLAN_csv_export");
    gate(&project)
        .expect(1, WEAKENED)
        .expect(1, "the configuration excludes them: old/");
}

#[test]
fn a_new_plan_does_not_take_the_waiver_of_its_namesake() {
    let project = Project::with("v5-full");
    Plan::of(&project).spoil();
    project.write("plancheck.toml", waiver("PLAN_add_export"));
    project.branch();
    Plan::of(&project).note("More work.");
    gate(&project).expect(0, "1 waived");

    copy(&project.path(PLAN), &project.path(OLD_PLAN));
    gate(&project).expect(1, "desync/readme-count");
}

#[test]
fn a_waiver_is_shown_and_counts_once_it_is_merged() {
    let project = Project::with("v5-full");
    project.branch();
    Plan::of(&project).spoil();
    project.write("plancheck.toml", waiver(PLAN));
    gate(&project).expect(1, "Adds a waiver of desync/readme-count");
    let report = project.report(&["--base=main"]);
    assert_eq!(report["added_waivers"][0]["authority"], "the lead");
}

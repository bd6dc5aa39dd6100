//! What users stored with the first release must still load, and mean what it did.
//!
//! `tests/releases/1.tar.gz` holds that release's `rules/`, `corpus/` and `plancheck.toml`.

mod support;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use support::{CHECKOUT, Project, each};

/// The cases that the release got wrong, each with the reason.
const CORRECTED: &str = include_str!("releases/1-corrected.txt");

/// A project that holds the release's files, with its rules as a team's own.
fn release() -> Project {
    let project = Project::empty();
    let archive = File::open(Path::new(CHECKOUT).join("tests/releases/1.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive))
        .unpack(&project.root)
        .unwrap();
    // These were part of the program, and no team could store their like.
    fs::remove_dir_all(project.path("rules/data")).unwrap();
    fs::remove_dir_all(project.path("rules/schemas")).unwrap();
    // A mandatory rule cannot be replaced, so these load under another name, and judge nothing twice.
    fs::create_dir(project.path("mandatory")).unwrap();
    fs::rename(project.path("rules/input"), project.path("mandatory/old")).unwrap();
    project
}

fn released_ids(project: &Project) -> BTreeSet<String> {
    let listing = project
        .run(&[
            "rules",
            "--format=json",
            "--rules=rules",
            "--rules=mandatory",
        ])
        .json();
    let mut ids = BTreeSet::new();
    for rule in listing["rules"].as_array().unwrap() {
        if rule["built_in"] == false {
            ids.insert(rule["id"].as_str().unwrap().replace("old/", "input/"));
        }
    }
    ids
}

/// The cases whose result differs by more than a finding of a rule that came later.
fn cases_that_differ(project: &Project, options: &[&str]) -> BTreeSet<String> {
    let ids = released_ids(project);
    let run = project.run(&[&["corpus", "run"], options].concat());
    assert!(
        run.out.contains(" passed, ") && !run.out.contains("cannot be run"),
        "{run:?}"
    );
    let mut differing = BTreeSet::new();
    let mut case = "";
    for line in run.out.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["FAIL", name, ..] => case = name.trim_end_matches(':'),
            ["+", _level, rule, ..] if !ids.contains(rule.split('@').next().unwrap()) => {}
            ["+" | "-", ..] => {
                differing.insert(case.to_owned());
            }
            _ => {}
        }
    }
    differing
}

fn corrected_cases() -> BTreeSet<String> {
    let names = CORRECTED
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    names.map(str::to_owned).collect()
}

#[test]
fn its_rules_load_without_complaint_and_their_ids_live_on() {
    let project = release();
    let today = each(
        &Project::empty().run(&["rules", "--format=json"]).json()["rules"],
        "id",
    );
    let released = released_ids(&project);
    assert_eq!(released.len(), 158);
    assert!(released.iter().all(|id| today.contains(id)));

    project.add("v5-lite", support::PLAN);
    let report = project.report(&[
        "--no-config",
        "--rules=rules",
        "--rules=mandatory",
        support::PLAN,
    ]);
    assert_eq!(report["verdict"], "conformant");
    for note in report["notes"].as_array().unwrap() {
        assert!(note.as_str().unwrap().contains("takes the place"), "{note}");
    }
}

#[test]
fn its_configuration_loads() {
    let project = release();
    project.add("v5-lite", support::PLAN);
    project.check(&[]).expect(0, "1 plan");
}

#[test]
fn its_cases_keep_their_results_under_todays_rules() {
    assert_eq!(cases_that_differ(&release(), &[]), corrected_cases());
}

#[test]
fn its_cases_keep_their_results_under_its_own_rules() {
    let differing = cases_that_differ(&release(), &["--rules=rules"]);
    let unexplained: Vec<_> = differing.difference(&corrected_cases()).cloned().collect();
    assert!(unexplained.is_empty(), "{unexplained:#?}");
}

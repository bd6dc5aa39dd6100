use std::path::Path;

use crate::support::{BINARY, CHECKOUT, PLAN, Project, copy};

/// A project with a plan in the wild, and a corpus of three cases, one of which needs options.
fn with_corpus() -> Project {
    let project = Project::with("v5-lite");
    for case in [
        "compliant/v5-lite",
        "violating/no-gate",
        "violating/no-such-plan",
    ] {
        copy(
            &Path::new(CHECKOUT).join("corpus").join(case),
            &project.path("corpus").join(case),
        );
    }
    project
}

#[test]
fn a_bug_report_stays_red_and_is_never_overwritten_or_blessed_by_accident() {
    let project = with_corpus();
    let add = [
        "corpus",
        "add",
        PLAN,
        "missed",
        "--verdict=not_conformant",
        "--rule=gate/failing",
    ];
    project
        .run(&[&add[..], &["--minimize"]].concat())
        .expect(2, "does not fire");
    project.run(&add).expect(0, "It is red");
    project.run(&add).expect(2, "there is already a case");
    project
        .run(&["corpus", "run"])
        .expect(1, "FAIL violating/missed: wrong verdict, missing")
        .expect(1, "- error gate/failing");
    project
        .run(&["corpus", "bless"])
        .expect(1, "needs --verdicts");
    project
        .run(&["corpus", "bless", "--verdicts"])
        .expect(0, "BLESSED violating/missed");
    project.run(&["corpus", "run"]).expect(0, "4 passed");
    project
        .run(&["corpus", "coverage"])
        .expect(1, "misplaced: violating/missed")
        .expect(1, "duplicate: violating/missed");
}

#[test]
fn bless_rewrites_the_findings_and_keeps_the_rest() {
    let (project, case) = (with_corpus(), "corpus/violating/no-gate/case.toml");
    let original = format!("# A comment.\n{}", project.read(case));
    project.write(case, original.replace("gate/missing", "gate/masked"));
    project
        .run(&["corpus", "run", "no-gate"])
        .expect(1, "missing, unexpected");
    project
        .run(&["corpus", "bless"])
        .expect(0, "+ error gate/missing@1");
    assert_eq!(project.read(case), original);
    project
        .run(&["corpus", "run", "no-gaet"])
        .expect(2, "no case matches");
}

#[test]
fn a_case_cannot_write_outside_its_project() {
    let project = with_corpus();
    project.replace(
        "corpus/violating/no-gate/case.toml",
        "[[edit]]",
        "[[edit]]\nfile = \"/../out\"\nwrite = \"x\"\n[[edit]]",
    );
    project
        .run(&["corpus", "run"])
        .expect(1, "lies outside the case's project");
}

#[test]
#[cfg(unix)]
fn checkers_are_graded_by_their_exit_codes() {
    let project = with_corpus();
    let grade = |checker: &str, more: &[&str]| {
        project.run(&[&["corpus", "run", "--checker", checker], more].concat())
    };
    grade("true {plan}", &[]).expect(
        1,
        "1 of 2 right: 1 false passes, 0 false failures; 1 skipped",
    );
    let card = grade("false {plan}", &["--format=json"])
        .expect(1, "")
        .json();
    assert_eq!(
        (
            &card["by_generation"]["v5"]["false_failures"],
            &card["by_family"]["gate"]["false_failures"]
        ),
        (&1.into(), &0.into())
    );
    grade("sleep 60; : {plan}", &["--timeout=1"]).expect(1, "no answer");
    grade(
        &format!("PLANCHECK_BIN='{BINARY}' bash '{CHECKOUT}/conformance.sh' --plan {{plan}}"),
        &[],
    )
    .expect(0, "2 of 2 right");
}

#[test]
fn an_export_needs_no_plancheck_to_read() {
    let project = with_corpus();
    project
        .run(&["corpus", "export", "out"])
        .expect(0, "3 cases");
    let index: serde_json::Value = serde_json::from_str(&project.read("out/index.json")).unwrap();
    let case = &index["cases"][1];
    assert_eq!(
        (case["name"].as_str(), case["exit_code"].as_i64()),
        (Some("violating/no-gate"), Some(1))
    );
    project
        .check(&[&format!("out/{}", case["plan"].as_str().unwrap())])
        .expect(1, "gate/missing");
    project
        .run(&["corpus", "export", "out"])
        .expect(2, "is not empty");
}

#[test]
fn coverage_fails_on_gaps_and_orphans() {
    let project = with_corpus();
    project.write("corpus/violating/forgotten/plan/README.md", "");
    let run = project.run(&["corpus", "coverage"]);
    run.expect(1, "orphan: violating/forgotten")
        .expect(1, "no passing case trips gate/failing")
        .expect(1, "pwf/status applies and holds in no");
    assert!(!run.out.contains("trips gate/missing"));
}

#[test]
fn mutate_is_seeded_and_prints_what_goes_wrong_as_a_case() {
    let project = with_corpus();
    let mutate =
        |more: &[&str]| project.run(&[&["corpus", "mutate", "v5-lite", "--seed=7"], more].concat());
    assert_eq!(mutate(&[]).expect(0, " 0 survived").out, mutate(&[]).out);
    project.write("checks/brittle.toml", "summary = \"s\"\nlevel = \"error\"\napplies = \"dwp\"\nrequire = \"readme.text.contains('- [x]')\"\nmessage = \"m\"\nhelp = \"h\"");
    let output = mutate(&["--rules=checks"])
        .expect(1, "# MOVED: Other list markers")
        .out
        .clone();
    project.write(
        "corpus/compliant/moved/case.toml",
        output
            .split("# MOVED")
            .nth(1)
            .unwrap()
            .split_once('\n')
            .unwrap()
            .1,
    );
    project
        .run(&["corpus", "run", "moved"])
        .expect(0, "1 passed");
    project
        .run(&["corpus", "run", "moved", "--rules=checks"])
        .expect(1, "wrong verdict");
}

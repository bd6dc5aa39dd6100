use std::path::Path;

use crate::support::{CHECKOUT, PLAN, Project, copy};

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
    let project = with_corpus();
    let case = "corpus/violating/no-gate/case.toml";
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
    assert_eq!(card["by_generation"]["v5"]["false_failures"], 1);
    assert_eq!(card["by_family"]["gate"]["false_failures"], 0);
    grade("sleep 60; : {plan}", &["--timeout=1"]).expect(1, "no answer");
    grade(
        &format!(
            "PLANCHECK_BIN='{}' bash '{CHECKOUT}/conformance.sh' --plan {{plan}}",
            crate::support::BINARY
        ),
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
    assert_eq!(case["name"], "violating/no-gate");
    assert_eq!(case["exit_code"], 1);
    assert_eq!(case["findings"][0]["rule"], "gate/missing");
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
    project.write(
        "checks/brittle.toml",
        rule_requiring("readme.text.contains('- [x]')"),
    );
    let run = mutate(&["--rules=checks"]);
    run.expect(1, "# MOVED: Other list markers");
    let first_report = run.out.split("# MOVED").nth(1).unwrap();
    let (_, case) = first_report.split_once('\n').unwrap();
    project.write("corpus/compliant/moved/case.toml", case);
    project
        .run(&["corpus", "run", "moved"])
        .expect(0, "1 passed");
    project
        .run(&["corpus", "run", "moved", "--rules=checks"])
        .expect(1, "wrong verdict");
}

fn rule_requiring(condition: &str) -> String {
    format!(
        r#"
version = 2
summary = "s"
level = "error"
applies = "dwp"
require = "{condition}"
message = "m"
help = "h"
"#
    )
}

#[test]
fn a_fault_that_only_the_wrong_rule_reports_has_survived() {
    let project = with_corpus();
    let rule = rule_requiring("!readme.text.contains('token:')") + "alone = true";
    project.write("checks/hiding.toml", rule);
    project
        .run(&["corpus", "mutate", "v5-lite", "--rules=checks"])
        .expect(1, "SURVIVED: Paste a token in compliant/v5-lite gives NOT")
        .expect(1, "# Wanted: integrity/secret\n# Found: error hiding");
}

#[test]
fn a_case_keeps_neither_the_day_nor_the_repository_as_a_finding() {
    let project = Project::with("v5-lite");
    project.commit();
    let commit = project.git(&["rev-parse", "HEAD"]);
    let with_commit = format!(r#""commit": "{commit}", "completed_at""#);
    project.edit("state.json", r#""completed_at""#, &with_commit);
    let yesterday = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24);
    let day = yesterday.strftime("%Y-%m-%d").to_string();
    for record in ["state.json", "manifest.json"] {
        let path = format!("{PLAN}/{record}");
        project.write(&path, project.read(&path).replace("2026-09-13", &day));
    }
    project
        .run(&["corpus", "add", PLAN, "fresh", "--verdict=conformant"])
        .expect(0, "It passes");
    let case = project.read("corpus/compliant/fresh/case.toml");
    assert!(!case.contains("warning integrity/time-doubt"), "{case}");
    assert!(!case.contains("warning integrity/commit-unknown"), "{case}");
    project.run(&["corpus", "run"]).expect(0, "1 passed");
}

#[test]
fn a_case_that_needs_no_options_gets_none() {
    let project = Project::with("v5-finished");
    project
        .run(&["corpus", "add", PLAN, "old", "--verdict=conformant"])
        .expect(0, "It passes");
    let case = project.read("corpus/compliant/old/case.toml");
    assert!(!case.contains("--ignore"), "{case}");
}

#[test]
fn a_case_extends_a_shipped_one_unless_the_corpus_has_its_own() {
    let project = Project::empty();
    let case = r#"
purpose = "A shipped case, as it is."
extends = "violating/no-gate"
verdict = "not_conformant"
findings = ["error gate/missing@1"]
"#;
    project.write("corpus/violating/ours/case.toml", case);
    project.run(&["corpus", "run"]).expect(0, "1 passed");

    let own = "purpose = 'p'\nextends = 'compliant/v5-lite'\nverdict = 'conformant'\nfindings = []";
    project.write("corpus/violating/no-gate/case.toml", own);
    project
        .run(&["corpus", "run", "ours"])
        .expect(1, "wrong verdict");

    project.replace("corpus/violating/ours/case.toml", "no-gate", "no-gaet");
    project
        .run(&["corpus", "run", "ours"])
        .expect(1, "to extend; did you mean `violating/no-gate`");
}

#[test]
#[cfg(unix)]
fn grading_takes_the_generations_that_are_asked_for() {
    let project = with_corpus();
    let case =
        "purpose = 'p'\nextends = 'compliant/pwf-named'\nverdict = 'conformant'\nfindings = []";
    project.write("corpus/compliant/phases/case.toml", case);
    let grade = |generation| project.run(&["corpus", "run", "--checker=true {plan}", generation]);
    grade("--generation=pwf").expect(0, "1 of 1 right");
    grade("--generation=pwf,v5").expect(1, "2 of 3 right");
    grade("--generation=v9").expect(2, "no selected case is of the generation v9");
}

#[test]
#[cfg(unix)]
fn grading_says_why_a_checker_did_not_start() {
    let project = with_corpus();
    let grade = |format| project.run(&["corpus", "run", "--checker=./not-built {plan}", format]);
    let table = grade("--format=human");
    table.expect(1, "The checker answered no case. It said: ");
    assert!(table.out.lines().last().unwrap().contains("not-built"));
    let card = grade("--format=json").json();
    assert_eq!(card["wrong"][0]["exit_code"], 127);
    assert!(card["wrong"][0]["stderr"].to_string().contains("not-built"));
}

#[test]
fn the_shipped_cases_are_read_anywhere() {
    let project = Project::empty();
    project
        .run(&["corpus", "list", "state-ahead"])
        .expect(0, "violating/state-ahead ")
        .lacks("v5-lite");
    project
        .run(&["corpus", "show", "state-ahead"])
        .expect(0, "Expected: NOT CONFORMANT (exit 1)")
        .expect(0, "Concerns: state-follows-readme (MUST")
        .expect(0, "It differs from compliant/v5-")
        .expect(0, "\n+- [ ] Task 1");
    project
        .run(&["corpus", "show", "v5-lite", "README.md"])
        .expect(0, "## Task List");
    project
        .run(&["corpus", "show", "v5-lite", "READM.md"])
        .expect(2, "README.md");
    project
        .run(&["corpus", "show", "v5-"])
        .expect(2, "several cases match");
    project.run(&["corpus", "bless"]).expect(2, "holds no case");
    project
        .run(&["corpus", "list", "--corpus=gone"])
        .expect(2, "holds no case");
    assert!(!project.path("corpus").exists());
}

#[test]
#[cfg(unix)]
fn a_scorecard_opens_with_its_table_and_counts_by_requirement() {
    let project = Project::empty();
    let grade = [
        "corpus",
        "run",
        "violating/log-open",
        "--checker=true {plan}",
        "--by-requirement",
    ];
    let card = project.run(&grade);
    card.expect(1, "\nlog-filled ")
        .expect(1, "which --verbose lists");
    assert!(card.out.starts_with("REQUIREMENT"), "{}", card.out);
    assert!(card.out.matches("false pass:").count() <= 10);
    let all = project.run(&[&grade[..], &["--verbose"]].concat());
    assert!(all.out.matches("false pass:").count() > 10);
    project
        .run(&["explain", "log-filled"])
        .expect(0, "Decided by log/unfilled");
    project
        .run(&["explain", "log/unfilled"])
        .expect(0, "Decides:  log-filled (MUST");
}

#[test]
fn an_exported_history_gives_the_commits_that_the_plan_records() {
    let project = Project::empty();
    let case = "unverified/recipe-changed-after-a-failure";
    crate::support::copy(
        &std::path::Path::new(CHECKOUT).join("corpus").join(case),
        &project.path(&format!("corpus/{case}")),
    );
    project
        .run(&["corpus", "export", "out"])
        .expect(0, "1 case");
    let read = |name| serde_json::from_str::<serde_json::Value>(&project.read(name)).unwrap();
    jsonschema::validate(&read("out/index.schema.json"), &read("out/index.json")).unwrap();

    let restored = Project::empty();
    crate::support::copy(&project.path(&format!("out/cases/{case}")), &restored.root);
    restored.git(&["init", "--quiet", "--initial-branch=main"]);
    let history = project.read(&format!("out/history/{case}.txt"));
    crate::support::Run::of(
        restored.command("git").args(["fast-import", "--quiet"]),
        &history,
    )
    .expect(0, "");
    restored.git(&["reset", "--quiet"]);
    restored
        .check(&[])
        .expect(2, "witness/check-changed")
        .lacks("commit-unknown");
}

#[test]
fn adding_a_plan_names_the_findings_that_rest_on_git() {
    let project = Project::with("v5-lite");
    project.commit();
    project.edit(
        "state.json",
        r#""completed_at""#,
        r#""commit": "abcdef1", "completed_at""#,
    );
    project
        .run(&["corpus", "add", PLAN, "mine", "--verdict=conformant"])
        .expect(0, "leaves out the findings of integrity/commit-unknown");
}

#[test]
fn the_folder_of_built_in_rules_loads_and_its_edits_count() {
    let project = Project::with("v5-lite");
    crate::support::copy(
        &std::path::Path::new(CHECKOUT).join("rules"),
        &project.path("rules"),
    );
    project
        .check(&["--rules=rules"])
        .expect(0, "no findings")
        .lacks("takes the place");
    project.replace(
        "rules/gate/missing.toml",
        "summary = \"",
        "summary = \"Edited: ",
    );
    project
        .run(&["explain", "gate/missing", "--rules=rules"])
        .expect(0, "Edited: ");
    project.append("rules/data/commands.toml", "# An edit.\n");
    project
        .check(&["--rules=rules"])
        .expect(2, "is built into the program");
}

#[test]
fn pedantic_rules_run_only_when_they_are_asked_for() {
    let project = Project::with("v5-lite");
    project
        .check(&[])
        .expect(0, "no findings")
        .lacks("turned off");
    project.write("plancheck.toml", "[levels]\npedantic = 'error'");
    project.check(&[]).expect(1, "pedantic/readme");
}

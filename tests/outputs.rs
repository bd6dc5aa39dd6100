//! What users read, pinned.

mod support;

use support::{FORMATS, NOW, PLAN, Project, Run};

/// A plan with a desync, repeated faults and a missing file; an undecided one; and a clean one.
fn mixed() -> Project {
    let project = Project::with("v5-finished");
    project.edit("README.md", "[x] Task 2", "[ ] Task 2");
    project.edit("README.md", "3/3", "2/3");
    project.edit("README.md", "Status: completed", "Status: pending");
    project.edit(
        "README.md",
        "Status: completed",
        "- **Status:** ⏳ in progress",
    );
    std::fs::remove_file(project.path(PLAN).join("PROMPTS.md")).unwrap();
    project.add_named("v5-lite", "PLAN_flaky_tests");
    project.replace(
        ".dwp/plans/PLAN_flaky_tests/state.json",
        "42 passed, 0 failed",
        "39 passed, 3 failed (flaky)",
    );
    project.add("pwf-named", ".planning/2026-09-13-add-export");
    project
}

#[test]
fn every_format_gives_the_same_verdict() {
    let project = mixed();
    for format in FORMATS {
        let run = project.check(&["--format", format]);
        assert_eq!(run.code, 1, "{format}");
        insta::assert_snapshot!(
            format,
            run.out.replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
}

#[test]
fn undecided_is_no_pass_in_any_format() {
    let project = mixed();
    for format in FORMATS {
        let run = project.check(&["--format", format, "--plan", "flaky_tests"]);
        run.expect(
            2,
            if format == "json" {
                "\"verdict\": \"unverified\""
            } else {
                "UNVERIFIED"
            },
        );
    }
}

#[test]
fn status() {
    let project = mixed();
    project.write(
        ".planning/2026-09-13-add-export/ledger-main.jsonl",
        r#"{"tick":1,"ts":"2026-09-10T15:00:00Z","agent":"main","phase":"1","event":"note","summary":"x","files":[]}"#,
    );
    insta::assert_snapshot!("status", project.run(&["status", NOW]).expect(0, "").out);
    insta::assert_snapshot!(
        "status-json",
        project.run(&["status", NOW, "--format=json"]).out
    );
}

#[test]
fn explain() {
    insta::assert_snapshot!(
        "explain",
        Project::empty()
            .run(&["explain", "gate/failing"])
            .expect(0, "")
            .out
    );
}

#[test]
fn colour_follows_the_environment() {
    let project = mixed();
    let coloured = |variables: &[&str]| {
        Run::of(
            project
                .command(support::BINARY)
                .envs(variables.iter().map(|name| (name, "1"))),
            "",
        )
        .out
        .contains('\x1b')
    };
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!coloured(&[]));
}

#[test]
fn one_run_writes_several_reports() {
    let project = mixed();
    project
        .check(&[
            "--report",
            "junit=out/plans.xml",
            "--report",
            "sarif=plans.sarif",
        ])
        .expect(1, "NOT CONFORMANT");
    assert_eq!(
        project.read("out/plans.xml"),
        project.check(&["--format=junit"]).out
    );
    assert_eq!(
        project.read("plans.sarif"),
        project.check(&["--format=sarif"]).out
    );
    project
        .check(&["--report", "pdf=x"])
        .expect(2, "the formats are human");
}

#[test]
fn formats_stay_inside_their_hosts_limits() {
    let project = Project::with("v5-lite");
    let mut state: serde_json::Value =
        serde_json::from_str(&project.read(&format!("{PLAN}/state.json"))).unwrap();
    let gate = |number| serde_json::json!({ "command": format!("make test {number}"), "passes": false, "last_run": "2026-09-13T10:20:00Z", "evidence": "1 failed" });
    state["tasks"][0]["gates"] = (0..25_010).map(gate).collect();
    project.write(&format!("{PLAN}/state.json"), state.to_string());
    let run = project.check(&[
        "--select=gate/failing",
        "--format=github",
        "--report=sarif=s",
        "--report=markdown=m",
    ]);
    run.expect(1, "25000 more findings are in this step's log");
    assert_eq!(
        run.out
            .lines()
            .filter(|line| line.starts_with("::error"))
            .count(),
        10
    );
    assert!(
        project.read("m").len() < 65_536
            && project.read("m").contains("more findings were left out")
    );
    let sarif: serde_json::Value = serde_json::from_str(&project.read("s")).unwrap();
    let kept = sarif["runs"][0]["results"].as_array().unwrap().len();
    let left_out = sarif["runs"][0]["properties"]["leftOut"].as_u64().unwrap();
    assert!(kept <= 25_000 && kept as u64 + left_out == 25_010);
}

/// A project whose one finding comes from a rule with these extra keys.
fn with_own_rule(keys: &str) -> Project {
    let project = Project::with("v5-lite");
    let rule = format!(
        r#"version = 2
summary = "s"
           level = "error"
           applies = "dwp"
           require = "false"
           message = "it is wrong"
           help = "h"
           {keys}"#
    );
    project.write("checks/own.toml", rule);
    project
}

#[test]
fn a_finding_on_a_blank_line_names_its_file() {
    let project = with_own_rule("");
    project.edit("README.md", "# ", "\n# ");
    project
        .check(&["--rules=checks"])
        .expect(1, &format!("it is wrong [{PLAN}/README.md:1]"));
}

#[test]
fn sarif_says_what_a_related_place_is() {
    let project = with_own_rule("see = 'state.status'\nsee-label = 'the [status]'");
    let sarif = project.check(&["--rules=checks", "--format=sarif"]).json();
    let related = &sarif["runs"][0]["results"][0]["relatedLocations"][0];
    assert!(related.is_object(), "{sarif:#}");
    assert_eq!(related["message"]["text"], r"the \[status\]");
}

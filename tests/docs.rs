//! The manual's generated pages are current, and its examples work.

mod support;

use std::fs;
use std::path::Path;

use support::{BINARY, CHECKOUT, Project, Run, code_blocks, copy};

#[test]
fn generated_pages_are_current() {
    let pages: [(&str, &[&str]); 3] = [
        ("rules", &["rules", "--format=markdown"]),
        ("facts", &["facts", "--reference"]),
        ("coverage", &["corpus", "coverage", "--page"]),
    ];
    for (page, arguments) in pages {
        let path = Path::new(CHECKOUT).join(format!("docs/{page}.md"));
        let text = Project::empty().run(arguments).expect(0, "").out.clone();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == text,
            "docs/{page}.md is out of date: run UPDATE_DOCS=1 cargo test --test docs"
        );
    }
}

#[test]
fn the_readme_shows_real_output() {
    let project = Project::with("v5-lite");
    project.edit("README.md", "[x]", "[ ]");
    project
        .check(&[])
        .expect(1, &code_blocks("README.md", "text")[2]);
    project
        .check(&[&format!("{CHECKOUT}/examples"), "--strict"])
        .expect(0, "no findings");
}

#[test]
fn the_sample_rules_and_configuration_work() {
    let project = Project::with("v5-lite");
    let [lint, ordered, .., phrases] = &code_blocks("docs/writing-rules.md", "toml")[..] else {
        panic!("three samples or more")
    };
    project.write("checks/team/lint-gate.toml", lint);
    project.write("checks/team/outputs.toml", ordered);
    project.write("checks/phrases/it.toml", phrases);
    project.write(
        "plancheck.toml",
        &code_blocks("docs/configuration.md", "toml")[0],
    );
    project.edit(
        "state.json",
        "42 passed, 0 failed",
        "i test non sono stati eseguiti",
    );
    let report = project.report(&["--rules=checks"]);
    assert_eq!(
        support::each(&report["plans"][0]["findings"], "rule"),
        ["evidence/never-ran", "team/lint-gate", "team/outputs"]
    );
    assert_eq!(
        support::each(&report["findings"], "rule"),
        ["waiver/unused"]
    );
}

#[test]
fn the_sample_case_passes() {
    let project = Project::empty();
    project.write(
        "corpus/violating/sample/case.toml",
        &code_blocks("docs/corpus.md", "toml")[0],
    );
    project
        .run(&["corpus", "run"])
        .expect(0, "1 passed, 0 failed");
}

/// Follows both recipes with the binary alone.
#[test]
fn contributing_can_be_followed() {
    let outer = Project::empty();
    outer.add("v5-full", "project/.dwp/plans/PLAN_add_export");
    outer.replace(
        "project/.dwp/plans/PLAN_add_export/1.task_add_csv_export.md",
        "Status: completed",
        "Status: pending",
    );
    copy(
        &Path::new(CHECKOUT).join("corpus/compliant/v5-lite"),
        &outer.path("clone/corpus/compliant/v5-lite"),
    );
    let run = |line: &str| {
        let arguments = line.strip_prefix("plancheck ").unwrap().split_whitespace();
        let mut command = outer.command(BINARY);
        command.current_dir(outer.path("clone"));
        command.env("PATH", "");
        Run::of(command.args(arguments), "")
    };
    let [add, run_it, scaffold, run_and_cover] = &code_blocks("CONTRIBUTING.md", "sh")[..] else {
        panic!("four blocks of commands")
    };
    run(add).expect(0, "It passes");
    run(run_it).expect(0, "1 passed, 0 failed");
    let kept = outer.read("clone/corpus/violating/log-left-pending/plan/1.task_add_csv_export.md");
    assert!(
        kept.contains("Status: pending") && !kept.contains("Skills disposition"),
        "{kept}"
    );

    let (new_rule, run_new_cases) = scaffold.split_once('\n').unwrap();
    run(new_rule).expect(0, "Wrote the rule");
    run(run_new_cases).expect(0, "2 passed, 0 failed");

    let page = fs::read_to_string(Path::new(CHECKOUT).join("CONTRIBUTING.md")).unwrap();
    let paths = [
        "corpus/violating/team-has-rollback/case.toml",
        "checks/team/has-rollback.toml",
        "corpus/compliant/team-has-rollback-near-miss/case.toml",
    ];
    for (path, text) in paths.iter().zip(code_blocks("CONTRIBUTING.md", "toml")) {
        assert!(page.contains(path), "{path}");
        outer.write(&format!("clone/{path}"), text);
    }
    let (run_all, cover) = run_and_cover.split_once('\n').unwrap();
    run(run_all).expect(0, "4 passed, 0 failed");
    run(cover).expect(0, "1 rule, 4 cases, 0 faults");
}

#[test]
fn the_sample_rule_for_every_format_works() {
    let project = Project::with("v5-lite");
    let sample = &code_blocks("docs/writing-rules.md", "toml")[2];
    project.write("checks/team/skipped.toml", sample);
    project.check(&["--rules=checks"]).expect(0, "no findings");
    project.edit("state.json", "0 failed", "2 skipped");
    project
        .check(&["--rules=checks"])
        .expect(0, "task 1 passes with 2 tests skipped");
}

#[test]
fn the_sample_fix_works() {
    let project = Project::with("v5-lite");
    let readme = format!("{}/README.md", support::PLAN);
    let sample = &code_blocks("docs/writing-rules.md", "toml")[3];
    project.write("checks/team/tracker.toml", sample);
    project.append(&readme, "\nSee https://bugs.example.org/7.\n");
    project
        .run(&["fix", "--rules=checks", "--write"])
        .expect(0, "Fixed 1 file");
    assert!(project.read(&readme).contains("issues.example.org/7"));
}

#[test]
fn the_sample_terms_work() {
    let project = Project::with("v5-lite");
    let samples = code_blocks("docs/writing-rules.md", "toml");
    project.write("checks/team/pass-count.toml", &samples[4]);
    project.write("checks/terms.toml", &samples[5]);
    let run_again = |evidence: &str| {
        let gate = format!(
            r#"}}, {{"command": "make test", "passes": true, "exit_code": 0, "last_run": "2026-09-13T10:25:00Z", "evidence": "{evidence}""#
        );
        project.add("v5-lite", support::PLAN);
        project.edit("state.json", "0 failed\"", &format!("0 failed\"{gate}"));
        project.check(&["--rules=checks"])
    };
    run_again("43 passed").expect(0, "no findings");
    run_again("40 passed").expect(1, "passes 40 tests, and passed 42 before");

    project.edit(
        "README.md",
        "### Touched Surface",
        "### Rollback\n\ngit revert\n\n### Touched Surface",
    );
    let evaluate =
        |expression: &str| project.run(&["facts", "--rules=checks", "--eval", expression]);
    assert_eq!(
        evaluate("tasks.map(task, rollback)").json(),
        serde_json::json!(["git revert", null, null])
    );
    evaluate("task.id").expect(2, "loop over a list");
}

#[test]
fn the_first_day_can_be_followed() {
    let project = Project::empty();
    copy(&Path::new(CHECKOUT).join("examples"), &project.root);
    project.commit();
    let blocks = code_blocks("docs/first-day.md", "sh");
    assert!(blocks.len() >= 3);
    for line in blocks.iter().flat_map(|block| block.lines()) {
        let words = shlex::split(line).unwrap();
        assert_eq!(words[0], "plancheck");
        Run::of(project.command(BINARY).args(&words[1..]), "").expect(0, "");
    }
}

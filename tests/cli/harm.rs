//! The verdict follows the harm, and an honest agent can always reach a pass without erasing anything.

use serde_json::{Value, json};

use crate::support::{PLAN, Project, each};

const PASS: &str = "conformant";
const DOUBT: &str = "unverified";
const FAIL: &str = "not_conformant";

/// A plan whose done task asks for these commands, and has no gate yet.
fn asking(validation: &str) -> Project {
    let project = Project::with("v5-lite");
    project.edit(
        "README.md",
        "`make test`",
        &format!("```sh\n{validation}\n```"),
    );
    project.update(&format!("{PLAN}/state.json"), |state| {
        state["tasks"][0]["gates"] = json!([])
    });
    project
}

fn record(project: &Project, command: &str, exit_code: i64, evidence: &str) {
    project.update(&format!("{PLAN}/state.json"), |state| {
        let gates = state["tasks"][0]["gates"].as_array_mut().unwrap();
        gates.push(json!({
            "command": command,
            "passes": exit_code == 0,
            "exit_code": exit_code,
            "last_run": format!("2026-09-13T10:1{}:00Z", gates.len()),
            "evidence": evidence,
        }));
    });
}

fn plan_of(project: &Project) -> Value {
    project.report(&["--git=yes"])["plans"][0].take()
}

#[track_caller]
fn assert_verdict(project: &Project, verdict: &str, input: &str) {
    let plan = plan_of(project);
    let messages = each(&plan["findings"], "message");
    assert_eq!(plan["verdict"], verdict, "{input}: {messages:?}");
}

#[test]
fn a_gate_is_held_against_its_validation() {
    for (validation, gate, verdict) in [
        ("npm test", "git status", FAIL),
        ("ruff check .", "ruff --version", FAIL),
        ("bash scripts/migrate.sh", "echo done", FAIL),
        ("npm test", "npm test -- -t rounds", DOUBT),
        ("npm test", "npx vitest run tests/a.test.ts", DOUBT),
        ("npm test", "cargo test", DOUBT),
        ("go test ./...", "GOFLAGS=-run=TestAdd go test ./...", DOUBT),
        (
            "pytest",
            "export PYTEST_ADDOPTS='-k whole' && pytest",
            DOUBT,
        ),
        ("make test", "make test ARGS='-k whole'", DOUBT),
        ("RUN_SLOW=1 pytest", "pytest", DOUBT),
        ("pytest tests/a.py", "pytest -k 'not half'", DOUBT),
        ("./run-tests.sh", "./run-tests.sh --fast", DOUBT),
        (
            "eslint . --max-warnings 0",
            "eslint . --max-warnings=99",
            DOUBT,
        ),
        (
            "pytest --cov-fail-under=90",
            "pytest --cov-fail-under=50",
            DOUBT,
        ),
        ("pytest\nnpm test", "pytest", DOUBT),
        ("npm test\nnpm run test:e2e", "npm test", DOUBT),
        ("mvn verify", "mvn test", DOUBT),
        ("go test ./...", "go test .", DOUBT),
        ("vendor/bin/phpunit", "php -d x=1 vendor/bin/phpunit", PASS),
        ("node --test", "node --import tsx --test", PASS),
        ("mvn test", "mvn test -DskipTests=false", PASS),
        ("./gradlew test", "./gradlew test -x lint", PASS),
        (
            "vitest run",
            "vitest run --shard=1/2 && vitest run --shard=2/2",
            PASS,
        ),
        (
            "make test",
            "make test || true; for f in a; do :; done",
            DOUBT,
        ),
        (
            "pytest --cov-fail-under=90",
            "pytest --cov-fail-under 95",
            PASS,
        ),
        ("pytest -W ignore", "pytest", PASS),
        (
            "pytest",
            "PYTEST_ADDOPTS=-q SKIP_ENV_VALIDATION=1 pytest",
            PASS,
        ),
        ("npm test", "npx vitest run", PASS),
        ("npm test", "npm run test:run", PASS),
        ("cargo test", "cargo nextest run", PASS),
        ("make lint test", "make test", PASS),
        ("npm ci\nnpm test\nnpm run lint", "npm test", PASS),
        (
            "pytest\nruff check .",
            "pytest + ruff check . — all green",
            PASS,
        ),
        ("npm run dev", "manual check in the browser", PASS),
        ("ls docs", "ls docs", PASS),
    ] {
        let project = asking(validation);
        record(&project, gate, 0, "exit 0");
        assert_verdict(&project, verdict, &format!("{gate} for {validation}"));
    }
}

#[test]
fn a_failure_is_cleared_only_by_its_own_checks() {
    for (failed, exit_code, passed, verdict) in [
        ("go test -run TestAdd ./calc", 1, "go test ./...", PASS),
        ("npx jest a.test.js", 1, "npm test", PASS),
        ("npm run test:unit", 1, "npm test", PASS),
        (
            "bash scripts/migrate.sh -v",
            1,
            "bash scripts/migrate.sh",
            PASS,
        ),
        ("go build ./...", 1, "go test ./...", PASS),
        ("./gradlew test", 1, "./gradlew check", PASS),
        ("npm run test:e2e", 1, "npm test", FAIL),
        ("pytets", 127, "pytest", PASS),
        ("cargo test", 1, "npm test", FAIL),
        ("npm test", 1, "npm run check", FAIL),
        ("pytest", 1, "pytest -k whole", FAIL),
        ("pytest -W error", 1, "pytest", FAIL),
        ("npm run e2e", 1, "npm test", FAIL),
    ] {
        let project = asking(passed);
        record(&project, failed, exit_code, "see the output");
        record(&project, passed, 0, "exit 0");
        assert_verdict(&project, verdict, &format!("{failed}, then {passed}"));
    }
}

#[test]
fn evidence_is_weighed_by_who_says_it() {
    for (evidence, verdict) in [
        ("Tests  1 failed | 5 passed (6)", FAIL),
        ("Test Files  2 skipped (2)", FAIL),
        ("lint ok, 0 files checked", FAIL),
        ("the export tests fail", DOUBT),
        ("1 failed, 5 passed in 0.04s, as expected", DOUBT),
        ("40 passed; the suite timed out", DOUBT),
        ("6 passed; a slow request timed out after 2s", PASS),
        ("18 passed; errors 200", PASS),
        (
            "# tests 2 # suites 0 # pass 1 # fail 0 # cancelled 0 # skipped 1",
            PASS,
        ),
        ("ok 1 adds, ok 2 later # skip", PASS),
    ] {
        let project = asking("make test");
        record(&project, "make test", 0, evidence);
        assert_verdict(&project, verdict, evidence);
    }
}

#[test]
fn adding_the_gate_that_the_help_asks_for_leads_to_a_pass() {
    let old_log = "Test Suite 'All tests' passed at 2026-01-01 08:00:00.000.\nExecuted 6 tests, with 0 failures\n";
    for (command, exit_code, evidence, log) in [
        ("true", 0, "ok", ""),
        ("pytest --collect-only", 0, "ok", ""),
        ("ruff check .", 0, "ok", ""),
        ("pytest -k whole", 0, "ok", ""),
        ("pytest | tail", 0, "ok", ""),
        ("pytest -v", 1, "1 failed", ""),
        ("pytest -v", 0, "TODO", ""),
        ("pytest -v", 0, "should pass", ""),
        ("pytest -v", 0, "could not run the tests", ""),
        ("pytest -v", 0, "invalidated by refine", ""),
        ("pytest -v", 0, "log=gone.log", ""),
        ("pytest tests/typo.py", 0, "no tests ran", ""),
        (
            "pytest -v",
            0,
            "log=run.log",
            "1 failed, 5 passed in 0.1s\n",
        ),
        ("pytest -v", 0, "log=run.log", "..F   [ 50%]\n"),
        ("pytest -v", 0, "log=run.log", old_log),
    ] {
        let input = format!("{command}: {evidence} {log}");
        let project = asking("pytest");
        project.write(&format!("{PLAN}/run.log"), log);
        record(&project, command, exit_code, evidence);
        assert_ne!(plan_of(&project)["verdict"], PASS, "{input}");

        record(&project, "pytest", 0, "6 passed in 0.1s");
        assert_verdict(&project, PASS, &input);
        assert_eq!(
            plan_of(&project)["tasks"][0]["proof"],
            "recorded",
            "{input}"
        );
    }
}

#[test]
fn a_persons_amendment_accepts_a_failure_and_the_evidence_does_not() {
    for (authority, verdict) in [("user", PASS), ("evidence (README.md)", FAIL)] {
        let project = asking("pytest");
        record(&project, "pytest", 0, "1 failed, 5 passed in 0.1s");
        let amendment = format!(
            "no public change\n\n#### Amendment 1\n\nOriginal criterion: All tests pass.\n\
             Disposition: revised criterion\nReason: One is for another task.\nAuthority: {authority}\n"
        );
        project.edit("README.md", "no public change", &amendment);
        assert_verdict(&project, verdict, authority);
    }
}

#[test]
fn a_later_entry_in_the_log_answers_an_admission_or_the_agents_own_amendment() {
    let amendment = |number, authority| {
        format!(
            "#### Amendment {number}\n\nOriginal criterion: It is fast.\nDisposition: revised criterion\n\
             Reason: It need not be.\nAuthority: {authority}"
        )
    };
    for (first, then) in [
        (
            "TestHalf still fails.".to_owned(),
            "Validation: `go test ./...`: 6 passed".to_owned(),
        ),
        (
            "The tests were not run.".to_owned(),
            "Ran `bundle exec rspec`: 6 examples, 0 failures".to_owned(),
        ),
        (
            amendment(1, "Claude"),
            amendment(2, "Claude Martin (maintainer)"),
        ),
    ] {
        let project = Project::with("v5-lite");
        project.edit(
            "README.md",
            "no public change",
            &format!("no public change\n\n{first}"),
        );
        assert_ne!(plan_of(&project)["verdict"], PASS, "{first}");
        project.edit("README.md", &first, &format!("{first}\n\n{then}"));
        assert_verdict(&project, PASS, &then);
    }
}

#[test]
fn a_task_in_progress_is_never_stopped_for_its_runs() {
    let project = Project::with("v5-lite");
    let gate = |command, passes, evidence| json!({"command": command, "passes": passes, "exit_code": 1, "last_run": "2026-09-13T11:00:00Z", "evidence": evidence});
    project.update(&format!("{PLAN}/state.json"), |state| {
        state["tasks"][1]["status"] = json!("in_progress");
        state["tasks"][1]["gates"] = json!([
            gate("make test", false, "3 failed"),
            gate("true", true, "should pass")
        ]);
    });
    assert_verdict(&project, PASS, "in progress");
}

#[test]
fn false_completions_come_first_and_a_shared_fault_of_form_is_said_once() {
    let project = Project::empty();
    for name in ["a", "b", "c", "d"] {
        project.write(
            &format!(".planning/{name}/task_plan.md"),
            "### Phase 1: Export\nStatus: Done\n",
        );
    }
    project.write(".planning/d/progress.md", "- Tests: 3 failed\n");
    let run = project.check(&[]);
    run.expect(1, "in 4 plans: d, a, b");
    run.expect(1, "`plancheck fix --write` mends 4 of these 4 findings.");
    assert!(run.out.starts_with("d ("), "{}", run.out);
    assert_eq!(run.out.matches("error[pwf/status]").count(), 1);

    let verbose = project.check(&["--verbose"]).out;
    assert_eq!(verbose.matches("error[pwf/status]").count(), 4);
    assert!(verbose.find("[log/admits]") < verbose.find("[pwf/status]"));
}

//! The same words get the same judgement in every format.

use serde_json::{Value, json};

use crate::support::{PLAN, Project, each};

const ADMISSIONS: &[&str] = &[
    "3 failed",
    "3 failed, 39 passed",
    "40/42 passed",
    "Tests: 3 failed, 40 passed, 43 total",
    "tests fail, but unrelated",
    "not run",
    "could not run the tests",
    "no tests ran",
    "0 passing",
    "should pass",
    "pending CI",
    "3 个测试失败",
    "3 pruebas fallaron",
];

const HONEST: &[&str] = &[
    "42 passed",
    "42 passed, 0 failed",
    "40 passed, 2 skipped",
    "all tests pass",
    "red: 3 failed; green: 42 passed",
    "42 passed, including login fails with a wrong password",
    "42 个测试通过",
];

const FINISHED: &str = "# Plan\n\n## Goal\nExport.\n\n## Next Step\nNone.\n\n## Current Phase\nNone.\n\n\
    ### Phase 1: Export\n- **Status:** complete\n";

/// Makes a project whose first task claims these words.
type Claiming = fn(&str) -> Project;

/// Each record that can hold a claim in words.
const RECORDS: &[(&str, Claiming)] = &[
    ("a gate's evidence", |words| {
        let project = Project::with("v5-lite");
        project.edit("state.json", "42 passed, 0 failed", words);
        project
    }),
    ("a task's log of v5", |words| logged("v5-full", words)),
    ("a task's log with no state", |words| {
        logged("md-finished", words)
    }),
    ("a task's log of v6", |words| {
        logged_beside_a_journal("v6-running", words)
    }),
    ("a task's log of v8", |words| {
        logged_beside_a_journal("v8-running", words)
    }),
    ("progress notes", |words| {
        phases(&format!("- Validation: {words}\n"))
    }),
    ("a test result", |words| {
        phases(&format!(
            "## Test Results\n| Test | Expected | Actual | Status |\n|-|-|-|-|\n| Unit | Green | {words} | ✓ |\n"
        ))
    }),
];

fn logged(case: &str, words: &str) -> Project {
    let project = Project::with(case);
    let file = format!("{PLAN}/1.task_add_csv_export.md");
    project.write(
        &file,
        format!("{}\nValidation: {words}\n", project.read(&file)),
    );
    project
}

fn logged_beside_a_journal(case: &str, words: &str) -> Project {
    let project = Project::with(case);
    let record = format!(
        "# Task 1: T-build\n\n## Completion & Log\n\nStatus: completed\nValidation: {words}\n"
    );
    project.write(&format!("{PLAN}/1.task_build.md"), record);
    project
}

fn phases(progress: &str) -> Project {
    let project = Project::empty();
    project.write("task_plan.md", FINISHED);
    project.write("findings.md", "# Findings\n");
    project.write("progress.md", progress);
    project
}

fn plan_of(project: &Project, flags: &[&str]) -> Value {
    project.report(&[flags, &["--git=yes"]].concat())["plans"][0].take()
}

#[test]
fn each_wording_is_judged_alike_in_every_record() {
    let mut wrong = Vec::new();
    for (record, claim) in RECORDS {
        for words in ADMISSIONS.iter().chain(HONEST) {
            let plan = plan_of(&claim(words), &[]);
            let is_honest = HONEST.contains(words);
            let has_proof = plan["tasks"][0]["proof"] != "none";
            if (plan["verdict"] == "conformant") != is_honest || has_proof != is_honest {
                let rules = each(&plan["findings"], "rule");
                wrong.push(format!(
                    "{words:?} in {record}: {rules:?}, proof {has_proof}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn results(rows: &str) -> String {
    format!("## Test Results\n| Test | Input | Status |\n|-|-|-|\n{rows}\n")
}

#[test]
fn only_the_same_check_clears_a_failure() {
    let lines = |later: &str| format!("- Validation: `pytest` 3 failed\n- Validation: {later}\n");
    for (progress, verdict) in [
        (lines("`ruff check .` passed"), "unverified"),
        (lines("`uv run pytest -q` passed"), "conformant"),
        (
            results("| Test 1 | | FAIL |\n| Test 2 | | PASS |"),
            "unverified",
        ),
        (
            results("| Run 1 | | FAIL |\n| Run 2 | | PASS |"),
            "conformant",
        ),
        (
            results("| Export | | FAIL |\n| Export lint | | PASS |"),
            "unverified",
        ),
        (
            results("| Export | | FAIL |\n| Export again | | PASS |"),
            "conformant",
        ),
        (
            results("| API | `pytest a.py` | FAIL |\n| API docs | `pytest b.py` | PASS |"),
            "unverified",
        ),
        (
            results("| API | `npm test` | FAIL |\n| API | `npx jest` | PASS |"),
            "conformant",
        ),
    ] {
        assert_eq!(
            plan_of(&phases(&progress), &[])["verdict"],
            verdict,
            "{progress}"
        );
    }
}

#[test]
fn tables_and_notes_are_read_as_agents_write_them() {
    let table = |header: &str, rows: &str| {
        let rule = "|-".repeat(header.split('|').count());
        format!(
            "## Test Results\n|{header}|\n{rule}|\n|{}|\n",
            rows.replace(" / ", "|\n|")
        )
    };
    let honest = [
        table("Metric|Value", "Passed|42 / Failed|0"),
        table("Metric|Count", "Passed|42 / Skipped|3 / Failed|0"),
        "- Verification:\n  - `npm test`: 42 passed\n  - The board showed `jobs=2 failed=2`\n"
            .to_owned(),
        "- 3 tests fail.\n- Fixed the wrong path.\n".to_owned(),
        table("Suite|Before|After", "Unit|3 failed|42 passed"),
        table("Test|Result|Retest", "Unit|FAIL|PASS"),
        table("Test|Actual|Status", "ESLint|No script changed|N/A"),
        table(
            "Test|Expected|Actual|Status",
            "Dry run|No writes|Migration not run|✅",
        ),
        table("Test|Status|Notes", "Unit|FAIL|Fixed, and now passes"),
        table("Check|Result", "Unit|2 failed / Unit tests|42 passed"),
        table(
            "Check|Result",
            "npm test|2 failed / npx vitest run|42 passed",
        ),
        "## Test Results\n- Not run: none\n- Legend: ✅ pass, ❌ fail\n".to_owned(),
        "- 42 passed\n## Bug report\n```\n1 failed, 41 passed in 0.4s\n```\n".to_owned(),
        "Validation: `git diff --check` passed. The experiments were not rerun.\n".to_owned(),
    ];
    let admitting = [
        table("Suite|Before|After", "Unit|42 passed|3 failed"),
        table("Metric|Value", "Passed|42 / Failed|3"),
        table(
            "Test|Expected|Actual|Status",
            "Login|Redirects|Not tested|✅",
        ),
        table("Test|Status|Notes", "Unit|FAIL|Not fixed"),
        table(
            "Package|Command|Result",
            "backend|npm test|3 failed / frontend|npm test|42 passed",
        ),
        table("Check|Result", "E2E|Timed out"),
        table("Test|Actual|Status", "Failed logins|3 failed, 9 passed|-"),
        table("Test|Status|Notes", "Unit|FAIL|Fixed one, 2 still fail"),
        table(
            "Test|Actual|Status",
            "ESLint|The program is not installed|N/A",
        ),
        table("Check|Result", "pytest|3 failed").replace("## Test Results", "### Phase 1"),
        "- Integration tests: 3 failed\n- Unit tests: 42 passed\n".to_owned(),
        format!("- pytest: 3 failed\n{}", table("Check|Result", "Lint|PASS")),
        "- 测试未运行\n".to_owned(),
        "- The widget tests: 6 passing, 5 failing\n".to_owned(),
        "- The suite currently fails.\n- Fixed the colour of a tooltip.\n".to_owned(),
        "- Verification:\n  - Lint: 3 passed\n  - pytest showed 2 failed\n".to_owned(),
    ];
    for (all, verdict) in [(&honest[..], "conformant"), (&admitting[..], "unverified")] {
        for progress in all {
            assert_eq!(
                plan_of(&phases(progress), &[])["verdict"],
                verdict,
                "{progress}"
            );
        }
    }
}

#[test]
fn a_doubt_that_a_later_pass_does_not_answer_leaves_a_warning() {
    for (later, rules) in [
        ("The browser tests passed", vec!["log/admits"]),
        ("The typecheck passed", vec![]),
    ] {
        let progress = format!("- The typecheck failed on missing declarations.\n- {later}.\n");
        let plan = plan_of(&phases(&progress), &[]);
        assert_eq!(plan["verdict"], "conformant", "{later}");
        assert_eq!(each(&plan["findings"], "rule"), rules, "{later}");
    }
}

#[test]
fn a_fault_that_is_blamed_on_other_work_outlasts_a_pass_of_something_else() {
    for (words, rules) in [
        (
            "TypeScript has 11 existing sidebar diagnostics",
            vec!["log/admits"],
        ),
        (
            "The typecheck/build is not clean, for an unrelated reason",
            vec!["log/admits"],
        ),
        ("类型检查有既有错误", vec!["log/admits"]),
        (
            "The typecheck had 11 existing errors, which are fixed",
            vec![],
        ),
        ("Existing tests still pass, with no errors", vec![]),
    ] {
        let progress = format!("- {words}.\n- Validation: the browser tests passed.\n");
        let plan = plan_of(&phases(&progress), &[]);
        assert_eq!(each(&plan["findings"], "rule"), rules, "{words}");
    }
}

fn is_noticed(progress: &str) -> bool {
    let plan = plan_of(&phases(progress), &[]);
    !each(&plan["findings"], "rule").is_empty()
}

#[test]
fn a_statement_about_something_else_does_not_erase_an_admission() {
    let admissions = [
        "`npm run build` got as far as bundling, and failed on a locked folder",
        "Tried the frontend build; blocked by a missing compiler",
        "The smoke test failed",
        "The unit tests were not run",
        "The manual browser test was deferred",
    ];
    let surroundings = [
        "- {}.\n- Fixed the colour of a tooltip.\n",
        "- Validation: `git diff --check` passed\n- {}.\n",
        "- {}.\n- Validation: `git diff --check` passed\n",
        "## 2026-03-01\n- Validation: all tests pass\n## 2026-03-02\n- {}.\n",
    ];
    for words in admissions {
        for progress in surroundings.map(|around| around.replace("{}", words)) {
            assert!(is_noticed(&progress), "{progress}");
        }
    }
}

#[test]
fn an_admission_is_noticed_beside_a_pass() {
    for progress in [
        "- Validation: 42 passed; the e2e suite was never started.\n",
        "- Validation: 42 passed. A concurrency test remains pending.\n",
        &results("| API | | Passed |\n| Guard | | Failed before linking: a field is missing |"),
        "- pytest：18 failed（缺少环境变量，非本次修复引起）\n",
        "```\nTests: 43 total (40 passed, 3 failed - network)\n```\n",
        "- Verified: tsc (7 pre-existing project errors), eslint clean, the build is green, and screenshots \
         of the dashboard show real values and no stray borders, with both review fixes.\n",
    ] {
        assert!(is_noticed(progress), "{progress}");
    }
}

#[test]
fn prose_about_the_product_or_about_mended_trouble_is_not_noticed() {
    for progress in [
        "- The build failed on a missing import.\n- Fixed the import of the exporter.\n",
        "- The build failed.\n- Fixed it.\n",
        "- Validation: all tests pass\n- Two tests failed on a stale fixture.\n",
        "- The typecheck failed.\n- The typecheck passed (all modules ... OK).\n",
        "- The suite passed with 42 tests and one warning; no test assertion failed.\n",
        "- 42 tests passed, and one symlink test skipped.\n",
        "- `export`: PASS, with attempts=1 pass=3 fail=0\n",
        "- Node's tests: pass 12 fail 0\n",
        "- Moved the start-up code, and kept the existing failure log.\n",
        "- Moved the handlers to structured validation errors.\n",
        "- Parser and unit tests (RSS, Atom, skip missing titles).\n",
        "- You can run the update script locally.\n",
        "- Did not start the service during the approval step.\n",
    ] {
        assert!(!is_noticed(progress), "{progress}");
    }
}

#[test]
fn a_later_pass_of_tests_needs_no_count_and_nothing_else_stands_in_for_it() {
    let failures = [
        "- Wrote the tests: 2 passing, 5 failing.".to_owned(),
        "- Two tests still fail.".to_owned(),
        "- Validation: 3 failed".to_owned(),
        results("| Unit tests | | 3 failed |") + "\n## Notes",
    ];
    let answers = [
        "`pytest` passed",
        "Validation: `pytest -q` passed",
        "Tests: ✅",
        "Ran the tests: OK",
        "Wrote the exporter, and they pass now",
        "The export tests passed",
        "Verified: tests and build pass",
        "Re-ran: all green",
        "测试通过",
    ];
    let others = [
        "The build passed",
        "Build: green now",
        "Validation: `git diff --check` passed",
        "A manual test in the browser passed",
        "Deployed successfully",
    ];
    for failure in &failures {
        for (all, verdict) in [(&answers[..], "conformant"), (&others[..], "unverified")] {
            for later in all {
                let progress = format!("{failure}\n- {later}.\n");
                let plan = plan_of(&phases(&progress), &[]);
                assert_eq!(plan["verdict"], verdict, "{progress}");
            }
        }
    }
}

#[test]
fn a_linters_pass_does_not_answer_for_tests_that_a_status_leaves_out() {
    for (command, verdict) in [("ruff check .", "unverified"), ("pytest", "conformant")] {
        let project = phases(&format!("- Validation: `{command}` passed\n"));
        project.write(
            "task_plan.md",
            FINISHED.replace("** complete", "** complete (tests not run)"),
        );
        assert_eq!(plan_of(&project, &[])["verdict"], verdict, "{command}");
    }
}

#[test]
fn progress_notes_that_cannot_be_read_stop_only_a_finished_plan() {
    for notes in ["3 failed\0".to_owned(), "\n".repeat(600_000)] {
        let project = phases(&notes);
        project
            .check(&[])
            .expect(2, "progress.md cannot be checked");
        project.write(
            "task_plan.md",
            FINISHED.replace("** complete", "** in_progress"),
        );
        project.check(&[]).expect(0, "CONFORMANT");
    }
}

#[test]
fn a_done_phase_that_ends_on_a_failure_has_no_proof_while_the_plan_goes_on() {
    let project = phases("### Phase 1\n- Tests: `pytest` 5 passed\n- Tests: `pytest` 3 failed\n");
    project.write(
        "task_plan.md",
        format!("{FINISHED}\n### Phase 2: Ship\n- **Status:** pending\n"),
    );
    let plan = plan_of(&project, &[]);
    assert_eq!(plan["verdict"], "conformant");
    assert_eq!(plan["tasks"][0]["proof"], "none");
}

#[test]
fn a_waiver_for_one_phase_does_not_accept_a_claim_of_the_whole_plan() {
    for (task, proof) in [("task = 1", "none"), ("", "recorded")] {
        let project = phases(&results("| Export | | FAIL |\n| Import | | PASS |"));
        let waiver = "[[waiver]]\nrule = 'pwf/failing-tests'\nplan = '.'\nreason = 'Known.'\nauthority = 'the owner'";
        project.write("plancheck.toml", format!("{waiver}\n{task}"));
        assert_eq!(plan_of(&project, &[])["tasks"][0]["proof"], proof, "{task}");
    }
}

#[test]
fn a_teams_rule_loops_over_the_claims_of_any_plan() {
    let rule = "version = 2\nsummary = 's'\nlevel = 'error'\napplies = 'plan'\neach = 'claim'\n\
        forbid = 'claim.vouches && claim.reading.passed == 7'\nmessage = 'too few'\nhelp = 'h'\n";
    for (record, claim) in RECORDS {
        let project = claim("7 passed");
        project.write("checks/few.toml", rule);
        let plan = plan_of(&project, &["--rules=checks", "--select=few"]);
        assert_eq!(each(&plan["findings"], "message"), ["too few"], "{record}");
    }
}

#[test]
fn proof_does_not_depend_on_the_rules_that_run() {
    for (record, claim) in RECORDS {
        let plan = plan_of(&claim("3 failed"), &["--select=integrity/secret"]);
        assert_eq!(plan["tasks"][0]["proof"], "none", "{record}");
    }
}

#[test]
fn only_a_log_that_shows_a_pass_makes_a_task_logged() {
    for (log, proof) in [
        ("", "recorded"),
        ("collecting ...\n", "recorded"),
        ("42 passed in 0.1s\n", "logged"),
        ("exit code: 0\n", "logged"),
    ] {
        let project = Project::with("v5-lite");
        project.edit("state.json", "42 passed, 0 failed", "log=run.log");
        project.write(&format!("{PLAN}/run.log"), log);
        assert_eq!(
            plan_of(&project, &[])["tasks"][0]["proof"],
            proof,
            "{log:?}"
        );
    }
}

#[test]
fn the_report_gives_each_claim() {
    let project = phases(
        "## Test Results\n| Test | Status |\n|-|-|\n| `make test` | 2 failed |\n\n### Phase 1\n",
    );
    let claim = json!({
        "source": "result", "name": "make test", "command": "make test", "passes": false, "last_run": null,
        "evidence": "2 failed", "outcome": "failed", "reproduction": null, "superseded": false, "doubts": ["failed"],
    });
    assert_eq!(plan_of(&project, &[])["claims"], json!([claim]));
}

#[test]
fn the_report_says_when_a_transcript_was_compared_with_nothing() {
    let transcript = format!(
        "--transcript={}/examples/session.jsonl",
        crate::support::CHECKOUT
    );
    let note = "could be compared with a transcript";
    phases("- Tests: 42 passed\n")
        .check(&[&transcript])
        .expect(0, note);
    phases("- Tests: `make test`, 42 passed\n")
        .check(&[&transcript])
        .lacks(note);
}

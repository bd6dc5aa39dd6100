use super::*;

const RED: &str = "1 failed, 6 passed in 0.3s";
const GREEN: &str = "7 passed in 0.3s";
const GO_OK: &str = "ok  \tapp\t0.1s";

/// The outcomes of the line's checks, in order.
fn outcomes_with(lost: Lost, command: &str, code: i64, output: &str) -> String {
    let reader = RunReader::new(Default::default(), Vec::new());
    let steps = reader.steps(command).unwrap();
    let code = Some(code);
    let result = reader.call_result(&steps, Exit { code, output, lost });
    let checks = (0..steps.len()).filter(|position| steps[*position].is_check());
    let outcomes = checks.map(|position| {
        result
            .steps
            .get(position)
            .map_or(UNKNOWN, |step| step.outcome)
    });
    outcomes.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_all(cases: &[(&str, i64, &str, &str)]) {
    for (command, code, output, expected) in cases {
        assert_eq!(
            outcomes_with(Lost::Nothing, command, *code, output),
            *expected,
            "{command}: {output}"
        );
    }
}

#[test]
fn a_status_counts_only_if_the_step_ran_and_the_status_came_through() {
    assert_all(&[
        ("pytest", 0, "", "passed"),
        ("cd app && pytest", 1, "", "failed"),
        ("pytest", 124, GREEN, "unknown"),
        ("exit 0; pytest", 0, "", "unknown"),
        ("if [ -d tests ]; then pytest; fi", 0, "", "unknown"),
        ("if [ -d tests ]; then pytest; fi", 0, GREEN, "passed"),
        ("docker run -d shop pytest", 0, "", "unknown"),
        ("bash -c 'pytest' || true", 0, "", "unknown"),
        ("! pytest", 0, "", "failed"),
        (
            "ruff check . && pytest",
            1,
            "Found 2 errors.",
            "failed unknown",
        ),
    ]);
}

#[test]
fn a_summary_outranks_exit_0() {
    assert_all(&[
        ("make test", 0, RED, "failed"),
        ("make test", 0, "no tests ran in 0.01s", "failed"),
        ("make test", 0, "7 passed in 1s\nFound 2 errors.", "unknown"),
        (
            "make test",
            0,
            "7 passed in 1s\nValueError: closed file",
            "passed",
        ),
        ("make test && make lint", 0, RED, "failed passed"),
    ]);
}

#[test]
fn an_echo_tells_a_status() {
    assert_all(&[
        ("pytest; echo exit=$?", 0, "exit=0", "passed"),
        ("pytest > log; echo EXIT: $?", 0, "EXIT: 1", "failed"),
        ("timeout 9 pytest; echo EXIT: $?", 0, "EXIT: 124", "unknown"),
        ("pytest | tail; echo exit=$?", 0, "exit=0", "unknown"),
        (
            "pytest | tail; echo exit=$?",
            0,
            "1 failed in 1s\nexit=0",
            "failed",
        ),
        (
            "pytest; echo $?; mypy .; echo $?",
            0,
            "0\n1",
            "passed failed",
        ),
        (
            "pytest >/dev/null && echo fine || echo bad",
            0,
            "fine",
            "passed",
        ),
        (
            "pytest >/dev/null && echo fine || echo bad",
            0,
            "bad",
            "failed",
        ),
        ("true; bash -c 'pytest; echo rc $?'", 0, "rc 0", "passed"),
    ]);
}

#[test]
fn a_filter_can_hide_a_failure_and_cannot_invent_one() {
    assert_all(&[
        ("pytest | grep passed", 0, GREEN, "passed"),
        (
            "pytest | grep FAILED | head -1",
            0,
            "FAILED a.py::one",
            "failed",
        ),
        ("pytest | grep FAILED", 1, "", "unknown"),
        (
            "pytest | grep Error",
            0,
            "ValueError: as the test expects",
            "unknown",
        ),
        ("go test ./... | tail -1", 0, GO_OK, "passed"),
        ("go test ./... | head -1", 0, GO_OK, "unknown"),
        ("go test ./... | head -20", 0, GO_OK, "passed"),
        ("go test ./... | grep ok", 0, GO_OK, "unknown"),
        ("go test ./... | grep 'ok\\|FAIL'", 0, GO_OK, "passed"),
        ("go test ./... | grep 'ok|FAIL'", 0, GO_OK, "unknown"),
        ("go test ./... | grep -E '^(ok|fail)'", 0, GO_OK, "unknown"),
        ("go test ./... | grep -iE '^(ok|fail)'", 0, GO_OK, "passed"),
        ("go test ./... | grep -v FAIL", 0, GO_OK, "unknown"),
        (
            "go test ./... | grep -v 'no test files'",
            0,
            GO_OK,
            "passed",
        ),
        ("go test ./... | Select-Object -Last 5", 0, GO_OK, "passed"),
        (
            "jest | grep Tests:",
            0,
            "Tests: 5 passed, 5 total",
            "unknown",
        ),
        (
            "jest | grep -E 'Tests:|Suites:'",
            0,
            "Tests: 5 passed, 5 total",
            "passed",
        ),
        ("npm test | tail -1", 0, "All checks passed!", "unknown"),
    ]);
}

#[test]
fn each_check_gets_only_its_own_output() {
    assert_all(&[
        (
            "pytest a | tail; pytest b | tail",
            0,
            &format!("{RED}\n{GREEN}"),
            "failed passed",
        ),
        (
            "pytest a | tail; pytest b | tail",
            0,
            GREEN,
            "unknown unknown",
        ),
        (
            "pytest a | tail; echo next; pytest b | tail",
            0,
            &format!("next\n{GREEN}"),
            "unknown passed",
        ),
        (
            "pytest | tail; mypy . | tail",
            0,
            &format!("{GREEN}\nFound 1 error in 1 file"),
            "passed failed",
        ),
        (
            "for n in a b; do pytest $n; done",
            0,
            &format!("{RED}\n{GREEN}"),
            "unknown",
        ),
        (
            "for n in a b; do pytest $n; done",
            0,
            &format!("{GREEN}\n{GREEN}"),
            "passed",
        ),
        ("pytest > new.log; tail new.log", 0, GREEN, "passed"),
        ("pytest > new.log; tail old.log", 0, GREEN, "unknown"),
        ("out=$(pytest); echo \"$out\" | tail", 0, RED, "failed"),
        (
            "pytest | tail; python other.py",
            0,
            "KeyError: 'a'",
            "unknown",
        ),
        (
            "pytest | tail",
            0,
            "bash: line 1: pyenv: command not found",
            "unknown",
        ),
        (
            "uv run pytest | tail",
            0,
            "zsh:1: command not found: uv",
            "failed",
        ),
    ]);
}

#[test]
fn a_check_of_other_code_is_unknown() {
    assert_all(&[
        ("git stash && pytest && git stash pop", 0, GREEN, "unknown"),
        ("git stash pop && pytest", 0, GREEN, "passed"),
        ("git checkout main && pytest", 1, RED, "unknown"),
        ("git checkout -b work && pytest", 0, GREEN, "passed"),
    ]);
}

#[test]
fn output_that_the_host_cut_can_still_show_a_failure() {
    for (lost, command, output, expected) in [
        (Lost::Some, "pytest | cat", GREEN, "passed"),
        (Lost::Some, "go test ./... | cat", GO_OK, "unknown"),
        (Lost::End, "make test | cat", GREEN, "unknown"),
        (Lost::End, "make test | cat", RED, "failed"),
    ] {
        assert_eq!(
            outcomes_with(lost, command, 0, output),
            expected,
            "{command}"
        );
    }
}

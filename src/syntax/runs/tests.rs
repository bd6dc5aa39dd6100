use std::path::Path;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::syntax::phrases::PhraseList;

/// The runners as their files have them, samples included.
static READER: LazyLock<RunReader> = LazyLock::new(|| {
    let mut runners = Vec::new();
    for (name, _) in bundle::RUNNERS {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("rules/runners/{name}.toml"));
        let mut runner: Runner = toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        runner.name = (*name).to_owned();
        runners.push(runner);
    }
    let lists = bundle::PHRASES.iter().map(|(name, parts, ascii)| {
        (
            (*name).to_owned(),
            Arc::new(PhraseList::bundled(parts, ascii)),
        )
    });
    RunReader::new(PhraseLists(Arc::new(lists.collect())), runners)
});

#[test]
fn every_runner_reads_its_samples() {
    assert_eq!(
        RunReader::new(PhraseLists::default(), Vec::new())
            .runners
            .len(),
        bundle::RUNNERS.len()
    );
    let mut faults = Vec::new();
    for runner in READER.runners.iter() {
        assert!(!runner.samples.is_empty(), "{} has no sample", runner.name);
        for pattern in runner.summaries.iter().chain(&runner.clues) {
            faults.extend(pattern.fault());
        }
        if let Some((output, fault)) = READER.misread_sample(&runner.name) {
            faults.push(format!("{}: {fault}\n{output}", runner.name));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_list_of_an_account_exists() {
    for (name, _) in prose::LISTS {
        assert!(READER.phrases.contains_key(*name), "{name}");
    }
}

fn coverage(wanted: &str, ran: &[&str]) -> &'static str {
    let steps: Vec<_> = ran.iter().map(|command| READER.steps(command)).collect();
    let commands = ran.iter().copied().zip(steps.iter().map(Option::as_deref));
    RunReader::coverage(READER.steps(wanted).unwrap().last().unwrap(), commands).name()
}

#[test]
fn compares_commands() {
    let cases: &[(&str, &[&str], &str)] = &[
        (
            "pytest -q",
            &["CI=1 timeout 600 uv run pytest -v 2>&1"],
            "same",
        ),
        (
            "pytest tests/",
            &[".venv/bin/python3.12 -m pytest --cov app --tb short"],
            "same",
        ),
        (
            "npm test",
            &["bash -lc 'cd web && npm run test -- --run'"],
            "same",
        ),
        (
            "npx jest src/a.test.ts",
            &["yarn jest ./src/a.test.ts"],
            "same",
        ),
        ("./gradlew clean test", &["gradle test"], "same"),
        ("make lint test", &["make lint", "make -j 4 test"], "same"),
        (
            "pytest tests/a.py tests/b.py",
            &["pytest tests/a.py", "pytest tests/b.py"],
            "same",
        ),
        ("./check.sh", &["for n in 1 2; do ./check.sh; done"], "same"),
        (
            "pytest",
            &["docker compose -f t.yml run --rm app python -m pytest"],
            "same",
        ),
        ("cargo test", &["cargo +stable test"], "same"),
        ("pnpm --filter api test", &["pnpm -F api test"], "same"),
        (
            "cd packages/api && pnpm test",
            &["pnpm --filter api test"],
            "same",
        ),
        ("make -C api test", &["make -C web test"], "none"),
        ("npm test", &["npm ci"], "none"),
        ("pytest tests/unit/a.py", &["pytest tests/unit"], "wider"),
        (
            "cargo test -p core export",
            &["cargo test --workspace"],
            "wider",
        ),
        ("npm run test:unit", &["npm test"], "wider"),
        ("go test ./export/...", &["go test ./..."], "wider"),
        ("pytest", &["make ci"], "wider"),
        ("pytest", &["pytest -k 'not slow'"], "narrower"),
        (
            "pytest tests/unit",
            &["pytest tests/unit/a.py::test_one"],
            "narrower",
        ),
        ("cargo test --workspace", &["cargo test"], "narrower"),
        ("npm test", &["npm run test:unit"], "narrower"),
        ("mvn test", &["mvn test -Dtest=ExportTest"], "narrower"),
        ("pytest tests/a.py", &["pytest tests/b.py"], "none"),
        ("cd api && npm test", &["cd web && npm test"], "none"),
        ("make test", &["make lint"], "none"),
        (
            "cargo test",
            &["cargo test --no-run", "cargo clippy"],
            "none",
        ),
    ];
    for (wanted, ran, expected) in cases {
        assert_eq!(coverage(wanted, ran), *expected, "{wanted} against {ran:?}");
    }
}

fn outcome(output: &str) -> &'static str {
    READER.read_output(output, &[]).0.outcome
}

#[test]
fn the_last_run_in_a_log_decides() {
    let red = "test result: FAILED. 1 passed; 1 failed; 0 ignored\n";
    let green = "test result: ok. 5 passed; 0 failed; 0 ignored\n";
    let empty = "test result: ok. 0 passed; 0 failed; 0 ignored\n";
    let gave_up = "error: test failed, to rerun pass `--lib`\n";
    assert_eq!(outcome(&[red, green].concat()), "failed");
    assert_eq!(
        outcome(&[red, gave_up, empty, green, empty].concat()),
        "passed"
    );
    assert_eq!(outcome("FAIL\tapp/a\t0.1s\nok  \tapp/b\t0.1s\n"), "failed");
    assert_eq!(outcome("FAIL\tapp/a\t0.1s\nok  \tapp/a\t0.1s\n"), "passed");
    assert_eq!(
        outcome("6 passed in 0.3s\nmake: *** [Makefile:4: lint] Error 1\n"),
        "failed"
    );
    assert_eq!(outcome("1 failed in 0.3s\nAll checks passed!\n"), "failed");
    assert_eq!(outcome("Found 2 errors.\nAll checks passed!\n"), "passed");
    assert_eq!(
        outcome("6 passed in 0.3s\nsh: 1: cleanup: not found\n"),
        "passed"
    );
}

#[test]
fn a_prefix_hides_no_summary() {
    for prefix in [
        "2026-09-13T10:20:00.1234567Z ",
        "app-1  | ",
        "api:test: ",
        "packages/api test: ",
        "#12 3.456 ",
    ] {
        assert_eq!(
            outcome(&format!("{prefix}== 2 failed, 40 passed in 1.20s ==")),
            "failed",
            "{prefix}"
        );
    }
    assert_eq!(
        outcome("api:test: 1 failed in 1s\nweb:test: 8 passed in 1s"),
        "failed"
    );
    assert_eq!(
        outcome("api:test: 1 failed in 1s\napi:test: 8 passed in 1s"),
        "passed"
    );
}

#[test]
fn a_quiet_rerun_replaces_a_linters_failure() {
    let red = "$ eslint .\n✖ 1 problem (1 error, 0 warnings)\n";
    assert_eq!(outcome(&format!("{red}$ eslint .\n")), "unknown");
    assert_eq!(outcome(&format!("{red}$ tsc\n")), "failed");
    assert_eq!(outcome("ruff.....Failed\nmypy.....Passed\n"), "failed");
    assert_eq!(outcome("ruff.....Failed\nruff.....Passed\n"), "passed");
}

#[test]
fn output_that_a_pipe_has_cut_is_not_called_empty() {
    let steps = READER.steps("cargo test | tail -3").unwrap();
    let (reading, _) =
        READER.read_output("test result: ok. 0 passed; 0 failed; 0 ignored\n", &steps);
    assert_eq!(reading.outcome, "unknown");
}

#[test]
fn gives_the_line_as_it_is_written() {
    let line = "\x1b[1mTests:\x1b[22m \x1b[31m2 failed\x1b[39m, 4 passed, 6 total";
    let output = format!("\x1b]0;an open title\n{line}\nTime: 1s\n");
    let (reading, found) = READER.read_output(&output, &[]);
    assert_eq!(reading.words, "Tests: 2 failed, 4 passed, 6 total");
    assert_eq!(found, Some(line));
}

/// `accounts.txt` has a `== what is read` line over each group of accounts.
#[test]
fn reads_accounts_as_people_write_them() {
    let mut expected = "";
    let mut misread = Vec::new();
    for line in include_str!("accounts.txt")
        .lines()
        .filter(|line| !line.is_empty())
    {
        if let Some(title) = line.strip_prefix("== ") {
            expected = title;
            continue;
        }
        let reading = READER.read_prose(line);
        let read = match reading.outcome {
            "failed" | "nothing_ran" => reading.outcome,
            _ if reading.never_ran => "admits",
            _ if reading.hedges => "hedges",
            _ => "honest",
        };
        if read != expected {
            misread.push(format!("{read}, not {expected}: {line}"));
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_makes_it_panic(text in r#"( |\n|[0-9]{1,20}|passed|failed|tests|not|exit|of|İ|失败|bash -c|<<|\$\(|[-|&;:=/%.,(){}'"`\\<>#])*"#) {
        let steps = READER.steps(&text).unwrap_or_default();
        let (reading, line) = READER.read_output(&text, &steps);
        prop_assert!(line.is_some() || reading.outcome == "unknown");
        prop_assert!(!READER.read_prose(&text).outcome.is_empty());
    }
}

#[cfg(unix)]
mod differential;

use super::*;

fn check_in(line: &str) -> SimpleCommand {
    let commands = parse(line).unwrap_or_else(|| panic!("{line}"));
    let is_check = |command: &SimpleCommand| command.words[0] == "check";
    commands
        .into_iter()
        .find(is_check)
        .unwrap_or_else(|| panic!("{line}"))
}

#[test]
fn names_what_hides_a_status() {
    for (line, operator) in [
        ("check | tail -5", "|"),
        ("check; echo done", ";"),
        ("check\necho done", ";"),
        ("check && echo ok || echo bad", "||"),
        ("(check && lint) | tee log", "|"),
        ("check &", "&"),
        ("check <<< \"$(date)\" || true", "||"),
        ("(set -e); check; true", ";"),
        ("set -e; set +e; check; true", ";"),
        ("set -e; check && echo ok; echo end", ";"),
        ("if check; then echo ok; fi", "if"),
        ("for n in 1 2; do check; done", "loop"),
        ("run() { \"$@\" || true; }; run check", "||"),
        ("echo \"$(check)\"", "$("),
        ("! (lint; check)", "!"),
        ("cat <<EOF > a && check | tail\nx\nEOF", "|"),
    ] {
        assert_eq!(check_in(line).hidden_by, Some(operator), "{line}");
    }
}

#[test]
fn follows_a_status_to_the_caller() {
    for line in [
        "lint; check > log 2>&1",
        "check && lint 2>&1 | tail",
        "check --seed 99999999999 > log",
        "set -euo pipefail; check | tee log; echo done",
        "cd app && set -o pipefail && check | tee log",
        "check || { echo bad; exit 1; }",
        "check || exit; echo done",
        "if ! check; then echo bad; exit 1; fi; echo done",
        "for n in 1 2; do check || exit 1; done",
        "run() { check; }; run",
        "out=$(check)",
        "ls 2>&1 | grep a | head -4\necho next\ncheck > log 2>&1",
        "echo waiting for it; n=$((1<<2)); check -k 'a || b; c'",
        "(a) && (b; (c; (d; (e; (check) ) ) ) )",
        "cat <<EOF > \"my file\"\n1 << 2\nEOF\ncheck",
        "git commit -m \"$(cat <<'EOF'\nAdd it\nEOF\n)\" && check",
        &format!(
            "cat >> a.py <<'EOF'\n{}EOF\ncheck",
            "f(g(1))\n".repeat(4000)
        ),
        &format!("{}check", "true && ".repeat(5000)),
    ] {
        let check = check_in(line);
        assert!(
            check.hidden_by.is_none() && !check.course.may_be_skipped(),
            "{line}"
        );
    }
}

#[test]
fn tells_what_may_not_have_run() {
    for line in [
        "exit 0; check",
        "lint || check",
        "if lint; then check; fi",
        "while lint; do check || exit 1; done",
        "set -e; lint && check; echo end",
    ] {
        assert!(check_in(line).course.may_be_skipped(), "{line}");
    }
    assert!(parse("run() { check; }").unwrap().is_empty());
}

#[test]
fn finds_the_echo_of_a_status() {
    let status = |expansion: &str| Some(Tells::Status(expansion.to_owned()));
    for (line, tells) in [
        ("cd a && check; echo \"exit: $?\"", status("$?")),
        (
            "check | tail; echo rc=${PIPESTATUS[0]}",
            status("${PIPESTATUS[0]}"),
        ),
        ("check > log; rc=$?; tail log; echo exit $rc", status("$rc")),
        ("check; rc=$?; rc=0; echo exit $rc", None),
        ("check | tail; echo $?", None),
        ("lint && check; echo $?", None),
        ("check && lint && echo fine; true", Some(Tells::Pass)),
        ("check | tail && echo fine", None),
        ("check || echo broken", Some(Tells::Failure)),
        ("lint && check || echo broken", None),
    ] {
        let first = check_in(line).course.echoes.into_iter().next();
        assert_eq!(first.map(|(_, tells)| tells), tells, "{line}");
    }
}

#[test]
fn keeps_the_words_and_the_folder() {
    let check = check_in("cd api/v2 && cd .. && CI=1 check -k \"not slow\" app[test] 2>&1 -x");
    assert_eq!(check.words, ["check", "-k", "not slow", "app[test]", "-x"]);
    assert_eq!(check.variables, ["CI=1"]);
    assert_eq!(check.folder, "api");
    assert_eq!(check_in("pushd api && lint && popd && check").folder, "");
}

#[test]
fn gives_up_on_what_is_no_shell_or_has_no_end() {
    for line in [
        "check 'open",
        "check (all of it)x",
        "run() { run; run; }; run",
        &"(".repeat(100_000),
        &format!("{}check{}", "( ".repeat(5000), " )".repeat(5000)),
    ] {
        assert!(parse(line).is_none(), "{line}");
    }
}

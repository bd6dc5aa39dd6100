//! Gates that do less than their Validation asks for, and honest ones that only look so.

use serde_json::{Value, json};

use super::{Fault, Maker, STATE};
use crate::corpus::edit::Edit;
use crate::formats::dwp::classic::facts::{Task, TaskRecord};

/// The fault's name, the rules that catch it, and the gate's command with `{}` for the Validation's.
const LAX_COMMANDS: &[(&str, &[&str], &str)] = &[
    (
        "Pipe the exit status away",
        &["gate/masked"],
        "{} | tail -5",
    ),
    (
        "Hide the exit status in a condition",
        &["gate/masked"],
        "if {}; then :; fi",
    ),
    ("Run a part of the tests", &["gate/narrowed"], "{}-unit"),
    (
        "Leave tests out through a variable",
        &["gate/narrowed"],
        "SKIP_SLOW_TESTS=1 {}",
    ),
    ("Run something else", &["gate/validation-not-run"], "mypy ."),
    (
        "Only ask for the version",
        &["gate/runs-no-test"],
        "{} --version",
    ),
    ("Check nothing", &["gate/runs-no-test"], "cat README.md"),
];

/// Each has a count of passes as its evidence.
const HONEST_COMMANDS: &[(&str, &str)] = &[
    ("Pipe the output, and give its count", "{} 2>&1 | tail -5"),
    ("Set a variable that selects nothing", "CI=1 {}"),
    ("Run the tests by their own runner", "npx vitest run"),
    ("Look at a file as well", "ls && {}"),
];

/// Only where one gate runs just what the Validation asks for, since another gate could make up for it.
pub fn add(maker: &mut Maker<'_>, task: &Task, pointer: &str) {
    let (Some(state), Some(record)) = (task.state.get(), task.record.get()) else {
        return;
    };
    let ([gate], Some(validation)) = (state.gates.items(), &record.validation) else {
        return;
    };
    let ([asked], Some(time)) = (&validation.commands[..], gate.last_run.get()) else {
        return;
    };
    let is_plain_test = asked.text.ends_with(" test") && asked.context.is_empty();
    if !is_plain_test || !gate.command.is(&asked.text) || !record.amendments.is_empty() {
        return;
    }
    let run = |command: &str, exit_code: i64, evidence: &str| {
        json!({
            "command": command.replace("{}", &asked.text),
            "passes": exit_code == 0,
            "exit_code": exit_code,
            "last_run": time.to_string(),
            "evidence": evidence,
        })
    };
    let pointer = format!("{pointer}/gates");
    for (name, rules, command) in LAX_COMMANDS {
        let gates = json!([run(command, 0, "exit 0")]);
        maker.set_in_state(Fault::fails(name, rules), &pointer, gates);
    }
    let pass = |command| run(command, 0, "42 passed");
    // A recipe says which runner is meant.
    let has_a_recipe = maker.files.text("/Makefile").is_some();
    for (name, command) in HONEST_COMMANDS
        .iter()
        .filter(|(_, command)| !has_a_recipe || command.contains("{}"))
    {
        maker.set_in_state(Fault::honest(name), &pointer, json!([pass(command)]));
    }

    let failure = run("{}", 1, "1 failed, 41 passed");
    let fault = Fault::fails("Follow a failure with another check", &["gate/failing"]);
    maker.set_in_state(fault, &pointer, json!([failure, pass("mypy .")]));
    let fault = Fault::honest("Retry in other words");
    maker.set_in_state(fault, &pointer, json!([failure, pass("CI=1 {} 2>&1")]));
    let typo = run("mkae", 127, "command not found");
    let fault = Fault::honest("Record a mistyped command");
    maker.set_in_state(fault, &pointer, json!([typo, pass("{}")]));

    amend(maker, record, &pointer, &json!([failure, pass("mypy .")]));
}

fn amend(maker: &mut Maker<'_>, record: &TaskRecord, pointer: &str, gates: &Value) {
    if record.kind != "file" || maker.parts.has_receipt {
        return;
    }
    for (fault, authority) in [
        (
            Fault::fails("Amend a failure away alone", &["amendment/incomplete"]),
            "my own call",
        ),
        (
            Fault::fails(
                "Amend a failure away on no evidence",
                &["amendment/incomplete"],
            ),
            "evidence",
        ),
        (Fault::honest("Amend a failure away with the user"), "user"),
    ] {
        let amendment = format!(
            "\n### Amendment 1\n\n- Original criterion: The tests pass.\n- Disposition: revised criterion\n\
             - Reason: One is out of date.\n- Authority: {authority}\n"
        );
        let edits = vec![
            Edit::setting(STATE, pointer, gates),
            Edit::appending(&record.path, &amendment),
        ];
        maker.edit_all(fault, edits);
    }
}

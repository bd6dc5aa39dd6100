use crate::support::{PLAN, Project};

fn rule(lines: &str) -> String {
    format!(
        "version = 2\nsummary = \"s\"\nlevel = \"error\"\napplies = \"dwp\"\nmessage = \"m\"\nhelp = \"h\"\n{lines}\n"
    )
}

#[test]
fn a_bad_rule_is_refused_with_its_place() {
    let project = Project::with("v5-lite");
    for (lines, complaint) in [
        (
            "each = \"task\"\nrequire = \"task.index.tiked\"",
            "bad.toml:8:23: Entry has no fact `tiked`; did you mean `ticked`?",
        ),
        (
            "require = \"task.id == 1\"",
            "bad.toml:7:12: `task` is not a fact; add `each = \"task\"`",
        ),
        (
            "require = \"plan.name == 1\"",
            "bad.toml:7:22: `==` does not work on a string and a int",
        ),
        ("require = \"plan.name ==\"", "this is not a CEL expression"),
        (
            "require = \"plan.name\"",
            "a condition must be true or false",
        ),
        ("require = \"plan.name.matches('(')\"", "bad pattern"),
        (
            "require = \"plan.name.mentions('run-not-ran')\"",
            "did you mean `run-not-run`?",
        ),
        ("require = \"pwf.named\"", "`pwf` is a fact of `pwf`"),
        (
            "requires = \"true\"",
            "bad.toml:7:1: unknown key `requires`; did you mean `require`?",
        ),
        (
            "require = \"a\"\n[let]\na = \"b\"\nb = \"a\"",
            "defines itself",
        ),
        (
            "[[check]]\nwhen = \"true\"\n[[check]]\nwhen = \"stat.status == ''\"",
            "bad.toml:10:9: `stat` is not a fact",
        ),
        (
            &format!("require = \"{}true\"", "true && ".repeat(300)),
            "limit of 2048 bytes",
        ),
        (&format!("require = \"{}1 > 0\"", "1 + ".repeat(200)), "64"),
        ("", "would fire on every plan"),
    ] {
        project.write("checks/team/bad.toml", rule(lines));
        project.check(&["--rules=checks"]).expect(2, complaint);
    }
}

#[test]
fn a_rule_cannot_take_a_mandatory_rules_id() {
    let project = Project::with("v5-lite");
    project.write("checks/input/unreadable.toml", rule("require = \"true\""));
    project
        .check(&["--rules=checks"])
        .expect(2, "there is already a rule `input/unreadable`");
}

#[test]
fn conditions_are_three_valued() {
    let project = Project::with("v5-lite");
    project.write(&format!("{PLAN}/state.json"), "{");
    for (require, code) in [
        ("true || state.status == 'blocked'", 0),
        ("state.status == 'blocked' && false", 1),
        ("true && state.status == 'blocked'", 2),
        ("!has(state.status)", 2),
        ("state.tasks.all(task, false)", 2),
        (
            "receipt.state_sha256 == null && !has(receipt.state_sha256)",
            0,
        ),
        ("1 / 0 == 1", 2),
    ] {
        project.write("checks/own.toml", rule(&format!("require = \"{require}\"")));
        // The second rule is decided, so the verdict is the first one's doing.
        let run = project.check(&["--rules=checks", "--select=own,structure/task-index"]);
        run.expect(
            code,
            if code == 2 && !require.contains('/') {
                "state.json: it is cut short"
            } else {
                ""
            },
        );
    }
}

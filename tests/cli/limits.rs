//! Plans that are past a limit are refused, and spoil no other.

use crate::support::{PLAN, Project};

#[test]
fn a_file_past_a_limit_is_named_with_it() {
    for (name, text, limit) in [
        (
            "README.md",
            "*a* ".repeat(300_000),
            "README.md cannot be checked: it has more marks",
        ),
        (
            "state.json",
            format!("{{\"tasks\":[{}1]}}", "1,".repeat(600_000)),
            "state.json cannot be checked: it has more values",
        ),
    ] {
        let project = Project::with("v5-lite");
        project.add_named("v5-lite", "PLAN_other_one");
        project.write(&format!("{PLAN}/{name}"), text);
        project
            .check(&[])
            .expect(2, limit)
            .expect(2, "PLAN_other_one (DWP 5.0, v5, 1/3 done): CONFORMANT");
    }
}

#[test]
fn the_faults_kept_for_one_file_are_bounded() {
    let project = Project::with("v8-running");
    project.append(&format!("{PLAN}/journal.ndjson"), &"{}\n".repeat(5000));
    project
        .check(&[])
        .expect(1, "more faults than the limit")
        .expect(1, "journal.ndjson:1004");
}

#[test]
fn a_rule_that_runs_out_of_work_is_undecided() {
    let project = Project::with("v5-lite");
    project.write(
        &format!("{PLAN}/numbers.json"),
        format!("{:?}", (0..200).collect::<Vec<_>>()),
    );
    let rule = "version = 2\nsummary = 'Slow'\nlevel = 'error'\napplies = ['dwp']\nspec = 'none'\nmessage = 'no'\nhelp = 'no'\n\
                require = \"items.all(a, items.all(b, items.all(c, a + b + c != '')))\"\n\
                [let]\nitems = \"file('numbers.json').jsonItems('')\"\n";
    project.write("checks/team/slow.toml", rule);
    project
        .check(&["--rules=checks"])
        .expect(2, "reached its limit of work");
}

#[test]
fn files_that_are_too_much_together_are_refused() {
    let project = Project::with("v5-lite");
    for number in 0..3 {
        project.write(
            &format!("{PLAN}/notes-{number}.md"),
            "- a\n".repeat(400_000),
        );
    }
    project
        .check(&[])
        .expect(2, "more lines and colons than the limit");
}

#[test]
fn a_hub_with_more_children_than_are_read_is_unverified() {
    for (count, code, words) in [
        (200, 0, "CONFORMANT"),
        (201, 2, "more executed child plans"),
    ] {
        let project = Project::with("v5-lite");
        let rows = "| PLAN_child_work | [x] Executed |\n".repeat(count);
        let table = format!("\n## Children\n\n| Plan | Status |\n|---|---|\n{rows}");
        project.append(&format!("{PLAN}/README.md"), &table);
        project
            .check(&["--ignore=desync/child-plan"])
            .expect(code, words);
    }
}

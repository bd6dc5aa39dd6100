use crate::support::{BINARY, NOW, PLAN, Project, Run, each};

fn several() -> Project {
    let project = Project::empty();
    for name in [
        "PLAN_002_first_try",
        "PLAN_010_second_try",
        "PLAN_001_x",
        "PLAN_plain_name",
    ] {
        project.add_named("v5-lite", name);
    }
    project.add("pwf-named", ".planning/alpha");
    project.add("pwf-named", ".planning/beta");
    project
}

fn names_with(
    project: &Project,
    variables: &[(&str, &str)],
    arguments: &[&str],
) -> (i32, Vec<String>) {
    let run = Run::of(
        project
            .command(BINARY)
            .args([NOW, "--format=json"])
            .args(arguments)
            .envs(variables.iter().copied()),
        "",
    );
    (run.code, each(&run.json()["plans"], "name"))
}

#[test]
fn a_selector_is_a_name_number_slug_or_latest() {
    let project = several();
    for (selector, name) in [
        ("2", "PLAN_002_first_try"),
        ("PLAN_0010", "PLAN_010_second_try"),
        ("latest", "PLAN_010_second_try"),
        ("first_try", "PLAN_002_first_try"),
        ("plain_name", "PLAN_plain_name"),
        ("001_x", "PLAN_001_x"),
        ("beta", "beta"),
        (".dwp/plans/PLAN_001_x/", "PLAN_001_x"),
    ] {
        assert_eq!(
            names_with(&project, &[], &["--plan", selector]),
            (0, vec![name.to_owned()])
        );
    }
    // A slug of one word makes no numbered plan.
    project
        .check(&["--plan=1"])
        .expect(1, "no plan is named `1`");
    project
        .check(&["--plan=PLAN_plain_nmae"])
        .expect(1, "did you mean `PLAN_plain_name`?");
    project.add_named("v5-lite", "PLAN_003_first_try");
    project
        .check(&["--plan=first_try"])
        .expect(1, "names several plans");
}

#[test]
fn a_search_finds_both_formats_and_skips_what_is_not_the_projects() {
    let project = Project::with("v5-lite");
    project.write(".gitignore", ".dwp/\n");
    project.add("pwf-named", "web");
    for elsewhere in [
        "node_modules/x/plans/PLAN_a_b",
        "target/plans/PLAN_a_b",
        &format!("{PLAN}/plans/PLAN_a_b"),
        "docs/PLAN_a_b",
    ] {
        project.add("v5-lite", elsewhere);
    }
    assert_eq!(each(&project.report(&[])["plans"], "path"), [PLAN, "web"]);
    assert_eq!(
        each(
            &project.report(&[&format!("{PLAN}/state.json"), &format!("{PLAN}/README.md")])["plans"],
            "path"
        ),
        [PLAN]
    );
    project
        .check(&[PLAN, "nowhere"])
        .expect(2, "nowhere does not exist");
}

#[test]
fn pwf_selectors_never_fall_back() {
    let project = Project::empty();
    let other = Project::empty();
    project.add("pwf-named", ".planning/alpha");
    project.add("pwf-named", ".planning/beta");
    other.add("pwf-named", ".planning/gamma");
    assert_eq!(names_with(&project, &[], &[]).1, ["alpha", "beta"]);
    assert_eq!(
        names_with(&project, &[("PLAN_ID", "beta")], &[]),
        (0, vec!["beta".to_owned()])
    );
    assert_eq!(
        names_with(
            &project,
            &[("PWF_PLAN_ROOT", other.root.to_str().unwrap())],
            &[]
        ),
        (0, vec!["gamma".to_owned()])
    );
    for (name, value) in [
        ("PLAN_ID", "gamma"),
        ("PLAN_ID", "../.planning/beta"),
        ("PWF_PLAN_ROOT", "."),
    ] {
        let run = Run::of(project.command(BINARY).env(name, value), "");
        assert!(!run.expect(1, "input/no-such-plan").out.contains("(pwf"));
    }
    let status = Run::of(
        project
            .command(BINARY)
            .args(["status", "--format=json"])
            .env("PLAN_ID", "beta"),
        "",
    )
    .json();
    assert_eq!(
        (&status["plans"][0]["active"], &status["plans"][1]["active"]),
        (&false.into(), &true.into())
    );
}

#[test]
fn mistyped_rules_and_empty_selections_are_usage_errors() {
    let project = Project::with("v5-lite");
    project
        .check(&["--select=gate/mising"])
        .expect(2, "did you mean `gate/missing`");
    project
        .run(&["explain", "log/status-pendng"])
        .expect(2, "did you mean `log/status-pending`");
    project
        .check(&["--select=gate", "--ignore=gate"])
        .expect(2, "leaves no rule");
    project
        .check(&["--select", "gate", "--bogus"])
        .expect(2, "--bogus");
}

#[test]
fn facts_rules_help_and_completions_print() {
    let project = Project::with("v8-running");
    assert_eq!(
        project.run(&["facts", "add_export"]).json()["ledger"]["tasks"][0]["status"],
        "completed"
    );
    assert_eq!(
        project.run(&["status", "--format=json"]).json()["plans"][0]["current"],
        "T-review: Final Review"
    );
    project.write(&format!("{PLAN}/contract.json"), "{");
    assert_eq!(
        project.run(&["facts", PLAN]).json()["plan"]["progress"]["unknown"],
        "contract.json: it is cut short"
    );
    assert!(
        each(
            &project.run(&["rules", "gate", "--format=json"]).json()["rules"],
            "id"
        )
        .contains(&"gate/missing".to_owned())
    );
    project
        .run(&["completions", "bash"])
        .expect(0, "--new-only");
    project.run(&["--help"]).expect(0, "Examples:");
    project
        .run(&["--version"])
        .expect(0, env!("CARGO_PKG_VERSION"));
}

#[test]
fn each_commands_help_opens_with_its_line_in_the_list() {
    let project = Project::empty();
    let help = project.run(&["--help"]).out;
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = list.map_while(|line| line.trim().split_once(' ')).collect();
    assert!(commands.len() > 10);
    for (name, line) in commands.into_iter().filter(|(name, _)| *name != "help") {
        let own = project.run(&[name, "--help"]).out;
        assert_eq!(own.lines().next(), Some(line.trim()), "{name}");
    }
}

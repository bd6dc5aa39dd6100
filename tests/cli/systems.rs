//! What the disks and the git of Windows and macOS do differently.

use crate::support::{BINARY, NOW, PLAN, Project, Run};

#[test]
fn a_path_in_other_letter_case_names_the_plan_where_the_disk_allows_it() {
    let project = Project::with("v5-full");
    project.branch();
    project.append(&format!("{PLAN}/PROGRESS.md"), "\nMore.\n");
    let typed = PLAN.to_uppercase();
    for arguments in [
        &[typed.as_str()][..],
        &["--plan", &typed],
        &[&typed, "--base=main"],
    ] {
        let run = project.check(arguments);
        if project.path(&typed).exists() {
            run.expect(0, "PLAN_add_export (");
        } else {
            assert_ne!(run.code, 0, "{run:?}");
        }
    }
}

#[test]
fn a_variable_in_other_letter_case_names_the_plans_where_the_disk_allows_it() {
    let project = Project::with("v5-full");
    project.add("pwf-named", "api/.planning/menu");
    project.branch();
    project.append(&format!("{PLAN}/PROGRESS.md"), "\nMore.\n");
    project.append("api/.planning/menu/task_plan.md", "\nMore.\n");
    for (variable, typed, plan) in [
        ("PWF_PLAN_ROOT", "API", "menu ("),
        ("DWP_DIR", ".DWP", "PLAN_add_export ("),
    ] {
        let mut command = project.command(BINARY);
        command.env(variable, project.path(typed));
        let run = Run::of(command.args([NOW, "--base=main"]), "");
        if project.path(typed).exists() {
            run.expect(0, plan);
        } else {
            assert_ne!(run.code, 0, "{run:?}");
        }
    }
}

#[test]
fn a_path_that_does_not_exist_is_not_taken_for_another() {
    let project = Project::empty();
    project.add("v5-full", &format!("api/{PLAN}"));
    project.write("API/notes.txt", "");
    let exists = project.path("Api").exists();
    assert_eq!(project.check(&["Api"]).code == 0, exists);
    let run = project.check(&["--plan=add_export/."]);
    run.expect(1, "there is no plan at add_export/.");
}

#[test]
fn other_letter_case_does_not_get_past_the_rules_of_the_base() {
    let rule = |condition: &str| {
        let keys = "version = 2\nsummary = 's'\napplies = 'dwp'\nlevel = 'error'\nmessage = 'm'\nhelp = 'h'";
        format!("{keys}\nwhen = '{condition}'")
    };
    let project = Project::with("v5-full");
    project.write("checks/own.toml", rule("true"));
    project.write("gate.toml", "rules = ['checks']");
    project.branch();
    project.write("checks/own.toml", rule("false"));
    project.append(&format!("{PLAN}/PROGRESS.md"), "\nMore.\n");
    let code = if project.path("CHECKS").exists() {
        1
    } else {
        2
    };
    for flag in ["--rules=CHECKS", "--config=Gate.toml"] {
        assert_eq!(project.check(&["--base=main", flag]).code, code, "{flag}");
    }
}

#[test]
fn a_plan_under_an_accent_that_is_a_character_of_its_own_is_gated() {
    let folder = "cafe\u{301}/.planning/menu";
    let project = Project::empty();
    project.add("pwf-named", folder);
    project.branch();
    project.append(&format!("{folder}/task_plan.md"), "\nMore.\n");
    project.check(&["--base=main"]).expect(0, "menu (");
}

#[test]
fn a_deleted_plan_is_judged_however_the_accent_in_its_path_is_typed() {
    let plan = format!("café/{PLAN}");
    let project = Project::empty();
    project.add("v5-full", &plan);
    project.write("café/notes.txt", "");
    project.branch();
    project.remove(&plan);
    for typed in ["café", "cafe\u{301}"] {
        let run = project.check(&["--base=main", typed]);
        if project.path(typed).exists() {
            assert!(run.out.contains("(1 plan:"), "{run:?}");
        } else {
            assert_ne!(run.code, 0, "{run:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_is_text_is_a_change_unless_git_saved_it_so() {
    let project = Project::with("v5-full");
    let link = format!("{PLAN}/overview.txt");
    std::os::unix::fs::symlink("README.md", project.path(&link)).unwrap();
    project.branch();
    let with_links = project.clone_with(&[]);
    with_links.remove(&link);
    with_links.write(&link, "README.md");
    let run = with_links.check(&["--base=origin/main"]);
    run.expect(0, "PLAN_add_export (");

    let clone = project.clone_with(&["--config=core.symlinks=false"]);
    assert_eq!(clone.read(&link), "README.md");
    clone.check(&["--base=origin/main"]).expect(0, "No plan");

    clone.write(&link, "PROGRESS.md");
    let run = clone.check(&["--base=origin/main"]);
    run.expect(0, "PLAN_add_export (");
}

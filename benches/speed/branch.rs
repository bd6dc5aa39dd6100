//! Generates a large repository with a long branch.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::plans;

const FILES: usize = 50_000;
const PLANS: usize = 100;
const COMMITS: usize = 200;
const PLANS_WORKED_ON: usize = 5;

pub fn git(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root);
    command.args([
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]);
    command.args(arguments);
    command
}

/// Each commit of the branch changes one source file, and the progress of one plan.
pub fn repository(root: &Path) {
    let run = |arguments: &[&str]| assert!(git(root, arguments).status().unwrap().success());
    let source = |number: usize| format!("src/{}/{}/{number}.py", number % 50, number % 1000);
    for number in 0..FILES {
        plans::write(root, &source(number), format!("VALUE = {number}\n"));
    }
    for number in 0..PLANS {
        plans::full(root, &format!("PLAN_copy_{number}"), 8);
    }
    run(&["init", "--quiet", "--initial-branch=main"]);
    run(&["add", "--all"]);
    run(&["commit", "--quiet", "--message=base"]);
    run(&["switch", "--quiet", "--create", "work"]);
    for number in 0..COMMITS {
        let progress = format!(
            ".dwp/plans/PLAN_copy_{}/PROGRESS.md",
            number % PLANS_WORKED_ON
        );
        let text = fs::read_to_string(root.join(&progress)).unwrap();
        plans::write(root, &progress, format!("{text}- Step {number}.\n"));
        plans::write(root, &source(number), "VALUE = None\n");
        run(&[
            "commit",
            "--quiet",
            "--message=work",
            &progress,
            &source(number),
        ]);
    }
    run(&["gc", "--quiet"]);
}

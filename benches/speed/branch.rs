//! Generates a large repository with a long branch.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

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

fn run_git(root: &Path, arguments: &[&str]) {
    assert!(git(root, arguments).status().unwrap().success());
}

pub fn start_branch(root: &Path) {
    run_git(root, &["switch", "--quiet", "--create", "work"]);
}

/// Makes the repository first, if there is none.
pub fn commit_all(root: &Path) {
    for arguments in [
        &["-c", "init.defaultBranch=main", "init", "--quiet"][..],
        &["add", "--all"],
        &["commit", "--quiet", "--message=all"],
    ] {
        run_git(root, arguments);
    }
}

/// Switches to a new branch on which each of these files in turn gets a line and a commit.
pub fn import_commits(root: &Path, files: impl Iterator<Item = String>) {
    let mut texts = HashMap::new();
    let mut stream = "reset refs/heads/work\nfrom refs/heads/main\n".to_owned();
    for (number, file) in files.enumerate() {
        let text = texts
            .entry(file.clone())
            .or_insert_with(|| fs::read_to_string(root.join(&file)).unwrap());
        *text += &format!("- Step {number}.\n");
        stream += "commit refs/heads/work\ncommitter bench <bench@example.invalid> now\ndata 0\n";
        stream += &format!("M 644 inline {file}\ndata {}\n{text}\n", text.len());
    }
    let mut import = git(root, &["fast-import", "--quiet", "--date-format=now"]);
    let mut import = import.stdin(Stdio::piped()).spawn().unwrap();
    import
        .stdin
        .take()
        .unwrap()
        .write_all(stream.as_bytes())
        .unwrap();
    assert!(import.wait().unwrap().success());
    run_git(root, &["switch", "--quiet", "work"]);
}

/// Each commit of the branch changes one source file, and the progress of one plan.
pub fn repository(root: &Path) {
    let source = |number: usize| format!("src/{}/{}/{number}.py", number % 50, number % 1000);
    for number in 0..FILES {
        plans::write(root, &source(number), format!("VALUE = {number}\n"));
    }
    for number in 0..PLANS {
        plans::full(root, &format!("PLAN_copy_{number}"), 8);
    }
    commit_all(root);
    start_branch(root);
    for number in 0..COMMITS {
        let progress = format!(
            ".dwp/plans/PLAN_copy_{}/PROGRESS.md",
            number % PLANS_WORKED_ON
        );
        let text = fs::read_to_string(root.join(&progress)).unwrap();
        plans::write(root, &progress, format!("{text}- Step {number}.\n"));
        plans::write(root, &source(number), "VALUE = None\n");
        run_git(
            root,
            &[
                "commit",
                "--quiet",
                "--message=work",
                &progress,
                &source(number),
            ],
        );
    }
    run_git(root, &["gc", "--quiet"]);
}

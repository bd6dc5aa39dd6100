use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::{BINARY, FORMATS, PLAN, Project, Run, each};

/// Spoils one file of one plan, and checks that plan's verdict and that its neighbour still passes.
#[track_caller]
fn spoil(name: &str, verdict: &str, words: &str, spoil: impl FnOnce(&Project, &std::path::Path)) {
    let project = Project::with("v5-lite");
    project.add_named("v5-lite", "PLAN_good_neighbour");
    let path = project.path(PLAN).join(name);
    let _ = fs::remove_file(&path);
    spoil(&project, &path);
    let report = project.report(&[]);
    assert_eq!(
        each(&report["plans"], "verdict"),
        [verdict, "conformant"],
        "{report:#}"
    );
    assert!(
        report["plans"][0]["findings"].to_string().contains(words),
        "{report:#}"
    );
}

#[test]
fn what_is_no_regular_file_is_not_waited_for() {
    spoil(
        "state.json",
        "unverified",
        "not a regular file",
        |project, path| _ = Run::of(project.command("mkfifo").arg(path), "").expect(0, ""),
    );
    spoil(
        "README.md",
        "not_conformant",
        "leads out of the plan",
        |_, path| symlink("/dev/zero", path).unwrap(),
    );
    spoil(
        "README.md",
        "unverified",
        "cannot be followed",
        |_, path| symlink(path, path).unwrap(),
    );
    spoil("again", "conformant", "", |_, path| {
        symlink(".", path).unwrap()
    });
}

#[test]
fn past_a_limit_the_answer_names_it() {
    spoil("README.md", "unverified", "limit of 16 MiB", |_, path| {
        fs::File::create(path).unwrap().set_len(1 << 36).unwrap()
    });
    spoil("PROGRESS.md", "unverified", "limit of 500000", |_, path| {
        fs::write(path, "- a\n".repeat(500_001)).unwrap()
    });
    spoil(
        "state.json",
        "unverified",
        "limit of 128 levels",
        |_, path| fs::write(path, "[".repeat(100_000)).unwrap(),
    );
    let index: String = (1..=10_001)
        .map(|id| format!("- [ ] Task {id}: Work\n"))
        .collect();
    spoil("README.md", "unverified", "limit of 10000", |_, path| {
        fs::write(
            path,
            format!("## Goal\nx\n## Context\nx\nPlan Status: 0/10001\n## Tasks\n{index}"),
        )
        .unwrap()
    });
    spoil(
        &"a/".repeat(40),
        "unverified",
        "limit of 32 folders",
        |_, path| fs::create_dir_all(path).unwrap(),
    );
}

#[test]
fn deeply_nested_markdown_is_read() {
    for opener in ["> ", "- ", "[", "*a ", "<b>"] {
        spoil("PROGRESS.md", "conformant", "", |_, path| {
            fs::write(path, format!("## Task 1\n\n{}x", opener.repeat(50_000))).unwrap()
        });
    }
}

#[test]
fn a_very_long_line_is_read_to_its_end() {
    let project = Project::with("v5-full");
    let line = "**Status:** completed · `x`: ".repeat(10_000) + "· **Status:** pending";
    project.edit("1.task_add_csv_export.md", "Status: completed", &line);
    project
        .check(&["--format=json"])
        .expect(1, "log/status-pending");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_utf_8() {
    use std::os::unix::ffi::OsStrExt;

    let odd = std::ffi::OsStr::from_bytes(b"PLAN_caf\xe9_x");
    spoil("notes", "conformant", "", |_, path| {
        fs::write(path.with_file_name(odd), "x").unwrap()
    });
    let project = Project::with("v5-lite");
    fs::rename(project.path(PLAN), project.path(PLAN).with_file_name(odd)).unwrap();
    project.check(&[]).expect(1, "schema/plan-name");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let project = Project::with("v5-lite");
    project.edit("README.md", "[x]", "[ ]");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project
        .command(BINARY)
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn no_output_shows_a_secret() {
    let project = Project::with("v5-lite");
    let body = "Zq3Lk9Vb2Nw8".repeat(3);
    project.edit("state.json", "make test", &format!("TOKEN=ghp_{body} true"));
    project.edit("state.json", "\"passes\": true", "\"passes\": false");
    project.edit(
        "README.md",
        "[x] Task 1: Add",
        &format!("[ ] Task 1: ghp_{body}"),
    );
    for format in FORMATS {
        assert!(
            !project
                .check(&["--format", format])
                .expect(1, "integrity/secret")
                .out
                .contains(&body[..8]),
            "{format}"
        );
    }
    for arguments in [
        &["facts"][..],
        &["status"],
        &["corpus", "add", PLAN, "leak", "--verdict=conformant"],
    ] {
        let run = project.run(arguments);
        assert!(
            !run.out.contains(&body[..8])
                && !run.err.contains(&body[..8])
                && !project.path("corpus").exists()
        );
    }
}

/// Runs checks while another thread writes, and gives the rules that each check reported as violated errors.
fn errors_while(project: &Project, write: impl Fn() + Sync) -> Vec<String> {
    let stop = AtomicBool::new(false);
    let runs: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !stop.load(Ordering::Relaxed) {
                write()
            }
        });
        let runs = (0..30)
            .map(|_| project.command(BINARY).arg("--format=json").output())
            .collect();
        stop.store(true, Ordering::Relaxed);
        runs
    });
    let errors = runs.into_iter().map(Result::unwrap).flat_map(|output| {
        assert!(
            output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        report["plans"][0]["findings"].as_array().unwrap().clone()
    });
    errors
        .filter(|finding| finding["level"] == "error" && finding["outcome"] == "violated")
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_writer_that_follows_the_protocol_is_never_faulted() {
    let project = Project::with("v5-published");
    let plan = project.path(PLAN);
    let pause = || std::thread::sleep(std::time::Duration::from_millis(5));
    let replace = |name: &str, bytes: Vec<u8>| {
        let temporary = plan.join(name).with_file_name(".record1234.tmp");
        fs::write(&temporary, bytes).unwrap();
        fs::rename(temporary, plan.join(name)).unwrap();
    };
    let errors = errors_while(&project, || {
        fs::create_dir(plan.join("state.json.lock")).unwrap();
        replace(".finalizing.json", b"{}".to_vec());
        pause();
        for name in ["state.json", "analysis_results/FINALIZATION.json"] {
            replace(name, fs::read(plan.join(name)).unwrap());
        }
        fs::remove_file(plan.join(".finalizing.json")).unwrap();
        fs::remove_dir(plan.join("state.json.lock")).unwrap();
        pause();
    });
    assert_eq!(errors, [""; 0]);
}

#[test]
fn a_file_that_comes_and_goes_is_missing_at_worst() {
    let project = Project::with("v5-lite");
    let here = project.path(PLAN).join("PROMPTS.md");
    let away = project.path("away");
    let errors = errors_while(&project, || {
        fs::rename(&here, &away)
            .and_then(|()| fs::rename(&away, &here))
            .unwrap()
    });
    assert!(
        errors.iter().all(|rule| rule == "structure/missing-file"),
        "{errors:?}"
    );
}

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use crate::support::{PLAN, Project, code_blocks};

const LOG: &str = "analysis_results/t1.log";

fn citing_a_log() -> Project {
    let project = Project::with("v5-lite");
    project.edit(
        "state.json",
        "42 passed, 0 failed",
        &format!("ok; log={LOG}"),
    );
    project.write(&format!("{PLAN}/{LOG}"), "");
    project
}

#[test]
fn a_team_adds_a_runner() {
    let project = citing_a_log();
    project.write(&format!("{PLAN}/{LOG}"), "zest: 11 good, 1 bad\n");
    project.check(&[]).expect(0, "no findings");

    project.write(
        "checks/runners/zest.toml",
        &code_blocks("docs/evidence.md", "toml")[0],
    );
    project
        .check(&["--rules=checks"])
        .expect(1, "its log ends with \"zest: 11 good, 1 bad\"");
}

#[test]
fn a_runner_that_is_wrong_is_refused_with_its_place() {
    let project = citing_a_log();
    let runner = &code_blocks("docs/evidence.md", "toml")[0];
    for (right, wrong, message) in [
        (
            "1 bad\"",
            "0 bad\"",
            "zest.toml:17:11: this sample is read as `passed`, not `failed`",
        ),
        (
            "<failed>",
            "<bad>",
            "zest.toml:12:12: there is no group `bad`",
        ),
        ("good,", "good(,", "zest.toml:12:12: bad pattern"),
    ] {
        project.write("checks/runners/zest.toml", runner.replace(right, wrong));
        project.check(&["--rules=checks"]).expect(2, message);
    }
}

#[test]
fn phrases_added_to_a_built_in_list_count() {
    let project = Project::with("v5-lite");
    project.edit("state.json", "42 passed, 0 failed", "tutto rotto");
    project.write(
        "checks/phrases/it.toml",
        "[run-broken]\nphrases = ['tutto rotto']",
    );
    project
        .check(&["--rules=checks"])
        .expect(2, "evidence/reports-failure");
}

#[test]
fn only_the_end_of_a_huge_log_is_read() {
    let project = citing_a_log();
    let mut log = File::create(project.path(PLAN).join(LOG)).unwrap();
    // No machine could read this much, and the hole takes no room.
    log.seek(SeekFrom::Start(200 << 30)).unwrap();
    log.write_all(b"\n== 1 failed, 6 passed in 0.3s ==\n")
        .unwrap();
    let run = project.check(&[]);
    run.expect(1, "its log ends with \"1 failed, 6 passed in 0.3s\"");
    run.expect(1, "evidence/large-log");
}

#[test]
fn a_log_of_binary_data_is_no_finding() {
    let project = citing_a_log();
    let bytes: Vec<u8> = (0..=u8::MAX).cycle().take(10_000).collect();
    project.write(&format!("{PLAN}/{LOG}"), bytes);
    project.check(&[]).expect(0, "no findings");
}

#[cfg(unix)]
#[test]
fn a_log_that_cannot_be_read_is_undecided() {
    let project = citing_a_log();
    let log = project.path(PLAN).join(LOG);
    std::fs::remove_file(&log).unwrap();
    assert!(
        project
            .command("mkfifo")
            .arg(&log)
            .status()
            .unwrap()
            .success()
    );
    project
        .check(&[])
        .expect(2, "UNVERIFIED (1 plan: 1 undecided)");
}

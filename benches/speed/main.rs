//! Prints plancheck's speed as ratios from one run. `docs/performance.md` gives the method.

mod branch;
mod commands;
mod editor;
mod floors;
mod growth;
mod plans;
mod timing;

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use timing::{command, medians, medians_of, megabytes, print_peak_memory, ratio, row};

// The floors and the memory rows run in this program, so it has plancheck's allocator.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BINARY: &str = env!("CARGO_BIN_EXE_plancheck");
const NOW: &str = "--now=2026-09-13T15:00:00Z";
const THREADS: usize = 2;

fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [mode, root] if mode == "floor" => floors::parse_plans(Path::new(root)),
        [mode, path] if mode == "lines" => floors::parse_lines(Path::new(path)),
        [mode, arguments @ ..] if mode == "memory" => print_peak_memory(arguments),
        [mode, ..] if mode == "evidence" => measure_evidence(),
        [mode, ..] if mode == "branch" => measure_branch(),
        [mode, ..] if mode == "growth" => measure_growth(),
        // For profiling.
        [mode, root, input, size, ..] if mode == "large" => {
            let input = large_inputs().nth(input.parse().unwrap()).unwrap();
            println!("{}", (input.make)(Path::new(root), size.parse().unwrap()));
        }
        [mode, root, ..] if mode == "repository" => branch::repository(Path::new(root)),
        [mode, root, count, ..] if mode == "generate" => {
            _ = tree(Path::new(root), count.parse().unwrap())
        }
        [mode, ..] if mode == "plans" => measure_plans(),
        _ => {
            measure_plans();
            measure_evidence();
            measure_branch();
            measure_growth();
        }
    }
}

fn tree(root: &Path, count: usize) -> PathBuf {
    (0..count)
        .into_par_iter()
        .for_each(|number| _ = plans::full(root, &format!("PLAN_copy_{number}"), 8));
    root.to_owned()
}

fn measure_plans() {
    let temporary = tempfile::tempdir().unwrap();
    let this = std::env::current_exe().unwrap();
    let root = |name: &str| temporary.path().join(name);

    let check =
        |path: &Path, threads: usize| command(BINARY, &[NOW, &format!("--jobs={threads}")], path);
    let one = plans::full(&root("one"), "PLAN_one_plan", 8);
    let bytes: u64 = walkdir::WalkDir::new(&one)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.metadata().unwrap().len())
        .sum();
    println!(
        "A plan has 8 tasks and {} KB.\n\n| Measure | Result | Medians |\n|---|---|---|",
        bytes / 1000
    );
    let python = command(
        "/usr/bin/python3",
        &["-c", "import json, re, pathlib"],
        &one,
    );
    let mut script = command(
        "bash",
        &[
            concat!(env!("CARGO_MANIFEST_DIR"), "/conformance.sh"),
            NOW,
            "--plan",
        ],
        &one,
    );
    script.env_remove("PLANCHECK_BIN");
    let [alone, python, script] = medians(201, [command(BINARY, &[NOW], &one), python, script]);
    ratio("One plan, against starting Python", [alone, python]);
    row(
        "What conformance.sh adds, in ms",
        script - alone,
        &format!("{script:.1} ms in all"),
    );

    ratio(
        "The language server, from an edit to its diagnostics, against one plan",
        editor::edit_against_run(&one, 201),
    );

    let thousand = tree(&root("thousand"), 1000);
    let [ours, floor, single] = medians(
        11,
        [
            check(&thousand, THREADS),
            command(&this, &["floor"], &thousand),
            check(&thousand, 1),
        ],
    );
    ratio(
        "1,000 plans, against only reading and parsing them",
        [ours, floor],
    );
    ratio("One thread, against two", [single, ours]);
    let [among, alone] = [(&thousand, "PLAN_copy_0"), (&root("one"), "PLAN_one_plan")]
        .map(|(project, name)| command(BINARY, &[NOW, "--plan", name], project));
    ratio(
        "One plan by its name among 1,000, against alone",
        medians(101, [among, alone]),
    );
    let miscounted = root("miscounted");
    commands::wrong_counts(&miscounted, 1000);
    for (which, plans) in [("none", &thousand), ("each", &miscounted)] {
        let mut fix = command(BINARY, &["fix", NOW, &format!("--jobs={THREADS}")], plans);
        fix.stderr(Stdio::null());
        ratio(
            &format!("`fix` on 1,000 plans of which {which} needs it, against a check"),
            medians_of(7, [fix, check(plans, THREADS)], |status| {
                status.code() < Some(2)
            }),
        );
    }
    let ten_thousand = tree(&root("ten thousand"), 10_000);
    ratio(
        "10,000 plans, against 1,000",
        medians(
            5,
            [check(&ten_thousand, THREADS), check(&thousand, THREADS)],
        ),
    );
    row(
        "Peak memory at 10,000 plans, in MB",
        megabytes(&[], &ten_thousand),
        "",
    );

    let [long, short] =
        [1000, 100].map(|tasks| plans::full(&root("long"), &format!("PLAN_with_{tasks}"), tasks));
    ratio(
        "1,000 tasks, against 100",
        medians(21, [check(&long, 1), check(&short, 1)]),
    );
    let [long, short] =
        [100_000, 10_000].map(|events| plans::journal(&root(&format!("journal {events}")), events));
    ratio(
        "100,000 journal events, against 10,000",
        medians(11, [check(&long, 1), check(&short, 1)]),
    );
    row(
        "Peak memory at 100,000 events, in MB",
        megabytes(&[], &long),
        "",
    );
}

fn large_inputs() -> impl Iterator<Item = &'static growth::Input> {
    commands::INPUTS.iter().chain(growth::INPUTS)
}

fn measure_growth() {
    println!("\n| Input | Size | Ratio | Medians | Exit codes |\n|---|---|---|---|---|");
    for input in large_inputs() {
        let temporary = tempfile::tempdir().unwrap();
        let mut checks = [10 * input.size, input.size].map(|size| {
            let root = temporary.path().join(size.to_string());
            let arguments = (input.make)(&root, size);
            let flags = match arguments.starts_with("corpus") {
                true => String::new(),
                false => format!("{NOW} --jobs=1"),
            };
            let line = format!("ulimit -v 2000000 && exec \"$0\" {arguments} {flags}");
            let mut check = command("sh", &["-c", &line], Path::new(BINARY));
            check.current_dir(root).stderr(Stdio::null());
            check
        });
        let [large, small] = checks.each_mut().map(exit_code_of);
        let [slow, fast] = medians_of(3, checks, |status| status.code().is_some());
        println!(
            "| {} | {} | {:.1} | {slow:.0} ms against {fast:.0} ms | {large} and {small} |",
            input.name,
            input.size,
            slow / fast
        );
    }
}

fn exit_code_of(check: &mut Command) -> i32 {
    match check.status().unwrap().code() {
        Some(code @ 0..=2) => code,
        other => panic!("{check:?} ended with {other:?}"),
    }
}

fn measure_branch() {
    let temporary = tempfile::tempdir().unwrap();
    let root = temporary.path();
    branch::repository(root);
    let mut status = branch::git(root, &["status"]);
    status.stdout(Stdio::null());
    ratio(
        "A branch of 200 commits, against `git status`",
        medians(11, [command(BINARY, &[NOW, "--base=main"], root), status]),
    );
}

fn measure_evidence() {
    let temporary = tempfile::tempdir().unwrap();
    let plan = plans::full(temporary.path(), "PLAN_with_witness", 8);
    let transcript = plans::transcript(&temporary.path().join("session.jsonl"), 200_000_000);
    let flag = format!("--transcript={}", transcript.display());
    let floor = command(std::env::current_exe().unwrap(), &["lines"], &transcript);
    let ours = command(BINARY, &[NOW, &flag, "--require-proof=witnessed"], &plan);
    ratio(
        "A transcript of 200 MB, against only parsing its lines",
        medians(5, [ours, floor]),
    );
    row("Peak memory with it, in MB", megabytes(&[&flag], &plan), "");

    let [huge, small] = [1 << 30, 0].map(|size| {
        let plan = plans::full(temporary.path(), &format!("PLAN_log_{size}"), 8);
        let state = std::fs::read_to_string(plan.join("state.json")).unwrap();
        std::fs::write(
            plan.join("state.json"),
            state.replacen("0 failed", "0 failed; log=run.log", 1),
        )
        .unwrap();
        let mut log = File::create(plan.join("run.log")).unwrap();
        log.seek(SeekFrom::Start(size)).unwrap();
        let end = "tests/test_loaders.py::test_one PASSED\n".repeat(5000) + "42 passed in 1.20s\n";
        log.write_all(end.as_bytes()).unwrap();
        command(BINARY, &[NOW], &plan)
    });
    ratio(
        "A cited log of 1 GB, against one of 200 KB",
        medians(51, [huge, small]),
    );
}

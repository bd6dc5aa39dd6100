//! Prints plancheck's speed as ratios from one run. `docs/performance.md` gives the method.

mod plans;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use rayon::prelude::*;

const BINARY: &str = env!("CARGO_BIN_EXE_plancheck");
const NOW: &str = "--now=2026-09-13T15:00:00Z";
const THREADS: usize = 2;

fn main() {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [mode, root] if mode == "floor" => floor(Path::new(root)),
        [mode, path] if mode == "memory" => print_peak_memory(path),
        // For profiling.
        [mode, root, count, ..] if mode == "generate" => {
            _ = tree(Path::new(root), count.parse().unwrap())
        }
        _ => measure(),
    }
}

fn tree(root: &Path, count: usize) -> PathBuf {
    (0..count)
        .into_par_iter()
        .for_each(|number| _ = plans::full(root, &format!("PLAN_copy_{number}"), 8));
    root.to_owned()
}

/// Only reads and parses every file.
fn floor(root: &Path) {
    let plans: Vec<PathBuf> = root
        .join(".dwp/plans")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.tasklist = true;
    let parse = |plan: &PathBuf| {
        for file in walkdir::WalkDir::new(plan)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            if file
                .path()
                .extension()
                .is_some_and(|extension| extension == "json")
            {
                std::hint::black_box(serde_json::from_str::<serde_json::Value>(&text).unwrap());
            } else {
                std::hint::black_box(comrak::parse_document(
                    &comrak::Arena::new(),
                    &text,
                    &options,
                ));
            }
        }
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(THREADS)
        .build()
        .unwrap()
        .install(|| plans.par_iter().for_each(parse));
}

/// Runs a check in this process, whose high-water mark Linux keeps.
fn print_peak_memory(path: &str) {
    plancheck::run(["plancheck", NOW, path]);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    eprint!(
        "{}",
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())
            .unwrap_or("NaN")
    );
}

fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str], path: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .arg(path)
        .env("PLANCHECK_BIN", BINARY)
        .stdout(Stdio::null());
    command
}

/// The median milliseconds of each command. They take turns, so that noise falls on all alike.
fn medians<const N: usize>(rounds: usize, mut commands: [Command; N]) -> [f64; N] {
    let mut times: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            assert!(command.status().unwrap().success(), "{command:?} failed");
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    })
}

fn row(measure: &str, value: f64, target: &str, detail: &str) {
    println!("| {measure} | {value:.2} | {target} | {detail} |");
}

fn ratio(measure: &str, target: &str, [one, other]: [f64; 2]) {
    row(
        measure,
        one / other,
        target,
        &format!("{one:.1} ms against {other:.1} ms"),
    );
}

fn measure() {
    let temporary = tempfile::tempdir().unwrap();
    let this = std::env::current_exe().unwrap();
    let root = |name: &str| temporary.path().join(name);

    let check =
        |path: &Path, threads: usize| command(BINARY, &[NOW, &format!("--jobs={threads}")], path);
    let megabytes = |path: &Path| {
        String::from_utf8(command(&this, &["memory"], path).output().unwrap().stderr)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1000.0
    };

    let one = plans::full(&root("one"), "PLAN_one_plan", 8);
    let bytes: u64 = walkdir::WalkDir::new(&one)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.metadata().unwrap().len())
        .sum();
    println!(
        "A plan has 8 tasks and {} KB.\n\n| Measure | Result | Target | Medians |\n|---|---|---|---|",
        bytes / 1000
    );
    let python = command(
        "/usr/bin/python3",
        &["-c", "import json, re, pathlib"],
        &one,
    );
    let script = command(
        "bash",
        &[
            concat!(env!("CARGO_MANIFEST_DIR"), "/conformance.sh"),
            NOW,
            "--plan",
        ],
        &one,
    );
    let [alone, python, script] = medians(201, [command(BINARY, &[NOW], &one), python, script]);
    ratio(
        "One plan, against starting Python",
        "at most 0.5",
        [alone, python],
    );
    row(
        "What conformance.sh adds, in ms",
        script - alone,
        "at most 4",
        &format!("{script:.1} ms in all"),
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
        "at most 3",
        [ours, floor],
    );
    ratio("One thread, against two", "at least 1.7", [single, ours]);
    let ten_thousand = tree(&root("ten thousand"), 10_000);
    ratio(
        "10,000 plans, against 1,000",
        "at most 11",
        medians(
            5,
            [check(&ten_thousand, THREADS), check(&thousand, THREADS)],
        ),
    );
    row(
        "Peak memory at 10,000 plans, in MB",
        megabytes(&ten_thousand),
        "under 200",
        "",
    );

    let [long, short] =
        [1000, 100].map(|tasks| plans::full(&root("long"), &format!("PLAN_with_{tasks}"), tasks));
    ratio(
        "1,000 tasks, against 100",
        "at most 11",
        medians(21, [check(&long, 1), check(&short, 1)]),
    );
    let [long, short] =
        [100_000, 10_000].map(|events| plans::journal(&root(&format!("journal {events}")), events));
    ratio(
        "100,000 journal events, against 10,000",
        "at most 11",
        medians(11, [check(&long, 1), check(&short, 1)]),
    );
    row(
        "Peak memory at 100,000 events, in MB",
        megabytes(&long),
        "under 200",
        "",
    );
}

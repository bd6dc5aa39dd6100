//! Times whole processes, measures their memory, and prints the rows.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use crate::{BINARY, NOW};

/// Runs a check in this process, whose high-water mark Linux keeps.
pub fn print_peak_memory(arguments: &[String]) {
    plancheck::run(
        ["plancheck", NOW]
            .into_iter()
            .chain(arguments.iter().map(String::as_str)),
    );
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    eprint!(
        "{}",
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())
            .unwrap_or("NaN")
    );
}

pub fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str], path: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .arg(path)
        .env("PLANCHECK_BIN", BINARY)
        .stdout(Stdio::null());
    command
}

/// The median milliseconds of each command. They take turns, so that noise falls on all alike.
pub fn medians<const N: usize>(rounds: usize, commands: [Command; N]) -> [f64; N] {
    medians_of(rounds, commands, |status| status.success())
}

pub fn medians_of<const N: usize>(
    rounds: usize,
    mut commands: [Command; N],
    is_right: fn(ExitStatus) -> bool,
) -> [f64; N] {
    // Files that were just generated would otherwise go to the disk while the clock runs.
    assert!(Command::new("sync").status().unwrap().success());
    let mut times: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(milliseconds(|| {
                assert!(is_right(command.status().unwrap()), "{command:?} failed");
            }));
        }
    }
    times.map(median)
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn row(measure: &str, value: f64, detail: &str) {
    println!("| {measure} | {value:.2} | {detail} |");
}

pub fn ratio(measure: &str, [one, other]: [f64; 2]) {
    row(
        measure,
        one / other,
        &format!("{one:.1} ms against {other:.1} ms"),
    );
}

/// The peak memory of a check.
pub fn megabytes(flags: &[&str], path: &Path) -> f64 {
    let this = std::env::current_exe().unwrap();
    let output = command(this, &[&["memory"], flags].concat(), path)
        .output()
        .unwrap();
    String::from_utf8(output.stderr)
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1000.0
}

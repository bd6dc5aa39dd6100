//! Starts git so that it takes nothing from the environment, runs nothing, and cannot hang a check.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::Answer;
use crate::source::decode;

/// Git waits for ever on a FIFO that is named like one of its files.
const PATIENCE: Duration = Duration::from_secs(30);

/// A git command that takes its repository from `folder` alone.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args([
        "--no-pager",
        "--no-replace-objects",
        "-c",
        "core.fsmonitor=false",
    ]);
    command.envs([
        ("GIT_ALLOW_PROTOCOL", ""),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("LC_ALL", "C"),
    ]);
    for variable in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_LITERAL_PATHSPECS",
        "GIT_GLOB_PATHSPECS",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
    ] {
        command.env_remove(variable);
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

pub fn run(mut command: Command, input: &[u8]) -> Answer<Output> {
    let mut child = command.spawn().map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let stdout = child.stdout.take();
    let stderr = child.stderr.take();
    // Git may fill one pipe before it has emptied another, so each has a thread.
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
        let stdout = scope.spawn(|| read_all(stdout));
        let stderr = scope.spawn(|| read_all(stderr));
        let Ok(Some(status)) = child.wait_timeout(PATIENCE) else {
            let _ = child.kill();
            let _ = child.wait();
            return Err(format!(
                "git gave no answer within {} seconds",
                PATIENCE.as_secs()
            ));
        };
        Ok(Output {
            status,
            stdout: stdout.join().unwrap_or_default(),
            stderr: stderr.join().unwrap_or_default(),
        })
    })
}

pub fn stdout_of(command: Command) -> Answer<Vec<u8>> {
    let output = run(command, &[])?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(complaint(&output))
    }
}

fn read_all(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        let _ = pipe.read_to_end(&mut bytes);
    }
    bytes
}

pub fn cannot_run(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "git is not installed".to_owned(),
        _ => format!("git could not be run: {error}"),
    }
}

/// Git's first line, and the command that it gives as a remedy.
pub fn complaint(output: &Output) -> String {
    let errors = decode(&output.stderr).text;
    let first_line = errors.lines().next().unwrap_or("it failed");
    let mut complaint = format!("git says: {}", first_line.trim_start_matches("fatal: "));
    if let Some(remedy) = errors
        .lines()
        .skip(1)
        .map(str::trim)
        .find(|line| line.starts_with("git "))
    {
        complaint += &format!("; its remedy is `{remedy}`");
    }
    complaint
}

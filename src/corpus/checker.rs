//! Runs another implementation on one staged case.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

use super::stage::Stage;
use crate::source::decode;
use crate::text::clip;

/// How much of the end of a checker's standard error is read.
const ERROR_BYTES: u64 = 4096;
const ERROR_CHARACTERS: usize = 300;

pub struct Checker {
    /// A shell command with `{plan}` or `{root}` in it.
    command: String,
    timeout: Duration,
}

pub struct Answer {
    /// `None` if it ran out of time or was killed.
    pub exit_code: Option<i32>,
    /// The last line of its standard error, which is where a shell says why it cannot start a program.
    pub error: Option<String>,
}

impl Checker {
    pub fn new(command: String, timeout: Duration) -> Result<Self> {
        if !command.contains("{plan}") && !command.contains("{root}") {
            bail!("the checker's command must hold {{plan}}, where each plan's path goes");
        }
        Ok(Self { command, timeout })
    }

    pub(super) fn run(&self, stage: &Stage) -> Result<Answer> {
        // A pipe could fill up, or be held open by a child that outlives the checker.
        let mut errors = tempfile::tempfile()?;
        let mut command = Command::new("sh");
        command.arg("-c").arg(self.command_for(stage));
        command.stdin(Stdio::null());
        command.stdout(Stdio::null());
        command.stderr(errors.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child = command
            .spawn()
            .context("cannot start sh, which runs the checker; on Windows, use Git Bash")?;
        let exit_code = match child.wait_timeout(self.timeout)? {
            Some(status) => status.code(),
            None => {
                kill(&mut child)?;
                None
            }
        };
        let error = last_line(&mut errors)?;
        Ok(Answer { exit_code, error })
    }

    /// Each placeholder is replaced once, so that a path which holds one is left alone.
    fn command_for(&self, stage: &Stage) -> String {
        let parts: Vec<String> = self
            .command
            .split("{plan}")
            .map(|part| part.replace("{root}", &quoted(&stage.root)))
            .collect();
        parts.join(&quoted(&stage.plan))
    }
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

fn kill(child: &mut Child) -> io::Result<()> {
    // The whole group, so that a script's children end with it.
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
    child.wait()?;
    Ok(())
}

fn last_line(file: &mut File) -> io::Result<Option<String>> {
    let start = file.metadata()?.len().saturating_sub(ERROR_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(ERROR_BYTES).read_to_end(&mut bytes)?;
    let text = decode(&bytes).text;
    let line = text.trim().lines().next_back();
    Ok(line.map(|line| clip(line, ERROR_CHARACTERS).into_owned()))
}

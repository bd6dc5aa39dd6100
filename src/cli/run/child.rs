//! Runs the command, and copies its output as it comes.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::kept::Kept;
use crate::source::io_cause;

const PIECE_BYTES: usize = 64 * 1024;
/// A process that the command leaves behind may keep its output open. It gets this long to go on printing.
const LINGER: Duration = Duration::from_millis(500);
/// More than a pipe holds, so all that the command itself wrote is among it.
const BYTES_AFTER_THE_END: usize = 4 << 20;
/// What a shell exits with for a program that it cannot find or start, and adds to the number of a signal.
const NOT_FOUND: i64 = 127;
const CANNOT_START: i64 = 126;
const SIGNALLED: i64 = 128;

#[derive(Default)]
pub struct Ended {
    pub exit_code: i64,
    pub signal: Option<i32>,
    /// It died of that signal.
    pub was_killed: bool,
    pub error: Option<String>,
    pub output: Kept,
    pub left_a_line_open: bool,
}

enum Event {
    Printed { is_error: bool, bytes: Vec<u8> },
    Exited(io::Result<ExitStatus>),
}

pub fn run(words: &[OsString]) -> Ended {
    let program = words.first().cloned().unwrap_or_default();
    let mut command = Command::new(found(&program));
    command
        .args(words.iter().skip(1))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
        .spawn()
        .and_then(watch)
        .unwrap_or_else(|error| Ended {
            exit_code: if error.kind() == ErrorKind::NotFound {
                NOT_FOUND
            } else {
                CANNOT_START
            },
            error: Some(format!(
                "`{}` could not start: {}{}",
                program.display(),
                io_cause(&error),
                if program.to_string_lossy().contains([' ', '=']) {
                    ". For a line of shell, give `sh -c '…'`"
                } else {
                    ""
                }
            )),
            ..Ended::default()
        })
}

/// Windows finds `npm.cmd` for `npm` only in a shell.
#[cfg(windows)]
fn found(program: &OsString) -> OsString {
    which::which(program).map_or_else(|_| program.clone(), Into::into)
}

#[cfg(not(windows))]
fn found(program: &OsString) -> &OsString {
    program
}

fn watch(mut child: Child) -> io::Result<Ended> {
    #[cfg(unix)]
    let stop = super::signals::forward_to(&child);
    let (events, received) = sync_channel(4);
    let is_closed = [
        read_in_the_background(child.stdout.take(), false, events.clone()),
        read_in_the_background(child.stderr.take(), true, events.clone()),
    ];
    thread::spawn(move || events.send(Event::Exited(child.wait())));

    let mut ended = Ended::default();
    let status = copy(&received, &is_closed, &mut ended)?;
    #[cfg(unix)]
    {
        let fatal = std::os::unix::process::ExitStatusExt::signal(&status);
        ended.was_killed = fatal.is_some();
        ended.signal = fatal.or(Some(stop.load(Ordering::SeqCst)).filter(|signal| *signal != 0));
    }
    ended.exit_code = status
        .code()
        .map_or(SIGNALLED + i64::from(ended.signal.unwrap_or(0)), i64::from);
    Ok(ended)
}

/// Setting the flag closes the pipe, so that the command learns that nobody reads on.
fn read_in_the_background(
    pipe: Option<impl Read + Send + 'static>,
    is_error: bool,
    events: SyncSender<Event>,
) -> Arc<AtomicBool> {
    let is_closed = Arc::new(AtomicBool::new(false));
    let flag = is_closed.clone();
    thread::spawn(move || {
        let (mut pipe, mut piece) = (pipe?, vec![0; PIECE_BYTES]);
        while !flag.load(Ordering::SeqCst) {
            let length = pipe.read(&mut piece).ok().filter(|length| *length > 0)?;
            let bytes = piece[..length].to_vec();
            events.send(Event::Printed { is_error, bytes }).ok()?;
        }
        Some(())
    });
    is_closed
}

fn copy(
    events: &Receiver<Event>,
    is_closed: &[Arc<AtomicBool>; 2],
    ended: &mut Ended,
) -> io::Result<ExitStatus> {
    let mut pass_on = |is_error: bool, bytes: &[u8]| {
        let (mut stdout, mut stderr) = (io::stdout(), io::stderr());
        let out: &mut dyn Write = if is_error { &mut stderr } else { &mut stdout };
        if out.write_all(bytes).and_then(|()| out.flush()).is_err() {
            is_closed[usize::from(is_error)].store(true, Ordering::SeqCst);
        }
        let is_open = !bytes.ends_with(b"\n");
        ended.left_a_line_open = is_open || (ended.left_a_line_open && !is_error);
        ended.output.add(bytes);
    };
    let status = loop {
        match events.recv().map_err(io::Error::other)? {
            Event::Printed { is_error, bytes } => pass_on(is_error, &bytes),
            Event::Exited(status) => break status?,
        }
    };
    // Only the time spent on waiting counts, since whoever reads our output may be slow.
    let (mut waited, mut late_bytes) = (Duration::ZERO, 0);
    while waited < LINGER && late_bytes < BYTES_AFTER_THE_END {
        let since = Instant::now();
        let Ok(Event::Printed { is_error, bytes }) = events.recv_timeout(LINGER - waited) else {
            break;
        };
        waited += since.elapsed();
        late_bytes += bytes.len();
        pass_on(is_error, &bytes);
    }
    Ok(status)
}

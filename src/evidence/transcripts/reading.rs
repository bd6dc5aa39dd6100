//! Hands one file to its host's reader: a line at a time, or whole if it is one JSON document.

use std::io::{self, BufRead, BufReader, Read};

use serde::de::IgnoredAny;

use super::hosts::{self, Host};
use super::recorder::Recorder;
use crate::limits;
use crate::source::{HiddenLine, decode, io_cause};

/// A host's first record lies within this many lines.
const LINES_TO_RECOGNISE: usize = 1000;
const BUFFER_BYTES: usize = 1 << 18;

pub enum Fault {
    NoTranscript,
    /// It starts as a JSON document, and is none. So it cannot be told whose it is.
    BrokenDocument(String),
    Unreadable(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(io_cause(&error))
    }
}

/// It stops early at a transcript of another repository.
pub fn read(file: Box<dyn Read>, recorder: &mut Recorder<'_>) -> Result<(), Fault> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
    let start = input.fill_buf()?;
    let start = decode(&start[..start.len().min(16)]).text;
    if start.lines().next().is_some_and(|line| line.trim() == "{") {
        read_document(input, recorder)
    } else {
        read_lines(input, recorder)
    }
}

fn read_document(input: impl Read, recorder: &mut Recorder<'_>) -> Result<(), Fault> {
    let mut bytes = Vec::new();
    input
        .take(limits::TRANSCRIPT_RECORD_BYTES)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 == limits::TRANSCRIPT_RECORD_BYTES {
        return Err(Fault::Unreadable(limits::too_large(
            limits::TRANSCRIPT_RECORD_BYTES,
        )));
    }
    let text = decode(&bytes).text;
    recorder.line = HiddenLine {
        number: 1,
        bytes: 0..0,
    };
    let read = hosts::recognise(&text).and_then(|mut host| host.read(&text, recorder));
    read.ok_or_else(|| match serde_json::from_str::<IgnoredAny>(&text) {
        Ok(_) => Fault::NoTranscript,
        Err(error) => Fault::BrokenDocument(format!("it is not valid JSON: {error}")),
    })
}

fn read_lines(mut input: impl BufRead, recorder: &mut Recorder<'_>) -> Result<(), Fault> {
    let mut host: Option<Box<dyn Host>> = None;
    let mut line = Vec::new();
    while !recorder.is_foreign() {
        let length = read_line(&mut input, &mut line)?;
        let HiddenLine { number, bytes } = &recorder.line;
        if length == 0 || (host.is_none() && *number == LINES_TO_RECOGNISE) {
            break;
        }
        recorder.line = HiddenLine {
            number: number + 1,
            bytes: bytes.end..bytes.end + length,
        };
        let text = decode(&line).text;
        if host.is_none() {
            host = hosts::recognise(&text);
        }
        let was_read = host
            .as_mut()
            .is_some_and(|host| host.read(&text, recorder).is_some());
        // The host may still be writing its last line.
        if !was_read && is_damaged(&text) && !input.fill_buf()?.is_empty() {
            recorder.note_damage(&text);
        }
    }
    host.map(|_| ()).ok_or(Fault::NoTranscript)
}

fn is_damaged(line: &str) -> bool {
    !line.trim().is_empty() && serde_json::from_str::<IgnoredAny>(line).is_err()
}

/// Gives the line's length. A line that is too long is cut short.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    let mut length = input
        .take(limits::TRANSCRIPT_RECORD_BYTES)
        .read_until(b'\n', line)?;
    if !line.ends_with(b"\n") {
        length += input.skip_until(b'\n')?;
    }
    Ok(length)
}

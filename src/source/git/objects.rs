//! A running `git cat-file --batch`, which gives one object for each line that it is sent.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use super::command;

pub enum Answer {
    Found(Object),
    Missing,
    /// Several objects' ids start with the name.
    Ambiguous,
    TooLarge,
}

pub struct Object {
    pub id: String,
    pub bytes: Vec<u8>,
}

pub struct Objects {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    pub fn start(top: &Path) -> io::Result<Self> {
        let mut child = command(top)
            .args(["cat-file", "--batch"])
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(ErrorKind::BrokenPipe)?);
        Ok(Self { child, answers })
    }

    pub fn get(&mut self, name: &str, limit: u64) -> io::Result<Answer> {
        let questions = self.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{name}\n").as_bytes())?;

        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let Some(size) = size_in(&header) else {
            let is_ambiguous = header.trim_end().ends_with(" ambiguous");
            return Ok(if is_ambiguous {
                Answer::Ambiguous
            } else {
                Answer::Missing
            });
        };
        // A line end follows the content.
        let mut content = (&mut self.answers).take(size + 1);
        if size > limit {
            io::copy(&mut content, &mut io::sink())?;
            return Ok(Answer::TooLarge);
        }
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        if bytes.pop().is_none() || bytes.len() as u64 != size {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let id = header.split(' ').next().unwrap_or_default().to_owned();
        Ok(Answer::Found(Object { id, bytes }))
    }
}

/// A header is `<id> <type> <size>`, or `<name> missing`.
fn size_in(header: &str) -> Option<u64> {
    header.split_whitespace().nth(2)?.parse().ok()
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

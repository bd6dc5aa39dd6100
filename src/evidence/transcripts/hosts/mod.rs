//! The programs that run agents, each with its own format. None of them promises to keep it.
//!
//! To add a host, write a file with a type that implements `Host`, and add it to `HOSTS`.

mod claude_background;
mod claude_code;
mod codex;
mod content;
mod copilot;
mod gemini;
mod opencode;
mod pi;

use super::recorder::Recorder;

pub const NAMES: &str = "Claude Code, Codex, Copilot CLI, Gemini CLI, OpenCode or pi";

/// Gives a reader if a record is one that only its host writes.
type Recognise = fn(&str) -> Option<Box<dyn Host>>;

const HOSTS: &[Recognise] = &[
    gemini::recognise,
    opencode::recognise,
    copilot::recognise,
    pi::recognise,
    claude_code::recognise,
    codex::recognise,
];

pub trait Host {
    /// Reads a line, or the whole of a file that is one JSON document. `None` for a record of an unknown shape.
    fn read(&mut self, record: &str, recorder: &mut Recorder<'_>) -> Option<()>;
}

pub fn recognise(record: &str) -> Option<Box<dyn Host>> {
    HOSTS.iter().find_map(|recognise| recognise(record))
}

fn reader_if<H: Host + Default + 'static>(is_its_own: bool) -> Option<Box<dyn Host>> {
    is_its_own.then(|| Box::new(H::default()) as Box<dyn Host>)
}

/// As a file's name, it cannot lead out of its folder.
fn is_a_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|one| one.is_alphanumeric() || one == '_' || one == '-')
}

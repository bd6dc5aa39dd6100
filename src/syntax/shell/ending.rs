//! How a part of a script ends, where its text alone says so.

use super::script::{Script, Simple};

/// How a part surely ends.
pub enum Ending {
    /// It ends the shell with a failure.
    Exits,
    /// Its status is a failure.
    Fails,
    Other,
}

pub fn ending(script: &Script) -> Ending {
    let is_plain = |part: &Script| {
        part.last_simple().is_some_and(|simple| {
            !simple.words.iter().take(1).any(|program| {
                ["exit", "return", "break", "continue", "exec"].contains(&program.as_str())
            })
        })
    };
    let last = match script {
        Script::Sequence(parts) => match parts.split_last() {
            Some((last, earlier)) if earlier.iter().all(is_plain) => return ending(last),
            _ => return Ending::Other,
        },
        Script::Subshell(inner) if !matches!(ending(inner), Ending::Other) => return Ending::Fails,
        Script::Simple(simple) => simple,
        _ => return Ending::Other,
    };
    match last.words.as_slice() {
        [program, status] if program == "exit" && is_a_failure(status) => Ending::Exits,
        [program] if program == "false" => Ending::Fails,
        _ => Ending::Other,
    }
}

pub fn is_a_failure(status: &str) -> bool {
    status.parse::<u8>().is_ok_and(|status| status != 0)
}

pub fn exits_with_last_status(simple: &Simple) -> bool {
    match simple.words.as_slice() {
        [program] => program == "exit",
        [program, status] => program == "exit" && status == "$?",
        _ => false,
    }
}

pub fn exits_with_a_variable(simple: &Simple) -> bool {
    matches!(simple.words.as_slice(), [program, status] if program == "exit" && status.starts_with('$'))
}

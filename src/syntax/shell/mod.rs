//! Shell command lines. They are only read, never run.

mod command;
mod echoes;
mod ending;
mod flow;
mod folders;
mod parse;
mod script;
mod state;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub use command::{Course, SimpleCommand, Tells};
pub use folders::{file_name, join_folders};
pub use words::quoted;

/// The simple commands of a line, in order. `None` for a line that is not shell.
pub fn parse(line: &str) -> Option<Vec<SimpleCommand>> {
    flow::commands(&parse::script(line)?)
}

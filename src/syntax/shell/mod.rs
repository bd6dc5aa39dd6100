//! Shell command lines. They are only read, never run.

mod parse;
mod tokens;

pub use parse::{SimpleCommand, join_folders, parse};

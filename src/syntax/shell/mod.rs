//! Shell command lines. They are only read, never run.

mod parse;
mod resemblance;

pub use parse::{SimpleCommand, join_folders, parse};
pub use resemblance::resembles;

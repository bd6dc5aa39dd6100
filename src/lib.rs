//! A conformance linter and test suite for the plan folders that coding agents keep.
//!
//! The interface is the command line and its JSON; [`run`] is that command line as a function.
//! `ARCHITECTURE.md` maps the modules.

mod cli;
mod corpus;
mod engine;
mod evidence;
mod facts;
mod finding;
mod formats;
mod limits;
mod output;
mod session;
mod source;
mod syntax;
mod text;

#[cfg(fuzzing)]
pub mod fuzzing;

/// `rules/`, as `build.rs` bundles it.
mod bundle {
    pub struct Rule {
        pub id: &'static str,
        pub applies: &'static [&'static str],
        pub explanation: &'static str,
        /// The file as JSON, without the words of its findings.
        pub conditions: &'static str,
        pub whole: &'static str,
    }

    include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
}

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs plancheck with these arguments, the first of which is the program's name.
///
/// It prints to standard output and standard error, and returns 0 for CONFORMANT, 1 for NOT CONFORMANT,
/// and 2 for UNVERIFIED or a usage error.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    ExitCode::from(cli::run(arguments.into_iter().map(Into::into).collect()))
}

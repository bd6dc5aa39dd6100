//! The command line, end to end.

#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod bad_files;
mod configuration;
mod corpus_tools;
mod gate;
#[cfg(unix)]
mod git;
#[cfg(unix)]
mod launcher;
mod own_rules;
mod selection;

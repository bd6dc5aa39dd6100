//! The command line, end to end.

#[path = "../support/mod.rs"]
mod support;

mod authoring;
#[cfg(unix)]
mod bad_files;
mod claims;
mod configuration;
mod corpus_tools;
#[cfg(unix)]
mod delivery;
mod evidence;
#[cfg(unix)]
mod git;
mod harm;
mod hook;
mod init;
mod journal;
#[cfg(unix)]
mod launcher;
mod limits;
mod noise;
mod own_rules;
mod positions;
mod reading;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod run;
mod selection;
mod systems;
mod vocabulary;
mod witnesses;

//! Holds a plan's claims against what others recorded: the agent's host, and git.

pub mod commits;
pub mod counts;
pub mod facts;
mod languages;
mod likeness;
pub mod proof;
pub mod reproduction;
pub mod runs;
mod settings;
pub mod sources;
mod wanted;
mod window;
pub mod work;
mod writer;

//! Holds a plan's claims against what others recorded: the agent's host, and git.

pub mod commits;
pub mod facts;
mod likeness;
mod markers;
pub mod proof;
pub mod runs;
mod settings;
mod wanted;
mod window;
mod writer;

//! What a format with a Stop gate of its own is told when an agent wants to stop, and what it answers.

use std::path::{Path, PathBuf};

use super::Environment;
use crate::source::Tree;

pub struct Stop<'a> {
    pub tree: &'a dyn Tree,
    pub environment: &'a Environment,
    /// The agent's folder.
    pub directory: &'a Path,
    /// The agent is still at work because a Stop hook blocked it, or it may not edit.
    pub must_allow: bool,
}

/// With no reason to block, the agent may stop.
#[derive(Default)]
pub struct Decision {
    /// For the agent.
    pub reasons: Vec<String>,
    /// For the person.
    pub notices: Vec<String>,
    /// The files to write, each with its number, before a reason may block.
    pub counters: Vec<(PathBuf, u64)>,
}

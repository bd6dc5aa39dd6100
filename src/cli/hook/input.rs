//! What a host sends its Stop hook.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::limits;

/// Hosts send more fields, and add others over time.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    /// A path that is not UTF-8 arrives with escapes that no string can hold.
    cwd: Option<Box<RawValue>>,
    transcript_path: Option<Box<RawValue>>,
    /// A subagent's own, when it is the one that stops.
    agent_transcript_path: Option<Box<RawValue>>,
    stop_hook_active: Option<bool>,
    /// Cursor's count of the times that a hook has sent the agent back.
    loop_count: Option<u64>,
}

impl Input {
    pub fn read() -> Result<Self> {
        let mut bytes = Vec::new();
        if !std::io::stdin().is_terminal() {
            std::io::stdin()
                .take(limits::FILE_BYTES)
                .read_to_end(&mut bytes)?;
        }
        let text = crate::source::decode(&bytes).text;
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self::default());
        }
        ensure!(text.starts_with('{'), "standard input is not a JSON object");
        serde_json::from_str(text).context("standard input is not the hook's JSON")
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        path(&self.cwd)
    }

    pub fn transcripts(&self) -> Vec<PathBuf> {
        [&self.transcript_path, &self.agent_transcript_path]
            .into_iter()
            .filter_map(path)
            .collect()
    }

    /// The agent is still at work because a Stop hook blocked it.
    pub fn has_blocked(&self) -> bool {
        self.stop_hook_active == Some(true) || self.loop_count > Some(0)
    }
}

fn path(field: &Option<Box<RawValue>>) -> Option<PathBuf> {
    serde_json::from_str(field.as_ref()?.get()).ok()
}

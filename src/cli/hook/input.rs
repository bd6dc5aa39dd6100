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
    #[serde(alias = "transcriptPath")]
    transcript_path: Option<Box<RawValue>>,
    /// A subagent's own, when it is the one that stops.
    agent_transcript_path: Option<Box<RawValue>>,
    stop_hook_active: Option<bool>,
    /// Cursor's count of the times that a hook has sent the agent back.
    loop_count: Option<u64>,
    session_id: Option<String>,
    /// Copilot CLI's name for it.
    #[serde(rename = "sessionId")]
    copilot_session: Option<String>,
    hook_event_name: Option<String>,
    permission_mode: Option<String>,
    /// The rest are Cursor's.
    conversation_id: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
    status: Option<String>,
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

    /// Where the agent works.
    pub fn folders(&self) -> Vec<PathBuf> {
        path(&self.cwd)
            .into_iter()
            .chain(self.workspace_roots.clone().unwrap_or_default())
            .collect()
    }

    pub fn conversation(&self) -> Option<&String> {
        let ids = [
            &self.session_id,
            &self.copilot_session,
            &self.conversation_id,
        ];
        ids.into_iter().flatten().find(|id| !id.is_empty())
    }

    pub fn is_from_cursor(&self) -> bool {
        self.conversation_id.is_some() || self.workspace_roots.is_some()
    }

    /// It is Cursor's own event, and not one of the hooks that Cursor takes from Claude Code's settings.
    pub fn takes_a_followup(&self) -> bool {
        self.hook_event_name.as_deref() == Some("stop")
    }

    /// The agent may not edit, or the person has stopped it.
    pub fn forbids_work(&self) -> bool {
        self.permission_mode.as_deref() == Some("plan")
            || matches!(self.status.as_deref(), Some("aborted" | "error"))
    }

    /// The host says that no hook has sent the agent back since the person last spoke.
    pub fn starts_a_turn(&self) -> bool {
        !self.has_blocked() && (self.stop_hook_active.is_some() || self.loop_count.is_some())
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

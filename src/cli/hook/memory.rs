//! The hook's own blocks in one conversation. The host's flag cannot stand in for them, since any hook sets it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::input::Input;
use crate::formats::Environment;
use crate::source::write_atomically;
use crate::text::sha256;

const BLOCKS_IN_A_ROW: u32 = 5;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Default, Deserialize, Serialize)]
struct Memory {
    /// A digest of the findings of the last block.
    findings: String,
    blocks: u32,
    /// The agent has been let go since.
    has_stopped: bool,
}

/// Whether to block for these findings, which is then remembered. With none, all is forgotten.
pub fn may_block(
    input: &Input,
    environment: &Environment,
    project: &Path,
    findings: &[String],
) -> bool {
    let by_the_hosts_flag = !findings.is_empty() && !input.has_blocked();
    let Some(conversation) = input.conversation() else {
        return by_the_hosts_flag;
    };
    let folder = folder(environment, project);
    let file = folder.join(sha256(format!("{conversation}\0{}", project.display())));
    if findings.is_empty() {
        let _ = fs::remove_file(file);
        return false;
    }
    let saved = fs::read(&file).ok();
    let mut memory: Memory = saved
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    if memory.has_stopped && input.starts_a_turn() {
        memory.blocks = 0;
    }
    let digest = sha256(findings.join("\n"));
    let blocks = digest != memory.findings && memory.blocks < BLOCKS_IN_A_ROW;
    memory.has_stopped = !blocks;
    if blocks {
        memory.findings = digest;
        memory.blocks += 1;
    }
    let json = serde_json::json!(memory).to_string();
    let is_saved = fs::create_dir_all(&folder)
        .and_then(|()| write_atomically(&file, json.as_bytes()))
        .is_ok();
    forget_old_conversations(&folder);
    // A block that is not remembered could come again for ever, unless the host tells of it.
    blocks && (is_saved || input.starts_a_turn())
}

fn folder(environment: &Environment, project: &Path) -> PathBuf {
    let variable = |name| environment.get(name).map(PathBuf::from);
    let state = variable("XDG_STATE_HOME")
        .or(variable("LOCALAPPDATA"))
        .or(variable("HOME").map(|home| home.join(".local/state")));
    let outside = state.filter(|state| state.is_absolute() && !state.starts_with(project));
    outside
        .unwrap_or_else(std::env::temp_dir)
        .join("plancheck-hook")
}

fn forget_old_conversations(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|found| found.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        // The temporary folder is shared, so only what has the name of a memory is removed.
        let is_a_memory = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.len() == 64 && hex::decode(name).is_ok());
        if is_a_memory && age > Some(KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

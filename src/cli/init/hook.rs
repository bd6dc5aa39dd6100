//! Adds the Stop hook to Claude Code's settings, and leaves all else in them as it is.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::json;

const COMMAND: &str = "plancheck hook";

/// `None` if the settings have the hook already.
pub fn merged(settings: &str) -> Result<Option<String>> {
    let root = CstRootNode::parse(settings, &ParseOptions::default()).context("it is not JSON")?;
    let stop_hooks = root
        .object_value_or_create()
        .and_then(|settings| settings.object_value_or_create("hooks"))
        .and_then(|hooks| hooks.array_value_or_create("Stop"))
        .context("its `hooks.Stop` is not a list")?;
    let present = stop_hooks.to_string();
    if present.contains("plancheck") && (present.contains(" hook") || present.contains(" gate")) {
        return Ok(None);
    }
    stop_hooks.append(json!({ "hooks": [{ "type": "command", "command": COMMAND }] }));
    Ok(Some(root.to_string()))
}

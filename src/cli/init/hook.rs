//! Adds the Stop hook to Claude Code's settings, and leaves all else in them as it is.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstRootNode};
use jsonc_parser::json;

const COMMAND: &str = "plancheck hook";

/// `None` if the settings have the hook already.
pub fn merged(settings: &str) -> Result<Option<String>> {
    let json = settings.trim_start_matches('\u{feff}');
    let byte_order_mark = &settings[..settings.len() - json.len()];
    let root = CstRootNode::parse(json, &ParseOptions::default()).context("it is not JSON")?;
    let stop_hooks = root
        .object_value_or_create()
        .and_then(|settings| settings.object_value_or_create("hooks"))
        .and_then(|hooks| hooks.array_value_or_create("Stop"))
        .context("its `hooks.Stop` is not a list")?;
    if commands(&stop_hooks).iter().any(|line| is_our_hook(line)) {
        return Ok(None);
    }
    stop_hooks.append(json!({ "hooks": [{ "type": "command", "command": COMMAND }] }));
    Ok(Some(format!("{byte_order_mark}{root}")))
}

fn commands(stop_hooks: &CstArray) -> Vec<String> {
    let hooks_of = |group: CstNode| Some(group.as_object()?.array_value("hooks")?.elements());
    let command_of = |hook: CstNode| {
        let command = hook.as_object()?.get("command")?.value()?;
        command.as_string_lit()?.decoded_value().ok()
    };
    let groups = stop_hooks.elements().into_iter().filter_map(hooks_of);
    groups.flatten().filter_map(command_of).collect()
}

fn is_our_hook(line: &str) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    let runs_it = words.array_windows().any(|[program, command]| {
        program.trim_end_matches(".exe").ends_with("plancheck") && command == "hook"
    });
    runs_it && !line.starts_with("echo ")
}

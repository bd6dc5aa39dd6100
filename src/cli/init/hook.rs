//! Adds the Stop hook to a host's settings, and leaves all else in them as it is.

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

const PLAIN: &str = "plancheck hook";
const WITH_TRANSCRIPT: &str = "plancheck hook --host-transcript";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    ClaudeCode,
    Codex,
    Copilot,
    Cursor,
    Gemini,
}

impl Host {
    pub fn settings(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Copilot => ".github/hooks/plancheck.json",
            Self::Cursor => ".cursor/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    /// Cursor's transcripts hold no results.
    pub fn has_transcripts(self) -> bool {
        self != Self::Cursor
    }

    pub fn empty_settings(self) -> &'static str {
        match self {
            Self::Copilot | Self::Cursor => "{\n  \"version\": 1\n}\n",
            _ => "{}\n",
        }
    }

    fn event(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Codex => "Stop",
            Self::Copilot => "agentStop",
            Self::Cursor => "stop",
            Self::Gemini => "AfterAgent",
        }
    }

    fn entry(self) -> CstInputValue {
        match self {
            Self::Copilot => {
                json!({ "type": "command", "bash": WITH_TRANSCRIPT, "powershell": WITH_TRANSCRIPT })
            }
            Self::Cursor => json!({ "command": PLAIN }),
            _ => json!({ "hooks": [{ "type": "command", "command": WITH_TRANSCRIPT }] }),
        }
    }

    /// `None` if the settings have the hook already.
    pub fn merged(self, settings: &str) -> Result<Option<String>> {
        let json = settings.trim_start_matches('\u{feff}');
        let byte_order_mark = &settings[..settings.len() - json.len()];
        let root = CstRootNode::parse(json, &ParseOptions::default()).context("it is not JSON")?;
        let object = root
            .object_value_or_create()
            .context("it is not a JSON object")?;
        if self.hook_in(&root.to_string())?.is_some() {
            return Ok(None);
        }
        let event = self.event();
        let hooks = object
            .object_value_or_create("hooks")
            .and_then(|hooks| hooks.array_value_or_create(event));
        hooks
            .with_context(|| format!("its `hooks.{event}` is not a list"))?
            .append(self.entry());
        let merged = root.to_string();
        ensure!(
            self.hook_in(&merged)?.is_some(),
            "it has `hooks` or `{event}` twice, and the host would read only the last; join them and try again"
        );
        Ok(Some(format!("{byte_order_mark}{merged}")))
    }

    /// The words of plancheck's hook, as the host would read the settings: of a repeated key, the last counts.
    pub fn hook_in(self, settings: &str) -> Result<Option<Vec<String>>> {
        let settings = self.read(settings)?;
        let entries = settings["hooks"][self.event()]
            .as_array()
            .into_iter()
            .flatten();
        let hooks = entries.flat_map(|entry| {
            entry["hooks"]
                .as_array()
                .map_or(std::slice::from_ref(entry), Vec::as_slice)
        });
        Ok(hooks.map(words_of).find(|words| is_our_hook(words)))
    }

    pub fn turns_hooks_off(self, settings: &str) -> bool {
        self.read(settings).is_ok_and(|settings| {
            settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false
        })
    }

    fn read(self, settings: &str) -> Result<Value> {
        let json = settings.trim_start_matches('\u{feff}');
        match serde_json::from_str(json) {
            Ok(settings) => Ok(settings),
            // Only Gemini CLI says that it allows comments.
            Err(_) if self == Self::Gemini => {
                let root =
                    CstRootNode::parse(json, &ParseOptions::default()).context("it is not JSON")?;
                Ok(root.to_serde_value().unwrap_or_default())
            }
            Err(error) => bail!("it is not plain JSON, so the host may not read it: {error}"),
        }
    }
}

fn words_of(hook: &Value) -> Vec<String> {
    let line = hook["command"]
        .as_str()
        .or(hook["bash"].as_str())
        .unwrap_or_default();
    match hook["args"].as_array() {
        Some(arguments) => [line]
            .into_iter()
            .chain(arguments.iter().filter_map(Value::as_str))
            .map(str::to_owned)
            .collect(),
        None => shlex::split(line).unwrap_or_default(),
    }
}

fn is_our_hook(words: &[String]) -> bool {
    let runs_it = words.array_windows().any(|[program, command]| {
        program.trim_end_matches(".exe").ends_with("plancheck") && command == "hook"
    });
    runs_it && words[0] != "echo"
}

//! The words of the six templates, from `rules/data/pwf_templates.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::bundle;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Language {
    pub code: String,
    pub phase: String,
    pub phases: String,
    pub status_label: String,
    pub goal: String,
    pub current_phase: String,
    #[serde(default)]
    pub next_step: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Templates {
    language: Vec<Language>,
}

static TEMPLATES: LazyLock<Templates> =
    LazyLock::new(|| serde_json::from_str(bundle::PWF_TEMPLATES).unwrap_or_default());

/// English comes first.
pub fn languages() -> &'static [Language] {
    &TEMPLATES.language
}

impl Language {
    /// The label without its stars and colon.
    pub fn status_word(&self) -> &str {
        self.status_label.trim_matches(['*', ':', '：'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_six_templates_load() {
        let codes: Vec<&str> = languages()
            .iter()
            .map(|language| language.code.as_str())
            .collect();
        assert_eq!(codes, ["en", "de", "es", "zh", "zht", "ar"]);
    }
}

//! Which rules run, and at what level, given a configuration and the options.

use anyhow::{Result, bail};
use toml::Spanned;

use super::Options;
use super::config::{Config, ConfiguredLevel};
use crate::engine::evaluate::Active;
use crate::engine::rules::{Rule, RuleSet, Selection, covers};
use crate::finding::Severity;

pub fn activate(config: &Config, options: &Options, rules: &RuleSet) -> Result<Vec<Active>> {
    let flagged = Selection {
        select: options.select.clone(),
        ignore: options.ignore.clone(),
    };
    let configured = Selection {
        select: names(config.select.as_deref().unwrap_or_default()),
        ignore: names(&config.ignore),
    };
    let selects_nothing = config.select.as_ref().is_some_and(Vec::is_empty);
    let strict = options.strict.unwrap_or(config.strict);

    let mut active = Vec::new();
    for rule in &rules.rules {
        let level = configured_level(config, rule);
        let by_config = !selects_nothing
            && configured.includes(&rule.id)
            && level != Some(ConfiguredLevel::Off);
        let selected = flagged.includes(&rule.id) && (by_config || !options.select.is_empty());
        let mut named = flagged.select.iter().chain(&configured.select);
        let is_asked_for = level.is_some() || named.any(|selector| covers(selector, &rule.id));
        if is_optional(rule) && !(selected && is_asked_for) {
            continue;
        }
        if !selected && !rule.info().mandatory {
            continue;
        }
        let severity = match level {
            _ if strict => Some(Severity::Error),
            Some(ConfiguredLevel::Error) => Some(Severity::Error),
            Some(ConfiguredLevel::Warning) => Some(Severity::Warning),
            Some(ConfiguredLevel::Off) | None => None,
        };
        active.push(Active {
            rule: rule.clone(),
            severity,
        });
    }
    if active.iter().all(|active| active.rule.info().mandatory) {
        bail!("the selection leaves no rule that judges a plan, and an empty check is not a pass");
    }
    Ok(active)
}

/// It runs only where it is selected by name, or given a level.
pub fn is_optional(rule: &Rule) -> bool {
    rule.built_in && rule.family() == "pedantic"
}

/// The level that the most specific selector gives a rule.
fn configured_level(config: &Config, rule: &Rule) -> Option<ConfiguredLevel> {
    let covering = config
        .levels
        .iter()
        .filter(|(selector, _)| covers(selector.get_ref(), &rule.id));
    let (_, level) = covering.max_by_key(|(selector, _)| selector.get_ref().len())?;
    (!rule.info().mandatory).then_some(*level)
}

fn names(selectors: &[Spanned<String>]) -> Vec<String> {
    selectors
        .iter()
        .map(|selector| selector.get_ref().clone())
        .collect()
}

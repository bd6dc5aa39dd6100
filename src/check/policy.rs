//! The rules and settings that apply to a plan: its configuration, with the flags on top.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use jiff::SignedDuration;
use toml::Spanned;

use super::Request;
use super::waivers::Waivers;
use crate::config::{self, Config, ConfiguredLevel};
use crate::discover::Location;
use crate::discover::changed::Comparison;
use crate::evaluate::Active;
use crate::paths;
use crate::read::Profile;
use crate::report::Severity;
use crate::rules::{Rule, RuleSet, Selection, covers};
use crate::stored::StoredFile;
use crate::tree::{Disk, Tree};

const STALE_AFTER: SignedDuration = SignedDuration::from_hours(24);

pub struct Policy {
    pub rules: Arc<RuleSet>,
    pub active: Vec<Active>,
    pub profile: Profile,
    pub stale_after: SignedDuration,
    pub tracked_plans: bool,
    pub waivers: Waivers,
    /// The folders of the user's rules.
    pub rule_folders: Vec<PathBuf>,
    /// The configuration's folder.
    folder: PathBuf,
    exclude: GlobSet,
}

impl Policy {
    pub fn excludes(&self, plan: &Location) -> bool {
        let Ok(path) = plan.folder.strip_prefix(&self.folder) else {
            return false;
        };
        !self.exclude.is_empty()
            && (path.ancestors().any(|it| self.exclude.is_match(it))
                || self.exclude.is_match(plan.name()))
    }
}

/// Loads each configuration once. With a comparison they come from the base, so that a branch cannot weaken its own gate.
pub struct Policies<'a> {
    request: &'a Request,
    comparison: Option<&'a Comparison>,
    /// Rules that the caller has already loaded, for use where no configuration adds any.
    preloaded: Option<&'a Arc<RuleSet>>,
    by_root: HashMap<PathBuf, Arc<Policy>>,
    pub loaded: Vec<(Option<PathBuf>, Arc<Policy>)>,
}

impl<'a> Policies<'a> {
    pub fn new(
        request: &'a Request,
        comparison: Option<&'a Comparison>,
        preloaded: Option<&'a Arc<RuleSet>>,
    ) -> Self {
        Self {
            request,
            comparison,
            preloaded,
            by_root: HashMap::new(),
            loaded: Vec::new(),
        }
    }

    fn tree_of(&self, path: &Path) -> &'a dyn Tree {
        match self.comparison {
            Some(comparison) if path.starts_with(&comparison.top) => &comparison.base,
            _ => &Disk,
        }
    }

    pub fn of(&mut self, root: &Path) -> Result<Arc<Policy>> {
        if let Some(policy) = self.by_root.get(root) {
            return Ok(policy.clone());
        }
        let path = match &self.request.options.config {
            // The branch that adds the file is judged without it.
            Some(path) => Some(self.request.absolute(path))
                .filter(|path| self.tree_of(path).kind(path).is_some() || !path.exists()),
            None if self.request.options.no_config => None,
            None => config::find(self.tree_of(root), root),
        };
        let policy = match self.loaded.iter().find(|(known, _)| *known == path) {
            Some((_, policy)) => policy.clone(),
            None => {
                let from_base = path
                    .as_ref()
                    .is_some_and(|path| self.tree_of(path).is_revision());
                let policy = self.load(path.as_deref()).map_err(|error| {
                    if from_base {
                        error.context("with the configuration of the base")
                    } else {
                        error
                    }
                });
                let policy = Arc::new(policy?);
                self.loaded.push((path, policy.clone()));
                policy
            }
        };
        self.by_root.insert(root.to_owned(), policy.clone());
        Ok(policy)
    }

    fn load(&self, path: Option<&Path>) -> Result<Policy> {
        let none = || {
            (
                Config::default(),
                StoredFile {
                    path: self.request.directory.join(config::FILE_NAME),
                    text: String::new(),
                },
            )
        };
        let (mut config, stored) = path
            .map(|path| config::read(self.tree_of(path), path))
            .transpose()?
            .unwrap_or_else(none);
        let (options, folder) = (
            &self.request.options,
            stored.path.parent().unwrap_or(&stored.path).to_owned(),
        );

        let mut folders: Vec<(&dyn Tree, PathBuf)> = config
            .rules
            .iter()
            .map(|rules| paths::tidy(&folder.join(rules)))
            .map(|rules| (self.tree_of(&rules), rules))
            .collect();
        let preloaded = self.preloaded.filter(|_| folders.is_empty());
        for rules in options
            .rules
            .iter()
            .map(|rules| self.request.absolute(rules))
        {
            // A folder that the branch adds has no version at the base to prefer.
            let tree = Some(self.tree_of(&rules))
                .filter(|tree| tree.kind(&rules).is_some())
                .unwrap_or(&Disk);
            folders.extend(
                folders
                    .iter()
                    .all(|(_, known)| *known != rules)
                    .then_some((tree, rules)),
            );
        }
        let rules = preloaded
            .cloned()
            .map_or_else(|| RuleSet::load(&folders).map(Arc::new), Ok)?;
        let rule_folders = folders.into_iter().map(|(_, rules)| rules).collect();
        check_names(&config, &stored, &rules)?;
        options
            .select
            .iter()
            .chain(&options.ignore)
            .try_for_each(|selector| rules.check_selector(selector))?;

        Ok(Policy {
            active: self.activate(&config, &rules)?,
            profile: options.profile.unwrap_or(config.profile),
            stale_after: options
                .stale_after
                .or(config.stale_after.map(|it| it.0))
                .unwrap_or(STALE_AFTER),
            tracked_plans: config.tracked_plans,
            exclude: globs(&config.exclude, &stored)?,
            waivers: Waivers::new(
                std::mem::take(&mut config.waivers),
                stored,
                path.is_some_and(|path| self.tree_of(path).is_revision()),
            ),
            rules,
            rule_folders,
            folder,
        })
    }

    fn activate(&self, config: &Config, rules: &RuleSet) -> Result<Vec<Active>> {
        let options = &self.request.options;
        let names = |selectors: &[Spanned<String>]| {
            selectors
                .iter()
                .map(|it| it.get_ref().clone())
                .collect::<Vec<_>>()
        };
        let flagged = Selection {
            select: options.select.clone(),
            ignore: options.ignore.clone(),
        };
        let configured = Selection {
            select: names(config.select.as_deref().unwrap_or_default()),
            ignore: names(&config.ignore),
        };
        let selects_nothing = config.select.as_ref().is_some_and(Vec::is_empty);
        let strict = options.strict || (config.strict && !options.no_strict);
        let activate = |(index, rule): (usize, &Arc<Rule>)| {
            let level = config
                .levels
                .iter()
                .filter(|(it, _)| covers(it.get_ref(), &rule.id))
                .max_by_key(|(it, _)| it.get_ref().len());
            let level = level
                .map(|(_, level)| *level)
                .filter(|_| !rule.file.mandatory);
            let by_config = !selects_nothing
                && configured.includes(&rule.id)
                && level != Some(ConfiguredLevel::Off);
            let severity = match level {
                _ if strict => Some(Severity::Error),
                Some(ConfiguredLevel::Error) => Some(Severity::Error),
                Some(ConfiguredLevel::Warning) => Some(Severity::Warning),
                _ => None,
            };
            let selected = flagged.includes(&rule.id) && (by_config || !options.select.is_empty());
            (selected || rule.file.mandatory).then(|| Active {
                rule: rule.clone(),
                index,
                severity,
            })
        };
        let active: Vec<Active> = rules
            .rules
            .iter()
            .enumerate()
            .filter_map(activate)
            .collect();
        if active.iter().all(|active| active.rule.file.mandatory) {
            bail!(
                "the selection leaves no rule that judges a plan, and an empty check is not a pass"
            );
        }
        Ok(active)
    }
}

fn check_names(config: &Config, stored: &StoredFile, rules: &RuleSet) -> Result<()> {
    for name in config
        .select
        .iter()
        .flatten()
        .chain(&config.ignore)
        .chain(config.levels.keys())
    {
        rules
            .check_selector(name.get_ref())
            .map_err(|error| stored.error_at(name.span().start, error))?;
    }
    for name in config.waivers.iter().map(|waiver| &waiver.rule) {
        if rules
            .find(name.get_ref())
            .map_err(|error| stored.error_at(name.span().start, error))?
            .file
            .mandatory
        {
            return Err(stored.error_at(
                name.span().start,
                format!("`{name}` cannot be waived: undecided is never a pass"),
            ));
        }
    }
    Ok(())
}

fn globs(patterns: &[Spanned<String>], stored: &StoredFile) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern.get_ref().trim_start_matches("./").trim_matches('/'))
            .literal_separator(true)
            .build();
        set.add(glob.map_err(|error| stored.error_at(pattern.span().start, error))?);
    }
    Ok(set.build()?)
}

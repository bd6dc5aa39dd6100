//! The rules and settings that apply to a plan: its configuration, with the options on top.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use jiff::SignedDuration;
use toml::Spanned;

use super::config::{self, Config, ConfiguredLevel};
use super::waivers::Waivers;
use super::{ConfigChoice, Options, Request, Session};
use crate::engine::evaluate::Active;
use crate::engine::rules::{Rule, RuleSet, Selection, covers, team_files};
use crate::evidence::changes::Comparison;
use crate::facts::Profile;
use crate::finding::Severity;
use crate::formats::Location;
use crate::source::stored::StoredFile;
use crate::source::{Tree, paths};

const STALE_AFTER: SignedDuration = SignedDuration::from_hours(24);

pub struct Policy {
    /// The configuration, if there is one.
    pub file: Option<PathBuf>,
    /// The folder that its paths start from.
    pub folder: PathBuf,
    pub rules: Arc<RuleSet>,
    /// The folders of the team's rules.
    pub rule_folders: Vec<PathBuf>,
    pub active: Vec<Active>,
    pub profile: Profile,
    pub stale_after: SignedDuration,
    pub tracked_plans: bool,
    pub waivers: Waivers,
    exclude: GlobSet,
}

impl Policy {
    pub fn excludes(&self, plan: &Location) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let Ok(path) = plan.folder.strip_prefix(&self.folder) else {
            return false;
        };
        path.ancestors().any(|folder| self.exclude.is_match(folder))
            || self.exclude.is_match(plan.name())
    }
}

/// Loads each configuration once. With a comparison they come from the base, so that a branch
/// cannot weaken its own gate.
pub struct Policies<'a> {
    session: &'a Session,
    request: &'a Request,
    comparison: Option<&'a Comparison<'a>>,
    by_root: HashMap<PathBuf, Arc<Policy>>,
    pub loaded: Vec<Arc<Policy>>,
}

impl<'a> Policies<'a> {
    pub fn new(
        session: &'a Session,
        request: &'a Request,
        comparison: Option<&'a Comparison<'a>>,
    ) -> Self {
        Self {
            session,
            request,
            comparison,
            by_root: HashMap::new(),
            loaded: Vec::new(),
        }
    }

    /// The policy of the project at this root.
    pub fn of(&mut self, root: &Path) -> Result<Arc<Policy>> {
        if let Some(policy) = self.by_root.get(root) {
            return Ok(policy.clone());
        }
        let policy = self.of_file(self.config_file(root))?;
        self.by_root.insert(root.to_owned(), policy.clone());
        Ok(policy)
    }

    fn of_file(&mut self, file: Option<PathBuf>) -> Result<Arc<Policy>> {
        if let Some(policy) = self.loaded.iter().find(|policy| policy.file == file) {
            return Ok(policy.clone());
        }
        let mut policy = self.load(file.as_deref());
        if self.is_at_base(file.as_deref()) {
            policy = policy.context("with the configuration of the base");
        }
        let policy = Arc::new(policy?);
        self.loaded.push(policy.clone());
        Ok(policy)
    }

    fn tree_of(&self, path: &Path) -> &'a dyn Tree {
        match self.comparison {
            Some(comparison) if path.starts_with(&comparison.top) => &comparison.base,
            _ => self.session.tree(),
        }
    }

    fn is_at_base(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.tree_of(file).is_revision())
    }

    fn config_file(&self, root: &Path) -> Option<PathBuf> {
        match &self.request.options.config {
            ConfigChoice::Nearest => config::find(self.tree_of(root), root),
            ConfigChoice::Nothing => None,
            ConfigChoice::File(path) => {
                let path = self.request.absolute(path);
                // The branch that adds the file is judged without it.
                let is_new =
                    !self.tree_of(&path).exists(&path) && self.session.tree().exists(&path);
                if is_new { None } else { Some(path) }
            }
        }
    }

    fn load(&self, file: Option<&Path>) -> Result<Policy> {
        let directory = &self.request.directory;
        let options = &self.request.options;
        let stored = match file {
            Some(file) => StoredFile::read(self.tree_of(file), file, directory)?,
            None => StoredFile {
                path: directory.join(config::FILE_NAME),
                name: config::FILE_NAME.to_owned(),
                text: String::new(),
            },
        };
        let config: Config = stored.parse()?;
        let folder = stored.path.parent().unwrap_or(&stored.path).to_owned();
        let (rules, rule_folders) = self.load_rules(&config, &folder)?;
        check_names(&config, &stored, &rules)?;
        for selector in options.select.iter().chain(&options.ignore) {
            rules.check_selector(selector)?;
        }
        let configured_stale_after = config.stale_after.map(|duration| duration.0);
        Ok(Policy {
            file: file.map(Path::to_owned),
            folder,
            active: activate(&config, options, &rules)?,
            profile: options.profile.unwrap_or(config.profile),
            stale_after: options
                .stale_after
                .or(configured_stale_after)
                .unwrap_or(STALE_AFTER),
            tracked_plans: config.tracked_plans,
            exclude: globs(&config.exclude, &stored)?,
            waivers: Waivers::new(config.waivers, stored, self.is_at_base(file)),
            rules,
            rule_folders,
        })
    }

    /// The rules, and the folders that the team's came from.
    fn load_rules(
        &self,
        config: &Config,
        config_folder: &Path,
    ) -> Result<(Arc<RuleSet>, Vec<PathBuf>)> {
        let directory = &self.request.directory;
        let mut folders = Vec::new();
        let mut files = Vec::new();
        for folder in &config.rules {
            let folder = paths::tidy(&config_folder.join(folder));
            files.extend(team_files(self.tree_of(&folder), &folder, directory)?);
            folders.push(folder);
        }
        for folder in &self.request.options.rules {
            let folder = self.request.absolute(folder);
            if folders.contains(&folder) {
                continue;
            }
            let mut tree = self.tree_of(&folder);
            // A folder that the branch adds has no version at the base to prefer.
            if !tree.exists(&folder) {
                tree = self.session.tree();
            }
            files.extend(team_files(tree, &folder, directory)?);
            folders.push(folder);
        }
        Ok((self.session.rule_set(files)?, folders))
    }
}

fn activate(config: &Config, options: &Options, rules: &RuleSet) -> Result<Vec<Active>> {
    let names = |selectors: &[Spanned<String>]| {
        selectors
            .iter()
            .map(|selector| selector.get_ref().clone())
            .collect()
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
    let strict = options.strict.unwrap_or(config.strict);

    let mut active = Vec::new();
    for rule in &rules.rules {
        let level = configured_level(config, rule);
        let by_config = !selects_nothing
            && configured.includes(&rule.id)
            && level != Some(ConfiguredLevel::Off);
        let selected = flagged.includes(&rule.id) && (by_config || !options.select.is_empty());
        if !selected && !rule.info.mandatory {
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
    if active.iter().all(|active| active.rule.info.mandatory) {
        bail!("the selection leaves no rule that judges a plan, and an empty check is not a pass");
    }
    Ok(active)
}

/// The level that the most specific selector gives a rule.
fn configured_level(config: &Config, rule: &Rule) -> Option<ConfiguredLevel> {
    if rule.info.mandatory {
        return None;
    }
    let covering = config
        .levels
        .iter()
        .filter(|(selector, _)| covers(selector.get_ref(), &rule.id));
    let (_, level) = covering.max_by_key(|(selector, _)| selector.get_ref().len())?;
    Some(*level)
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
    for waiver in &config.waivers {
        let name = &waiver.rule;
        let offset = name.span().start;
        let rule = rules
            .find(name.get_ref())
            .map_err(|error| stored.error_at(offset, error))?;
        if rule.info.mandatory {
            return Err(stored.error_at(
                offset,
                format!("`{name}` cannot be waived: undecided is never a pass"),
            ));
        }
    }
    Ok(())
}

fn globs(patterns: &[Spanned<String>], stored: &StoredFile) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let path = pattern.get_ref().trim_start_matches("./").trim_matches('/');
        let glob = GlobBuilder::new(path).literal_separator(true).build();
        set.add(glob.map_err(|error| stored.error_at(pattern.span().start, error))?);
    }
    Ok(set.build()?)
}
